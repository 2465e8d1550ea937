"""The `.tenor` file: one SQLite table for each kind of record."""

import json
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from itertools import groupby, starmap
from pathlib import Path
from typing import Any, cast
from urllib.parse import quote

from tenor.core.errors import FileError
from tenor.core.project.records import (
    UNTRACKED,
    Class,
    Problem,
    Record,
    Recording,
    Removal,
    Scheme,
    Segment,
    Tier,
    tier_spelling,
)
from tenor.core.runtime.guard import PROJECT_MARK
from tenor.core.runtime.places import replacing

SUFFIX = ".tenor"
_UPGRADES = {
    2: "CREATE TABLE documents (kind TEXT, key TEXT, data BLOB NOT NULL, PRIMARY KEY (kind, key))",
    3: f"""
        ALTER TABLE segments ADD changed REAL NOT NULL DEFAULT 0;
        ALTER TABLE segments ADD version INTEGER NOT NULL DEFAULT 0;
        ALTER TABLE segments ADD source TEXT NOT NULL DEFAULT '';
        ALTER TABLE tiers ADD formerly TEXT NOT NULL DEFAULT '[]';
        ALTER TABLE tiers ADD renamed TEXT NOT NULL DEFAULT '[]';
        CREATE TABLE removals (
            id INTEGER PRIMARY KEY, version INTEGER NOT NULL, recording INTEGER NOT NULL,
            voice TEXT NOT NULL, here_only INTEGER NOT NULL);
        REPLACE INTO settings SELECT '{UNTRACKED}', id FROM recordings ORDER BY id DESC LIMIT 1""",
}
"""The statements that lead to each format version from the one before it."""
FORMAT_VERSION = max(_UPGRADES)
_APPLICATION = int.from_bytes(PROJECT_MARK)

TABLES: dict[type[Record], str] = {
    Recording: "recordings",
    Segment: "segments",
    Tier: "tiers",
    Scheme: "schemes",
    Problem: "problems",
    Removal: "removals",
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


def _version(db: sqlite3.Connection) -> int:
    return int(db.execute("PRAGMA user_version").fetchone()[0])


def _upgrade(db: sqlite3.Connection) -> None:
    for version in range(_version(db), FORMAT_VERSION):
        for statement in _UPGRADES[version + 1].split(";"):
            db.execute(statement)
        db.execute(f"PRAGMA user_version = {version + 1}")


@contextmanager
def creating(path: Path) -> Iterator[Path]:
    """Yield an empty project to fill. It gets its name only once that is done."""
    if path.exists():
        raise FileError(path, "a file of this name exists already; choose another name")
    with replacing(path) as scratch:
        scratch.touch()
        with closing(sqlite3.connect(scratch)) as db:
            db.executescript(_SCHEMA)
        yield scratch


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
            if _version(db) > FORMAT_VERSION:
                raise FileError(path, "a newer Tenor made this project; update Tenor to open it")
            if db.execute("PRAGMA quick_check(1)").fetchone()[0] != "ok":
                raise FileError(path, "the project is damaged; it was left as it is")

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
            try:
                _upgrade(db)
            except sqlite3.OperationalError:
                # One that cannot be written can still be looked at, if it has its documents.
                db.rollback()
                if _version(db) < 2:
                    raise

    def query(self, statement: str, *values: object) -> list[Any]:
        """Run one statement, and return the first column of its rows."""
        with self._connected("could not be read or written") as db:
            return [row[0] for row in db.execute(statement, values)]

    def read(self) -> tuple[dict[type[Record], dict[int, Any]], dict[str, str]]:
        """Return every record by kind and id, and the settings."""
        with self._connected("is damaged") as db:
            old = _version(db) < 3
            records: dict[type[Record], dict[int, Any]] = {Removal: {}}
            for kind, table in TABLES.items():
                if not (old and kind is Removal):
                    rows = db.execute(f"SELECT * FROM {table}")
                    made: Iterable[Any] = starmap(kind, rows) if old else map(kind._make, rows)
                    records[kind] = {each.id: each for each in made}
            for kind in (Recording, Scheme, Tier):
                records[kind] = {key: self._loaded(each) for key, each in records[kind].items()}
            _respell(records[Tier], records[Segment])
            settings = dict(db.execute("SELECT key, value FROM settings"))
            if old and records[Recording]:
                settings[UNTRACKED] = str(max(records[Recording]))
            return records, settings

    def media(self) -> set[str | None]:
        """Return the absolute path of each recording."""
        return set(map(self._absolute, self.query("SELECT path FROM recordings")))

    def left_out(self) -> set[int]:
        """Return the marks of the recordings and tiers that were removed."""
        if self.query("PRAGMA user_version")[0] < 3:
            return set()
        return set(self.query("SELECT version FROM removals WHERE recording = 0"))

    def write(
        self,
        remove: Iterable[Record] = (),
        add: Iterable[Record] = (),
        settings: dict[str, str] | None = None,
    ) -> None:
        """Store a change, whole or not at all."""
        with self._connected("could not be written, so the last change was not made") as db:
            _upgrade(db)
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
        if isinstance(record, Tier):
            return *record[:4], json.dumps(record.formerly), json.dumps(record.renamed)
        return record

    def _absolute(self, path: str | None) -> str | None:
        # A path from another system, such as C:/talks/a.wav, stays whole for relinking.
        whole = not path or path.startswith("/") or path[1:3] == ":/"
        return path if whole else f"{self._folder}{path}"

    def _loaded(self, record: Any) -> Record:
        if isinstance(record, Recording):
            path = self._absolute(record.path)
            return record if path is record.path else record._replace(path=path)
        if isinstance(record, Tier):
            formerly, renamed = (json.loads(cast(str, each) or "[]") for each in record[4:])
            return record._replace(formerly=tuple(formerly), renamed=tuple(map(tuple, renamed)))
        classes = tuple(Class(*each) for each in json.loads(record.classes))
        return Scheme(record.id, record.name, classes)
