"""The `.tenor` file: one SQLite table for each kind of record."""

import json
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from itertools import groupby
from pathlib import Path
from typing import Any
from urllib.parse import quote

from tenor.core.errors import FileError
from tenor.core.places import replacing
from tenor.core.project.records import (
    Class,
    Problem,
    Record,
    Recording,
    Scheme,
    Segment,
    Tier,
    tier_spelling,
)

SUFFIX = ".tenor"
_UPGRADES = {
    2: "CREATE TABLE documents (kind TEXT, key TEXT, data BLOB NOT NULL, PRIMARY KEY (kind, key))",
}
"""The statement that leads to each format version from the one before it."""
FORMAT_VERSION = max(_UPGRADES)
_APPLICATION = int.from_bytes(b"Tenr")

TABLES: dict[type[Record], str] = {
    Recording: "recordings",
    Segment: "segments",
    Tier: "tiers",
    Scheme: "schemes",
    Problem: "problems",
}
_SCHEMA = f"""
PRAGMA application_id = {_APPLICATION};
PRAGMA user_version = 1;
BEGIN;
CREATE TABLE settings (key TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE recordings (
    id INTEGER PRIMARY KEY, name TEXT NOT NULL, path TEXT, seconds REAL NOT NULL,
    problem TEXT NOT NULL);
CREATE TABLE segments (
    id INTEGER PRIMARY KEY, recording INTEGER NOT NULL, tier TEXT NOT NULL, start REAL,
    "end" REAL, text TEXT NOT NULL, author TEXT NOT NULL, origin TEXT NOT NULL,
    note TEXT NOT NULL, unsure INTEGER NOT NULL);
CREATE TABLE tiers (
    id INTEGER PRIMARY KEY, name TEXT NOT NULL, scheme TEXT NOT NULL, header TEXT NOT NULL);
CREATE TABLE schemes (id INTEGER PRIMARY KEY, name TEXT NOT NULL, classes TEXT NOT NULL);
CREATE TABLE problems (id INTEGER PRIMARY KEY, file TEXT NOT NULL, reason TEXT NOT NULL);
COMMIT;
"""


def _respell(tiers: dict[int, Any], segments: dict[int, Any]) -> None:
    """Read a tier that version 0.1.0 stored as `Speaker` as the `speaker` that splits use."""
    for tier in list(tiers.values()):
        if (name := tier_spelling(tier.name)) not in {each.name for each in tiers.values()}:
            tiers[tier.id] = tier._replace(name=name)
            segments |= {
                k: s._replace(tier=name) for k, s in segments.items() if s.tier == tier.name
            }


class Database:
    """Reads and writes records. Media in the project's folder is stored by its relative path."""

    def __init__(self, path: Path) -> None:
        self.path = path.absolute()
        self._folder = f"{self.path.parent.as_posix().rstrip('/')}/"
        if not path.is_file():
            raise FileError(path, "the project was not found")
        with self._connected("is damaged, or is not a Tenor project") as db:
            if db.execute("PRAGMA application_id").fetchone()[0] != _APPLICATION:
                raise FileError(path, "this is not a Tenor project")
            if db.execute("PRAGMA user_version").fetchone()[0] > FORMAT_VERSION:
                raise FileError(path, "a newer Tenor made this project; update Tenor to open it")
            if db.execute("PRAGMA quick_check(1)").fetchone()[0] != "ok":
                raise FileError(path, "the project is damaged; it was left as it is")

    @classmethod
    def create(cls, path: Path) -> "Database":
        if path.exists():
            raise FileError(path, "a file of this name exists already; choose another name")
        with replacing(path) as scratch:
            scratch.touch()
            with closing(sqlite3.connect(scratch)) as db:
                db.executescript(_SCHEMA)
        return cls(path)

    @contextmanager
    def _connected(self, failure: str) -> Iterator[sqlite3.Connection]:
        """Run one transaction. Connecting each time lets any thread use the project."""
        # Slashes are quoted too, or SQLite would refuse a Windows network path as naming a host.
        address = f"file:{quote(bytes(self.path), safe='')}?mode=rw"
        try:
            with closing(sqlite3.connect(address, uri=True)) as db, db:
                db.execute("PRAGMA trusted_schema = OFF")
                db.execute("PRAGMA secure_delete = ON")
                db.execute("BEGIN")
                yield db
        except (sqlite3.Error, ValueError, TypeError) as error:
            raise FileError(self.path, f"the project {failure} ({error})") from error

    def upgrade(self) -> None:
        """Bring the file to the newest format, whole or not at all."""
        with self._connected("could not be brought to this Tenor's format") as db:
            for version in range(db.execute("PRAGMA user_version").fetchone()[0], FORMAT_VERSION):
                db.execute(_UPGRADES[version + 1])
                db.execute(f"PRAGMA user_version = {version + 1}")

    def query(self, statement: str, *values: object) -> list[Any]:
        """Run one statement, and return the first column of its rows."""
        with self._connected("could not be read or written") as db:
            return [row[0] for row in db.execute(statement, values)]

    def read(self) -> tuple[dict[type[Record], dict[int, Any]], dict[str, str]]:
        """Return every record by kind and id, and the settings."""
        with self._connected("is damaged") as db:
            records = {
                kind: {row[0]: kind._make(row) for row in db.execute(f"SELECT * FROM {table}")}
                for kind, table in TABLES.items()
            }
            for kind in (Recording, Scheme):
                records[kind] = {key: self._loaded(each) for key, each in records[kind].items()}
            _respell(records[Tier], records[Segment])
            return records, dict(db.execute("SELECT key, value FROM settings"))

    def media(self) -> set[str | None]:
        """Return the absolute path of each recording."""
        return set(map(self._absolute, self.query("SELECT path FROM recordings")))

    def write(
        self,
        remove: Iterable[Record] = (),
        add: Iterable[Record] = (),
        settings: dict[str, str] | None = None,
    ) -> None:
        """Store a change, whole or not at all."""
        with self._connected("could not be written, so the last change was not made") as db:
            for kind, records in groupby(remove, type):
                ids = ((each.id,) for each in records)
                db.executemany(f"DELETE FROM {TABLES[kind]} WHERE id = ?", ids)
            for kind, records in groupby(add, type):
                rows = [self._stored(each) for each in records]
                marks = ", ".join("?" * len(rows[0]))
                db.executemany(f"INSERT INTO {TABLES[kind]} VALUES ({marks})", rows)
            db.executemany("REPLACE INTO settings VALUES (?, ?)", (settings or {}).items())

    def _stored(self, record: Record) -> tuple[Any, ...]:
        if isinstance(record, Recording) and record.file:
            return record._replace(path=record.file.as_posix().removeprefix(self._folder))
        if isinstance(record, Scheme):
            return record.id, record.name, json.dumps(record.classes)
        return record

    def _absolute(self, path: str | None) -> str | None:
        # A path from another system, such as C:/talks/a.wav, stays whole for relinking.
        whole = not path or path.startswith("/") or path[1:3] == ":/"
        return path if whole else f"{self._folder}{path}"

    def _loaded(self, record: Any) -> Record:
        if isinstance(record, Recording):
            path = self._absolute(record.path)
            return record if path is record.path else record._replace(path=path)
        classes = tuple(Class(*each) for each in json.loads(record.classes))
        return Scheme(record.id, record.name, classes)
