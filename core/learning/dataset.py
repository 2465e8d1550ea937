"""Items together with their features: from chunk vectors to the rows that are classified."""

import threading
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from tenor.core.audio.chunks import Preparation
from tenor.core.errors import Skipped, TenorError
from tenor.core.features.cache import Chunks
from tenor.core.features.extraction import Extraction, Features, Resources, frames_by_chunk
from tenor.core.features.fits import Fit, Fits, Material, readings, steadied
from tenor.core.features.language import language_of
from tenor.core.features.spec import (
    EncodedSet,
    FeatureSet,
    FitContext,
    FrameSet,
    SoundSet,
    TableSource,
    TextSet,
)
from tenor.core.learning.choices import BY_CHUNK
from tenor.core.learning.items import Item
from tenor.core.learning.own_features import OwnTable, table_rows
from tenor.core.learning.space import Scaler
from tenor.core.project.records import SPEAKER, TRANSCRIPT, Corpus, folded
from tenor.core.runtime.arrays import Floats, Ints
from tenor.core.runtime.work import Progress, blas_threads, cores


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


def voice_scaler(chunks: Sequence[Floats]) -> Scaler:
    """Fit the z-scores of one speaker, on items of shape (chunks, columns). No label is used."""
    rows = np.vstack(chunks)
    return Scaler.standardise(rows, len(rows))


def stretched(rows: Floats, count: int) -> Floats:
    """Repeat or average an item's rows in a table, so that there is one for each of its chunks."""
    if len(rows) > count:
        return np.array([each.mean(axis=0) for each in np.array_split(rows, count)])
    return rows[np.arange(count) * len(rows) // count]


class Dataset:
    """The items that could be read. Threads may share it.

    Attributes:
        features: for each item, those of each of its spans. A table's rows go with the first.
        table_columns: the columns of each of the user's tables.
    """

    def __init__(
        self,
        items: Sequence[Item],
        features: Sequence[Sequence[Features]],
        by_speaker: bool = False,
        resources: Resources | None = None,
    ) -> None:
        self.items, self.features = list(items), list(features)
        self.resources = resources or Resources()
        self.table_columns: dict[str, list[str]] = {}
        self._fits = Fits(self.resources)
        self._by_speaker = by_speaker
        self._rows: dict[tuple[str, str], Floats] = {}
        self._materials: dict[str, Material] = {}
        self._lock, self._reading = threading.Lock(), threading.Lock()

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        """A cluster's worker gets the features, and makes its own locks and fits."""
        return Dataset, (self.items, self.features, self._by_speaker, self.resources)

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
        tables = {
            s.name: OwnTable(s, resources.progress) for s in sets if isinstance(s, TableSource)
        }
        listed, skipped = table_rows(tables, corpus, items)
        heard = [spec for spec in sets if spec.name not in tables]
        spans = [span for i in listed for span in items[i].spans]
        found = Extraction(heard, how, resources).of_files(spans) if heard else {}
        kept, features = [], []
        for i, rows in listed.items():
            item, own = items[i], []
            for span, key in zip(item.spans if heard else (), item.recordings, strict=False):
                if isinstance(result := found[span], str):
                    where = "" if span.start is None else f" (at {span.start:g}-{span.end:g} s)"
                    skipped.append(Skipped(corpus.recordings[key].name, result + where))
                else:
                    own.append(result)
            if own or not heard:
                kept.append(item)
                features.append([(own[0] if own else {}) | rows, *own[1:]] if rows else own)
            elif not item.spans:
                skipped.append(Skipped(item.name, "it has no recording"))
        dataset = cls(kept, features, by_speaker, resources)
        dataset.table_columns = {name: table.columns for name, table in tables.items()}
        return dataset, skipped

    @cached_property
    def texts(self) -> list[str]:
        return [item.value(TRANSCRIPT) for item in self.items]

    @cached_property
    def language(self) -> str:
        return language_of(self.texts)

    @cached_property
    def sounds(self) -> list[list[str]]:
        """Digests of each item's audio."""
        return [[each.sound for each in own if each.sound] for own in self._firsts]

    @cached_property
    def _firsts(self) -> list[list[Chunks]]:
        """Each span's chunks in some set: an acoustic one, if there is any."""
        return [[next(iter(each.values())) for each in own] for own in self.features]

    @cached_property
    def _chunk_counts(self) -> Ints:
        return np.array([sum(len(each.borders) for each in own) or 1 for own in self._firsts])

    def counts(self, aggregate: str) -> Ints:
        """Return how many rows each item has."""
        return self._chunk_counts if aggregate in BY_CHUNK else np.ones(len(self.items), np.intp)

    def chunks(self, name: str) -> list[Floats]:
        """Return each item's chunk vectors in one set."""
        parts = ([each[name].vectors for each in own if name in each] for own in self.features)
        return [np.vstack(own) if own[1:] else own[0] for own in parts]

    def rows_of(self, chunks: list[Floats], aggregate: str) -> Floats:
        """Aggregate each item's chunk vectors, after normalising by speaker if that is on."""
        if self._by_speaker:
            speakers = defaultdict(list)
            for i, item in enumerate(self.items):
                speakers[folded(item.value(SPEAKER))].append(i)
            for own in speakers.values():
                scaler = voice_scaler([chunks[i] for i in own])
                for i in own:
                    chunks[i] = scaler.apply(chunks[i])
        if aggregate in BY_CHUNK:
            chunks = [stretched(*each) for each in zip(chunks, self._chunk_counts, strict=True)]
        return np.vstack([aggregated(each, aggregate) for each in chunks])

    def rows(self, name: str, aggregate: str) -> Floats:
        """Return all items' rows in one set that is not fitted, in the items' order."""
        with self._lock:
            if (name, aggregate) not in self._rows:
                self._rows[name, aggregate] = self.rows_of(self.chunks(name), aggregate)
            return self._rows[name, aggregate]

    def material(self, spec: EncodedSet) -> Material:
        """Return what a set's encoder reads of each item."""
        reader = spec.reader_for(self.language) if isinstance(spec, TextSet) else None
        name = spec.source.name if isinstance(spec, FrameSet) else reader.name if reader else ""
        with self._reading:
            if name not in self._materials:
                files = [[span.path for span in item.spans] for item in self.items]
                inputs: list[list[Any]]
                if isinstance(spec, FrameSet):
                    inputs = [
                        [chunk for each in own for chunk in frames_by_chunk(each[name].vectors)]
                        for own in self.features
                    ]
                elif reader:
                    inputs = [
                        [each] for each in readings(reader, self.texts, files, self.resources)
                    ]
                else:
                    inputs = [[text] for text in self.texts]
                self._materials[name] = Material(
                    f"{name} {reader and reader.version}", inputs, files
                )
            return self._materials[name]

    def fit(self, spec: EncodedSet, train: Ints, job: FitContext, workers: int = 1) -> Fit:
        """See `Fits.get`."""
        return self._fits.get(spec, self.material(spec), train, job, workers)

    def fitted_rows(self, fit: Fit, aggregate: str) -> Floats:
        """Return all items' rows in a fitted set. A transcript's row serves each of its chunks."""
        if fit.spec.reads == "text":
            by_chunk = aggregate in BY_CHUNK
            return np.repeat(fit.values, self._chunk_counts, axis=0) if by_chunk else fit.values
        return self.rows_of(np.split(fit.values, np.cumsum(self._chunk_counts)[:-1]), aggregate)

    def feature_table(
        self, spec: FeatureSet, aggregate: str, progress: Progress
    ) -> tuple[Floats, list[str]]:
        """Return a row for each item in one set, unscaled, and the names of the columns.

        A set that is fitted without labels is fitted on all the items.
        """
        if spec.supervised:
            raise TenorError(
                f"{spec.name} is trained on the labels, so its values for these items would give "
                "their labels away. Score it with evaluate, or export sentence instead."
            )
        if isinstance(spec, EncodedSet):
            everything, workers = np.arange(len(self.items)), cores(self.resources.jobs)
            with blas_threads(1):
                fit = self.fit(spec, everything, FitContext(progress=steadied(progress)), workers)
            values, names = self.fitted_rows(fit, aggregate), fit.encoder.columns()
        elif isinstance(spec, SoundSet):
            values, names = self.rows(spec.name, aggregate), spec.load(progress).columns()
        else:
            values, names = self.rows(spec.name, aggregate), self.table_columns[spec.name]
        if aggregate == "mean+std" and spec.reads != "text":
            names = [f"{name}_chunk_{how}" for how in ("mean", "std") for name in names]
        return values, names
