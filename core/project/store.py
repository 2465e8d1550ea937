"""An open project. Each edit is stored at once, and can be undone."""

import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path
from types import TracebackType
from typing import Any

from tenor.core.errors import FileError, TenorError
from tenor.core.project.database import Database, creating
from tenor.core.project.lock import Lock
from tenor.core.project.records import (
    Corpus,
    Problem,
    Record,
    Recording,
    Removal,
    Scheme,
    Segment,
    Tier,
)
from tenor.core.project.versions import fresh, removal, revival, standing, version_of

_OVERTAKEN = "Another change had just replaced that, so this one was not made."
_SAID = Segment._fields.index("changed")
"""A segment's fields before this one hold what it says."""


@dataclass(frozen=True)
class Change:
    """One step of the undo history. To alter a record, remove it and add its new form."""

    title: str
    remove: tuple[Record, ...] = ()
    add: tuple[Record, ...] = ()
    batch: object = None
    as_given: bool = False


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
        removals=list(records[Removal].values()),
        settings=settings,
    )


def read_project(path: Path) -> Corpus:
    """Read a project without holding it, even while a window has it open."""
    return _corpus(path, *Database(path).read())


class Project:
    """Only one `Project` at a time may hold a file, so no edit can overwrite another."""

    def __init__(self, path: Path) -> None:
        self._database = Database(path)
        self.path = self._database.path
        self._lock = Lock(path)
        try:
            self._records, self._settings = self._database.read()
            self._database.upgrade()
        except FileError:
            self._lock.release()
            raise
        self._drop_orphans()
        # Documents are keyed by id, so the id of a removed recording must not be given out again.
        query = "SELECT max(CAST(key AS INTEGER)) FROM documents WHERE key NOT GLOB '*[^0-9]*'"
        used = [max(each, default=0) for kind, each in self._records.items() if kind is not Removal]
        self._ids = count(1 + max(*used, min(self._database.query(query)[0] or 0, 2**62)))
        self._latest = max((each.changed for each in self._records[Segment].values()), default=0.0)
        self._corpus: Corpus | None = None
        self.done: list[Change] = []
        self.undone: list[Change] = []

    @classmethod
    def create(cls, path: Path, fill: Callable[["Project"], object] | None = None) -> "Project":
        """Make a project. If `fill` fails, or the process is killed, there is none."""
        with creating(path) as scratch, cls(scratch) as unnamed:
            if fill:
                fill(unnamed)
        return cls(path)

    def is_at(self, path: Path) -> bool:
        return path.is_file() and self.path.is_file() and self.path.samefile(path)

    def close(self) -> None:
        if self._lock.held:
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
        as_given: bool = False,
    ) -> None:
        """Make one change. When this returns, the change is on disk.

        Changes in a row with the same `batch`, and no record in common, are undone as one.

        Args:
            as_given: store the records as they are. Otherwise each new segment gets a time and a
                version, and each old one leaves a `Removal`. A renaming, an import and a merge
                change nobody's opinion, and keep their own account.
        """
        remove, add = tuple(remove), tuple(add)
        held = tuple(self._records[type(each)].get(each.id) for each in remove)
        if None in held or (as_given and held != remove):
            raise TenorError(_OVERTAKEN)
        if not as_given:
            remove, add = self._stamped(held, add)  # type: ignore[arg-type]
        if remove != add:
            change = Change(title, remove, add, batch, as_given)
            self._apply(change)
            if batch is not None and self.done and self.done[-1].batch is batch:
                last = self.done.pop()
                change = replace(change, remove=last.remove + remove, add=last.add + add)
            self.done.append(change)
            self.undone.clear()

    def undo(self) -> None:
        if self.done:
            last = self.done[-1]
            self._apply(replace(last, remove=last.add, add=last.remove), restores=True)
            self.undone.append(self.done.pop())

    def redo(self) -> None:
        if self.undone:
            self._apply(self.undone[-1], restores=True)
            self.done.append(self.undone.pop())

    def _stamped(
        self, remove: tuple[Record, ...], add: tuple[Record, ...]
    ) -> tuple[tuple[Record, ...], tuple[Record, ...]]:
        said = {each[:_SAID] for each in remove if isinstance(each, Segment)}
        same = {each.id for each in add if isinstance(each, Segment) and each[:_SAID] in said}
        # An edit is later than all that the project holds, even from a clock that runs ahead.
        now = max(time.time(), self._latest + 0.001)
        return tuple(e for e in remove if not (isinstance(e, Segment) and e.id in same)), tuple(
            e._replace(changed=now, version=fresh(), source="") if isinstance(e, Segment) else e
            for e in add
            if not (isinstance(e, Segment) and e.id in same)
        )

    def _account(self, gone: list[Segment], back: list[Segment]) -> tuple[Removal, ...]:
        recordings = self._records[Recording]
        made = [removal(e, recordings[e.recording]) for e in gone if e.origin != "model"]
        if versions := {e.version or version_of(e, recordings[e.recording]) for e in back}:
            removed = standing(self._records[Removal].values(), versions)
            made += [each for version in removed for each in revival(version, removed)]
        return tuple(made)

    def _check(self, change: Change, new: list[Segment]) -> None:
        """Refuse a change that was worked out before another took away what it rests on."""
        if any(each.id not in self._records[type(each)] for each in change.remove):
            raise TenorError(_OVERTAKEN)
        recordings = {each.recording for each in new} - self._records[Recording].keys()
        tiers = {each.tier for each in new} - {each.name for each in self._records[Tier].values()}
        if recordings or tiers:
            recordings -= {each.id for each in change.add if isinstance(each, Recording)}
            if recordings or tiers - {each.name for each in change.add if isinstance(each, Tier)}:
                raise TenorError(_OVERTAKEN)

    def _apply(self, change: Change, *, restores: bool = False) -> None:
        remove, add = change.remove, change.add
        gone, new = ([each for each in side if isinstance(each, Segment)] for side in (remove, add))
        self._check(change, new)
        if not change.as_given:
            add += self._account(gone, new if restores else [])
        self._database.write(remove, add)
        for record in remove:
            del self._records[type(record)][record.id]
        for record in add:
            self._records[type(record)][record.id] = record
        self._latest = max([self._latest, *(each.changed for each in new)])
        # A label key must not cost a pass over the whole corpus.
        if self._corpus and all(isinstance(each, Segment | Removal) for each in (*remove, *add)):
            segments, removals = (list(self._records[k].values()) for k in (Segment, Removal))
            self._corpus = self._corpus.changed(segments, removals, gone, new)
        else:
            self._corpus = None
