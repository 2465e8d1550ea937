"""The records that a project holds, and a read-only view of them."""

import unicodedata
from collections import Counter, defaultdict
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Literal, NamedTuple

SPEAKER, SOURCE, STORY, PARTITION, TRANSCRIPT = (
    "speaker", "source", "story", "partition", "transcript",
)  # fmt: skip
ROLES = (SPEAKER, SOURCE, STORY, PARTITION, TRANSCRIPT)
"""The tiers that have a meaning to Tenor."""

RECOGNISED = "recognised"
"""The tier of recognised words. It serves wherever there is no typed transcript."""

WORDS = (TRANSCRIPT, RECOGNISED)

FREE_TEXT = "(text)"
"""Stands in a tier's `scheme` where it holds words, not classes."""

UNTRACKED = "untracked"
"""The setting that holds the last id of the recordings from before format 3, which kept no account
of edits."""

Origin = Literal["import", "person", "model", "accepted", "settled"]


def folded(text: str) -> str:
    """Return the form in which two spellings of a label or a name are equal."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def tier_spelling(name: str) -> str:
    """Return the name to store for a tier. A `Speaker` must be the `speaker` that splits use."""
    return folded(name) if folded(name) in (*ROLES, RECOGNISED) else " ".join(name.split())


class Recording(NamedTuple):
    """A linked media file or, with no path, a text that has no sound.

    Attributes:
        name: unique in its corpus.
        path: absolute.
        seconds: 0 where unknown.
        problem: why the file could not be read when it was last tried.
    """

    id: int
    name: str
    path: str | None
    seconds: float = 0.0
    problem: str = ""

    @property
    def file(self) -> Path | None:
        return Path(self.path) if self.path else None


def same_length(a: Recording, b: Recording) -> bool:
    """Say whether two lengths agree, as far as they are known."""
    return not (a.seconds and b.seconds) or abs(a.seconds - b.seconds) < 0.25


class Segment(NamedTuple):
    """A label or text on a tier. With no `start` and `end`, it covers the whole recording.

    Attributes:
        text: empty for a segment that has no label yet.
        author: an annotator's or a model's name; empty for an import.
        origin: `accepted` marks a label that began as a model's suggestion.
        changed: when it was last edited, in seconds since 1970; 0 if never, or not known.
        version: see `versions.py`.
        source: the name of the file that it was imported from, until it is edited.
    """

    id: int
    recording: int
    tier: str
    start: float | None
    end: float | None
    text: str
    author: str = ""
    origin: Origin = "import"
    note: str = ""
    unsure: bool = False
    changed: float = 0.0
    version: int = 0
    source: str = ""


class Removal(NamedTuple):
    """The trace of a segment that was replaced or removed, which keeps it from coming back.

    Attributes:
        id: random, and the same in every copy of the project.
        voice: whose label it was.
        here_only: a merge does not carry it to other copies.
    """

    id: int
    version: int
    recording: int
    voice: str
    here_only: bool = False


class Tier(NamedTuple):
    """A column of labels or texts.

    Attributes:
        scheme: the name of the scheme that lists its classes; empty where it has none.
        header: its name in the table that it came from, where that differs.
        formerly: the names that it had before.
        renamed: the old and the present name of each class that was renamed or merged.
    """

    id: int
    name: str
    scheme: str = ""
    header: str = ""
    formerly: tuple[str, ...] = ()
    renamed: tuple[tuple[str, str], ...] = ()


class Class(NamedTuple):
    name: str
    colour: str
    key: str


class Scheme(NamedTuple):
    id: int
    name: str
    classes: tuple[Class, ...]


class Problem(NamedTuple):
    """A file or a row that an import could not use."""

    id: int
    file: str
    reason: str


Use = tuple[str, bool, str, Origin]
"""A segment's text, whether it is timed, its author and its origin."""


def _use(segment: Segment) -> Use:
    return segment.text, segment.start is not None, segment.author, segment.origin


Record = Recording | Segment | Tier | Scheme | Problem | Removal


@dataclass(frozen=True)
class Corpus:
    """Recordings and their labels at one moment. Safe to hand to another thread.

    Attributes:
        source: of an import, the `source` of its segments.
        settings: a project's; or of an import, those to keep with it.
    """

    name: str
    recordings: dict[int, Recording]
    segments: list[Segment]
    tiers: list[Tier]
    schemes: list[Scheme] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    synthetic: bool = False
    removals: list[Removal] = field(default_factory=list)
    source: str = ""
    settings: dict[str, str] = field(default_factory=dict)

    @cached_property
    def by_tier(self) -> dict[str, dict[int, list[Segment]]]:
        """Map a tier's name, then a recording's id, to its segments."""
        index: dict[str, dict[int, list[Segment]]] = defaultdict(dict)
        for segment in self.segments:
            index[segment.tier].setdefault(segment.recording, []).append(segment)
        return {tier.name: index[tier.name] for tier in self.tiers}

    @cached_property
    def usage(self) -> dict[str, Counter[Use]]:
        """Count each tier's segments by what they say, which saves most passes over them."""
        return {
            tier: Counter(_use(each) for own in held.values() for each in own)
            for tier, held in self.by_tier.items()
        }

    @property
    def last_untracked(self) -> int:
        """The last id of the recordings from before format 3, or -1."""
        return int(self.settings.get(UNTRACKED) or -1)

    def texts(self, tier: str) -> Counter[str]:
        counts: Counter[str] = Counter()
        for use, count in self.usage.get(tier, {}).items():
            counts[use[0]] += count
        return counts

    def changed(
        self,
        segments: list[Segment],
        removals: list[Removal],
        gone: list[Segment],
        new: list[Segment],
    ) -> "Corpus":
        """Return the corpus with `segments`, which differ from its own by `gone` and `new`.

        Lists in `by_tier` that the change does not touch stay the same objects.
        """
        index = dict(self.by_tier)
        for tier in {each.tier for each in (*gone, *new)}:
            index[tier] = dict(index[tier])
        ids = {each.id for each in gone}
        for tier, key in {(each.tier, each.recording) for each in (*gone, *new)}:
            index[tier][key] = [each for each in index[tier].get(key, ()) if each.id not in ids]
        for each in new:
            index[each.tier][each.recording].append(each)
        for each in gone:
            if not index[each.tier].get(each.recording, True):
                del index[each.tier][each.recording]
        usage = dict(self.usage)
        for tier in {each.tier for each in (*gone, *new)}:
            more, fewer = (Counter(_use(e) for e in side if e.tier == tier) for side in (new, gone))
            usage[tier] = usage[tier] + more - fewer
        corpus = replace(self, segments=segments, removals=removals)
        vars(corpus).update(by_tier=index, usage=usage)
        return corpus

    def tier(self, name: str) -> Tier | None:
        """Find a tier by its name or its header, exactly or else in any letter case."""
        ranked = (
            *(tier for tier in self.tiers if tier.name == name),
            *(tier for tier in self.tiers if folded(tier.name) == folded(name)),
            *(tier for tier in self.tiers if tier.header and folded(tier.header) == folded(name)),
        )
        return ranked[0] if ranked else None

    def scheme_of(self, tier: str) -> Scheme | None:
        found = self.tier(tier)
        return next((each for each in self.schemes if found and each.name == found.scheme), None)
