"""The measures, the spans behind each, and the same measures in earlier attempts."""

from collections.abc import Sequence

from PySide6.QtCore import QDate, QSignalBlocker, Qt
from PySide6.QtWidgets import (
    QHeaderView,
    QTableWidget,
    QTableWidgetItem,
    QWidget,
)

from tenor.core.feedback.measures import UNAVAILABLE, Conversation, measures_of
from tenor.core.feedback.report import comparison
from tenor.core.feedback.summary import Attempt
from tenor.gui.feedback.desk import Desk
from tenor.gui.feedback.moments import Play
from tenor.gui.feedback.spans import SpanList
from tenor.gui.widgets.basic import (
    STRETCH,
    column,
    label,
    tip,
)


class _Table(QTableWidget):
    def __init__(self, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setEditTriggers(self.EditTrigger.NoEditTriggers)
        self.setSelectionMode(self.SelectionMode.SingleSelection)
        self.setTabKeyNavigation(False)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(23)
        self.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignRight)
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        self.horizontalHeader().setMaximumSectionSize(150)
        self.horizontalHeader().setStretchLastSection(True)

    def fill(self, rows: Sequence[Sequence[str]]) -> None:
        (slanted := self.font()).setItalic(True)
        with QSignalBlocker(self):
            self.setRowCount(len(rows) - 1)
            self.setColumnCount(len(rows[0]))
            self.setHorizontalHeaderLabels(list(rows[0]))
            for i, cells in enumerate(rows[1:]):
                for j, text in enumerate(cells):
                    short = text.replace("words/min", "wpm").replace("semitones", "st")
                    self.setItem(i, j, item := QTableWidgetItem(short if j else text))
                    item.setToolTip(tip(text))
                    if j:
                        item.setTextAlignment(
                            Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
                        )
                    if text == UNAVAILABLE:
                        item.setFont(slanted)


class MeasuresPanel(QWidget):
    """Choosing a figure shows its definition, and the spans behind it."""

    def __init__(self, desk: Desk, play: Play) -> None:
        super().__init__()
        self._desk = desk
        self.table = _Table("Measures")
        self.definition = label(role="muted", wrap=True)
        self.spans = SpanList(desk, play)
        self.setLayout(column((self.table, 1000), self.definition, (self.spans, 1), spacing=6))
        self.table.currentCellChanged.connect(self._explain)

    def show_measures(self, c: Conversation) -> None:
        rows = [
            [each.title, *(each.text(own[each.key]) for own in c.values)]
            for each in measures_of(c.review)
        ]
        self.table.fill([["", *c.review.speakers], *rows])
        self.table.setMaximumHeight(23 * len(rows) + 44)
        self._explain()

    def choose(self, key: str) -> None:
        if found := self._desk.findings:
            learner = found.conversation.review.learner
            self.table.setCurrentCell(list(found.values[0]).index(key), 1 + learner)

    def _explain(self) -> None:
        found, at = self._desk.findings, self.table.currentIndex()
        if not (found and at.isValid()):
            self.definition.setText("Click a figure for what it means, and the moments behind it.")
            self.spans.show_spans(None)
            return
        c = found.conversation
        measure = measures_of(c.review)[at.row()]
        who = at.column() - 1 if at.column() else c.review.learner
        value = found.values[who][measure.key]
        self.definition.setText(f"{measure.definition} {value.note}")
        if measure.key == "interruptions":
            self.spans.show_spans(c, interruptions=c.interruptions)
        else:
            self.spans.show_spans(c, value.spans, who)


class ComparePanel(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.table = _Table("Earlier attempts")
        self.table.setWordWrap(True)
        self.table.horizontalHeader().setStretchLastSection(False)
        self.table.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        self.advice = label(role="muted", wrap=True)
        self.setLayout(layout := column(self.advice, (self.table, 1000), STRETCH))
        layout.setContentsMargins(0, 8, 0, 0)

    def show_attempts(self, c: Conversation, earlier: Sequence[Attempt]) -> None:
        rows, person = comparison(c, earlier), c.review.person
        self.table.setVisible(bool(rows))
        if rows:
            days = [QDate.fromString(each.date[:10], Qt.DateFormat.ISODate) for each in earlier]
            heads = ["", *(day.toString("d MMM") for day in days), "This one"]
            cells = [[each.replace(UNAVAILABLE, "\u2013") for each in own] for own in rows[1:]]
            self.table.fill([heads, *cells])
            # Four attempts fit only if the measures' names give way.
            self.table.horizontalHeader().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
            for number, each in enumerate(rows[0][1:-1], 1):
                if head := self.table.horizontalHeaderItem(number):
                    head.setToolTip(tip(each))
            self.advice.setText(f"{person}, beside their earlier attempts.")
        elif person:
            self.advice.setText(f"This project holds no earlier attempt by {person}.")
        else:
            self.advice.setText("Give the student's name under Names, to compare their attempts.")
