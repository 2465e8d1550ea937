"""The right of the page: an outcome's tables, the tabs that explain a cell, and its clips."""

from itertools import pairwise
from typing import TypeVar, cast

import numpy as np
from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QSplitter, QTabWidget, QWidget

from tenor.core.experiments.analysis import changed_labels
from tenor.core.experiments.layout import Key
from tenor.core.experiments.outcome import Outcome
from tenor.core.experiments.results import UNSCORED, Result
from tenor.core.experiments.stored_items import in_project, linked
from tenor.core.learning.items import Item
from tenor.core.learning.metrics import METRICS
from tenor.core.project.records import SPEAKER, Corpus
from tenor.core.reports.findings import Findings
from tenor.core.wording import counted, joined
from tenor.gui.experiment.confusion import ConfusionTab
from tenor.gui.experiment.errors import AttributeTab, BandsTab, CurveTab, MistakesTab, VennTab
from tenor.gui.experiment.exporting import Exports, Shown
from tenor.gui.experiment.history import HistoryTab
from tenor.gui.experiment.scores import ScoreTable
from tenor.gui.experiment.tab import Listing, Tab
from tenor.gui.jobs import Job
from tenor.gui.session import Session
from tenor.gui.widgets import dialogs
from tenor.gui.widgets.basic import (
    Banner,
    Elided,
    button,
    card,
    column,
    disable,
    holding,
    label,
    row,
)
from tenor.gui.widgets.clips import ClipList

T = TypeVar("T", bound=Tab)
_TABS: dict[type[Tab], str] = {
    ConfusionTab: "Confusion",
    VennTab: "Venn",
    AttributeTab: "Speakers",
    CurveTab: "Learning curve",
    BandsTab: "Bands",
    MistakesTab: "Label check",
    HistoryTab: "History",
}
_TABLE_SHARE = 0.44
_ELSEWHERE = "This item is not in the project."


def _legend(outcome: Outcome) -> str:
    targets = joined(part.target for part in outcome.parts)
    marks = "; * leads, = is within noise of it" * any(
        each.verdict == "leader" for each in outcome.standings.values()
    )
    return f"{targets}, with 95% intervals{marks}. Run on {outcome.began[:16].replace('T', ' ')}."


def _clips(listing: Listing, corpus: Corpus, by_speaker: bool) -> list[tuple[Item, str]]:
    """Pair each listed item with a line on its prediction."""
    result, rows = listing.result, []
    sure = result.probabilities.max(axis=1)
    for i in listing.find():
        item, guess = result.setup.items[i], result.classes[result.predicted[i]]
        what = f"{item.label} \u2192 {guess}" if item.label not in ("", guess) else guess
        detail = f"{what} {sure[i]:.0%}"
        if by_speaker and item.label and item.value(SPEAKER):
            detail = f"{sure[i]:.0%} sure, by {item.value(SPEAKER)}"
        rows.append((linked(item, corpus), detail))
    return rows


class Results(QWidget):
    """`opened` carries an outcome from the history."""

    opened = Signal(object)

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.outcome: Outcome | None = None
        self._changed = 0
        self._followed: Key | None = None
        self._checking: Job | None = None
        self._listing: Job | None = None
        self.scores, self.stale, self.errors = ScoreTable(), Banner(), Banner()
        self.heading, self.legend = label(role="heading"), Elided(role="muted")
        self.not_run = button("", self._list_not_run, "link")
        self.skipped = button("", self._list_skipped, "link")
        self.unlabelled = button("", self._list_unlabelled, "link")
        self.exports = Exports(session, self._shown, self.errors.show_error)
        self.clips = ClipList(
            session, "Click a cell of the matrix, or a part of a figure, to hear its clips."
        )
        self._made: dict[type[Tab], Tab] = {}
        self.tabs = QTabWidget()
        self.tabs.tabBar().setAccessibleName("Views of the chosen result")
        self._holders = {kind: column() for kind in _TABS}
        for kind, title in _TABS.items():
            self.tabs.addTab(holding(self._holders[kind]), title)
        links = self.not_run, self.skipped, self.unlabelled
        heading = row(self.heading, (self.legend, 1), *links, self.exports, spacing=12)
        self._top = card(heading, self.stale, self.errors, (self.scores, 1))
        below = row((card(self.tabs), 4), (aside := card(self.clips), 1), spacing=10)
        aside.setMinimumWidth(230)
        self._splitter = QSplitter(Qt.Orientation.Vertical, handleWidth=10)
        self._splitter.setChildrenCollapsible(False)
        self._splitter.addWidget(self._top)
        self._splitter.addWidget(holding(below))
        self._splitter.setStretchFactor(1, 1)
        self.setLayout(column(self._splitter))
        self.confusion = self.tab(ConfusionTab)
        self.scores.chosen.connect(self._show_cell)
        self.scores.clicked.connect(self._stay)
        self.tabs.currentChanged.connect(self._stay)
        self.tabs.currentChanged.connect(lambda: self._show_cell(entering=True))
        self.show_outcome(None)

    def result(self) -> Result | None:
        """The chosen cell's result, finished or not."""
        key = self.scores.key()
        return self.outcome.found.get(key) if self.outcome and key else None

    def show_outcome(self, outcome: Outcome | None, *, running: bool = False) -> None:
        new = not (outcome and self.outcome and outcome.grids is self.outcome.grids)
        self.outcome = outcome
        self.scores.show_outcome(outcome, running=running)
        self.scores.setVisible(bool(outcome))
        if new:
            if self._checking:
                self._checking.cancel()
            self._show_changed(0)
            self.errors.clear()
            self._fit_table()
        metric = METRICS[outcome.design.metric].title if outcome else "UAR"
        self.heading.setText(f"{metric}, %".upper())
        self.legend.setText(_legend(outcome) if outcome else "")
        for link, count, text in (
            (self.not_run, len(outcome.blocked) if outcome else 0, "not run"),
            (self.skipped, len(outcome.skipped) if outcome else 0, "skipped"),
        ):
            link.setText(f"{count:,} {text}")
            link.setVisible(bool(count))
        # The selection follows the run, to its headline at the end, until the user makes their own.
        if outcome and self.scores.key() in (None, self._followed):
            started = (k for k in outcome.keys if k in outcome.found)
            self._followed = (not running and outcome.headline()) or next(started, None)
            if self._followed and self._followed != self.scores.key():
                self.scores.choose(self._followed)
        self._show_cell()

    def _stay(self) -> None:
        self._followed = None

    def _fit_table(self) -> None:
        height = self.exports.sizeHint().height() + 34 + 38 * bool(self._changed)
        height += self.scores.full_height() if self.outcome else 0
        height = min(height, round(self.height() * _TABLE_SHARE))
        self._splitter.setSizes([height, self.height() - height - self._splitter.handleWidth()])

    def tab(self, kind: type[T]) -> T:
        """Return a tab, making it on first use so that the page opens sooner."""
        if kind not in self._made:
            self._made[kind] = made = kind(self._session)
            made.listed.connect(self._list)
            made.revealed.connect(self._reveal)
            made.opened.connect(self.opened)
            self._holders[kind].addWidget(made)
            made.show()
            # Qt puts a late widget at the end of the order in which Tab visits them.
            parts = made.findChildren(QWidget, options=Qt.FindChildOption.FindDirectChildrenOnly)
            stops = [each for each in parts if each.focusPolicy() & Qt.FocusPolicy.TabFocus]
            for first, second in pairwise([self.tabs.tabBar(), *stops]):
                self.setTabOrder(first, second)
        return cast(T, self._made[kind])

    def _tab(self) -> Tab:
        return self.tab([*_TABS][self.tabs.currentIndex()])

    def show_history(self) -> None:
        if isinstance(tab := self._tab(), HistoryTab):
            tab.refresh()

    def _show_cell(self, *, entering: bool = False) -> None:
        self._tab().follow(self.outcome, self.scores.key(), entering=entering)
        result = self.result()
        self.exports.allow(bool(result and result.finished))
        unlabelled = int((result.fold_of == UNSCORED).sum()) if result else 0
        self.unlabelled.setText(f"{unlabelled:,} unlabelled, predicted")
        self.unlabelled.setVisible(bool(unlabelled))

    def _shown(self) -> Shown:
        key, result = self.scores.key(), self.result()
        assert self.outcome and key and result
        speakers = self.tab(AttributeTab)
        fits = speakers.drawn and speakers.drawn.setup is result.setup
        by = [name] if fits and (name := speakers.attribute.value()) else []
        curve, bands = (
            self.tab(CurveTab).found.get(result, ()),
            self.tab(BandsTab).found.get(result),
        )
        findings = Findings(self.outcome, key, by, curve, bands)
        return Shown(findings, self._tab().drawing(), self._changed)

    def check_labels(self) -> None:
        """Find out whether labels have changed since the outcome in view saw them."""
        if outcome := self.outcome:
            corpus = self._session.corpus
            self._checking = self._session.jobs.start(
                "",
                lambda _: changed_labels(outcome, corpus),
                done=self._show_changed,
                failed=self.errors.show_error,
                replaces=self._checking,
            )

    def _show_changed(self, count: int) -> None:
        was, self._changed = self._changed, count
        text = f"Since this run, {counted(count, 'label')} changed. Run it again for true scores."
        self.stale.show_note(text * bool(count), error=True)
        if bool(was) != bool(count):
            self._fit_table()

    def _list(self, listing: Listing | None) -> None:
        if self._listing:
            self._listing.cancel()
        if not listing:
            self.clips.show_items("", ())
            return
        corpus, by_speaker = self._session.corpus, self._tab() is self.confusion

        def show(rows: list[tuple[Item, str]]) -> None:
            self.clips.show_items(listing.title, rows)
            if any(item.recordings[0] < 0 for item, _ in rows):
                disable(self.clips.annotate, _ELSEWHERE)

        self._listing = self._session.jobs.start(
            "",
            lambda _: _clips(listing, corpus, by_speaker),
            done=show,
            failed=self.errors.show_error,
        )

    def _reveal(self, result: Result, number: int) -> None:
        item = result.setup.items[number]
        if in_project(item, self._session.corpus):
            self._session.reveal(item.recordings[0], *(item.spans[0][1:] if item.spans else ()))
        else:
            self._session.said.emit(_ELSEWHERE)

    def _list_unlabelled(self) -> None:
        if result := self.result():
            self._list(
                Listing(result, "Unlabelled", np.flatnonzero(result.fold_of == UNSCORED).tolist)
            )

    def _list_skipped(self) -> None:
        if self.outcome:
            dialogs.tell(self, "Skipped", "These were left out of the run.", self.outcome.skipped)

    def _list_not_run(self) -> None:
        if self.outcome:
            dialogs.tell(self, "Not run", "Some cells could not run.", self.outcome.reasons())
