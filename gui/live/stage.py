"""All that an audience sees. It can leave the page, and fill a screen."""

from collections.abc import Sequence

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QCloseEvent, QKeySequence, QResizeEvent, QShortcut
from PySide6.QtWidgets import QBoxLayout, QSizePolicy, QWidget

from tenor.core.live.ring import Ring
from tenor.core.live.scene import Scene
from tenor.core.project.records import Class
from tenor.gui.live.gauges import ClassBars, Headline
from tenor.gui.live.scope import Scope
from tenor.gui.live.trail import Trail
from tenor.gui.widgets.basic import Banner, Elided, card, column, icon_button, label, row

_SIDE = 232


class Stage(QWidget):
    """`taught` carries the number of a class whose key was pressed, or whose bar was clicked."""

    taught = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        self.setWindowTitle("Tenor")
        self.headline, self.scope = Headline(), Scope()
        self.bars, self.trail = ClassBars(), Trail()
        self.banner = Banner()
        self.caption = label()
        self.caption.setAccessibleName("Captions")
        self.caption.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.caption.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.caption.hide()
        self.source = Elided(role="muted")
        self.source.hide()
        self.hint = label(role="muted", wrap=True)
        self.enlarge = icon_button("fullscreen", "Full screen (F11)", self.toggle_full_screen)
        top = row((self.headline, 1), self.enlarge)
        self._side = card(
            label("Classes", "heading"), (self.bars, 5), self.hint, (self.trail, 4), width=_SIDE
        )
        centre = card(top, self.banner, (self.scope, 1), self.caption, self.source)
        self.setLayout(row((centre, 1), self._side, spacing=10))
        self._home: QBoxLayout | None = None
        self._keys: list[QShortcut] = []
        self._escape = QShortcut(QKeySequence("Esc"), self, self.leave_full_screen)
        self._escape.setEnabled(False)
        QShortcut(QKeySequence("F11"), self, self.toggle_full_screen)
        self.bars.picked.connect(self.taught)
        self.scene = self.scope.scene
        self.begin(None)
        self._zoom()

    def housed(self) -> QBoxLayout:
        """Return the layout that holds the stage while it is not on a screen of its own."""
        self._home = column(self)
        return self._home

    def begin(self, bels: Ring | None) -> None:
        """Clear the view for a new stream."""
        self.scene = self.scope.scene = self.bars.scene = self.trail.scene_shown = Scene()
        self.scope.bels, self.scope.recorded = bels, None
        self.redraw()

    def show_classes(self, classes: Sequence[Class]) -> None:
        self.bars.classes = classes
        self.scope.colours = self.scope.colours | {each.name: each.colour for each in classes}
        for key in self._keys:
            key.setEnabled(False)
            key.deleteLater()
        self._keys = [
            QShortcut(QKeySequence(each.key), self, lambda n=number: self.taught.emit(n))
            for number, each in enumerate(classes)
            if each.key
        ]
        for key in self._keys:
            key.setAutoRepeat(False)
        self.redraw()

    def show_answer(self, waiting: str = "") -> None:
        """Put the scene's answer into words. `waiting` says why speech has none yet."""
        answer = self.scene.answer
        if answer is None:
            self.headline.show_text("Listening\u2026", waiting)
        elif answer.label is None:
            self.headline.show_text("No speech", waiting)
        elif answer.status == "not sure":
            self.headline.show_text("Not sure", f"perhaps {answer.label}, {answer.confidence:.0%}")
        else:
            colour = self.scope.colours.get(answer.label, "")
            self.headline.show_text(answer.label, f"{answer.confidence:.0%}", colour)

    def redraw(self) -> None:
        # The newest words matter most, so it is the oldest that give way.
        metrics, room = self.caption.fontMetrics(), self.caption.width()
        self.caption.setText(
            metrics.elidedText(self.scene.caption, Qt.TextElideMode.ElideLeft, room)
        )
        for each in (self.scope, self.bars):
            each.update()
        self.trail.advance()

    def toggle_full_screen(self) -> None:
        if self.isWindow():
            self.leave_full_screen()
            return
        screen = self.screen()
        self.setWindowFlag(Qt.WindowType.Window, True)
        self.setContentsMargins(16, 16, 16, 16)
        self.setGeometry(screen.geometry())
        self._enlarged(True)
        self.showFullScreen()
        self.activateWindow()

    def leave_full_screen(self) -> None:
        if self.isWindow() and self._home is not None:
            self.setWindowState(Qt.WindowState.WindowNoState)
            self.setWindowFlag(Qt.WindowType.Window, False)
            self.setContentsMargins(0, 0, 0, 0)
            self._home.removeWidget(self)
            self._home.addWidget(self)
            self._enlarged(False)
            self.show()
            self.window().activateWindow()

    def _enlarged(self, on: bool) -> None:
        self._escape.setEnabled(on)
        self.source.setVisible(on)
        self._zoom()

    def _zoom(self) -> None:
        zoom = max(min(self.height() / 480, self.width() / 850), 1) if self.isWindow() else 1
        self.headline.zoom = zoom**1.25
        self.bars.zoom = zoom
        if self.trail.magnified != zoom:
            self.trail.magnified = zoom
            self.trail.redraw()
        self.headline.setFixedHeight(round(44 * self.headline.zoom))
        self._side.setFixedWidth(round(_SIDE * zoom))
        self.caption.setStyleSheet(f"font-size: {round(17 * zoom)}px")

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._zoom()

    def closeEvent(self, event: QCloseEvent) -> None:
        event.ignore()
        self.leave_full_screen()
