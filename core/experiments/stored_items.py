"""The items of a stored run. What was said, and where its sound is, stay with the project."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from tenor.core.features.extraction import Span
from tenor.core.learning.items import Item
from tenor.core.project.records import RECOGNISED, ROLES, TRANSCRIPT, Corpus

DIGEST = ""
"""The key of an item's values under which a digest stands for its words. No tier has this name."""

_LONGEST_VALUE_WORDS = 5


def wordy_tiers(items: Sequence[Item]) -> set[str]:
    """Name the tiers that hold speech or notes: a long text that only one recording has."""
    held = {(pair, item.recordings[0]) for item in items for pair in item.values.items()}
    own = (pair for pair, count in Counter(pair for pair, _ in held).items() if count == 1)
    long = {tier for tier, texts in own if len(" ".join(texts).split()) > _LONGEST_VALUE_WORDS}
    return long - set(ROLES) | {TRANSCRIPT, RECOGNISED}


def stored(items: Sequence[Item]) -> list[list[Any]]:
    """Return rows for JSON. They change whenever the items do, but not when their files move."""
    wordy = wordy_tiers(items)
    rows = []
    for item in items:
        values = {tier: texts for tier, texts in item.values.items() if tier not in wordy}
        if words := sorted(pair for pair in item.values.items() if pair[0] in wordy):
            values[DIGEST] = (hashlib.sha256(ascii(words).encode()).hexdigest()[:12],)
        # The recordings of a test corpus, whose ids are negative, are known only by their paths.
        spans = [
            [str(path) if key < 0 else path.name, start, end]
            for (path, start, end), key in zip(item.spans, item.recordings, strict=False)
        ]
        flags = item.suggested, item.disputed
        rows.append([item.name, item.label, spans, item.recordings, values, *flags])
    return rows


def restored(rows: Iterable[list[Any]]) -> list[Item]:
    """Items with equal values share them, which leaves the garbage collector less to walk."""
    items, shared = [], cache(dict[str, tuple[str, ...]])
    for name, label, spans, recordings, values, *flags in rows:
        places = tuple(Span(Path(path), start, end) for path, start, end in spans)
        texts = shared(tuple((tier, tuple(own)) for tier, own in values.items()))
        items.append(Item(name, label, places, tuple(recordings), texts, *flags))
    return items


def in_project(item: Item, corpus: Corpus) -> bool:
    """An id can pass to another recording once its own is removed, so the file must fit too."""
    found = [corpus.recordings.get(key) for key in item.recordings]
    files = (each and each.file for each in found)
    pairs = zip(item.spans, files, strict=False)
    return all(found) and all(file and file.stem == span.path.stem for span, file in pairs)


def linked(item: Item, corpus: Corpus) -> Item:
    """Give an item the sound and the words that the project has for it now."""
    if item.recordings[0] < 0:
        return item
    if not in_project(item, corpus):
        return replace(item, spans=())
    spans = tuple(
        span._replace(path=corpus.recordings[key].file or span.path)
        for span, key in zip(item.spans, item.recordings, strict=False)
    )
    values = item.values
    if DIGEST in values and all(span.start is None for span in spans):
        said = corpus.by_tier.get(TRANSCRIPT, {})
        words = tuple(each.text for key in item.recordings for each in said.get(key, ()))
        values = values | {TRANSCRIPT: words}
    return replace(item, spans=spans, values=values)
