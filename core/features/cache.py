"""The feature cache. It is only ever a saving: if it fails, features are computed again."""

import hashlib
import json
import os
import shutil
import sqlite3
import threading
import time
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from tenor.core.errors import FileError, TenorError
from tenor.core.runtime.arrays import Floats
from tenor.core.runtime.packing import pack, unpack
from tenor.core.runtime.places import cache_folder, home_folder, replacing

DEFAULT_LIMIT = 4 * 10**9
_FIT_FORMAT = 1
_TRIM_EVERY = 200 * 10**6

_SCHEMA = """
PRAGMA page_size = 16384;
PRAGMA auto_vacuum = FULL;
PRAGMA journal_mode = WAL;
PRAGMA synchronous = OFF;
PRAGMA secure_delete = ON;
CREATE TABLE IF NOT EXISTS files (path BLOB PRIMARY KEY, stamp TEXT, digest TEXT);
CREATE TABLE IF NOT EXISTS features (
    key TEXT PRIMARY KEY, sound TEXT, checksum INTEGER, borders BLOB, vectors BLOB);
CREATE TABLE IF NOT EXISTS entries (key TEXT PRIMARY KEY, used INTEGER, size INTEGER, owners BLOB);
"""
_ADOPT = """
INSERT INTO entries SELECT key, 0, length(vectors), x'' FROM features
WHERE key IN (SELECT key FROM features EXCEPT SELECT key FROM entries)
"""
_BEYOND = """
SELECT key FROM (SELECT key, sum(size) OVER (ORDER BY used DESC, key) AS total FROM entries)
WHERE total > ?
"""
# A file could change again within the tick of a coarse clock, and keep its time stamp.
_SETTLED_NS = 3 * 10**9


@dataclass(frozen=True)
class Chunks:
    """One feature set's view of a span of sound.

    Attributes:
        borders: start and end seconds in the recording, shape (chunks, 2).
        vectors: shape (chunks, columns) or, from a `FrameSource`, all the chunks' frames.
        sound: a digest of the decoded samples, equal for the same audio under any name.
    """

    borders: Floats
    vectors: Floats
    sound: str


def _owners(paths: Iterable[Path]) -> bytes:
    """Mark the files that an entry was made from, so that `forget` can find it."""
    marks = (hashlib.sha256(bytes(path.absolute())).digest()[:8] for path in paths)
    return b"".join(dict.fromkeys(marks))


class Cache:
    """Safe to share between threads, and between processes.

    Vectors are rows of `features`, and each fit is a file. `entries` lists both kinds.
    """

    def __init__(self) -> None:
        self._path = cache_folder() / "features.sqlite"
        self._fits = cache_folder() / "fits"
        self._lock = threading.RLock()
        self._db: sqlite3.Connection | None = None
        self._used: dict[str, int] = {}
        self._written = 0

    def close(self) -> None:
        if self._used or self._written:
            self.trim(cache_limit() if self._written else None)
        self._disconnect()

    def _disconnect(self) -> None:
        if self._db:
            self._db.close()
            self._db = None

    def _connected(self) -> sqlite3.Connection:
        if self._db is None:
            self._db = sqlite3.connect(self._path, check_same_thread=False, isolation_level=None)
            self._db.executescript(_SCHEMA)
        return self._db

    @contextmanager
    def _guarded(self, *, must: bool = False) -> Iterator[None]:
        with self._lock:
            try:
                yield
            except sqlite3.OperationalError as error:  # A full disk, or another's long write.
                self._disconnect()
                if must:
                    raise TenorError(
                        f"The feature cache could not be changed ({error}). "
                        "Let other runs finish, and try again."
                    ) from error
            except sqlite3.DatabaseError:
                self._disconnect()
                shutil.rmtree(self._fits, ignore_errors=True)
                for path in self._path.parent.glob(f"{self._path.name}*"):
                    with suppress(OSError):
                        path.unlink()

    def _run(self, query: str, *values: object) -> tuple[object, ...] | None:
        with self._guarded():
            return next(iter(self._connected().execute(query, values).fetchall()), None)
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

    def get(self, key: str, width: int = 0) -> Chunks | None:
        """Without a `width`, the vectors have one row for each chunk."""
        query = "SELECT sound, checksum, borders, vectors FROM features WHERE key = ?"
        match self._run(query, key):
            case (str(sound), checksum, bytes(borders), bytes(vectors)):
                if checksum == zlib.crc32(vectors, zlib.crc32(borders)):
                    self._touch(key)
                    spans = np.frombuffer(borders, np.float64).reshape(-1, 2)
                    shape = (-1, width) if width else (len(spans), -1)
                    return Chunks(spans, np.frombuffer(vectors, np.float32).reshape(shape), sound)
        return None

    def put(self, key: str, chunks: Chunks, sources: Iterable[Path] = ()) -> None:
        borders, vectors = chunks.borders.tobytes(), chunks.vectors.tobytes()
        row = key, chunks.sound, zlib.crc32(vectors, zlib.crc32(borders)), borders, vectors
        if self._enter(key, len(vectors), sources):
            self._run("REPLACE INTO features VALUES (?, ?, ?, ?, ?)", *row)
            self._grown(len(vectors))

    def _fit_file(self, key: str) -> Path:
        return self._fits / hashlib.sha256(key.encode()).hexdigest()[:32]

    def get_fit(self, key: str) -> dict[str, Any] | None:
        with suppress(FileError, OSError):
            content = unpack(self._fit_file(key), "fit", _FIT_FORMAT)
            self._touch(key)
            return content
        return None

    def put_fit(self, key: str, content: dict[str, Any], sources: Sequence[Path]) -> None:
        file = self._fit_file(key)
        with suppress(FileError, OSError):
            self._fits.mkdir(exist_ok=True)
            pack(file, "fit", _FIT_FORMAT, content)
            if self._enter(key, size := file.stat().st_size, sources):
                self._grown(size)
            else:
                file.unlink()

    def _touch(self, key: str) -> None:
        with self._lock:
            self._used[key] = time.time_ns()

    def _enter(self, key: str, size: int, sources: Iterable[Path]) -> bool:
        row = key, time.time_ns(), size, _owners(sources)
        with self._guarded():
            self._connected().execute("REPLACE INTO entries VALUES (?, ?, ?, ?)", row)
            return True
        return False

    def _grown(self, size: int) -> None:
        self._written += size
        if self._written > _TRIM_EVERY:
            self.trim(cache_limit())

    def _drop(self, db: sqlite3.Connection, keys: list[tuple[str]]) -> None:
        for (key,) in keys:
            with suppress(FileNotFoundError):
                self._fit_file(key).unlink()
        db.executemany("DELETE FROM features WHERE key = ?", keys)
        db.executemany("DELETE FROM entries WHERE key = ?", keys)

    @contextmanager
    def _writing(self) -> Iterator[sqlite3.Connection]:
        with (db := self._connected()):
            db.execute("BEGIN IMMEDIATE")
            yield db

    def trim(self, limit: int | None) -> None:
        """Note what was used, then drop the least recently used entries beyond `limit` bytes."""
        with self._guarded(), suppress(OSError), self._writing() as db:
            used, self._used, self._written = self._used, {}, 0
            rows = ((moment, key) for key, moment in used.items())
            db.executemany("UPDATE entries SET used = ? WHERE key = ?", rows)
            if limit is not None:
                db.execute(_ADOPT)
                self._drop(db, db.execute(_BEYOND, (limit,)).fetchall())

    def erase(self, paths: Sequence[Path] | None) -> None:
        """Remove what came from `paths`, or everything, and rewrite the file without it."""
        with self._guarded(must=True):
            with self._writing() as db:
                before = db.total_changes
                if paths is None:
                    shutil.rmtree(self._fits, ignore_errors=True)
                    for table in ("features", "entries", "files"):
                        db.execute(f"DELETE FROM {table}")
                for path in paths or ():
                    self._erase_file(db, path)
            if db.total_changes > before:
                db.execute("VACUUM")
                if db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
                    raise sqlite3.OperationalError("it is in use")

    def _erase_file(self, db: sqlite3.Connection, path: Path) -> None:
        digests = set()
        with suppress(OSError):
            digests.add(self.digest(path))
        names = {path, path.absolute(), path.resolve()}
        for name in names:
            known = db.execute("SELECT digest FROM files WHERE path = ?", (bytes(name),))
            digests.update(digest for (digest,) in known.fetchall())
        for digest in digests:  # The same bytes under the names that the file had before.
            known = db.execute("SELECT path FROM files WHERE digest = ?", (digest,))
            names.update(Path(os.fsdecode(name)) for (name,) in known.fetchall())
        for name in names:
            query = "SELECT key FROM entries WHERE instr(owners, ?)"
            self._drop(db, db.execute(query, (_owners([name]),)).fetchall())
        for digest in digests:
            query = "SELECT key FROM features WHERE key GLOB ?"
            self._drop(db, db.execute(query, (f"{digest} *",)).fetchall())
            db.execute("DELETE FROM files WHERE digest = ?", (digest,))


def _limit_file() -> Path:
    return home_folder() / "cache.json"


def cache_limit() -> int:
    """Return the most bytes that the cache keeps: `TENOR_CACHE_GB`, the setting, or 4 GB."""
    with suppress(KeyError, ValueError, OverflowError):
        return int(float(os.environ["TENOR_CACHE_GB"]) * 1e9)
    with suppress(OSError, KeyError, ValueError, TypeError):
        return int(json.loads(_limit_file().read_bytes())["limit"])
    return DEFAULT_LIMIT


def set_cache_limit(size: int) -> None:
    """Keep the cache within `size` bytes, from now on."""
    if size < 0:
        raise TenorError("The cache's limit cannot be below 0.")
    with replacing(_limit_file()) as scratch:
        scratch.write_text(json.dumps({"version": 1, "limit": int(size)}))
    with closing(Cache()) as cache:
        cache.trim(cache_limit())


def cache_size() -> int:
    """Return the bytes that cached features and fits take on disk, without downloaded models."""
    total = 0
    for pattern in ("features.sqlite*", "fits/*"):
        for path in cache_folder().glob(pattern):
            with suppress(OSError):
                total += path.stat().st_size
    return total


def clear_cache() -> None:
    """Remove all cached features and fits. Downloaded models stay."""
    with closing(Cache()) as cache:
        cache.erase(None)


def forget(paths: Iterable[str | os.PathLike[str]]) -> None:
    """Remove all that is cached about these files, including every fit that learnt from them.

    It works before or after they are deleted, and raises `TenorError` if it cannot finish.
    """
    with closing(Cache()) as cache:
        cache.erase([Path(path) for path in paths])
