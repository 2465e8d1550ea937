"""What the tabs under the table of scores have in common."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from PySide6.QtCore import QAbstractTableModel, Qt, Signal
from PySide6.QtWidgets import QHeaderView, QTableView, QWidget

from tenor.core.experiments.layout import Key
from tenor.core.experiments.outcome import Outcome
from tenor.core.experiments.results import Result
from tenor.gui.jobs import Job
from tenor.gui.session import Session
from tenor.gui.widgets.basic import tip
from tenor.gui.widgets.clips import Index
from tenor.gui.widgets.figure_view import Draw

UNFINISHED = "Run an experiment, and choose a finished cell of its table."
_SHOWN = Qt.ItemDataRole.DisplayRole


class Listing(NamedTuple):
    """`find` returns the numbers of some of a result's items. It runs on a worker."""

    result: Result
    title: str
    find: Callable[[], list[int]]


class Tab(QWidget):
    """A view of the chosen cell. Only the tab in view is kept up to date.

    Signals:
        listed: carries the `Listing` to show beside the tab, or None.
        revealed: carries a result, and the number of an item to open in Annotate.
        opened: carries an outcome to show in place of this one.
    """

    listed = Signal(object)
    revealed = Signal(object, int)
    opened = Signal(object)

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self.outcome: Outcome | None = None
        self.key: Key | None = None
        self._shown: object = ()
        self._working: Job | None = None

    @property
    def result(self) -> Result | None:
        """The chosen cell's result, once it has finished."""
        return self.outcome.done.get(self.key) if self.outcome and self.key else None

    def follow(self, outcome: Outcome | None, key: Key | None, *, entering: bool = False) -> None:
        self.outcome, self.key = outcome, key
        if entering or self.subject() != self._shown:
            self._shown = self.subject()
            if self._working:
                self._working.cancel()
            self.listed.emit(None)
            self.refresh()

    def later(self, work: Callable[[], Any], show: Callable[[Any], None]) -> None:
        """Do work that grows with the corpus, and show what it finds unless the subject changes."""
        self._working = self.session.jobs.start(
            "", lambda _: work(), done=show, failed=self.session.failed.emit, replaces=self._working
        )

    def subject(self) -> object:
        """What is shown. The tab is drawn again when this changes."""
        return self.result

    def refresh(self) -> None:
        """Show the subject."""

    def drawing(self) -> Draw | None:
        """Return how to draw the tab's figure for export, if it has one."""
        return None


class _Texts(QAbstractTableModel):
    def __init__(self) -> None:
        super().__init__()
        self.heads: Sequence[str] = ()
        self.rows: Sequence[Sequence[str]] = ()

    def rowCount(self, parent: Index | None = None) -> int:
        return len(self.rows)

    def columnCount(self, parent: Index | None = None) -> int:
        return len(self.heads)

    def headerData(self, at: int, way: Qt.Orientation, role: int = _SHOWN) -> Any:
        return self.heads[at] if role == _SHOWN and way == Qt.Orientation.Horizontal else None

    def data(self, index: Index, role: int = _SHOWN) -> Any:
        text = self.rows[index.row()][index.column()]
        return (
            text if role == _SHOWN else tip(text) if role == Qt.ItemDataRole.ToolTipRole else None
        )


class TextTable(QTableView):
    """Rows of plain text, chosen whole."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.texts = _Texts()
        self.setModel(self.texts)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.setSelectionBehavior(self.SelectionBehavior.SelectRows)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(24)
        self.horizontalHeader().setResizeContentsPrecision(0)
        self.horizontalHeader().setHighlightSections(False)
        self.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)

    def show_rows(
        self, heads: Sequence[str], rows: Sequence[Sequence[str]], wide: Sequence[int]
    ) -> None:
        """The `wide` columns share the room that the others do not need."""
        self.texts.beginResetModel()
        self.texts.heads, self.texts.rows = heads, rows
        self.texts.endResetModel()
        modes = QHeaderView.ResizeMode
        for x in range(len(heads)):
            mode = modes.Stretch if x in wide else modes.ResizeToContents
            self.horizontalHeader().setSectionResizeMode(x, mode)

    def chosen_rows(self) -> list[int]:
        return sorted(index.row() for index in self.selectionModel().selectedRows())
