"""The spans behind a measure, each ready to play. Interruptions are judged here too."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, Qt
from PySide6.QtWidgets import QHeaderView, QTableView

from tenor.core.feedback import edits
from tenor.core.feedback.dialogue import Dialogue
from tenor.core.feedback.floor import Interruption
from tenor.core.feedback.measures import Span
from tenor.core.runtime.media import clock
from tenor.gui import theme
from tenor.gui.feedback.desk import Desk
from tenor.gui.feedback.moments import Play
from tenor.gui.feedback.turns import Index
from tenor.gui.widgets.basic import on_key, tip

TIME, WORDS, YES, NO = range(4)
_ROLE = Qt.ItemDataRole
_ROOT = QModelIndex()
_CONTEXT_SECONDS = 1


class _Rows(QAbstractTableModel):
    """A row's words are looked up when it is drawn, as an hour has a thousand rows."""

    def __init__(self) -> None:
        super().__init__()
        self.dialogue: Dialogue | None = None
        self.spans: Sequence[Span] = ()
        self.interruptions: Sequence[Interruption] = ()
        self.speaker = 0
        self._play = theme.icon("play", "accent")
        self._marks = theme.icon("radiobox-blank", "muted"), theme.icon("radiobox-marked", "accent")

    def rowCount(self, parent: Index = _ROOT) -> int:
        return len(self.spans)

    def columnCount(self, parent: Index = _ROOT) -> int:
        return 4

    def heard(self, row: int) -> Span:
        if self.interruptions:
            return self.interruptions[row].around
        start, end = self.spans[row]
        return max(start - _CONTEXT_SECONDS, 0), end + _CONTEXT_SECONDS

    def _words(self, row: int) -> str:
        assert self.dialogue
        if self.interruptions:
            return f"{self.dialogue.review.speakers[self.interruptions[row].by.speaker]} cut in?"
        said = self.dialogue.words_between(*self.spans[row])
        own = [text for speaker, text in said if speaker == self.speaker]
        return " ".join(own or self.dialogue.quoted(*self.heard(row)))

    def data(self, index: Index, role: int = _ROLE.DisplayRole) -> Any:
        row, column = index.row(), index.column()
        if role == _ROLE.DisplayRole:
            if column == WORDS:
                return self._words(row)
            return {TIME: clock(self.spans[row][0]), YES: "Yes", NO: "No"}[column]
        if role == _ROLE.ToolTipRole and self.dialogue:
            return tip("\n".join(self.dialogue.quoted(*self.heard(row))))
        if column == TIME and role == _ROLE.DecorationRole:
            return self._play
        if column in (YES, NO) and self.interruptions:
            chosen = self.interruptions[row].counts is (column == YES)
            if role == _ROLE.AccessibleDescriptionRole:
                return "chosen" * chosen
            if role == _ROLE.DecorationRole:
                return self._marks[chosen]
        return None


class SpanList(QTableView):
    def __init__(self, desk: Desk, play: Play) -> None:
        super().__init__()
        self._desk, self._play, self._rows = desk, play, _Rows()
        self.setModel(self._rows)
        self.setAccessibleName("Moments behind the figure")
        self.setAccessibleDescription("Enter plays one. Y and N judge an interruption.")
        self.setSelectionBehavior(self.SelectionBehavior.SelectRows)
        self.setSelectionMode(self.SelectionMode.SingleSelection)
        self.setTabKeyNavigation(False)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setMinimumHeight(100)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(24)
        self.horizontalHeader().hide()
        self.horizontalHeader().setSectionResizeMode(WORDS, QHeaderView.ResizeMode.Stretch)
        for column, width in ((TIME, 80), (YES, 56), (NO, 52)):
            self.setColumnWidth(column, width)
        self.clicked.connect(lambda index: self._act(index.column()))
        for key, column in (("Return", TIME), ("Y", YES), ("N", NO)):
            on_key(self, key, partial(self._act, column))

    def show_spans(
        self,
        dialogue: Dialogue | None,
        spans: Sequence[Span] = (),
        speaker: int = 0,
        interruptions: Sequence[Interruption] = (),
    ) -> None:
        """If the spans are the same as before, the list keeps its place."""
        rows = self._rows
        spans = [*spans, *((each.by.start, each.by.end) for each in interruptions)]
        if new := spans != rows.spans:
            rows.beginResetModel()
        rows.dialogue, rows.spans, rows.interruptions = dialogue, spans, interruptions
        rows.speaker = speaker
        if new:
            rows.endResetModel()
        for column in (YES, NO):
            self.setColumnHidden(column, not interruptions)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus if spans else Qt.FocusPolicy.NoFocus)
        self.viewport().update()

    def _act(self, column: int) -> None:
        if (row := self.currentIndex().row()) < 0:
            return
        if column in (TIME, WORDS):
            self._play(*self._rows.heard(row))
        elif self._rows.interruptions:
            key = self._rows.interruptions[row].key
            self._desk.edit(edits.judge_interruption, key, column == YES)
