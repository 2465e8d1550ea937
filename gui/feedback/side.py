"""The panels beside the timeline: moments, measures, and earlier attempts."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import (
    QFrame,
    QHBoxLayout,
    QHeaderView,
    QLineEdit,
    QTableWidget,
    QTableWidgetItem,
    QWidget,
)

from tenor.core.audio.media import clock
from tenor.core.feedback import edits
from tenor.core.feedback.floor import Interruption
from tenor.core.feedback.measures import Conversation, around, measures_of
from tenor.core.feedback.report import comparison
from tenor.core.feedback.review import KINDS, Moment
from tenor.core.feedback.summary import Attempt
from tenor.gui import theme
from tenor.gui.feedback.desk import Desk
from tenor.gui.widgets.basic import (
    STRETCH,
    Elided,
    button,
    clear,
    column,
    icon_button,
    label,
    row,
    scrolling,
    tip,
)

Play = Callable[[float, float], None]
_ICONS = {
    "strength": "thumb-up-outline",
    "try": "lightbulb-outline",
    "listen": "ear-hearing",
}
_MOST_SPANS = 60
_MOST_LETTERS = 170


def _words(c: Conversation, start: float, end: float) -> list[str]:
    named = len(c.review.speakers) > 1
    return [
        f"{c.review.speakers[who]}: " * named + text for who, text in c.words_between(start, end)
    ]


def _comment_box(desk: Desk, moment: Moment | None, name: str) -> QLineEdit:
    box = QLineEdit()
    box.setPlaceholderText(name)
    box.setAccessibleName(name)
    # Stored as it is typed, so that no comment is lost to a closed window.
    box.textEdited.connect(lambda text: desk.comment(moment, text))
    return box


class MomentCard(QFrame):
    def __init__(self, desk: Desk, number: int, moment: Moment, said: str, play: Play) -> None:
        super().__init__()
        self.moment = moment
        self.play = icon_button("play", f"Play moment {number}", partial(play, *moment[3:5]))
        self.drop = icon_button(
            "close", f"Drop moment {number}", lambda: desk.edit(edits.drop_moment, moment)
        )
        self.comment = _comment_box(desk, moment, f"Comment on moment {number}")
        title = Elided(f"{number}. {moment.title}")
        title.setStyleSheet("font-weight: 600")
        kind = Elided(f"{KINDS[moment.kind]} \u00b7 {clock(moment.start)}", "muted")
        shown = said if len(said) < _MOST_LETTERS else f"{said[:_MOST_LETTERS]}\u2026"
        why, words = label(moment.why, wrap=True), label(shown, "muted", wrap=True)
        words.setToolTip(tip(said))
        mark = label()
        mark.setPixmap(theme.icon(_ICONS[moment.kind], "accent").pixmap(14))
        heading = column(title, row(mark, (kind, 1), spacing=4), spacing=0)
        head = row(self.play, (heading, 1), self.drop)
        self.setLayout(layout := column(head, why, words, self.comment, spacing=5))
        layout.setContentsMargins(0, 0, 4, 0)
        for each in (why, words):
            each.setMinimumWidth(60)
            each.setVisible(bool(each.text()))


class MomentsPanel(QWidget):
    def __init__(self, desk: Desk, play: Play, add: Callable[[], None]) -> None:
        super().__init__()
        self._desk, self._play = desk, play
        self._shown: list[tuple[Moment, str]] = []
        self.cards: list[MomentCard] = []
        self._list = column(spacing=16)
        self.to_confirm = button("", role="link")
        self.overall = _comment_box(desk, None, "Comment on the whole attempt")
        self.add = button("Add a moment\u2026", add, icon="plus")
        body = scrolling(column(self._list, STRETCH))
        self.setLayout(layout := column(self.to_confirm, (body, 1), self.overall, self.add))
        layout.setContentsMargins(0, 8, 0, 0)

    def show_moments(self, c: Conversation, moments: list[Moment]) -> None:
        shown = [(each, "\n".join(_words(c, each.start, each.end))) for each in moments]
        if shown != self._shown:
            self._shown = shown
            clear(self._list)
            self.cards = [
                MomentCard(self._desk, number, moment, said, self._play)
                for number, (moment, said) in enumerate(shown, 1)
            ]
            for card in self.cards:
                self._list.addWidget(card)
        for key, box in [("", self.overall), *((e.moment.key, e.comment) for e in self.cards)]:
            if box.text().strip() != (text := c.review.comments.get(key, "")):
                box.setText(text)
        waiting = sum(each.counts is None for each in c.interruptions)
        self.to_confirm.setText(f"Confirm {waiting} possible interruption{'s' * (waiting > 1)}")
        self.to_confirm.setVisible(bool(waiting))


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
                    if text == "unavailable":
                        item.setFont(slanted)


class MeasuresPanel(QWidget):
    """Choosing a figure shows its definition, and the spans behind it."""

    def __init__(self, desk: Desk, play: Play) -> None:
        super().__init__()
        self._desk, self._play = desk, play
        self.table = _Table("Measures")
        self.definition = label(role="muted", wrap=True)
        self._spans = column(spacing=3)
        self._behind = scrolling(column(self.definition, self._spans, STRETCH))
        self.setLayout(column((self.table, 9), (self._behind, 4)))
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
        if c := self._desk.conversation:
            self.table.setCurrentCell(list(c.values[0]).index(key), 1 + c.review.learner)

    def _explain(self) -> None:
        clear(self._spans)
        c, at = self._desk.conversation, self.table.currentIndex()
        if not (c and at.isValid()):
            self.definition.setText("Click a figure for what it means, and the moments behind it.")
            return
        measure = measures_of(c.review)[at.row()]
        who = at.column() - 1 if at.column() else c.review.learner
        value = c.values[who][measure.key]
        self.definition.setText(f"{measure.definition} {value.note}")
        if measure.key == "interruptions":
            lines = [self._interruption(c, each) for each in c.interruptions[:_MOST_SPANS]]
        else:
            lines = [self._span(c, *each) for each in value.spans[:_MOST_SPANS]]
        for each in lines:
            self._spans.addLayout(each)
        if len(value.spans) > _MOST_SPANS:
            self._spans.addWidget(label(f"and {len(value.spans) - _MOST_SPANS} more", "muted"))

    def _span(self, c: Conversation, start: float, end: float) -> QHBoxLayout:
        start = max(start, 0)
        if end - start < 2:
            start, end = max(start - 1, 0), end + 1
        play = button(clock(start), partial(self._play, start, end), "link", "play")
        return row(play, (Elided(" ".join(_words(c, start, end))), 1))

    def _interruption(self, c: Conversation, each: Interruption) -> QHBoxLayout:
        play = button(clock(each.by.start), partial(self._play, *around(each)), "link", "play")
        line = row(play, (Elided(f"{c.review.speakers[each.by.speaker]} cut in?"), 1))
        for text, counts in (("Yes", True), ("No", False)):
            made = button(
                text, partial(self._desk.edit, edits.judge_interruption, each.key, counts)
            )
            made.setAccessibleName(f"{text}: an interruption at {clock(each.by.start)}")
            made.setCheckable(True)
            made.setChecked(each.counts is counts)
            made.clicked.connect(partial(made.setChecked, True))
            line.addWidget(made)
        return line


class ComparePanel(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.table = _Table("Earlier attempts")
        self.advice = label(role="muted", wrap=True)
        self.setLayout(layout := column(self.advice, (self.table, 1000), STRETCH))
        layout.setContentsMargins(0, 8, 0, 0)

    def show_attempts(self, c: Conversation, earlier: Sequence[Attempt]) -> None:
        rows, person = comparison(c, earlier), c.review.person
        self.table.setVisible(bool(rows))
        if rows:
            heads = [each.rpartition("\n")[2] for each in rows[0][:-1]]
            self.table.fill([[*heads, "This one"], *rows[1:]])
            self.advice.setText(f"{person}, beside their earlier attempts.")
        elif person:
            self.advice.setText(f"This project holds no earlier attempt by {person}.")
        else:
            self.advice.setText("Give the student's name under Names, to compare their attempts.")
