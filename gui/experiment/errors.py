"""The tabs that explain errors."""

from functools import partial
from itertools import zip_longest
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from tenor.core.experiments.analysis import (
    Group,
    Regions,
    attributes,
    by_attribute,
    likely_mistakes,
    venn,
    venn_choice,
)
from tenor.core.experiments.experiment import Experiment
from tenor.core.experiments.layout import Key
from tenor.core.experiments.probes import has_bands, learning_curve, mrcg_bands
from tenor.core.experiments.results import Result
from tenor.core.experiments.revisit import experiment_for
from tenor.core.features.extraction import Resources
from tenor.core.learning.recipe import Cell
from tenor.core.reports.charts import Plotted, figure_of
from tenor.core.reports.figures import (
    LETTERS,
    attribute_chart,
    bands_chart,
    curve_chart,
    venn_figure,
)
from tenor.core.reports.findings import PAIRS_TITLE, Findings, pair_lines
from tenor.core.runtime.work import Progress
from tenor.gui.experiment.tab import UNFINISHED, Listing, Tab, TextTable
from tenor.gui.jobs import Job
from tenor.gui.session import Session
from tenor.gui.widgets.basic import (
    STRETCH,
    Choice,
    Part,
    button,
    column,
    disable,
    label,
    row,
)
from tenor.gui.widgets.figure_view import Draw, FigureView
from tenor.gui.widgets.plots import ChartView


class FigureTab(Tab):
    def __init__(self, session: Session, view: QWidget, *controls: Part) -> None:
        super().__init__(session)
        self.drawn: Result | None = None
        """The result whose items the figure's parts number."""
        self.beside = column(spacing=2)
        self.setLayout(layout := column(row(*controls), row((view, 1), self.beside, spacing=0)))
        layout.setContentsMargins(0, 8, 0, 0)

    def list_items(self, title: str, items: list[int]) -> None:
        if self.drawn:
            self.listed.emit(Listing(self.drawn, title, lambda: items))


class ChartTab(FigureTab):
    def __init__(self, session: Session, name: str, *controls: Part) -> None:
        self.view = ChartView(name)
        super().__init__(session, self.view, *controls)
        self.view.picked.connect(lambda box: self.list_items(box.tip, box.items))

    def drawing(self) -> Draw | None:
        return partial(figure_of, self.view.plotted) if self.view.plotted else None


class VennTab(FigureTab):
    def __init__(self, session: Session) -> None:
        self.circles = [Choice(f"Circle {letter}") for letter in LETTERS]
        parts = zip(LETTERS, self.circles, strict=True)
        controls = (part for a, each in parts for part in (label(a, "muted"), (each, 1)))
        self.view = FigureView("Venn diagram")
        super().__init__(session, self.view, *controls)
        self.view.picked.connect(lambda spot: self.list_items(spot.title, spot.items))
        self._own_choice = False
        self.gaps = label(wrap=True)
        self.gaps.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.gaps.setFixedWidth(226)
        self.beside.addWidget(self.gaps, 0, Qt.AlignmentFlag.AlignTop)
        for each in self.circles:
            each.activated.connect(self._chosen)

    def drawing(self) -> Draw | None:
        return self.view.draw

    def _keys(self) -> list[Key]:
        if not (self.outcome and self.key):
            return []
        parts = self.outcome.parts
        return [k for k in self.outcome.done if parts[k.part].target == parts[self.key.part].target]

    def subject(self) -> object:
        return self.outcome and self.outcome.began, self.key and self.key.part, self._keys()

    def refresh(self) -> None:
        outcome, keys = self.outcome, self._keys()
        kept = self._own_choice and all(c.value() in (None, *keys) for c in self.circles)
        self._own_choice = kept
        usual = venn_choice(outcome, self.key.part) if outcome and self.key else []
        titles: dict[Key | None, str] = {None: "None"}
        titles |= {key: outcome.title_of(key) for key in keys} if outcome else {}
        for i, circle in enumerate(self.circles):
            circle.offer(titles)
            if not kept:
                circle.choose(usual[i] if usual[i:] else None)
            disable(circle, None if keys else UNFINISHED)
        self._draw()

    def _chosen(self) -> None:
        self._own_choice = True
        self.listed.emit(None)
        self._draw()

    def _draw(self) -> None:
        keys = [circle.value() for circle in self.circles if circle.value()]
        # The figure letters its circles in order, so a gap among the lists is closed.
        for circle, key in zip_longest(self.circles, keys):
            circle.choose(key)
        if not (self.outcome and keys):
            self.gaps.hide()
            self.view.show_figure(None, f"{UNFINISHED}\nUp to three results can be compared here.")
            return
        results = [self.outcome.done[key] for key in keys]
        names, metric = [*map(self.outcome.title_of, keys)], self.outcome.design.metric

        def show(found: tuple[Regions, list[str]]) -> None:
            regions, lines = found
            self.drawn = results[0]
            self.view.show_figure(partial(venn_figure, regions, names))
            lines = [line.replace(": ", ":\n") for line in lines]
            self.gaps.setText("\n\n".join([*lines, f"{PAIRS_TITLE}."]))
            self.gaps.setVisible(bool(lines))

        self.later(lambda: (venn(results), pair_lines(results, metric)), show)


class AttributeTab(ChartTab):
    def __init__(self, session: Session) -> None:
        self.attribute = Choice("Scores by")
        controls = label("Scores by", "muted"), (self.attribute, 1), STRETCH
        super().__init__(session, "Scores by attribute", *controls)
        self.attribute.activated.connect(self._draw)

    def refresh(self) -> None:
        if result := self.result:
            self.later(partial(attributes, result), self._offer)
        else:
            self._offer([])

    def _offer(self, names: list[str]) -> None:
        self.attribute.offer(names)
        self._draw()

    def _draw(self) -> None:
        advice = "These items have no speaker or other column. Add one on the Data page."
        advice = advice if self.result else UNFINISHED
        result, name = self.result, self.attribute.value()
        disable(self.attribute, None if name else advice)
        if not (result and name):
            self.view.show_chart(None, advice)
            return

        def show(groups: list[Group]) -> None:
            self.drawn = result
            self.view.show_chart(partial(attribute_chart, groups, name, result.uar))

        self.later(partial(by_attribute, result, name), show)


class ProbeTab(ChartTab):
    """A figure that takes more training, so it is made when it is asked for."""

    verb = about = ""

    def __init__(self, session: Session) -> None:
        self.start = button(self.verb, self._start)
        super().__init__(session, self.verb, self.start, STRETCH)
        self.found: dict[Result, Any] = {}
        self._job: Job | None = None

    def obstacle(self) -> str | None:
        return None if self.result else UNFINISHED

    def measure(self, experiment: Experiment, cell: Cell) -> Any:
        raise NotImplementedError

    def picture(self, found: Any, result: Result) -> Plotted:
        raise NotImplementedError

    def refresh(self) -> None:
        current = self.outcome.results if self.outcome else []
        self.found = {result: each for result, each in self.found.items() if result in current}
        result = self.result
        draw = self.picture(self.found[result], result) if result in self.found and result else None
        self.view.show_chart(draw, self.obstacle() or self.about)
        self.start.setVisible(not draw)
        disable(self.start, self.obstacle())

    def _start(self) -> None:
        outcome, key, result, corpus = self.outcome, self.key, self.result, self.session.corpus
        assert outcome and key and result

        def work(progress: Progress) -> Any:
            experiment = experiment_for(outcome, key, corpus, Resources(progress=progress))
            return self.measure(experiment, key.cell)

        def done(found: Any) -> None:
            self.found[result] = found
            self.refresh()

        self._job = self.session.jobs.start(
            "Training again",
            work,
            done=done,
            failed=partial(self.view.show_chart, None),
            replaces=self._job,
        )


class CurveTab(ProbeTab):
    verb = "Draw the learning curve"
    about = "Would more labels help? The chosen method is trained again on parts of each fold."

    def measure(self, experiment: Experiment, cell: Cell) -> Any:
        return learning_curve(experiment, cell)

    def picture(self, found: Any, result: Result) -> Plotted:
        return partial(curve_chart, found, result.chance())


class BandsTab(ProbeTab):
    verb = "Score each band"
    about = "Which bands and resolutions of the cochleagram tell the classes apart?"

    def obstacle(self) -> str | None:
        if self.result and not has_bands(self.result.cell):
            return "Choose a result that uses MRCG, to see which of its bands matter."
        return super().obstacle()

    def measure(self, experiment: Experiment, cell: Cell) -> Any:
        return mrcg_bands(experiment)

    def picture(self, found: Any, result: Result) -> Plotted:
        return partial(bands_chart, found)


class MistakesTab(Tab):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._items: list[int] = []
        self.advice, self.table = label(role="muted", wrap=True), TextTable("Labels to check")
        self.table.setSelectionMode(self.table.SelectionMode.SingleSelection)
        self.table.activated.connect(self._open)
        self.open = button("Open in Annotate", self._open)
        self.setLayout(layout := column(row((self.advice, 1), self.open), (self.table, 1)))
        layout.setContentsMargins(0, 8, 0, 0)

    def refresh(self) -> None:
        self._show([], [[]], UNFINISHED * (not self.result))
        if not (self.outcome and self.key and (result := self.result)):
            return
        findings = Findings(self.outcome, self.key)

        def show(found: tuple[list[int], list[list[str]]]) -> None:
            advice = "A model that never saw these items doubts their labels. Listen, then decide."
            self._show(
                *found, advice if found[0] else "This result gives no reason to doubt any label."
            )
            self.listed.emit(Listing(result, "Labels to check", lambda: found[0]))

        self.later(lambda: (likely_mistakes(result), findings.mistake_rows()), show)

    def _show(self, items: list[int], rows: list[list[str]], advice: str) -> None:
        self._items = items
        self.advice.setText(advice)
        self.table.show_rows(rows[0], rows[1:], wide=[0])
        disable(self.open, None if items else advice or "Looking for labels to check.")

    def _open(self) -> None:
        if self.result and self._items:
            self.revealed.emit(self.result, self._items[max(self.table.currentIndex().row(), 0)])
