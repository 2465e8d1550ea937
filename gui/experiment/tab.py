"""What the tabs under the table of scores have in common."""

from collections.abc import Sequence

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QHeaderView, QTableWidget, QTableWidgetItem, QWidget

from tenor.core.bench.layout import Key
from tenor.core.bench.outcome import Outcome
from tenor.core.learning.results import Result
from tenor.gui.experiment.figure_view import Draw
from tenor.gui.session import Session
from tenor.gui.widgets.basic import tip

UNFINISHED = "Run an experiment, and choose a finished cell of its table."


class Tab(QWidget):
    """A view of the chosen cell. Only the tab in view is kept up to date.

    `listed` carries a result, a title, and the numbers of the items to list beside the tab.
    """

    listed = Signal(object, str, object)

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self.outcome: Outcome | None = None
        self.key: Key | None = None
        self._shown: object = ()

    @property
    def result(self) -> Result | None:
        """The chosen cell's result, once it has finished."""
        return self.outcome.done.get(self.key) if self.outcome and self.key else None

    def follow(self, outcome: Outcome | None, key: Key | None, *, entering: bool = False) -> None:
        self.outcome, self.key = outcome, key
        if entering or self.subject() != self._shown:
            self._shown = self.subject()
            self.listed.emit(None, "", [])
            self.refresh()

    def subject(self) -> object:
        """What is shown. The tab is drawn again when this changes."""
        return self.result

    def refresh(self) -> None:
        """Show the subject."""

    def drawing(self) -> Draw | None:
        """Return how to draw the tab's figure for export, if it has one."""
        return None


class TextTable(QTableWidget):
    """Rows of plain text, chosen whole."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.setEditTriggers(self.EditTrigger.NoEditTriggers)
        self.setSelectionBehavior(self.SelectionBehavior.SelectRows)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(24)
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.horizontalHeader().setHighlightSections(False)
        self.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)

    def show_rows(self, heads: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
        self.clear()
        self.setColumnCount(len(heads))
        self.setRowCount(len(rows))
        self.setHorizontalHeaderLabels(heads)
        for y, texts in enumerate(rows):
            for x, text in enumerate(texts):
                self.setItem(y, x, item := QTableWidgetItem(text))
                item.setToolTip(tip(text))

    def chosen_rows(self) -> list[int]:
        return sorted(index.row() for index in self.selectionModel().selectedRows())
