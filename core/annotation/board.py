"""One tier as one annotator sees it: a slot for each stretch of sound, whoever marked it."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import compress
from operator import not_
from typing import NamedTuple

from tenor.core.project.blind import is_own
from tenor.core.project.consensus import mostly_shared, paired, verdict
from tenor.core.project.records import (
    Corpus,
    Segment,
    folded,
)
from tenor.core.project.schemes import holds_text, is_blank, is_shared

Place = tuple[int, float | None, float | None]
"""A recording's id, and a span of it or two Nones."""


class Slot(NamedTuple):
    """Attributes:
    start: None, with `end`, for the whole recording.
    text: the annotator's own label; else, unless they are blind, the others' verdict.
    own: the annotator's own segment here.
    group: everyone's segments here.
    """

    recording: int
    start: float | None
    end: float | None
    text: str = ""
    own: Segment | None = None
    group: Sequence[Segment] = ()
    disputed: bool = False

    @property
    def place(self) -> Place:
        return self.recording, self.start, self.end

    @property
    def span(self) -> tuple[float, float] | None:
        return None if self.start is None or self.end is None else (self.start, self.end)

    @property
    def waiting(self) -> bool:
        return not (self.text or self.disputed)


def round_from(order: list[int], recording: int, step: int = 1) -> list[int]:
    """List the other recordings, going on from one and round. A `step` of -1 goes backwards."""
    at = order.index(recording) if recording in order else len(order)
    return (order[at + 1 :] + order[:at])[::step]


class Board:
    """Keeps each recording's slots until its segments change. Set `corpus` after every edit."""

    def __init__(self, corpus: Corpus, tier: str, annotator: str = "", blind: bool = False) -> None:
        self.corpus, self.tier, self.annotator = corpus, tier, annotator
        self.words = holds_text(corpus, tier)
        self.shared = is_shared(corpus, tier)
        self.blind = blind and not self.shared
        self._slots: dict[int, tuple[Sequence[Segment], list[Slot]]] = {}

    def slots(self, recording: int) -> list[Slot]:
        """List a recording's slots in order. One with no segments is a single whole slot."""
        segments = self.corpus.by_tier.get(self.tier, {}).get(recording, ())
        kept = self._slots.get(recording)
        if not kept or kept[0] is not segments:
            found = [self._slot(group) for group in paired(segments)]
            if any(slot.span for slot in found):
                found = [slot for slot in found if slot.span or slot.text]
            kept = self._slots[recording] = segments, found or [Slot(recording, None, None)]
        return kept[1]

    def _slot(self, group: list[Segment]) -> Slot:
        own = next((each for each in group if is_own(each, self.annotator)), None)
        shown, disputed = own or group[0], False
        text = "" if own is None else own.text
        settled = any(each.origin == "settled" for each in group)
        if not self.blind and (settled or is_blank(text)):
            if len(group) > 1 or group[0].origin == "model":
                found, _, disputed = verdict(group)
                text = found.text
            else:
                text = group[0].text
        text = "" if is_blank(text) else text
        return Slot(shown.recording, shown.start, shown.end, text, own, group, disputed)

    def find(self, place: Place) -> Slot | None:
        """Return the slot at a place, or else the one that holds a segment with that span."""
        recording, start, end = place
        slots = self.slots(recording) if recording in self.corpus.recordings else []
        there = (s for s in slots if s.start == start and s.end == end)
        held = (s for s in slots for each in s.group if each.start == start and each.end == end)
        return next(there, None) or next(held, None)

    @property
    def is_cut(self) -> bool:
        """Whether the tier labels segments, so that a recording with none is yet to be cut."""
        return any(timed for _, timed, _, _ in self.corpus.usage.get(self.tier, ()))

    def _plain_labels(self, recordings: Iterable[int]) -> Iterator[str]:
        """Yield each recording's label where it has just one in view, or else "", without slots."""
        held = self.corpus.by_tier.get(self.tier, {})
        for key in recordings:
            own = held.get(key)
            only = own[0] if own and len(own) == 1 else None
            seen = only and (is_own(only, self.annotator) if self.blind else only.origin != "model")
            yield only.text if only and seen and only.text != "?" else ""

    def walk(
        self, others: Iterable[int], recording: int, after: Slot | None, step: int = 1
    ) -> Iterator[Slot]:
        """Yield every other slot once: on from one, through the `others`, and back up to it."""
        own = self.slots(recording)[::step]
        places = [slot.place for slot in own]
        here = places.index(after.place) if after and after.place in places else -1
        yield from own[here + 1 :]
        for key in others:
            yield from self.slots(key)[::step]
        yield from own[: max(here, 0)]

    def next_waiting(self, order: list[int], recording: int, after: Slot | None) -> Slot | None:
        """Return the next slot that is due a label."""
        cut, others = self.is_cut, round_from(order, recording)
        unlabelled = compress(others, map(not_, self._plain_labels(others)))
        slots = self.walk(unlabelled, recording, after)
        return next((slot for slot in slots if slot.waiting and self.is_item(slot, cut)), None)

    def is_item(self, slot: Slot, cut: bool) -> bool:
        """A whole recording is not there to be labelled if it is yet to be cut, or unreadable."""
        return bool(slot.span) or not (cut or self.corpus.recordings[slot.recording].problem)

    def uncut(self, recordings: Iterable[int]) -> list[int]:
        """List the readable recordings that have nothing on a tier that labels segments."""
        held, known = self.corpus.by_tier.get(self.tier, {}), self.corpus.recordings
        bare = (known[key] for key in recordings if key not in held) if self.is_cut else ()
        return [each.id for each in bare if each.path and not each.problem]

    def words_at(self, slot: Slot) -> str:
        """Return this tier's words that lie mostly within a slot of another tier, or over it."""

        def fits(other: Slot) -> bool:
            return not slot.span or bool(other.span and mostly_shared(slot.span, other.span))

        return " ".join(s.text for s in self.slots(slot.recording) if s.text and fits(s))

    def counts(self) -> Counter[str]:
        """Count the slots of each label, by its folded name. "" counts those that wait."""
        cut, keys = self.is_cut, self.corpus.recordings
        plain = list(self._plain_labels(keys))
        slots = (
            s for key, text in zip(keys, plain, strict=True) if not text for s in self.slots(key)
        )
        typed = Counter(filter(None, plain))
        typed.update(slot.text for slot in slots if slot.text or self.is_item(slot, cut))
        counts: Counter[str] = Counter()
        for text, count in typed.items():
            counts[folded(text)] += count
        return counts
