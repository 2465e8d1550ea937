"""A user who clicks, drags and types at random, on whatever is in view."""

import random
from collections import Counter
from pathlib import Path

from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QAction, QKeySequence, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QApplication,
    QDialog,
    QFileDialog,
    QLineEdit,
    QMenu,
    QWidget,
)

from tenor.gui.window import PAGES, Window

KEYS = """
    1 2 3 4 1 2 3 Space Space Return Return Escape Tab Up Down Left Right Shift+Right Shift+Down
    Home End PgUp PgDown Delete Backspace S M N U W L F2 + - Alt+Left Alt+Right Alt+Down Ctrl+Z
    Ctrl+Z Ctrl+Shift+Z Ctrl+A Ctrl+C
"""
WORDS = ("calm", "Ann", "007", "=1+1", "<b>", "a, b, c", "speaker", " ", "{speaker}_*", "0")
LEFT = Qt.MouseButton.LeftButton


class Monkey:
    """Files are picked from `folder`, and written into it."""

    def __init__(self, window: Window, folder: Path, seed: int) -> None:
        self.window, self.folder, self.random = window, folder, random.Random(seed)
        self.done: Counter[str] = Counter()
        self.page = "Start"
        QFileDialog.getExistingDirectory = lambda *_, **__: self._folder()
        QFileDialog.getOpenFileName = lambda *a, **k: (self._file(*a[3:], **k), "")
        QFileDialog.getOpenFileNames = lambda *a, **k: ([self._file(*a[3:], **k)], "")
        QFileDialog.getSaveFileName = lambda _, __, name, *___: (self._new_file(name), "")

    def _folder(self) -> str:
        (fresh := self.folder / "out" / str(self.random.randrange(20))).mkdir(exist_ok=True)
        return str(self.random.choice([fresh, *sorted(self.folder.glob("in/*/"))]))

    def _file(self, filter: str = "") -> str:
        files = sorted(p for p in self.folder.glob("*/**/*.*") if p.name[0] != ".")
        by_kind: dict[str, list[Path]] = {}
        for each in files:
            if not filter or f"*{each.suffix}" in filter or self.random.random() < 0.002:
                by_kind.setdefault(each.suffix, []).append(each)
        return str(self.random.choice(self.random.choice([*by_kind.values()] or [files])))

    def _new_file(self, name: str) -> str:
        return str(self.folder / "out" / f"{self.random.randrange(4)} {Path(name).name}")

    def act(self) -> None:
        pick = self.random
        top = QApplication.activePopupWidget() or QApplication.activeModalWidget() or self.window
        self.page = next(name for name, each in self.window.rail.items() if each.isChecked())
        self.done[self.page] += 1
        if top is not self.window and pick.random() < 0.2:
            self._leave(top)
        elif top is self.window and pick.random() < 0.015:
            QTest.mouseClick(self.window.rail[pick.choice(list(PAGES))], LEFT)
        else:
            ways = self._button, self._click, self._drag, self._key, self._wheel, self._menu
            pick.choices(ways, (25, 30, 7, 30, 4, 4 * (top is self.window)))[0](top)

    def _leave(self, top: QWidget) -> None:
        if isinstance(top, QDialog):
            QTest.keyClick(top, self.random.choice([Qt.Key.Key_Return, Qt.Key.Key_Escape]))
        else:
            top.close()

    def _target(self, top: QWidget, kind: type[QWidget] = QWidget) -> QWidget:
        rail = self.window.rail.values()
        found = [
            each
            for each in top.findChildren(kind)
            if each.isVisible() and each.isEnabled() and each.window() is top and each not in rail
            if each is not self.window.menuBar() and not each.visibleRegion().isEmpty()
        ]
        return self.random.choice(found or [top])

    def _point(self, top: QWidget) -> tuple[QWidget, QPoint]:
        """Return a point, and the widget that a real click there would reach."""
        widget = self._target(top)
        at = self._inside(widget)
        child = widget.childAt(at) or widget
        return child, child.mapFrom(widget, at)

    def _inside(self, widget: QWidget) -> QPoint:
        return QPoint(*(self.random.randrange(max(n, 1)) for n in widget.size().toTuple()))

    def _button(self, top: QWidget) -> None:
        widget = self._target(top, QAbstractButton)
        QTest.mouseClick(widget, LEFT, pos=QPoint(8, widget.height() // 2))

    def _click(self, top: QWidget) -> None:
        widget, at = self._point(top)
        if widget is not self.window.menuBar():
            click = QTest.mouseDClick if self.random.random() < 0.15 else QTest.mouseClick
            click(widget, LEFT, pos=at)

    def _drag(self, top: QWidget) -> None:
        widget, at = self._point(top)
        if widget is not self.window.menuBar():
            end = self._inside(widget)
            QTest.mousePress(widget, LEFT, pos=at)
            QTest.mouseMove(widget, end)
            QTest.mouseRelease(widget, LEFT, pos=end)

    def _key(self, top: QWidget) -> None:
        if not QApplication.activeWindow():
            top.activateWindow()
        focus = top.focusWidget() or top
        if isinstance(focus, QLineEdit) and self.random.random() < 0.6:
            QTest.keyClicks(focus, self.random.choice(WORDS))
        else:
            QTest.keySequence(focus, QKeySequence(self.random.choice(KEYS.split())))

    def _wheel(self, top: QWidget) -> None:
        widget, at = self._point(top)
        turn, phase = QPoint(0, self.random.choice([-360, 120])), Qt.ScrollPhase.NoScrollPhase
        none = Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier
        event = QWheelEvent(QPointF(at), QPointF(at), QPoint(), turn, *none, phase, False)
        QApplication.sendEvent(widget, event)

    def _menu(self, top: QWidget) -> None:
        bar = self.window.menuBar()
        menus = [m for m in top.findChildren(QMenu) if m.menuAction() in bar.actions()]
        actions: list[QAction] = [a for menu in menus for a in menu.actions() if a.isEnabled()]
        self.random.choice([each for each in actions if "Quit" not in each.text()]).trigger()
