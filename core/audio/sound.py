"""Decoded sound with random access, in bounded memory."""

import threading
import weakref
from collections.abc import Iterator
from pathlib import Path
from tempfile import SpooledTemporaryFile

import numpy as np

from tenor.core.runtime.arrays import Floats
from tenor.core.runtime.media import RATE
from tenor.core.runtime.places import cache_folder
from tenor.core.runtime.work import Progress, quiet

_IN_MEMORY_BYTES = 32 * 2**20
_BLOCK = 30 * RATE


class Sound:
    """Mono samples at `RATE`. A long sound lives in a nameless scratch file.

    One thread may append while others read.
    """

    def __init__(self, samples: Floats | None = None) -> None:
        self._file = SpooledTemporaryFile(_IN_MEMORY_BYTES, dir=str(cache_folder()))  # noqa: SIM115
        self._lock = threading.Lock()
        self._length = 0
        weakref.finalize(self, self._file.close)
        if samples is not None:
            self.append(samples)

    @classmethod
    def load(cls, path: Path, progress: Progress = quiet) -> "Sound":
        """Decode a whole file."""
        from tenor.core.audio.decode import decode

        sound = cls()
        for block in decode(path):
            sound.append(block)
            progress(f"Reading {path.name}", sound.seconds, 0)
        return sound

    def __len__(self) -> int:
        return self._length

    @property
    def seconds(self) -> float:
        return self._length / RATE

    def append(self, samples: Floats) -> None:
        with self._lock:
            self._file.seek(4 * self._length)
            self._file.write(np.asarray(samples, np.float32).tobytes())
            self._length += len(samples)

    def read(self, start: int = 0, stop: int | None = None) -> Floats:
        """Return the samples from `start` to `stop`, or as many of them as exist."""
        with self._lock:
            start = max(start, 0)
            stop = self._length if stop is None else min(stop, self._length)
            self._file.seek(4 * start)
            return np.frombuffer(self._file.read(4 * max(stop - start, 0)), np.float32).copy()

    def blocks(self, start: int, stop: int, size: int = _BLOCK) -> Iterator[Floats]:
        """Yield a span in pieces of `size` samples."""
        for at in range(start, min(stop, self._length), size):
            yield self.read(at, min(at + size, stop))
