"""An open project. Each edit is stored at once, and can be undone."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from types import TracebackType
from typing import Any

from filelock import FileLock, Timeout

from tenor.core.errors import FileError
from tenor.core.places import home_folder
from tenor.core.project.database import Database
from tenor.core.project.records import Corpus, Problem, Record, Recording, Scheme, Segment, Tier


@dataclass(frozen=True)
class Change:
    """One step of the undo history. To alter a record, remove it and add its new form."""

    title: str
    remove: tuple[Record, ...] = ()
    add: tuple[Record, ...] = ()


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
        name = hashlib.sha256(bytes(path.resolve())).hexdigest()[:24]
        self._lock = FileLock(locks / name, thread_local=False)
        try:
            self._lock.acquire(blocking=False)
        except Timeout:
            raise FileError(path, "the project is open in another Tenor window") from None
        try:
            self._records, self._settings = self._database.read()
        except FileError:
            self.close()
            raise
        self._ids = count(1 + max(max(each, default=0) for each in self._records.values()))
        self._corpus: Corpus | None = None
        self.done: list[Change] = []
        self.undone: list[Change] = []

    @classmethod
    def create(cls, path: Path) -> "Project":
        return cls(Database.create(path).path)

    def close(self) -> None:
        self._lock.release()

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

    def edit(self, title: str, remove: Iterable[Record] = (), add: Iterable[Record] = ()) -> None:
        """Make one change. When this returns, the change is on disk."""
        change = Change(title, tuple(remove), tuple(add))
        if change.remove != change.add:
            self._apply(change.remove, change.add)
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
        self._database.write(remove, add)
        for record in remove:
            del self._records[type(record)][record.id]
        for record in add:
            self._records[type(record)][record.id] = record
        self._corpus = None
