"""How long feature sets take, so that a long run can be announced."""

from collections.abc import Iterable

from tenor.core.features.sets import sound_sets
from tenor.core.features.spec import EncodedSet, FeatureSet, TableSource, TextSet
from tenor.core.runtime.work import cores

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
    readers = {s.readers[-1] for s in specs if isinstance(s, TextSet) and s.readers}
    once = sum(audio_seconds / s.speed for s in sound_sets(specs) if not isinstance(s, TableSource))
    once += sum(sentences / reader.speed for reader in readers)
    fitted = {
        part.name: (sentences if part.reads == "text" else audio_seconds) / part.speed
        for spec in specs
        if isinstance(spec, EncodedSet) and spec.fitted
        for part in spec.parts or (spec,)
    }
    fits = folds * sum(fitted.values())
    side_by_side = max(min(cores(), folds * len(fitted)), 1)
    return once * (1 - cached_share) / cores() + fits / side_by_side
