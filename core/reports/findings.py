"""What is known about the errors of a run's headline result, as tables, JSON and figures."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from tenor.core.experiments.analysis import (
    attributes,
    by_attribute,
    likely_mistakes,
    pair_gaps,
    region_title,
    venn,
    venn_choice,
)
from tenor.core.experiments.layout import Key
from tenor.core.experiments.outcome import Outcome
from tenor.core.experiments.probes import RESOLUTIONS, Bands, Point, learning_curve, mrcg_bands
from tenor.core.experiments.results import Result
from tenor.core.experiments.revisit import experiment_for
from tenor.core.experiments.run import Run
from tenor.core.learning.metrics import METRICS
from tenor.core.learning.recipe import Cell
from tenor.core.project.records import SPEAKER
from tenor.core.reports.charts import figure_of
from tenor.core.reports.drawing import Figure, Room
from tenor.core.reports.figures import (
    LETTERS,
    attribute_chart,
    bands_chart,
    confusion_figure,
    curve_chart,
    venn_figure,
)
from tenor.core.reports.sheets import change_text

Rows = list[list[str]]
PAIRS_TITLE = "Paired differences, with 95% intervals and uncorrected p-values"


def pair_lines(results: Sequence[Result], metric: str) -> list[str]:
    return [
        f"{METRICS[metric].title} of {LETTERS[a]} minus {LETTERS[b]}: {change_text(found)}"
        for (a, b), found in pair_gaps(results, metric).items()
    ]


@dataclass(frozen=True)
class Findings:
    """`by` names the attributes to break the score of the result at `key` down by."""

    outcome: Outcome
    key: Key
    by: Sequence[str] = ()
    curve: Sequence[Point] = ()
    bands: Bands | None = None

    @property
    def result(self) -> Result:
        return self.outcome.done[self.key]

    def _circles(self) -> tuple[list[Result], list[str]]:
        keys = venn_choice(self.outcome, self.key.part)
        return [self.outcome.done[key] for key in keys], [*map(self.outcome.title_of, keys)]

    def mistakes(self) -> list[dict[str, Any]]:
        result = self.result
        return [
            {
                "item": result.setup.items[i].name,
                "label": result.setup.items[i].label,
                "predicted": result.classes[result.predicted[i]],
                "confidence": round(float(result.probabilities[i].max()), 4),
                "label_probability": round(
                    float(result.probabilities[i, result.setup.truth[i]]), 4
                ),
            }
            for i in likely_mistakes(result)
        ]

    def figures(self) -> list[Figure]:
        """This result's matrix, each other part's best, and whatever else there is to draw."""
        outcome, result, room = self.outcome, self.result, Room()
        others = (outcome.headline(i) for i in range(len(outcome.parts)) if i != self.key.part)
        figures = [
            confusion_figure(outcome.done[key], room, outcome.title_of(key))
            for key in (self.key, *filter(None, others))
        ]
        results, names = self._circles()
        if len(results) > 1:
            figures.append(venn_figure(venn(results), names, room))
        for name in dict.fromkeys([*[SPEAKER] * (SPEAKER in attributes(result)), *self.by]):
            bars = partial(attribute_chart, by_attribute(result, name), name, result.uar)
            figures.append(figure_of(bars, room))
        if self.curve:
            figures.append(figure_of(partial(curve_chart, self.curve, result.chance()), room))
        if self.bands:
            figures.append(figure_of(partial(bands_chart, self.bands), Room(720, 260)))
        return figures

    def to_dict(self) -> dict[str, Any]:
        found: dict[str, Any] = {}
        results, names = self._circles()
        if self.outcome.design.venn and results:
            items = results[0].setup.items
            regions = [
                {"right": list(inside), "items": [items[i].name for i in own]}
                for inside, own in sorted(venn(results).items(), reverse=True)
            ]
            gaps = pair_gaps(results, self.outcome.design.metric)
            pairs = [
                {"pair": list(pair), "gap": size, "gap_interval": ends and list(ends), "p": p}
                for pair, (size, ends, p) in gaps.items()
            ]
            found["venn"] = {"results": names, "regions": regions, "pairs": pairs}
        if self.by:
            found["by"] = {
                name: [
                    {"value": value, "items": c.total, "uar": c.uar, "accuracy": c.accuracy}
                    for value, c, _ in by_attribute(self.result, name)
                ]
                for name in self.by
            }
        if self.curve:
            found["curve"] = [point._asdict() for point in self.curve]
        if self.bands:
            uars = dict(zip(RESOLUTIONS, self.bands.uars.tolist(), strict=True))
            found["bands"] = {"hertz": self.bands.hertz.tolist(), "uar": uars}
        return found

    def tables(self, *, mistakes: bool) -> list[tuple[str, Rows]]:
        found: list[tuple[str, Rows]] = []
        data = self.to_dict()
        if "venn" in data:
            names = data["venn"]["results"]
            letters = LETTERS[: len(names)]
            title = "; ".join(f"{a}: {name}" for a, name in zip(letters, names, strict=True))
            regions = data["venn"]["regions"]
            rows = [[region_title(r["right"], letters), str(len(r["items"]))] for r in regions]
            found.append((f"Venn diagram. {title}", rows))
            if pairs := pair_lines(self._circles()[0], self.outcome.design.metric):
                found.append((PAIRS_TITLE, [[line] for line in pairs]))
        for name, groups in data.get("by", {}).items():
            rows = [
                [g["value"], str(g["items"]), f"{g['uar']:.1%}", f"{g['accuracy']:.1%}"]
                for g in groups
            ]
            found.append((f"Scores by {name}", [["", "Items", "UAR", "Accuracy"], *rows]))
        if self.curve:
            rows = [[f"{point.items:.0f}", f"{point.uar:.1%}"] for point in self.curve]
            found.append(("Learning curve", [["Training items", "UAR"], *rows]))
        if self.bands:
            rows = [
                [f"{hertz:.0f} Hz", *(f"{uar:.1%}" for uar in uars)]
                for hertz, uars in zip(self.bands.hertz, self.bands.uars.T, strict=True)
            ]
            found.append(("UAR of each patch of MRCG alone", [["Band", *RESOLUTIONS], *rows]))
        if mistakes:
            found.append(("Labels worth checking", self.mistake_rows()))
        return found

    def mistake_rows(self) -> Rows:
        rows = [
            [
                *(each["item"], each["label"], f"{each['label_probability']:.1%}"),
                *(each["predicted"], f"{each['confidence']:.0%}"),
            ]
            for each in self.mistakes()
        ]
        return [["Item", "Label", "Its probability", "Predicted", "Confidence"], *rows]


def investigate(
    run: Run, by: Sequence[str] = (), *, curve: bool = False, bands: bool = False
) -> Findings:
    """Look into the headline result of a finished run."""
    outcome, key = run.outcome, run.outcome.headline()
    assert key
    found = Findings(outcome, key, by)
    resources = replace(run.resources, cache=True)
    if curve:
        experiment = experiment_for(outcome, key, run.corpus, resources)
        found = replace(found, curve=learning_curve(experiment, key.cell))
    if bands:
        experiment = experiment_for(outcome, Key(key.part, Cell("mrcg")), run.corpus, resources)
        found = replace(found, bands=mrcg_bands(experiment))
    return found
