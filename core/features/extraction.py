"""From spans of files to chunk vectors: on every core, decoded once, through the cache."""

import hashlib
import threading
from collections import defaultdict
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from tenor.core.audio.chunks import SHORTEST_SECONDS, Preparation, prepare
from tenor.core.audio.sound import Sound
from tenor.core.errors import FileError
from tenor.core.features.cache import Cache, Chunks
from tenor.core.features.spec import Extractor, FrameSource, SoundSet
from tenor.core.runtime.arrays import Floats
from tenor.core.runtime.executor import Executor, executor_at
from tenor.core.runtime.media import RATE, clock
from tenor.core.runtime.work import Check, Progress, blas_threads, cores, in_parallel, quiet

_PIPELINE_VERSION = 2
"""Raise it when decoding or chunking gives other samples."""

_STAGE = "Extracting features"
_MANY_CHUNKS = 8


class Span(NamedTuple):
    """A stretch of a file in seconds, or with no times, all of it."""

    path: Path
    start: float | None = None
    end: float | None = None


Features = dict[str, Chunks]
"""Each set's chunks, by its name."""


@dataclass(frozen=True)
class Resources:
    """How a job may use the machine. These never change a result."""

    jobs: int | None = None
    cache: bool = True
    progress: Progress = quiet
    scheduler: str | None = None

    @property
    def executor(self) -> Executor:
        return executor_at(self.scheduler)

    def __reduce__(self) -> tuple[type, tuple[int, bool]]:
        """On a cluster's worker, a task has one core and reports nothing."""
        return Resources, (1, self.cache)


class _Cut(NamedTuple):
    borders: list[tuple[int, int]]
    gain: float
    digest: str


def _key(digest: str, span: Span, spec: SoundSet, how: Preparation) -> str:
    cut = f"{span.start} {span.end} {float(how.chunk)} {how.trim} {how.level}"
    return f"{digest} {cut} {spec.name} {spec.version} {_PIPELINE_VERSION}"


def _width(spec: SoundSet) -> int:
    return spec.size + 1 if isinstance(spec, FrameSource) else 0


def _rows(spec: SoundSet, extractor: Extractor, samples: Floats) -> Floats:
    """Return a chunk's vector or, from a `FrameSource`, its frames, each led by its number."""
    if not isinstance(spec, FrameSource):
        return extractor.vector(samples)
    frames = extractor.frames(samples)
    return np.column_stack([np.arange(len(frames), dtype=np.float32), frames])


def frames_by_chunk(rows: Floats) -> list[Floats]:
    """Split what a `FrameSource` gave into each chunk's frames."""
    return np.split(rows[:, 1:], np.flatnonzero(rows[:, 0] == 0)[1:])


def _cut(sound: Sound, span: Span, how: Preparation) -> _Cut:
    start = round((span.start or 0) * RATE)
    stop = len(sound) if span.end is None else min(round(span.end * RATE), len(sound))
    if start >= len(sound):
        raise FileError(span.path, f"it starts after the recording ends, at {clock(sound.seconds)}")
    if stop - start < SHORTEST_SECONDS * RATE:
        raise FileError(span.path, f"shorter than {SHORTEST_SECONDS} s, too short to analyse")
    digest = hashlib.sha256()
    for block in sound.blocks(start, stop):
        digest.update(block.data)
    return _Cut(*prepare(sound, start, stop, how), digest.hexdigest()[:32])


class Extraction:
    """One run of some sets. A set's model is loaded only when a chunk needs it."""

    def __init__(self, sets: Sequence[SoundSet], how: Preparation, resources: Resources) -> None:
        self._sets, self._how, self._resources = sets, how, resources
        self._cores = cores(resources.jobs)
        self._free_cores = threading.Semaphore(self._cores)
        self._lock = threading.Lock()
        self._extractors: dict[str, Extractor | Exception] = {}
        self._done, self._total = 0.0, 1

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        return Extraction, (self._sets, self._how, self._resources)

    def of_files(self, spans: Sequence[Span]) -> dict[Span, Features | str]:
        """Return each span's features or, where it cannot be read, the reason."""
        by_file = defaultdict(list)
        for span in dict.fromkeys(spans):
            by_file[span.path].append(span)
        self._total = len(by_file)
        found: dict[Span, Features | str] = {}
        with closing(Cache()) as cache, blas_threads(1):
            # What the cache plainly holds is read first: for that, threads would only contend.
            waiting = []
            for own in by_file.values():
                held = self._cached(cache, own, compute=False)
                if all(len(each) == len(self._sets) for each in held.values()):
                    found |= held
                    self._advance(1)
                else:
                    waiting.append(own)
            slots = self._resources.executor.slots(self._cores)
            for result in in_parallel(lambda own: self._file(cache, own), waiting, slots):
                found |= result
        return found

    def of_sound(self, sound: Sound, span: Span) -> Features:
        """Return the features of sound that is already decoded. Nothing is cached."""
        cut = _cut(sound, span, self._how)
        return self._compute(sound, {span: cut}, {span: list(self._sets)})[span]

    def _cached(self, cache: Cache, spans: list[Span], *, compute: bool) -> dict[Span, Features]:
        held: dict[Span, Features] = {span: {} for span in spans}
        try:
            digest = self._resources.cache and cache.digest(spans[0].path, compute=compute)
        except OSError:
            return held
        for span in spans if digest else ():
            for spec in self._sets:
                if chunks := cache.get(_key(str(digest), span, spec, self._how), _width(spec)):
                    held[span][spec.name] = chunks
        return held

    def _file(self, cache: Cache, spans: list[Span]) -> dict[Span, Features | str]:
        path = spans[0].path
        held = self._cached(cache, spans, compute=True)
        found: dict[Span, Features | str] = dict(held)
        needed = {span: [s for s in self._sets if s.name not in held[span]] for span in spans}
        needed = {span: sets for span, sets in needed.items() if sets}
        run = self._resources.executor.run_on_file
        fresh = run(self._fresh, path, needed, check=lambda: self._advance(0)) if needed else {}
        computed = not all(isinstance(each, str) for each in fresh.values())
        if self._resources.scheduler or not computed:  # Otherwise it was counted chunk by chunk.
            self._advance(1)
        digest = cache.digest(path) if computed else ""
        for span, features in fresh.items():
            if isinstance(features, str):
                found[span] = features
            elif not all(np.isfinite(chunks.vectors).all() for chunks in features.values()):
                found[span] = "damaged: its samples are too large to analyse"
            else:
                held[span].update(features)
                for spec in needed[span]:
                    cache.put(_key(digest, span, spec, self._how), features[spec.name], [path])
        return found

    def _fresh(
        self, path: Path, needed: dict[Span, list[SoundSet]], check: Check
    ) -> dict[Span, Features | str]:
        try:
            with self._free_cores:
                sound = Sound.load(path, lambda *_: check())
        except FileError as error:
            return dict.fromkeys(needed, error.reason)
        cuts, refused = {}, {}
        for span in needed:
            try:
                cuts[span] = _cut(sound, span, self._how)
            except FileError as error:
                refused[span] = error.reason
        return {**self._compute(sound, cuts, needed), **refused}

    def _compute(
        self, sound: Sound, cuts: dict[Span, _Cut], needed: dict[Span, list[SoundSet]]
    ) -> dict[Span, Features]:
        tasks = [(span, borders) for span, cut in cuts.items() for borders in cut.borders]

        def vectors(task: tuple[Span, tuple[int, int]]) -> list[Floats]:
            span, borders = task
            extractors = [self._extractor(spec) for spec in needed[span]]
            with self._free_cores, np.errstate(all="ignore"):
                samples = sound.read(*borders) * np.float32(cuts[span].gain)
                values = [
                    _rows(*each, samples) for each in zip(needed[span], extractors, strict=True)
                ]
            self._advance(1 / len(tasks))
            return values

        # A long file spreads its own chunks over the cores. The semaphore keeps the total in hand.
        rows = iter(
            list(in_parallel(vectors, tasks, self._cores if len(tasks) > _MANY_CHUNKS else 1))
        )
        found = {}
        for span, cut in cuts.items():
            own = [next(rows) for _ in cut.borders]
            seconds = np.array(cut.borders, np.float64) / RATE
            found[span] = {
                spec.name: Chunks(
                    seconds, np.vstack([row[i] for row in own], dtype=np.float32), cut.digest
                )
                for i, spec in enumerate(needed[span])
            }
        return found

    def _extractor(self, spec: SoundSet) -> Extractor:
        if spec.name not in self._extractors:
            with self._lock:
                if spec.name not in self._extractors:
                    try:
                        spec.require()
                        self._extractors[spec.name] = spec.load(self._resources.progress)
                    except Exception as error:  # Kept, so that no other worker tries again.
                        self._extractors[spec.name] = error
        if isinstance(extractor := self._extractors[spec.name], Exception):
            raise extractor
        return extractor

    def _advance(self, files: float) -> None:
        with self._lock:
            self._done += files
            self._resources.progress(_STAGE, min(self._done, self._total), self._total)


def cached_share(spans: Sequence[Span], spec: SoundSet, how: Preparation) -> float:
    """Estimate, from a sample, what share of the spans need no extraction."""
    sample = spans[:: max(len(spans) // 40, 1)]
    with closing(Cache()) as cache:
        held = [
            cache.has(_key(cache.digest(span.path, compute=False), span, spec, how))
            for span in sample
            if span.path.is_file()
        ]
    return sum(held) / max(len(held), 1)
