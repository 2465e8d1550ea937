"""Splits: which items are held out together."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from tenor.core.errors import TenorError
from tenor.core.formats.layouts import PARTITIONS
from tenor.core.learning.items import Item
from tenor.core.project.records import PARTITION, SOURCE, SPEAKER, STORY, folded
from tenor.core.project.schemes import natural
from tenor.core.runtime.arrays import Ints, linked_groups

_EACH_IN_TURN = 12
_GROUPED_FOLDS = 10
_INNER_FOLDS = 5
_ENOUGH_INNER_ITEMS = 1000
_TUNED_ON_DEV = "tuned on dev, trained on train and dev, tested on test"
FORMS = (
    "speakers, speakers:K, speakers:each, groups:COLUMN[:K], holdout:0.2, column:NAME, "
    "partitions:dev, partitions:test, partitions:0.2 or random:K"
)
CORPUS = "corpus side"
"""The tier that says `train` or `test` where two corpora were joined, for the `corpora` split."""


@dataclass(frozen=True)
class Split:
    kind: str
    column: str = ""
    count: int = 0
    share: float = 0.0
    part: str = ""

    @classmethod
    def parse(cls, text: str) -> "Split":
        kind, _, rest = (part.strip() for part in text.partition(":"))
        kind = kind.lower()
        split = None
        if kind in ("speakers", "random") and re.fullmatch(r"\d{0,6}", rest):
            split = cls(kind, count=int(rest or (_GROUPED_FOLDS if kind == "random" else 0)))
        elif kind == "speakers" and rest.lower() == "each":
            split = cls(kind, part="each")
        elif kind == "groups" and (match := re.fullmatch(r"(.+?)(?::(\d{1,6}))?", rest)):
            split = cls(kind, match[1], int(match[2] or 0))
        elif kind == "column" and rest:
            split = cls(kind, rest)
        elif kind == "corpora" and not rest:
            split = cls(kind, CORPUS)
        elif kind == "partitions" and rest.lower() in ("dev", "test"):
            split = cls(kind, part=rest.lower())
        elif kind in ("holdout", "partitions") and re.fullmatch(r"0?[.,]\d*[1-9]\d*|", rest):
            split = cls(kind, share=float(rest.replace(",", ".") or 0.2))
        if split is None or (kind != "column" and re.search(r":\s*0*[01]$", text.strip())):
            raise TenorError(f"{text!r} is not a split. Use {FORMS}, with K of 2 or more.")
        return split

    def title(self) -> str:
        """A few words for the head of a column."""
        if self.kind == "partitions":
            return (
                self.part.title() or f"{100 - 100 * self.share:.0f}/{100 * self.share:.0f} resplit"
            )
        name = {
            "speakers": "Each speaker held out" if self.part else "Speakers held out",
            "random": "Random folds",
            "groups": f"Held out by {self.column}",
            "column": f"Split by {self.column}",
            "holdout": f"{self.share:.0%} held out",
            "corpora": "Other corpus",
        }[self.kind]
        return f"{name} ({self.count})" if self.count else name


@dataclass(frozen=True)
class Fold:
    """Item numbers. `inner` fixes the folds that choices are made on, where a split does."""

    train: Ints
    test: Ints
    inner: "tuple[Fold, ...]" = ()


@dataclass(frozen=True)
class Plan:
    """Attributes:
    groups: for each item, a number shared by those that stay together.
    units: the same for what is resampled for an interval: speakers, where they are known.
    sources: the same for single recordings.
    final: what a saved model trains on, where that is not simply every labelled item.
    """

    folds: list[Fold]
    groups: Ints
    units: Ints
    sources: Ints
    description: str
    notes: list[str] = field(default_factory=list)
    final: Fold | None = None

    def inner(self, train: Ints, y: Ints, seed: int) -> list[Fold]:
        """Split training items as the outer folds were, or by recording if they are one group.

        Of a large corpus, only the first few folds are used: they already settle a choice.
        """
        for groups in (self.groups, self.sources):
            count = min(len(np.unique(groups[train])), _INNER_FOLDS)
            folds = _folds(train, _dealt(groups[train], y[train], count, seed))
            if usable := [each for each in folds if len(np.unique(y[each.train])) > 1]:
                tested = np.cumsum([len(each.test) for each in usable])
                return usable[: int(np.searchsorted(tested, _ENOUGH_INNER_ITEMS)) + 1]
        return []


def _dealt(groups: Ints, y: Ints, count: int, seed: int) -> Ints:
    """Deal whole groups into `count` folds, each class as evenly as the groups allow."""
    groups = np.unique(groups, return_inverse=True)[1]
    if groups.max() < count:
        return groups
    held = np.zeros((groups.max() + 1, y.max() + 1))
    np.add.at(held, (groups, y), 1)
    shuffled = np.random.default_rng(seed).permutation(len(held))
    order = shuffled[np.argsort(-held.sum(axis=1)[shuffled], kind="stable")]
    held /= np.maximum(held.sum(axis=0), 1)
    loads, sizes = np.zeros((count, held.shape[1])), np.zeros(count)
    places = np.empty(len(held), np.intp)
    for group in order:
        places[group] = place = np.lexsort((sizes, (loads @ held[group]).round(14)))[0]
        loads[place] += held[group]
        sizes[place] += 1
    return places[groups]


def _folds(items: Ints, places: Ints) -> list[Fold]:
    return [Fold(items[places != place], items[places == place]) for place in np.unique(places)]


def plan_folds(
    split: Split, items: Sequence[Item], y: Ints, sounds: Sequence[Sequence[str]], seed: int
) -> Plan:
    """Split the labelled items.

    Args:
        y: each item's class number, or -1.
        sounds: digests of each item's audio. Equal audio is never on both sides.
    """

    def linked(*tiers: str) -> Ints:
        return linked_groups(
            (
                *item.recordings,
                *own,
                *((t, folded(v)) for t in tiers for v in item.values.get(t, ())),
            )
            for item, own in zip(items, sounds, strict=True)
        )

    labelled = np.flatnonzero(y >= 0)

    def lacking(tier: str) -> int:
        return sum(not items[i].values.get(tier) for i in labelled.tolist())

    unknown = lacking(SPEAKER)
    units, sources = linked(SPEAKER, SOURCE, STORY), linked(STORY)
    groups, noun, notes = units, "speakers", []
    if unknown == len(labelled):
        has = [t for t in (SOURCE, STORY) if lacking(t) < len(labelled)]
        noun = {SOURCE: "sources", STORY: "stories"}[has[0]] if has else "recordings"
        notes.append("Speakers are unknown, so one voice may be on both sides of a split.")
        parts = linked(SOURCE, STORY, PARTITION)
        parted = not lacking(PARTITION)
        # A corpus that hides its speakers still keeps them apart in its partitions.
        if split == Split("speakers") and parted and len(np.unique(parts[labelled])) > 1:
            groups, noun = parts, "partitions"
    elif unknown:
        notes.append(f"The speaker of {unknown} items is unknown: they may share a voice.")
    if split.kind in ("column", "corpora", "partitions"):
        final = None
        if split.kind == "partitions":
            folds, description, final = _by_partition(split, items, y, units, seed, notes)
        else:
            folds, description = _by_column(split.column, items, labelled, notes)
        copies = linked_groups(sounds)
        folds = [_without_copies(each, copies, notes) for each in folds]
        if split.kind == "corpora":
            description, final = "trained on one corpus, tested on another", folds[0]
        elif any(np.intersect1d(units[each.train], units[each.test]).size for each in folds):
            column = split.column or PARTITION
            notes.append(f"Column {column} puts some {noun} on both sides of a split.")
        return Plan(folds, units, units, sources, description, notes, final)
    if split.kind == "random":
        groups, noun = linked_groups(sounds), "items"
        sources = groups
        notes.append("Random folds put speakers on both sides, which flatters the score.")
    elif split.kind == "groups":
        groups, noun = linked(SPEAKER, SOURCE, STORY, split.column), f"groups by {split.column}"
        if missing := lacking(split.column):
            notes.append(f"{missing} items have no {split.column}.")
    present = len(np.unique(groups[labelled]))
    if present < 2:
        raise TenorError(
            "Nothing can be held out: all the labelled items belong to one speaker, or are tied "
            f"together by a shared speaker, source, story, recording{', ' * bool(split.column)}"
            f"{split.column} or identical audio. Add other speakers, or choose random folds "
            "(--split random:5) for a score that holds for these voices only."
        )
    if split.count > present:
        raise TenorError(f"{split.count} folds need {split.count} {noun}, but there are {present}.")
    if split.kind == "holdout":
        test = _held_out(groups[labelled], y[labelled], split.share, seed)
        folds = [Fold(labelled[~test], labelled[test])]
        description = f"{len(np.unique(groups[labelled[test]]))} of {present} {noun} held out"
    else:
        count = split.count or (
            present if split.part or present <= _EACH_IN_TURN else _GROUPED_FOLDS
        )
        folds = _folds(labelled, _dealt(groups[labelled], y[labelled], count, seed))
        description = f"{present} {noun} held out "
        description += "in turn" if count == present else f"in {count} folds"
        description = f"{count} random folds" if split.kind == "random" else description
    return Plan(folds, groups, units, sources, description, notes)


def _held_out(groups: Ints, y: Ints, share: float, seed: int) -> np.ndarray:
    """Deal the groups into small even parts, and take those that come nearest to the share."""
    places = _dealt(groups, y, min(100, max(len(y) // (y.max() + 1), 2)), seed)
    order = np.random.default_rng(seed).permutation(places.max() + 1)
    taken = np.cumsum(np.bincount(places)[order])[:-1]
    return np.isin(places, order[: np.abs(taken - share * len(y)).argmin() + 1])


def _by_column(
    column: str, items: Sequence[Item], labelled: Ints, notes: list[str]
) -> tuple[list[Fold], str]:
    if mixed := [items[i].name for i in labelled if len(items[i].values.get(column, ())) > 1]:
        raise TenorError(f"{mixed[0]} has more than one value in column {column}.")
    texts = [folded(items[i].value(column)) for i in labelled]
    values = np.array([PARTITIONS.get(text, text) for text in texts])
    if blank := int((values == "").sum()):
        notes.append(f"{blank} items have no {column}, and were left out.")
    labelled, values = labelled[values != ""], values[values != ""]
    names = sorted(set(values.tolist()), key=natural)
    if len(names) < 2:
        raise TenorError(f"Column {column} must split the labelled items into two parts or more.")
    if "train" in names and set(names) <= {"train", "dev", "test"}:
        train, dev, test = (labelled[values == name] for name in ("train", "dev", "test"))
        if dev.size and test.size:
            folds = [Fold(np.union1d(train, dev), test, (Fold(train, dev),))]
            description = _TUNED_ON_DEV
        else:
            folds = [Fold(train, dev if dev.size else test)]
            description = f"trained on train, tested on {'dev' if dev.size else 'test'}"
    elif "train" in names:
        raise TenorError(f"Column {column} must hold train, dev and test, not: {', '.join(names)}.")
    else:
        folds = _folds(labelled, np.array([names.index(value) for value in values]))
        description = f"{len(folds)} folds from column {column}"
    return folds, description


def _without_copies(each: Fold, sounds: Ints, notes: list[str]) -> Fold:
    kept = each.train[~np.isin(sounds[each.train], sounds[each.test])]
    if copies := len(each.train) - len(kept):
        notes.append(f"{copies} training items repeat held-out audio, and were left out.")
    inner = (Fold(np.intersect1d(f.train, kept), np.intersect1d(f.test, kept)) for f in each.inner)
    usable = (_without_copies(f, sounds, notes) for f in inner)
    return Fold(kept, each.test, tuple(f for f in usable if f.train.size and f.test.size))


def _by_partition(
    split: Split, items: Sequence[Item], y: Ints, units: Ints, seed: int, notes: list[str]
) -> tuple[list[Fold], str, Fold]:
    """A challenge's protocol, on the corpus's own partitions or else on thirds."""
    labelled = np.flatnonzero(y >= 0)
    names = np.array([PARTITIONS.get(folded(item.value(PARTITION)), "") for item in items])[
        labelled
    ]
    if not {"train", "dev"} <= set(names.tolist()):
        if len(np.unique(units[labelled])) < 3:
            raise TenorError("Train, dev and test need partitions, or three speakers or more.")
        # Dealt without the labels, the thirds are the same for every target.
        places = _dealt(units[labelled], np.zeros_like(labelled), 3, seed)
        if len(set(zip(places, y[labelled], strict=True))) < 3 * len(set(y[labelled])):
            places = _dealt(units[labelled], y[labelled], 3, seed)
        names = np.array(["train", "dev", "test"])[places]
        notes.append("The corpus has no train and dev partitions, so it was cut into thirds.")
    train, dev, test = (labelled[names == name] for name in ("train", "dev", "test"))
    both, tuning = np.union1d(train, dev), (Fold(train, dev),)
    final = Fold(labelled, test[:0], tuning)
    if split.part == "dev":
        return [Fold(train, dev)], "trained on train, tested on dev", final
    if split.part == "test":
        if not test.size:
            raise TenorError("The test partition has no labels, so it is predicted but not scored.")
        return [Fold(both, test, tuning)], _TUNED_ON_DEV, final
    if len(np.unique(units[both])) < 2:
        raise TenorError("Train and dev hold one speaker, so they cannot be split again.")
    held = _held_out(units[both], y[both], split.share, seed)
    description = f"train and dev split again, {held.mean():.0%} held out"
    return [Fold(both[~held], both[held])], description, final
