"""What every page of the window has in common."""

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QStackedLayout, QWidget

from tenor.gui.session import Session
from tenor.gui.widgets.basic import button, empty_state


class Page(QWidget):
    """A page is made when it is first shown, and redrawn only while it is in view."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self._stale = True
        session.changed.connect(self._changed)

    def refresh(self) -> None:
        """Show the project as it now stands."""

    def main_control(self) -> QWidget:
        """Return what gets the keys when the page opens. A focus proxy would derail Tab."""
        return self

    def shut_down(self) -> None:
        """Let go of devices and threads, as the window is closing."""

    def _changed(self) -> None:
        self._stale = not self.isVisible()
        if self.isVisible():
            self.refresh()

    def showEvent(self, event: QShowEvent) -> None:
        if self._stale:
            self._stale = False
            self.refresh()


class ProjectPage(Page):
    """A page that has nothing to show until the project holds recordings."""

    def lay_out(self, body: QWidget, advice: str) -> None:
        start = button("Go to Start", lambda: self.session.page_wanted.emit("Start"), "primary")
        self._stack = QStackedLayout(self)
        self._stack.addWidget(empty_state("No recordings yet", advice, start))
        self._stack.addWidget(body)

    def refresh(self) -> None:
        self._stack.setCurrentIndex(bool(self.session.corpus.recordings))
