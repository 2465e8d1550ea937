"""Turn a table of commands into menus, keys and a shortcut sheet."""

from collections.abc import Callable
from typing import Any, NamedTuple

from PySide6.QtCore import QObject, Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractSpinBox,
    QApplication,
    QComboBox,
    QDialog,
    QGridLayout,
    QLineEdit,
    QMenu,
    QMenuBar,
    QWidget,
)

from tenor.gui.widgets.basic import STRETCH, column, key_names, label, row


class Command(NamedTuple):
    title: str
    key: str
    run: Callable[[], Any]


Commands = dict[str, list[Command]]
"""By the title of their menu."""

_ALSO = {"Return": "Enter", "+": "="}


class Keys(QObject):
    """The page's menus and keys. They work while it shows, and single keys not while typing."""

    def __init__(self, page: QWidget, commands: Commands) -> None:
        super().__init__(page)
        self._page = page
        self._class_keys: list[QAction] = []
        self.menus = [QMenu(title, page) for title in commands]
        self.actions: dict[str, QAction] = {}
        for menu, own in zip(self.menus, commands.values(), strict=True):
            for each in own:
                action = self._action(*each)
                self.actions[each.title] = action
                menu.addAction(action)
        app = QApplication.instance()
        assert isinstance(app, QApplication)
        app.focusChanged.connect(self._focus_changed)

    def _action(self, title: str, key: str, run: Callable[[], Any]) -> QAction:
        action = QAction(title, self)
        action.setShortcuts([QKeySequence(each) for each in (key, _ALSO.get(key)) if each])
        action.setAutoRepeat(key in ("+", "-") or key.startswith(("Alt", "Pg")))
        action.triggered.connect(lambda: run())
        self._page.addAction(action)
        return action

    def bind_classes(self, keys: dict[str, Callable[[], Any]]) -> None:
        for old in self._class_keys:
            self._page.removeAction(old)
            old.deleteLater()
        self._class_keys = [self._action("", key, run) for key, run in keys.items()]
        self._focus_changed()

    def show_menus(self, bar: QMenuBar, shown: bool) -> None:
        for menu in self.menus:
            if shown:
                bar.insertMenu(bar.actions()[-1], menu)
            else:
                bar.removeAction(menu.menuAction())
        self._focus_changed()

    def _focus_changed(self) -> None:
        focus = QApplication.focusWidget()
        editable = isinstance(focus, QComboBox) and focus.isEditable()
        typing = isinstance(focus, QLineEdit | QAbstractSpinBox) or editable
        pressable = isinstance(focus, QAbstractButton | QComboBox)
        for action in (*self.actions.values(), *self._class_keys):
            key = action.shortcut().toString()
            taken = (typing and key and "Ctrl" not in key) or (
                pressable and key in ("Space", "Return")
            )
            action.setEnabled(self._page.isVisible() and not taken)


def shortcut_sheet(parent: QWidget, commands: Commands) -> QDialog:
    others = {
        "Label, go on and play": "1 to 9, 0",
        "Move the cursor": "Left, Right",
        "Select": "Drag, or Shift+arrows",
        "Zoom, pan": "Wheel, Shift+wheel",
        "Undo, redo": key_names("Ctrl+Z, Ctrl+Shift+Z"),
    }
    native = QKeySequence.SequenceFormat.NativeText
    groups = {"Everywhere on this page": others} | {
        title: {
            c.title.rstrip("\u2026"): QKeySequence(c.key).toString(native) for c in own if c.key
        }
        for title, own in commands.items()
    }
    grids = QGridLayout(), QGridLayout()
    for i, (title, keys) in enumerate(groups.items()):
        grid = grids[i > 2]
        grid.addWidget(heading := label(title.replace("&", ""), "heading"), grid.rowCount(), 0)
        heading.setContentsMargins(0, 8, 0, 0)
        for what, key in keys.items():
            grid.addWidget(label(what), line := grid.rowCount(), 0)
            grid.addWidget(label(key, "muted"), line, 1, Qt.AlignmentFlag.AlignRight)
    sheet = QDialog(parent)
    sheet.setWindowTitle("Keys")
    sheet.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    sheet.setLayout(layout := row(*(column(grid, STRETCH) for grid in grids), spacing=40))
    layout.setContentsMargins(20, 8, 20, 20)
    return sheet
