"""How long feature sets take, so that a long run can be announced."""

from collections.abc import Iterable

from tenor.core.features.sets import sound_sets
from tenor.core.features.spec import EncodedSet, FeatureSet, TextSet
from tenor.core.runtime.work import cores

# On one core, by benchmarks/feature_sets.py. The readers' and the middle boaw rates are estimates.
_EXTRACTED = {
    "whisper-tiny": 350, "whisper-base": 180, "whisper-small": 50, "mrcg": 1800, "librosa": 2000,
    "emobase": 130, "egemaps": 60, "compare": 65, "resnet50": 100, "prosody": 950,
    "compare-frames": 80, "mel-frames": 8000,
}  # fmt: skip
"""Seconds of audio a second."""

_READ = {"bert": 60, "minilm": 150}
"""Sentences a second."""

_FITTED = {
    "boaw-125": 1000, "boaw-250": 650, "boaw-500": 400, "boaw-1000": 200, "boaw-2000": 100,
    "audeep-30": 8, "audeep-45": 8, "audeep-60": 8, "audeep-75": 8,
    "words": 30_000, "gmax": 1100, "blatt": 120, "blatt-pos": 100,
}  # fmt: skip
"""Seconds of audio, or sentences, a second of one fit."""

_SENTENCE_SECONDS = 4


def expected_seconds(
    specs: Iterable[FeatureSet],
    audio_seconds: float,
    texts: int,
    folds: int,
    cached_share: float = 0,
) -> float:
    """Estimate the time to extract and fit these sets, without downloads and classifiers.

    Args:
        texts: how many transcripts there are.
        folds: how many times each fitted set is fitted.
        cached_share: the share of the extraction that the cache already holds.
    """
    specs = list(specs)
    sentences = max(texts, audio_seconds / _SENTENCE_SECONDS) if texts else 0
    readers = {s.readers[-1].name for s in specs if isinstance(s, TextSet) and s.readers}
    once = sum(
        audio_seconds / _EXTRACTED[s.name] for s in sound_sets(specs) if s.name in _EXTRACTED
    )
    once += sum(sentences / _READ[name] for name in readers)
    fitted = {
        part.name: sentences if part.reads == "text" else audio_seconds
        for spec in specs
        if isinstance(spec, EncodedSet) and spec.fitted
        for part in spec.parts or (spec,)
    }
    fits = folds * sum(amount / _FITTED[name] for name, amount in fitted.items())
    side_by_side = max(min(cores(), folds * len(fitted)), 1)
    return once * (1 - cached_share) / cores() + fits / side_by_side
