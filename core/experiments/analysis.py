"""Understanding errors, from held-out predictions alone."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np

from tenor.core.errors import TenorError
from tenor.core.experiments.comparison import Gap, gap
from tenor.core.experiments.layout import Key
from tenor.core.experiments.outcome import Outcome
from tenor.core.experiments.results import Result
from tenor.core.experiments.run import labels_of
from tenor.core.experiments.stored_items import DIGEST, wordy_tiers
from tenor.core.features.sets import sets_in
from tenor.core.learning.scores import Confusion
from tenor.core.project.records import SPEAKER, Corpus, folded
from tenor.core.project.schemes import natural

_DOUBTED, _PREFERRED = 0.2, 0.5
Regions = dict[tuple[bool, ...], list[int]]


def venn(results: Sequence[Result]) -> Regions:
    """Sort the items that all the results tested by which of them got each one right.

    Items are numbered as in the first result.
    """
    if not 1 <= len(results) <= 3:
        raise TenorError("A Venn diagram takes one to three results.")
    if len({each.setup.recipe.target for each in results}) > 1:
        raise TenorError("A Venn diagram takes results for one target.")

    def identity(result: Result, i: int) -> object:
        """Two speakers' stories may share a name."""
        return result.setup.items[i].name, result.setup.items[i].recordings

    right = [
        {identity(r, i): bool(r.predicted[i] == r.setup.truth[i]) for i in r.tested.tolist()}
        for r in results
    ]
    regions: Regions = {tuple(map(bool, inside)): [] for inside in np.ndindex(*[2] * len(results))}
    for i in results[0].tested.tolist():
        name = identity(results[0], i)
        if all(name in each for each in right):
            regions[tuple(each[name] for each in right)].append(i)
    return regions


def region_title(inside: Sequence[bool], names: Sequence[str]) -> str:
    right = [name for name, was in zip(names, inside, strict=True) if was]
    if not right:
        return "Wrong in all" if names[1:] else "Wrong"
    if all(inside):
        return "Right in all" if names[1:] else "Right"
    return f"Right only in {' and '.join(right)}"


def pair_gaps(results: Sequence[Result], metric: str) -> dict[tuple[int, int], Gap]:
    """Compare each two results, by their numbers. The p-values are not corrected."""
    pairs = combinations(range(len(results)), 2)
    return {(a, b): gap(results[a], results[b], metric) for a, b in pairs}


def venn_choice(outcome: Outcome, part: int) -> list[Key]:
    """As Haider and Luz did: the three best single sets, under the best classifier."""
    ranked = sorted(outcome.rivals(part), key=lambda key: -outcome.score(key))
    singles = [key for key in ranked if len(sets_in(key.cell.features)) == 1]
    best: dict[str, Key] = {}
    for key in singles:
        if key.cell.classifier == singles[0].cell.classifier:
            best.setdefault(key.cell.features, key)
    return (list(best.values()) if len(best) > 1 else ranked)[:3]


class Group(NamedTuple):
    """The tested items that share a value, and those among them that were wrong."""

    value: str
    confusion: Confusion
    wrong: list[int]


def attributes(result: Result) -> list[str]:
    """List what scores can be broken down by, the speaker first."""
    items = [result.setup.items[i] for i in result.tested.tolist()]
    left_out = {*wordy_tiers(items), DIGEST, result.setup.recipe.target}
    used = dict.fromkeys(tier for item in items for tier, texts in item.values.items() if texts)
    tiers = [tier for tier in used if tier not in left_out]
    return sorted(tiers, key=lambda tier: tier != SPEAKER)


def by_attribute(result: Result, attribute: str) -> list[Group]:
    known = list(dict.fromkeys(tier for item in result.setup.items for tier in item.values if tier))
    if not (tier := next((name for name in known if folded(name) == folded(attribute)), None)):
        raise TenorError(f"The items have no {attribute!r}. They have: {', '.join(known)}.")
    members, spelt = defaultdict(list), {}
    for i in result.tested.tolist():
        value = result.setup.items[i].value(tier) or "(none)"
        spelt[folded(value)] = value
        members[folded(value)].append(i)
    groups = []
    for key in sorted(members, key=natural):
        at = np.array(members[key])
        truth, predicted = result.setup.truth[at], result.predicted[at]
        confusion = Confusion.of(truth, predicted, len(result.classes))
        groups.append(Group(spelt[key], confusion, at[truth != predicted].tolist()))
    return groups


def likely_mistakes(result: Result) -> list[int]:
    """List the items whose label a model that never saw them doubts, the most doubted first."""
    at = result.tested
    own = result.probabilities[at, result.setup.truth[at]]
    # A class that a fold never learnt says nothing against its labels.
    learnt = np.isfinite(result.scores[at, result.setup.truth[at]])
    doubted = learnt & (own < _DOUBTED) & (result.probabilities[at].max(axis=1) > _PREFERRED)
    return list(at[doubted][np.argsort(own[doubted], kind="stable")].tolist())


def changed_labels(outcome: Outcome, corpus: Corpus) -> int:
    """Count the labels that were added, removed or altered since a run saw them."""
    count = 0
    for part in {part.target: part for part in outcome.parts}.values():
        if part.target in outcome.seen:
            then, now = outcome.seen[part.target], labels_of(corpus, part)
            count += sum(then.get(name) != now.get(name) for name in then.keys() | now.keys())
    return count
