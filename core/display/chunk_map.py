"""A heat map of a recording's chunk features, beside their aggregate."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from tenor.core.audio.chunks import Preparation
from tenor.core.errors import FileError
from tenor.core.features.extraction import Extraction, Resources, Span
from tenor.core.features.spec import SoundSet
from tenor.core.learning.space import Scaler
from tenor.core.project.records import Corpus
from tenor.core.runtime.arrays import Floats

_REFERENCE_CLIPS = 24
_REFERENCE_SECONDS = 120
_EXCERPT_SECONDS = 30
_DECODED_SECONDS = 900
_BANDS = 108


@dataclass(frozen=True)
class ChunkMap:
    """Features in standard deviations from the corpus's mean, neighbouring columns averaged.

    Attributes:
        borders: seconds, shape (chunks, 2).
        values: shape (chunks, bands).
        aggregates: the `mean` and the `max` over the chunks, each of shape (bands,).
        names: the columns in each band.
    """

    borders: Floats
    values: Floats
    aggregates: dict[str, Floats]
    names: list[str]


def _reference(corpus: Corpus) -> list[Span]:
    """Pick some sound from all over the corpus, to say what is usual in it."""
    usable = [each for each in corpus.recordings.values() if 0 < each.seconds <= _DECODED_SECONDS]
    spans, analysed, decoded = [], 0.0, 0.0
    for i in np.random.default_rng(0).permutation(len(usable))[:_REFERENCE_CLIPS].tolist():
        file, seconds = usable[i].file, usable[i].seconds
        if file and analysed < _REFERENCE_SECONDS and decoded < _DECODED_SECONDS:
            start = (seconds - _EXCERPT_SECONDS) / 2
            spans.append(Span(file, start, seconds - start) if start > 0 else Span(file))
            analysed += min(seconds, _EXCERPT_SECONDS)
            decoded += seconds
    return spans


def chunk_map(
    corpus: Corpus, spans: Sequence[Span], spec: SoundSet, resources: Resources
) -> ChunkMap:
    """Map some spans of one recording."""
    found = Extraction([spec], Preparation(), resources).of_files([*spans, *_reference(corpus)])
    read = {span: each[spec.name] for span, each in found.items() if not isinstance(each, str)}
    own = [read[span] for span in spans if span in read]
    if not own:
        raise FileError(spans[0].path.name, str(found[spans[0]]))
    everything = np.vstack([each.vectors for each in read.values()])
    scaler = Scaler.standardise(everything, len(everything))
    values = scaler.apply(np.vstack([each.vectors for each in own]))
    starts = np.linspace(0, spec.size, min(_BANDS, spec.size) + 1).astype(int)
    columns = spec.load(resources.progress).columns()

    def banded(rows: Floats) -> Floats:
        return np.add.reduceat(rows, starts[:-1], axis=-1) / np.diff(starts)

    return ChunkMap(
        np.vstack([each.borders for each in own]),
        banded(values),
        {"mean": banded(values.mean(axis=0)), "max": banded(values.max(axis=0))},
        [" to ".join(dict.fromkeys([columns[a], columns[b - 1]])) for a, b in pairwise(starts)],
    )
