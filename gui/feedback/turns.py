"""The list of turns, where a wrong speaker is put right with one click."""

from bisect import bisect_right
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QTableView

from tenor.core.feedback import edits
from tenor.core.feedback.review import Review, colour_of
from tenor.core.runtime.media import clock
from tenor.gui.feedback.desk import Desk
from tenor.gui.widgets.basic import dot, on_key

Index = QModelIndex | QPersistentModelIndex
TIME, SPEAKER, WORDS = range(3)
_ROLE = Qt.ItemDataRole
_ROOT = QModelIndex()
_ROW_MARGIN = 6
_DOT_AND_TICK, _WIDEST_NAME = 48, 150


class _Rows(QAbstractTableModel):
    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self._desk = desk
        self.review: Review | None = None

    def show_review(self, review: Review | None) -> None:
        if review and self.review and len(review.turns) == len(self.review.turns):
            self.review = review
            self.dataChanged.emit(self.index(0, TIME), self.index(len(review.turns) - 1, WORDS))
        else:
            self.beginResetModel()
            self.review = review
            self.endResetModel()

    def rowCount(self, parent: Index = _ROOT) -> int:
        return len(self.review.turns) if self.review else 0

    def columnCount(self, parent: Index = _ROOT) -> int:
        return 3

    def flags(self, index: Index) -> Qt.ItemFlag:
        editable = index.column() == WORDS and self.review and self.review.words
        return super().flags(index) | (Qt.ItemFlag.ItemIsEditable if editable else Qt.ItemFlag(0))

    def data(self, index: Index, role: int = _ROLE.DisplayRole) -> Any:
        if not self.review:
            return None
        turn = self.review.turns[index.row()]
        if role in (_ROLE.DisplayRole, _ROLE.EditRole):
            name = self.review.speakers[turn.speaker] + " \u2713" * turn.fixed
            return (clock(turn.start), name, turn.text)[index.column()]
        if role == _ROLE.ToolTipRole:
            swap = "Click if someone else says this" * (len(self.review.speakers) > 1)
            reword = "Double-click to correct the words" * bool(self.review.words)
            return ("Click to play this turn", swap, reword)[index.column()]
        decorated = role == _ROLE.DecorationRole and index.column() == SPEAKER
        return dot(colour_of(turn.speaker)) if decorated else None

    def setData(self, index: Index, value: Any, role: int = _ROLE.EditRole) -> bool:
        self._desk.edit(edits.reword_turn, index.row(), str(value))
        return True


class TurnList(QTableView):
    """`wanted` carries a span, and whether to play it or only to show it."""

    wanted = Signal(float, float, bool)

    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self._desk, self.rows = desk, _Rows(desk)
        self.setModel(self.rows)
        self.setAccessibleName("Turns")
        self.setSelectionBehavior(self.SelectionBehavior.SelectRows)
        self.setSelectionMode(self.SelectionMode.SingleSelection)
        self.setEditTriggers(self.EditTrigger.DoubleClicked)
        self.setTabKeyNavigation(False)
        self.setShowGrid(False)
        self.setVerticalScrollMode(self.ScrollMode.ScrollPerPixel)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.horizontalHeader().hide()
        self.horizontalHeader().setStretchLastSection(True)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(24)
        self.verticalHeader().setMinimumSectionSize(24)
        self.verticalScrollBar().valueChanged.connect(self._fit_rows)
        self.clicked.connect(self._clicked)
        on_key(self, "S", self.swap)
        on_key(self, "Return", lambda: self._want(play=True))
        on_key(self, "F2", lambda: self.edit(self.currentIndex().siblingAtColumn(WORDS)))

    def show_review(self, review: Review | None) -> None:
        self.rows.show_review(review)
        self.setColumnWidth(TIME, 58)
        widths = map(self.fontMetrics().horizontalAdvance, review.speakers if review else ())
        self.setColumnWidth(SPEAKER, min(max(widths, default=0) + _DOT_AND_TICK, _WIDEST_NAME))
        self.setColumnHidden(SPEAKER, not review or len(review.speakers) < 2)
        self._fit_rows()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit_rows()

    def _fit_rows(self) -> None:
        """Make room for all the words of the turns in view. For every turn it would be slow."""
        for row in range(max(self.rowAt(0), 0), self.rows.rowCount()):
            if self.rowViewportPosition(row) > self.viewport().height():
                break
            self.resizeRowToContents(row)

    def sizeHintForRow(self, row: int) -> int:
        return super().sizeHintForRow(row) + _ROW_MARGIN

    def scrollTo(self, index: Index, hint: Any = QTableView.ScrollHint.EnsureVisible) -> None:
        # The rows that come into view grow, and may push this one out again.
        for _ in range(2):
            super().scrollTo(index, hint)

    def follow(self, seconds: float) -> None:
        """Move to the turn that is being spoken."""
        if (review := self.rows.review) and self.state() != self.State.EditingState:
            row = self.currentIndex().row()
            if row < 0 or not review.turns[row].start <= seconds <= review.turns[row].end:
                row = bisect_right(review.turns, seconds, key=lambda turn: turn.start) - 1
                self.setCurrentIndex(self.rows.index(max(row, 0), TIME))

    def swap(self) -> None:
        """Give the chosen turn to the next speaker."""
        review, row = self.rows.review, self.currentIndex().row()
        if review and row >= 0 and len(review.speakers) > 1:
            speaker = (review.turns[row].speaker + 1) % len(review.speakers)
            self._desk.edit(edits.give_turn, row, speaker)

    def _clicked(self, index: QModelIndex) -> None:
        if index.column() == SPEAKER:
            self.swap()
        else:
            self._want(play=index.column() == TIME)

    def _want(self, *, play: bool) -> None:
        if self.rows.review and (row := self.currentIndex().row()) >= 0:
            turn = self.rows.review.turns[row]
            self.wanted.emit(turn.start, turn.end, play)
