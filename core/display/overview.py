"""A corpus as the Data page lists and counts it."""

import os
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from tenor.core.errors import Skipped
from tenor.core.learning.items import items_of, targets_of
from tenor.core.project.consensus import verdicts
from tenor.core.project.records import (
    SPEAKER,
    WORDS,
    Corpus,
    Recording,
    Segment,
    folded,
)
from tenor.core.project.schemes import MOST_CLASSES, classes_of, natural, spellings

NOT_FOUND = "the file was not found"
FIXED_COLUMNS = ("recording", "length")


class Count(NamedTuple):
    name: str
    items: int
    colour: str = ""


@dataclass(frozen=True)
class Listing:
    """A row for each recording. Its columns are `FIXED_COLUMNS`, then the tiers.

    There is always a column for the speaker, so that names can be typed into it.

    Attributes:
        values: for each tier, and each recording in order, the distinct values that it holds.
        filters: the values of each tier that has few enough to choose from.
        colours: the target's colours, by the folded names of its classes.
    """

    corpus: Corpus
    recordings: list[Recording]
    values: dict[str, list[tuple[str, ...]]]
    filters: dict[str, list[str]]
    targets: list[str]
    target: str
    colours: dict[str, str]

    @classmethod
    def of(cls, corpus: Corpus, target: str = "") -> "Listing":
        targets = targets_of(corpus)
        target = target if target in targets else next(iter(targets), "")
        held = {SPEAKER: {}, **corpus.by_tier}
        values = {
            tier: _column(tier, [held[tier].get(key, ()) for key in corpus.recordings])
            for tier in sorted(held, key=lambda tier: (tier != target, tier in WORDS))
        }
        found = {tier: {v for own in set(column) for v in own} for tier, column in values.items()}
        filters = {
            tier: sorted(distinct, key=natural)
            for tier, distinct in found.items()
            if tier not in WORDS and 1 < len(distinct) <= (500 if tier == SPEAKER else MOST_CLASSES)
        }
        colours = {folded(each.name): each.colour for each in classes_of(corpus, target)}
        recordings = list(corpus.recordings.values())
        return cls(corpus, recordings, values, filters, targets, target, colours)

    def text(self, row: int, tier: str) -> str:
        return (" " if tier in WORDS else ", ").join(self.values[tier][row])

    def rows(self, search: str, chosen: Mapping[str, str], column: int, falling: bool) -> list[int]:
        """List the rows that hold the searched text and each chosen value, sorted by a column.

        A chosen value of "" finds the rows that have none. Column -1 keeps their own order.
        """
        rows = list(range(len(self.recordings)))
        for tier in chosen.keys() & self.values.keys():
            held, value = self.values[tier], chosen[tier]
            rows = [i for i in rows if (value in held[i] if value else not held[i])]
        if wanted := folded(search):
            tiers = [tier for tier in WORDS if tier in self.values]
            texts = ([self.recordings[i].name, *(self.text(i, t) for t in tiers)] for i in rows)
            rows = [
                i for i, own in zip(rows, texts, strict=True) if wanted in folded(" ".join(own))
            ]
        if column == 0:
            rows.sort(key=lambda i: natural(self.recordings[i].name), reverse=falling)
        elif column == 1:
            rows.sort(key=lambda i: self.recordings[i].seconds, reverse=falling)
        elif 0 <= column - 2 < len(self.values):
            tier = list(self.values)[column - 2]
            rows.sort(key=lambda i: natural(self.text(i, tier)), reverse=falling)
        return rows


def _column(tier: str, held: list[Sequence[Segment]]) -> list[tuple[str, ...]]:
    texts = [
        (own[0].text,)
        if len(own) == 1 and own[0].origin != "model"
        else tuple(each.segment.text for each in verdicts(own))
        for own in held
    ]
    if tier in WORDS:
        return [tuple(filter(None, own)) for own in texts]
    spelt = spellings(tier, (text for own in texts for text in own))
    tidy = {own: tuple(dict.fromkeys(filter(None, map(spelt.get, own)))) for own in set(texts)}
    return [tidy[own] for own in texts]


@dataclass(frozen=True)
class Tally:
    """The items in each class and of each speaker, and what cannot be used."""

    classes: list[Count]
    speakers: list[Count]
    problems: list[Skipped]

    @classmethod
    def of(cls, corpus: Corpus, target: str) -> "Tally":
        unread = {key for key, each in corpus.recordings.items() if each.problem}
        items = [i for i in items_of(corpus, target or None) if not unread.issuperset(i.recordings)]
        labels = Counter(folded(item.label) for item in items)
        classes = [
            Count(c.name, labels[folded(c.name)], c.colour) for c in classes_of(corpus, target)
        ]
        typed = [name for item in items for name in item.values.get(SPEAKER, ())]
        speakers = Counter(map(spellings(SPEAKER, typed).__getitem__, typed))
        problems = [Skipped(each.file, each.reason) for each in corpus.problems]
        for each in corpus.recordings.values():
            gone = each.path and not os.path.isfile(each.path)  # noqa: PTH113 (thrice as fast)
            if gone or each.problem:
                problems.append(Skipped(each.name, NOT_FOUND if gone else each.problem))
        return cls(
            [each for each in (*classes, Count("unlabelled", labels[""])) if each.items],
            [Count(name, speakers[name]) for name in sorted(speakers, key=natural)],
            problems,
        )
