"""Which differences between results on the same folds are more than noise."""

from collections.abc import Mapping
from typing import Literal, NamedTuple, TypeVar
from weakref import WeakKeyDictionary

import numpy as np

from tenor.core.experiments.results import Result
from tenor.core.learning.metrics import HEADLINE
from tenor.core.learning.uncertainty import LEVEL

K = TypeVar("K")
Verdict = Literal["leader", "level", "behind", "unknown", "chance"]
VERDICTS: dict[Verdict, str] = {
    "leader": "leads",
    "level": "within noise of the leader",
    "behind": "clearly behind",
    "unknown": "too few speakers to tell",
    "chance": "no better than chance",
}
_FEWEST_UNITS = 5
"""With fewer speakers, even a large gap can fail the test, so failing it says nothing."""


class Gap(NamedTuple):
    """How far one result is below another, with the 95% interval of that, and its p-value."""

    size: float
    interval: tuple[float, float] | None = None
    p: float | None = None


class Standing(NamedTuple):
    """`p` is corrected, by Holm's method, for comparing every cell with the leader."""

    verdict: Verdict
    gap: Gap
    p: float | None = None


def _same_test(a: Result, b: Result) -> bool:
    def tested(result: Result) -> list[tuple[str, str]]:
        items = (result.setup.items[i] for i in result.tested.tolist())
        return [(item.name, item.label) for item in items]

    def units(result: Result) -> np.ndarray:
        return np.unique(result.setup.units[result.tested], return_inverse=True)[1]

    return (a.setup is b.setup or tested(a) == tested(b)) and np.array_equal(units(a), units(b))


_gaps: WeakKeyDictionary[Result, WeakKeyDictionary[Result, dict[str, Gap]]] = WeakKeyDictionary()


def gap(first: Result, second: Result, metric: str = HEADLINE) -> Gap:
    """Compare two results, speaker by speaker. Results on other items get no interval."""
    known = _gaps.setdefault(first, WeakKeyDictionary()).setdefault(second, {})
    if metric not in known:
        known[metric] = _gap(first, second, metric)
    return known[metric]


def _gap(first: Result, second: Result, metric: str) -> Gap:
    size = first.score(metric) - second.score(metric)
    ours, theirs = first.jackknives[metric], second.jackknives[metric]
    if not (ours and theirs and _same_test(first, second)):
        return Gap(size)
    from scipy.special import stdtr

    error = max(ours._replace(left_out=ours.left_out - theirs.left_out).error, 1e-9)
    ends = max(size - ours.quantile * error, -1.0), min(size + ours.quantile * error, 1.0)
    return Gap(size, ends, float(2 * stdtr(ours.freedom, -abs(size) / error)))


def standings(results: Mapping[K, Result], metric: str) -> dict[K, Standing]:
    """Rank two or more results, the best first. If that is no better than chance, none leads."""
    if len(results) < 2:
        return {}
    leader, *others = sorted(results, key=lambda key: -results[key].score(metric))
    gaps = {key: gap(results[leader], results[key], metric) for key in others}
    raw = {key: each.p for key, each in gaps.items() if each.p is not None}
    corrected, highest = {}, 0.0
    for passed, key in enumerate(sorted(raw, key=raw.__getitem__)):
        corrected[key] = highest = min(max(highest, raw[key] * (len(raw) - passed)), 1.0)
    found = {leader: Standing("leader", Gap(0.0))}
    for key in others:
        p = corrected.get(key)
        own = results[key].jackknives[metric]
        verdict: Verdict = "level" if own and len(own.left_out) >= _FEWEST_UNITS else "unknown"
        verdict = "unknown" if p is None else "behind" if p < LEVEL else verdict
        found[key] = Standing(verdict, gaps[key], p)
    if results[leader].score(metric) <= results[leader].chance(metric):
        return {key: each._replace(verdict="chance") for key, each in found.items()}
    return found
