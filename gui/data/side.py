"""The Data page's side panel: filters, counts and problems."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLineEdit, QWidget

from tenor.core.display.overview import NOT_FOUND, Listing, Tally
from tenor.gui.widgets.bars import CountBars
from tenor.gui.widgets.basic import (
    STRETCH,
    Choice,
    button,
    clear,
    column,
    label,
    row,
    scrolling,
)
from tenor.gui.widgets.dialogs import tell

_MOST_FILTERS = 3
_LISTED_PROBLEMS = 3


class Filters(QWidget):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.search = QLineEdit(placeholderText="Search names and words", clearButtonEnabled=True)
        self.search.setAccessibleName("Search")
        self.search.textChanged.connect(self.changed)
        self.choices: dict[str, Choice] = {}
        self._row = row()
        self.setLayout(row((self.search, 1), (self._row, 2)))

    def offer(self, listing: Listing) -> None:
        chosen = self.chosen()
        clear(self._row)
        self.choices = {}
        for tier, values in list(listing.filters.items())[:_MOST_FILTERS]:
            options: dict[str | None, str] = {None: f"Any {tier}"}
            options.update([*zip(values, values, strict=True), ("", f"No {tier}")])
            self.choices[tier] = choice = Choice(f"Filter by {tier}", options)
            choice.choose(chosen.get(tier))
            choice.currentIndexChanged.connect(self.changed)
            self._row.addWidget(choice, 1)

    def chosen(self) -> dict[str, str]:
        return {tier: c.value() for tier, c in self.choices.items() if c.value() is not None}


class Counts(QWidget):
    relink_wanted = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.target = Choice("Count by")
        self.classes, self.speakers = CountBars("Classes"), CountBars("Speakers")
        self._speakers_heading = label(role="heading")
        self._no_speakers = label(
            "Unknown. Double-click in the speaker column and type a name, so that experiments "
            "can hold each voice out.",
            "muted",
            wrap=True,
        )
        self.problems = label(role="error", wrap=True)
        self.problems.setMinimumWidth(100)
        self._more = button("List all problems", self._list_problems, "link")
        self.relink = button("Find the moved files\u2026", self.relink_wanted.emit)
        self._tally = Tally([], [], [])
        body = column(
            *(self.problems, self._more, self.relink),
            row(label("Classes", "heading"), (self.target, 1)),
            *(self.classes, self._speakers_heading, self._no_speakers, self.speakers, STRETCH),
        )
        self.setLayout(column(scrolling(body)))
        self.show_tally(self._tally)
        self._no_speakers.hide()

    def show_tally(self, tally: Tally) -> None:
        self._tally, problems = tally, tally.problems
        self.classes.show_counts(tally.classes)
        self.speakers.show_counts(tally.speakers)
        self._speakers_heading.setText(f"{len(tally.speakers) or ''} SPEAKERS".strip())
        self._no_speakers.setVisible(not tally.speakers)
        lines = [f"{each.file}: {each.reason}" for each in problems[:_LISTED_PROBLEMS]]
        self.problems.setText("\n\n".join(lines))
        self.problems.setVisible(bool(problems))
        self._more.setText(f"List all {len(problems):,} problems")
        self._more.setVisible(len(problems) > _LISTED_PROBLEMS)
        self.relink.setVisible(any(each.reason == NOT_FOUND for each in problems))

    def _list_problems(self) -> None:
        tell(self, "Problems", "These files or rows cannot be used.", self._tally.problems)
