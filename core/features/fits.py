"""The one way that a set is fitted: on given training items, once, through the cache."""

import hashlib
import math
import threading
import time
from collections import OrderedDict, defaultdict
from collections.abc import Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial
from pathlib import Path
from typing import Any

import numpy as np

from tenor.core.features.cache import Cache, Chunks
from tenor.core.features.extraction import Resources
from tenor.core.features.spec import EncodedSet, Encoder, FitContext, Reader, Reading, State
from tenor.core.runtime.arrays import Floats, Ints
from tenor.core.runtime.work import Progress, cores, in_parallel, quiet

_KEPT_BYTES = 300 * 2**20


def _digest(parts: Iterable[str]) -> str:
    total = hashlib.sha256()
    for part in parts:
        total.update(f"{len(part)}:{part}".encode(errors="replace"))
    return total.hexdigest()[:32]


def _fingerprint(given: str | Reading | Floats) -> str:
    if isinstance(given, np.ndarray):
        return hashlib.sha256(given.tobytes()).hexdigest()
    return given if isinstance(given, str) else given.text


@dataclass(frozen=True)
class Material:
    """What a set reads of every item.

    Attributes:
        kind: what made the inputs, with its version.
        inputs: each item's inputs to an encoder: its transcript, or each chunk's frames.
        files: each item's recordings.
    """

    kind: str
    inputs: Sequence[Sequence[Any]]
    files: Sequence[Sequence[Path]]

    @cached_property
    def digests(self) -> list[str]:
        return [_digest(map(_fingerprint, own)) for own in self.inputs]

    @cached_property
    def counts(self) -> Ints:
        return np.array([len(own) for own in self.inputs])

    def of(self, items: Iterable[int]) -> list[Any]:
        return [each for i in items for each in self.inputs[i]]


@dataclass(frozen=True)
class Fit:
    """A fitted set. `values` has a row for each input of every item, in training or not."""

    spec: EncodedSet
    state: State
    values: Floats

    @cached_property
    def encoder(self) -> Encoder:
        return self.spec.restore(self.state)


def steadied(progress: Progress) -> Progress:
    """While fits run side by side, keep to one's stage until it falls silent."""
    shown: tuple[str, float, float] = "", 0, 0
    heard = -math.inf

    def report(stage: str, done: float, total: float) -> None:
        nonlocal shown, heard
        if stage == shown[0] or not shown[2] or time.monotonic() > heard + 1:
            shown, heard = (stage, done, total), time.monotonic()
        progress(*shown)

    return report


@lru_cache(maxsize=16)
def reading_of(reader: Reader, text: str) -> Reading:
    """Read one transcript for a saved model, whose sets share the result. Nothing goes to disk."""
    return Reading(text, reader.load(quiet)(text), reader)


def readings(
    reader: Reader, texts: Sequence[str], files: Sequence[Sequence[Path]], resources: Resources
) -> list[Reading]:
    """Run a frozen network over transcripts, on every core, through the cache."""
    sources: dict[str, list[Path]] = defaultdict(list)
    for text, own in zip(texts, files, strict=True):
        sources[text] += own
    keys = {text: f"{_digest([text])} {reader.name} {reader.version}" for text in sources}
    states: dict[str, Floats] = {}
    with closing(Cache()) as cache:
        for text, key in keys.items() if resources.cache else ():
            resources.progress("Reading transcripts", len(states), len(keys))
            if held := cache.get(key, reader.width):
                states[text] = held.vectors
        if waiting := [text for text in keys if text not in states]:
            found = in_parallel(reader.load(resources.progress), waiting, cores(resources.jobs))
            with closing(found):
                for text, values in zip(waiting, found, strict=True):
                    cache.put(keys[text], Chunks(np.zeros((0, 2)), values, ""), sources[text])
                    states[text] = values
                    resources.progress("Reading transcripts", len(states), len(keys))
    return [Reading(text, states[text], reader) for text in texts]


class Fits:
    """The fits on one dataset. Threads may share it, and never repeat each other's work."""

    def __init__(self, resources: Resources) -> None:
        self._resources = resources
        self._lock = threading.Lock()
        self._making: dict[str, threading.Lock] = defaultdict(threading.Lock)
        self._kept: OrderedDict[str, Fit] = OrderedDict()

    def get(
        self, spec: EncodedSet, material: Material, train: Ints, job: FitContext, workers: int
    ) -> Fit:
        """Fit a set on the `train` items, and apply it to all. `job.labels` are theirs."""
        if spec.parts:
            fit_part = partial(self.get, material=material, train=train, job=job, workers=1)
            parts = list(in_parallel(fit_part, spec.parts, workers))
            state = {part.spec.name: part.state for part in parts}
            return Fit(spec, state, np.hstack([part.values for part in parts]))
        if not spec.fitted:
            return self._applied(spec, spec.fit([], job), material, job)
        labels = None
        if spec.supervised and job.labels is not None:
            labels = np.unique(job.labels, return_inverse=True)[1]
        job = FitContext(labels, job.seed, job.progress)
        seen = [material.digests[i] for i in train]
        taught = "" if labels is None else str(labels.tolist())
        key = f"fit {spec.name} {spec.version} {job.seed} {_digest([material.kind, *seen, taught])}"
        with self._lock:
            making = self._making[key]
        with making:
            fit = self._kept.get(key) or self._made(key, spec, material, train, job)
            self._keep(key, fit)
        return fit

    def _keep(self, key: str, fit: Fit) -> None:
        with self._lock:
            self._kept[key] = fit
            self._kept.move_to_end(key)
            while sum(_bytes(vars(each)) for each in self._kept.values()) > _KEPT_BYTES:
                self._kept.popitem(last=False)

    @staticmethod
    def _applied(spec: EncodedSet, encoder: Encoder, material: Material, job: FitContext) -> Fit:
        inputs = material.of(range(len(material.inputs)))
        return Fit(spec, encoder.state(), encoder.encode(inputs, job.progress))

    def _made(
        self, key: str, spec: EncodedSet, material: Material, train: Ints, job: FitContext
    ) -> Fit:
        everything = _digest(material.digests)
        with closing(Cache()) as cache:
            held = cache.get_fit(key) if self._resources.cache else None
            if held and held.get("items") == everything:
                return Fit(spec, held["state"], held["values"])
            job.progress(f"Fitting {spec.name}", 0, 0)
            encoder = spec.restore(held["state"]) if held else spec.fit(material.of(train), job)
            fit = self._applied(spec, encoder, material, job)
            # The rows of `words` are mostly zeros: quicker to make again than to read.
            rows = {"items": everything, "values": fit.values} if spec.size else {}
            if rows or not held:
                files = [path for own in material.files for path in own]
                cache.put_fit(key, {"state": fit.state, **rows}, files)
        return fit


def _bytes(content: object) -> int:
    if isinstance(content, dict):
        return sum(map(_bytes, content.values()))
    return content.nbytes if isinstance(content, np.ndarray) else 0
