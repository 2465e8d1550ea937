"""Items together with their features: from chunk vectors to the rows that are classified."""

import threading
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from tenor.core.arrays import Floats, Ints
from tenor.core.audio.chunks import Preparation
from tenor.core.errors import Skipped
from tenor.core.features.extraction import Extraction, Features, Resources
from tenor.core.features.spec import FeatureSet, Job, SoundSet, TextSet
from tenor.core.learning.choices import BY_CHUNK
from tenor.core.learning.items import Item
from tenor.core.learning.space import Scaler
from tenor.core.project.records import SPEAKER, TRANSCRIPT, Corpus, fold
from tenor.core.work import Progress


def aggregated(vectors: Floats, how: str) -> Floats:
    """Turn one item's chunk vectors into its rows: one, or all of them for `BY_CHUNK`."""
    if how == "mean+std":
        return np.concatenate([vectors.mean(axis=0), vectors.std(axis=0)])[None]
    if how in BY_CHUNK or len(vectors) == 1:
        return vectors
    return np.asarray((vectors.max if how == "max" else vectors.mean)(axis=0, keepdims=True))


def pooled(scores: Floats, counts: Ints, how: str) -> Floats:
    """Turn the scores of runs of rows, `counts` long, into those of their items.

    A vote's scores are its shares, and the mean score settles a tie.
    """
    if how not in BY_CHUNK:
        return scores
    starts = np.cumsum(counts) - counts
    means: Floats = np.add.reduceat(scores, starts) / counts[:, None]
    if how == "mean-score":
        return means
    votes = np.add.reduceat(np.eye(scores.shape[1])[scores.argmax(axis=1)], starts)
    ranks = means.argsort(axis=1).argsort(axis=1) / scores.shape[1]
    return np.where(np.isfinite(means), (votes + ranks / 2) / counts[:, None], -np.inf)


def voice_normalised(chunks: Sequence[Floats]) -> list[Floats]:
    """Z-score one speaker's items on all of that speaker's chunks. No label is used."""
    rows = np.vstack(chunks)
    Scaler.standardise(rows, len(rows))
    return np.split(rows, np.cumsum([len(each) for each in chunks])[:-1])


class Dataset:
    """The items that could be read. Threads may share it."""

    def __init__(
        self,
        items: Sequence[Item],
        features: Sequence[Sequence[Features]],
        by_speaker: bool = False,
    ) -> None:
        self.items, self.features = list(items), list(features)
        self._by_speaker = by_speaker
        self._rows: dict[tuple[str, str], Floats] = {}
        self._lock = threading.Lock()

    @classmethod
    def extract(
        cls,
        corpus: Corpus,
        items: Sequence[Item],
        sets: Sequence[SoundSet],
        how: Preparation,
        resources: Resources,
        by_speaker: bool = False,
    ) -> tuple["Dataset", list[Skipped]]:
        """Extract features. A story survives the loss of some of its chunk files."""
        if not sets:
            return cls(items, [[] for _ in items]), []
        spans = [span for item in items for span in item.spans]
        found = Extraction(sets, how, resources).of_files(spans)
        kept, features, skipped = [], [], []
        for item in items:
            own = []
            for span, key in zip(item.spans, item.recordings, strict=False):
                if isinstance(result := found[span], str):
                    where = "" if span.start is None else f" (at {span.start:g}-{span.end:g} s)"
                    skipped.append(Skipped(corpus.recordings[key].name, result + where))
                else:
                    own.append(result)
            if own:
                kept.append(item)
                features.append(own)
            elif not item.spans:
                skipped.append(Skipped(item.name, "it has no recording"))
        return cls(kept, features, by_speaker), skipped

    @cached_property
    def texts(self) -> list[str]:
        return [item.value(TRANSCRIPT) for item in self.items]

    @cached_property
    def sounds(self) -> list[list[str]]:
        """Digests of each item's audio."""
        return [[next(iter(each.values())).sound for each in own] for own in self.features]

    @cached_property
    def _chunk_counts(self) -> Ints:
        return np.array(
            [
                sum(len(next(iter(each.values())).borders) for each in own) or 1
                for own in self.features
            ]
        )

    def counts(self, aggregate: str) -> Ints:
        """Return how many rows each item has."""
        return self._chunk_counts if aggregate in BY_CHUNK else np.ones(len(self.items), np.intp)

    def chunks(self, name: str) -> list[Floats]:
        """Return each item's chunk vectors in one set."""
        parts = ([each[name].vectors for each in own] for own in self.features)
        return [np.vstack(own) if own[1:] else own[0] for own in parts]

    def rows_of(self, chunks: list[Floats], aggregate: str) -> Floats:
        """Aggregate each item's chunk vectors, after normalising by speaker if that is on."""
        if self._by_speaker:
            speakers = defaultdict(list)
            for i, item in enumerate(self.items):
                speakers[fold(item.value(SPEAKER))].append(i)
            for own in speakers.values():
                for i, scaled in zip(own, voice_normalised([chunks[i] for i in own]), strict=True):
                    chunks[i] = scaled
        return np.vstack([aggregated(each, aggregate) for each in chunks])

    def rows(self, name: str, aggregate: str) -> Floats:
        """Return all items' rows in one set, in the items' order."""
        with self._lock:
            if (name, aggregate) not in self._rows:
                self._rows[name, aggregate] = self.rows_of(self.chunks(name), aggregate)
            return self._rows[name, aggregate]

    def feature_table(
        self, spec: FeatureSet, aggregate: str, progress: Progress
    ) -> tuple[Floats, list[str]]:
        """Return a row for each item in one set, unscaled, and the names of the columns."""
        if isinstance(spec, TextSet):
            encoder = spec.fit(self.texts, Job(progress=progress))
            return encoder.encode(self.texts), encoder.columns()
        assert isinstance(spec, SoundSet)
        names = spec.load(progress).columns()
        if aggregate == "mean+std":
            names = [f"{name}_chunk_{how}" for how in ("mean", "std") for name in names]
        return self.rows(spec.name, aggregate), names
