"""The feature cache. It is only ever a saving: if it fails, features are computed again."""

import hashlib
import sqlite3
import threading
import time
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from tenor.core.arrays import Floats
from tenor.core.places import cache_folder

_SCHEMA = """
PRAGMA page_size = 16384;
PRAGMA journal_mode = WAL;
PRAGMA synchronous = OFF;
CREATE TABLE IF NOT EXISTS files (path BLOB PRIMARY KEY, stamp TEXT, digest TEXT);
CREATE TABLE IF NOT EXISTS features (
    key TEXT PRIMARY KEY, sound TEXT, checksum INTEGER, borders BLOB, vectors BLOB);
"""
# A file could change again within the tick of a coarse clock, and keep its time stamp.
_SETTLED_NS = 3 * 10**9


@dataclass(frozen=True)
class Chunks:
    """One feature set's view of a span of sound.

    Attributes:
        borders: start and end seconds in the recording, shape (chunks, 2).
        vectors: shape (chunks, columns).
        sound: a digest of the decoded samples, equal for the same audio under any name.
    """

    borders: Floats
    vectors: Floats
    sound: str


class Cache:
    """Safe to share between threads, and between processes."""

    def __init__(self) -> None:
        self._path = cache_folder() / "features.sqlite"
        self._lock = threading.Lock()
        self._db: sqlite3.Connection | None = None

    def close(self) -> None:
        if self._db:
            self._db.close()
            self._db = None

    @contextmanager
    def _guarded(self) -> Iterator[None]:
        with self._lock:
            try:
                yield
            except sqlite3.OperationalError:  # A full disk, or another process's long write.
                pass
            except sqlite3.DatabaseError:
                self.close()
                for path in self._path.parent.glob(f"{self._path.name}*"):
                    with suppress(OSError):
                        path.unlink()

    def _run(self, query: str, *values: object) -> tuple[object, ...] | None:
        with self._guarded():
            if self._db is None:
                self._db = sqlite3.connect(
                    self._path, check_same_thread=False, isolation_level=None
                )
                self._db.executescript(_SCHEMA)
            row: tuple[object, ...] | None = self._db.execute(query, values).fetchone()
            return row
        return None

    def digest(self, path: Path, *, compute: bool = True) -> str:
        """Return a digest of a file's bytes, remembered until the file changes.

        Without `compute`, an unknown file gives the empty string.
        """
        stat = path.stat()
        stamp = f"{stat.st_size} {stat.st_mtime_ns} {stat.st_ctime_ns} {stat.st_ino}"
        query = "SELECT digest FROM files WHERE path = ? AND stamp = ?"
        if row := self._run(query, bytes(path), stamp):
            return str(row[0])
        if not compute:
            return ""
        with path.open("rb") as file:
            digest = hashlib.file_digest(file, "sha256").hexdigest()[:32]
        if time.time_ns() - stat.st_mtime_ns > _SETTLED_NS:
            self._run("REPLACE INTO files VALUES (?, ?, ?)", bytes(path), stamp, digest)
        return digest

    def has(self, key: str) -> bool:
        return bool(self._run("SELECT 1 FROM features WHERE key = ?", key))

    def get(self, key: str) -> Chunks | None:
        query = "SELECT sound, checksum, borders, vectors FROM features WHERE key = ?"
        match self._run(query, key):
            case (str(sound), checksum, bytes(borders), bytes(vectors)):
                if checksum == zlib.crc32(vectors, zlib.crc32(borders)):
                    spans = np.frombuffer(borders, np.float64).reshape(-1, 2)
                    values = np.frombuffer(vectors, np.float32).reshape(len(spans), -1)
                    return Chunks(spans, values, sound)
        return None

    def put(self, key: str, chunks: Chunks) -> None:
        borders, vectors = chunks.borders.tobytes(), chunks.vectors.tobytes()
        row = key, chunks.sound, zlib.crc32(vectors, zlib.crc32(borders)), borders, vectors
        self._run("REPLACE INTO features VALUES (?, ?, ?, ?, ?)", *row)
