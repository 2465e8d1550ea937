"""Items, the things that get classified: recordings, labelled segments, or stories of chunks."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from itertools import accumulate
from pathlib import Path

from tenor.core.errors import TenorError
from tenor.core.features.extraction import Span
from tenor.core.project.consensus import MAJORITY, mostly_shared, verdicts
from tenor.core.project.records import (
    FREE_TEXT,
    RECOGNISED,
    ROLES,
    SPEAKER,
    STORY,
    TRANSCRIPT,
    Corpus,
    Segment,
    folded,
)
from tenor.core.project.schemes import MOST_CLASSES, is_blank, spellings
from tenor.core.runtime.media import clock

_LIKELY_TARGETS = ("emotion", "attitude", "label", "class", "arousal", "valence", "sentiment")
_UNLIKELY_TARGETS = ("sex", "gender", "age", "take", "folder", "fold", "id")


@dataclass(frozen=True, slots=True)
class Item:
    """Attributes:
    name: what the user sees.
    label: its class on the target tier; empty if it has none.
    spans: its sound, in order; none for a text without sound.
    recordings: the id of each span's recording, or of the text.
    values: for each other tier, the texts that apply to it.
    suggested: its label was accepted from a model.
    """

    name: str
    label: str
    spans: tuple[Span, ...]
    recordings: tuple[int, ...]
    values: dict[str, tuple[str, ...]]
    suggested: bool = False
    disputed: bool = False

    def value(self, tier: str) -> str:
        return (" " if tier in (TRANSCRIPT, RECOGNISED) else ", ").join(self.values.get(tier, ()))


def targets_of(corpus: Corpus) -> list[str]:
    """List the tiers that hold classes, the likeliest target first."""

    def has_classes(tier: str) -> bool:
        texts = corpus.texts(tier)
        return 2 <= len({folded(text) for text in texts if not is_blank(text)}) <= MOST_CLASSES

    def rank(tier: str) -> int:
        if folded(tier) in _LIKELY_TARGETS:
            return _LIKELY_TARGETS.index(folded(tier))
        return len(_LIKELY_TARGETS) + (folded(tier) in _UNLIKELY_TARGETS)

    return sorted(
        (
            t.name
            for t in corpus.tiers
            if t.name not in ROLES and t.scheme != FREE_TEXT and has_classes(t.name)
        ),
        key=rank,
    )


def tier_named(corpus: Corpus, name: str) -> str:
    if tier := corpus.tier(name):
        return tier.name
    known = ", ".join(corpus.by_tier) or "none"
    raise TenorError(f"{corpus.name} has no column or tier {name!r}. It has: {known}.")


class _Track:
    """One tier of one recording, ready to say what applies to a span."""

    def __init__(self, segments: Sequence[Segment], words: bool) -> None:
        if len(segments) > 1:
            segments = [each.segment for each in verdicts(segments)]
        said = [each for each in segments if each.origin != "model" and not is_blank(each.text)]
        self._words = words
        self._whole = tuple(each.text for each in said if each.start is None)
        self._timed = [
            (each.start, each.end, each.text)
            for each in said
            if each.start is not None and each.end is not None
        ]
        self._reach = list(accumulate((end for _, end, _ in self._timed), max))

    def texts(self, start: float | None, end: float | None) -> tuple[str, ...]:
        if start is None or end is None:
            found = self._whole or tuple(text for _, _, text in self._timed)
        else:
            first = bisect_right(self._reach, start)
            near = self._timed[first : bisect_left(self._timed, end, key=lambda each: each[0])]
            found = tuple(text for a, b, text in near if (a, b) == (start, end)) or tuple(
                text for a, b, text in near if mostly_shared((a, b), (start, end))
            )
            # A whole recording's transcript does not say which words fall in a span of it.
            found = found or (() if self._words else self._whole)
        return found if self._words else tuple(dict.fromkeys(found))


def items_of(
    corpus: Corpus, target: str | None, *, whose: str = MAJORITY, words: str = TRANSCRIPT
) -> list[Item]:
    """List a corpus's items, labelled on the `target` tier.

    Args:
        whose: the labels to use where there are several annotators.
        words: the tier that serves as the transcript.
    """
    # A corpus never changes, and one run asks several times.
    known = vars(corpus).setdefault("items", {})
    if (key := (target, whose, words)) not in known:
        known[key] = _items_of(corpus, *key)
    return list(known[key])


def _items_of(corpus: Corpus, target: str | None, whose: str, words: str) -> list[Item]:
    others = {
        TRANSCRIPT if tier == words else tier: held
        for tier, held in corpus.by_tier.items()
        if tier == words or tier != TRANSCRIPT
    }
    labelled = corpus.by_tier.get(target or "", {})
    # Items share what they can: freeing 50,000 of each would hold up the window.
    items, shared = [], cache(dict[str, tuple[str, ...]])
    for key, recording in corpus.recordings.items():
        tracks = {
            t: _Track(held[key], t in (TRANSCRIPT, RECOGNISED))
            for t, held in others.items()
            if key in held
        }
        found = [v for v in verdicts(labelled.get(key, ()), whose) if not _is_point(v.segment)]
        if any(each.segment.start is not None and each.segment.text for each in found):
            found = [each for each in found if each.segment.start is not None]
        else:
            found = [each for each in found if each.segment.text] or found
        for segment, suggested, disputed in found or verdicts(
            [Segment(0, key, "", None, None, "")]
        ):
            start, end, name = segment.start, segment.end, recording.name
            if start is not None and end is not None:
                name = f"{name} {clock(start, 2)}-{clock(end, 2)}"
            spans = _spans(recording.path, start, end)
            values = {tier: track.texts(start, end) for tier, track in tracks.items()}
            if words == TRANSCRIPT and not values.get(TRANSCRIPT) and values.get(RECOGNISED):
                values[TRANSCRIPT] = values[RECOGNISED]
            values = shared(tuple(values.items()))
            items.append(Item(name, segment.text, spans, (key,), values, suggested, disputed))
    classes = spellings(target or "", (item.label for item in items))
    items = [
        i if classes[i.label] == i.label else replace(i, label=classes[i.label]) for i in items
    ]
    return _with_stories(items) if STORY in others else items


@lru_cache(maxsize=2**16)
def _spans(path: str | None, start: float | None, end: float | None) -> tuple[Span, ...]:
    return (Span(Path(path), start, end),) if path else ()


def _is_point(segment: Segment) -> bool:
    return segment.start is not None and segment.start == segment.end


def _with_stories(items: list[Item]) -> list[Item]:
    """Join each story's chunks into one item, unless the labels belong to the chunks."""
    stories: dict[object, list[Item]] = defaultdict(list)
    for i, item in enumerate(items):
        story = folded(item.value(STORY))
        stories[(story, folded(item.value(SPEAKER))) if story else i].append(item)
    if any(len({each.label for each in own} - {""}) > 1 for own in stories.values()):
        return items
    return [_joined(own) if own[0].value(STORY) else own[0] for own in stories.values()]


def _joined(chunks: list[Item]) -> Item:
    tiers = dict.fromkeys(tier for each in chunks for tier in each.values)
    return Item(
        name=chunks[0].value(STORY),
        label=max(each.label for each in chunks),
        spans=tuple(span for each in chunks for span in each.spans),
        recordings=tuple(key for each in chunks for key in each.recordings),
        values={
            tier: tuple(
                dict.fromkeys(text for each in chunks for text in each.values.get(tier, ()))
            )
            for tier in tiers
        },
        suggested=any(each.suggested for each in chunks),
    )
