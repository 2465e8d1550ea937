"""The Data page's side panel: filters, counts and problems."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLineEdit, QWidget

from tenor.core.display.overview import NOT_FOUND, Overview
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

    def offer(self, overview: Overview) -> None:
        chosen = self.chosen()
        clear(self._row)
        self.choices = {}
        for tier, values in list(overview.filters().items())[:_MOST_FILTERS]:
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
            "Unknown. Select recordings and use Set value to name their speaker, so that "
            "experiments can hold each voice out.",
            "muted",
            wrap=True,
        )
        self.problems = label(role="error", wrap=True)
        self.problems.setMinimumWidth(100)
        self._more = button("List all problems", self._list_problems, "link")
        self.relink = button("Find the moved files\u2026", self.relink_wanted.emit)
        self._overview: Overview | None = None
        body = column(
            *(self.problems, self._more, self.relink),
            row(label("Classes", "heading"), (self.target, 1)),
            *(self.classes, self._speakers_heading, self._no_speakers, self.speakers, STRETCH),
        )
        self.setLayout(column(scrolling(body)))

    def show_overview(self, overview: Overview) -> None:
        self._overview, problems = overview, overview.problems
        self.target.offer(list(overview.colours) or {"": "no labels yet"})
        self.target.choose(overview.target)
        self.classes.show_counts(overview.classes)
        self.speakers.show_counts(overview.speakers)
        self._speakers_heading.setText(f"{len(overview.speakers) or ''} SPEAKERS".strip())
        self._no_speakers.setVisible(not overview.speakers)
        lines = [f"{each.file}: {each.reason}" for each in problems[:_LISTED_PROBLEMS]]
        self.problems.setText("\n\n".join(lines))
        self.problems.setVisible(bool(problems))
        self._more.setText(f"List all {len(problems):,} problems")
        self._more.setVisible(len(problems) > _LISTED_PROBLEMS)
        self.relink.setVisible(any(each.reason == NOT_FOUND for each in problems))

    def _list_problems(self) -> None:
        assert self._overview
        tell(self, "Problems", "These files or rows cannot be used.", self._overview.problems)
