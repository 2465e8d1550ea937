"""An open project. Each edit is stored at once, and can be undone."""

import hashlib
import os
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from types import TracebackType
from typing import Any

from filelock import FileLock, Timeout

from tenor.core.errors import FileError, TenorError
from tenor.core.places import home_folder
from tenor.core.project.database import Database
from tenor.core.project.records import (
    Corpus,
    Problem,
    Record,
    Recording,
    Scheme,
    Segment,
    Tier,
    fold,
)


@dataclass(frozen=True)
class Change:
    """One step of the undo history. To alter a record, remove it and add its new form."""

    title: str
    remove: tuple[Record, ...] = ()
    add: tuple[Record, ...] = ()
    batch: object = None


def _corpus(
    path: Path, records: dict[type[Record], dict[int, Any]], settings: dict[str, str]
) -> Corpus:
    return Corpus(
        name=path.stem,
        recordings=dict(sorted(records[Recording].items())),
        segments=list(records[Segment].values()),
        tiers=sorted(records[Tier].values()),
        schemes=sorted(records[Scheme].values()),
        problems=sorted(records[Problem].values()),
        synthetic=settings.get("synthetic") == "yes",
    )


def read_project(path: Path) -> Corpus:
    """Read a project without holding it, even while a window has it open."""
    return _corpus(path, *Database(path).read())


class Project:
    """Only one `Project` at a time may hold a file, so no edit can overwrite another."""

    def __init__(self, path: Path) -> None:
        self._database = Database(path)
        self.path = self._database.path
        locks = home_folder() / "locks"
        locks.mkdir(exist_ok=True)
        # On macOS and Windows, paths that differ in letter case or Unicode form name one file.
        name = hashlib.sha256(os.fsencode(fold(str(path.resolve())))).hexdigest()[:24]
        self._lock = FileLock(locks / name, thread_local=False)
        try:
            self._lock.acquire(blocking=False)
        except Timeout:
            raise FileError(path, "the project is open in another Tenor window") from None
        try:
            self._records, self._settings = self._database.read()
            self._database.upgrade()
        except FileError:
            self._lock.release()
            raise
        self._drop_orphans()
        # Documents are keyed by id, so the id of a removed recording must not be given out again.
        query = "SELECT max(CAST(key AS INTEGER)) FROM documents WHERE key NOT GLOB '*[^0-9]*'"
        used = [max(each, default=0) for each in self._records.values()]
        self._ids = count(1 + max(*used, min(self._database.query(query)[0] or 0, 2**62)))
        self._corpus: Corpus | None = None
        self.done: list[Change] = []
        self.undone: list[Change] = []

    @classmethod
    def create(cls, path: Path) -> "Project":
        return cls(Database.create(path).path)

    def is_at(self, path: Path) -> bool:
        return path.is_file() and self.path.is_file() and self.path.samefile(path)

    def close(self) -> None:
        if self._lock.is_locked:
            self._drop_orphans()
        self._lock.release()

    def _drop_orphans(self) -> None:
        """Drop the documents of removed recordings, which were kept only for Undo."""
        with suppress(FileError):  # A project that cannot be written must still open and close.
            self._database.query(
                "DELETE FROM documents WHERE key NOT GLOB '*[^0-9]*' "
                "AND CAST(key AS INTEGER) NOT IN (SELECT id FROM recordings)"
            )

    def __enter__(self) -> "Project":
        return self

    def __exit__(
        self, kind: type | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        self.close()

    @property
    def corpus(self) -> Corpus:
        """The project as it stands. Later edits do not alter what this returns."""
        if self._corpus is None:
            self._corpus = _corpus(self.path, self._records, self._settings)
        return self._corpus

    def new_id(self) -> int:
        return next(self._ids)

    def setting(self, key: str) -> str:
        return self._settings.get(key, "")

    def set_setting(self, key: str, value: str) -> None:
        if value != self.setting(key):
            self._database.write(settings={key: value})
            self._settings[key] = value
            if key == "synthetic":
                self._corpus = None

    def documents(self, kind: str) -> list[str]:
        """List the keys of one kind of stored document, oldest first.

        Documents, such as results, stand outside the undo history. Any thread may use them.
        """
        return self._database.query("SELECT key FROM documents WHERE kind = ? ORDER BY rowid", kind)

    def document(self, kind: str, key: str) -> bytes | None:
        query = "SELECT data FROM documents WHERE kind = ? AND key = ?"
        return next(iter(self._database.query(query, kind, key)), None)

    def put_document(self, kind: str, key: str, data: bytes) -> None:
        self._database.query("REPLACE INTO documents VALUES (?, ?, ?)", kind, key, data)

    def drop_document(self, kind: str, key: str) -> None:
        self._database.query("DELETE FROM documents WHERE kind = ? AND key = ?", kind, key)

    def forget(self, recording: int) -> None:
        """Drop the undo history, and the documents that are keyed by a recording's id."""
        self.done.clear()
        self.undone.clear()
        self._database.query("DELETE FROM documents WHERE key = ?", str(recording))

    def edit(
        self,
        title: str,
        remove: Iterable[Record] = (),
        add: Iterable[Record] = (),
        *,
        batch: object = None,
    ) -> None:
        """Make one change. When this returns, the change is on disk.

        Changes in a row with the same `batch`, and no record in common, are undone as one.
        """
        change = Change(title, tuple(remove), tuple(add), batch)
        if change.remove != change.add:
            self._apply(change.remove, change.add)
            if batch is not None and self.done and self.done[-1].batch is batch:
                last = self.done.pop()
                change = Change(title, last.remove + change.remove, last.add + change.add, batch)
            self.done.append(change)
            self.undone.clear()

    def undo(self) -> None:
        if self.done:
            self._apply(self.done[-1].add, self.done[-1].remove)
            self.undone.append(self.done.pop())

    def redo(self) -> None:
        if self.undone:
            self._apply(self.undone[-1].remove, self.undone[-1].add)
            self.done.append(self.undone.pop())

    def _apply(self, remove: tuple[Record, ...], add: tuple[Record, ...]) -> None:
        if any(each.id not in self._records[type(each)] for each in remove):
            raise TenorError("Another change had just replaced that, so this one was not made.")
        self._database.write(remove, add)
        for record in remove:
            del self._records[type(record)][record.id]
        for record in add:
            self._records[type(record)][record.id] = record
        # A label key must not cost a pass over the whole corpus.
        gone, new = ([each for each in side if isinstance(each, Segment)] for side in (remove, add))
        if self._corpus and len(gone) + len(new) == len(remove) + len(add):
            self._corpus = self._corpus.changed(list(self._records[Segment].values()), gone, new)
        else:
            self._corpus = None
