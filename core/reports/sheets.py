"""An outcome's tables as text, ready for the terminal, the window, a spreadsheet or a paper."""

from itertools import groupby
from typing import NamedTuple

from tenor.core.experiments.comparison import VERDICTS, Gap, Verdict, gap
from tenor.core.experiments.layout import Grid, Key, part_title
from tenor.core.experiments.outcome import Outcome
from tenor.core.experiments.results import Result
from tenor.core.learning.metrics import HEADLINE, METRICS, RANKING
from tenor.core.learning.recipe import PICK

MARKS: dict[Verdict | None, str] = {"leader": "*", "level": "="}
LEGEND = "* leads; = is within noise of the leader."


class Entry(NamedTuple):
    """Attributes:
    text: the score in percent, or what stands in its place.
    detail: its interval, or how far it has got.
    value: the score, where there is one.
    waiting: it has folds still to run.
    """

    text: str = ""
    detail: str = ""
    value: float | None = None
    key: Key | None = None
    verdict: Verdict | None = None
    waiting: bool = False

    @property
    def marked(self) -> str:
        return self.text + MARKS.get(self.verdict, "")

    @property
    def final(self) -> str:
        """The score of a cell that stopped half way is not a result."""
        return self.text if self.value is not None and not self.waiting else ""


class Sheet(NamedTuple):
    name: str
    metric: str
    groups: list[str]
    columns: list[str]
    rows: list[tuple[str, list[Entry]]]

    @property
    def title(self) -> str:
        return f"{self.name} ({self.metric})" if self.name else self.metric

    def spans(self) -> list[tuple[str, int]]:
        """Each heading over the columns, with how many it covers. Empty if there are none."""
        spans = [(name, len(list(own))) for name, own in groupby(self.groups)]
        return spans if any(self.groups) else []


def _entry(outcome: Outcome, key: Key | None) -> Entry:
    if key is None:
        return Entry()
    if key in outcome.blocked:
        return Entry("not run", key=key)
    result = outcome.found.get(key)
    if not (result and result.folds_done):
        return Entry("waiting", key=key, waiting=True)
    value = outcome.score(key)
    if not result.finished:
        detail = f"fold {result.folds_done}/{result.setup.folds}"
        return Entry(f"{100 * value:.1f}", detail, value, key, waiting=True)
    ends = result.interval_of(outcome.design.metric)
    detail = f"{100 * ends[0]:.1f}-{100 * ends[1]:.1f}" if ends else ""
    standing = outcome.standings.get(key)
    return Entry(f"{100 * value:.1f}", detail, value, key, standing.verdict if standing else None)


def _mean(outcome: Outcome, keys: list[Key | None]) -> Entry:
    """A mean over some of the columns would not compare with other rows, so it waits for all."""
    values = [outcome.score(key) for key in keys if key in outcome.done and key]
    if len(values) < len(keys):
        return Entry()
    return Entry(f"{100 * sum(values) / len(values):.1f}", value=sum(values) / len(values))


def _sheet(outcome: Outcome, grid: Grid) -> Sheet:
    metric = f"{METRICS[outcome.design.metric].title}, %"
    sheet = Sheet(grid.title, metric, [], [], [(name, []) for name in grid.rows])
    for group, numbers in groupby(range(len(grid.columns)), grid.groups.__getitem__):
        own = list(numbers)
        sheet.columns.extend([*(grid.columns[i] for i in own), *["Mean"] * grid.means])
        sheet.groups.extend([group] * (len(own) + grid.means))
        for (_, entries), keys in zip(sheet.rows, grid.keys, strict=True):
            entries += [_entry(outcome, keys[i]) for i in own]
            entries += [_mean(outcome, [keys[i] for i in own])] * grid.means
    return sheet


def sheets(outcome: Outcome) -> list[Sheet]:
    return [_sheet(outcome, grid) for grid in outcome.grids]


def interval_text(result: Result, metric: str = HEADLINE) -> str:
    ends = result.interval_of(metric)
    return "{:.1%} to {:.1%}".format(*ends) if ends else "one group"


def standing_text(outcome: Outcome, key: Key) -> str:
    """Say in a sentence how a cell compares with the leader, or what a pick chose."""
    if key.cell == PICK and key in outcome.found:
        chosen = outcome.found[key].chosen().most_common()
        return "Chosen in the folds: " + "; ".join(f"{c.title()} ({n})" for c, n in chosen) + "."
    if not (standing := outcome.standings.get(key)):
        return ""
    if standing.verdict == "chance":
        return "No method here does better than chance."
    if standing.verdict == "leader":
        return "The leader. The best of many scores is partly luck."
    metric = METRICS[outcome.design.metric].title
    text = f"{metric} is {100 * standing.gap.size:.1f} points below the leader's"
    if standing.gap.interval and standing.p is not None:
        text += f" ({_ends(standing.gap)}; corrected {_p_text(standing.p)})"
    return f"{text}: {VERDICTS[standing.verdict].removesuffix(' of the leader')}."


def _ends(found: Gap, sign: str = "") -> str:
    return " to ".join(f"{100 * end:{sign}z.1f}" for end in found.interval or ())


def _p_text(p: float) -> str:
    return "p < 0.001" if p < 0.001 else f"p = {p:.3f}"


def change_text(found: Gap) -> str:
    """Write a difference in points, with its 95% interval and its p-value."""
    test = "not paired" if found.p is None else f"{_ends(found, '+')}; {_p_text(found.p)}"
    return f"{100 * found.size:+z.1f} ({test})"


def ranking(outcome: Outcome, part: int) -> list[list[str]]:
    """Return a header, then a row for each finished cell of a part: a pick, then the best."""
    metric = outcome.design.metric
    others = [name for name in METRICS if name != metric]
    keys = [key for key in outcome.done if key.part == part]
    keys.sort(key=lambda key: (key.cell != PICK, -outcome.score(key)))
    rows = [
        ["Method", METRICS[metric].title, "95% interval", *(METRICS[n].title for n in others), ""]
    ]
    for key in keys:
        result, standing = outcome.done[key], outcome.standings.get(key)
        rows.append(
            [
                key.cell.title(),
                result.written(metric),
                interval_text(result, metric),
                *map(result.written, others),
                VERDICTS[standing.verdict] if standing else "",
            ]
        )
    return rows


def sheets_as_rows(outcome: Outcome) -> list[list[str]]:
    """The tables as they are shown, one under another."""
    rows: list[list[str]] = []
    for sheet in sheets(outcome):
        heads = (f"{g}: {c}" if g else c for g, c in zip(sheet.groups, sheet.columns, strict=True))
        rows += [*[[]] * bool(rows), [sheet.title, *heads]]
        rows += [[name, *(each.final for each in entries)] for name, entries in sheet.rows]
    return rows


def side_by_side(first: Outcome, second: Outcome) -> list[list[str]]:
    """Set two runs against each other: headlines, the choices that differ, and shared cells."""
    keys = first.headline(), second.headline()
    if keys[0] is None or keys[1] is None:
        return []
    a, b = first.done[keys[0]], second.done[keys[1]]

    def scores(name: str, a: Result, b: Result, metric: str = HEADLINE) -> list[str]:
        change = change_text(gap(b, a, metric))
        return [name, a.written(metric), b.written(metric), change]

    rows = [
        ["Run", first.title, second.title, ""],
        ["Best method", first.title_of(keys[0]), second.title_of(keys[1]), ""],
        *(scores(METRICS[name].title, a, b, name) for name in RANKING),
        ["Kappa", f"{a.kappa:.3f}", f"{b.kappa:.3f}", f"{b.kappa - a.kappa:+.3f}"],
        ["Items", str(a.confusion.total), str(b.confusion.total), ""],
    ]
    old, new = first.parts[keys[0].part].to_dict(), second.parts[keys[1].part].to_dict()
    old["test_on"], new["test_on"] = first.design.test_on, second.design.test_on
    old["classes"], new["classes"] = ", ".join(a.classes), ", ".join(b.classes)
    for name in (name for name in old if old[name] != new[name]):
        rows.append([name.replace("_", " ").capitalize(), str(old[name]), str(new[name]), ""])
    recalls = dict(zip(b.classes, b.confusion.recall, strict=True))
    for name, was in zip(a.classes, a.confusion.recall, strict=True):
        if (now := recalls.get(name)) is not None:
            rows.append(
                [f"Recall of {name}", f"{was:.0%}", f"{now:.0%}", f"{100 * (now - was):+.0f}"]
            )
    if len(first.done) > 1 and len(second.done) > 1:
        later = {(part_title(second.parts, k.part), k.cell): r for k, r in second.done.items()}
        for key, result in first.done.items():
            if twin := later.get((part_title(first.parts, key.part), key.cell)):
                rows.append(
                    scores(f"{METRICS[HEADLINE].title} of {first.title_of(key)}", result, twin)
                )
    return rows
