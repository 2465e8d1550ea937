"""Read a user's table of features: CSV or ARFF, with a file name on each row."""

import csv
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path

import numpy as np

from tenor.core.errors import FileError
from tenor.core.formats.columns import names_media, plain
from tenor.core.formats.feature_files import FeatureTable
from tenor.core.formats.text import LARGEST_MB, peek_text
from tenor.core.runtime.guard import note_features
from tenor.core.runtime.work import Progress, quiet

LARGEST_TABLE_MB = 4000
_HEAD_ROWS = 30
_NAMES = ("file", "filename", "filenameaudio", "path", "name", "filenametext", "story", "id")
_NOT_FEATURES = {
    *("", "frametime", "frameindex", "timestamp", "start", "end", "unnamed0"),
    *("class", "label", "labelnominal", "labelnumeric", "target", "partition", "fold", "speaker"),
    *("vcat", "acat", "vcatno", "acatno", *_NAMES),
}
_MISSING = ("", "?", "na", "n/a", "null")
_ATTRIBUTE = re.compile(r"""@attribute\s+('(?:[^'\\]|\\.)*'|"[^"]*"|\S+)\s+(.)""", re.IGNORECASE)


def _lines(path: Path) -> Iterator[str]:
    size = path.stat().st_size / 1e6 if path.is_file() else 0
    if size > LARGEST_TABLE_MB:
        raise FileError(path, f"larger than the limit of {LARGEST_TABLE_MB:,} MB")
    note_features(path)
    if size <= LARGEST_MB:
        yield from peek_text(path).splitlines()
        return
    # Only a program writes a table this large, and it is too large to hold as text.
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        yield from file


def _number(cell: str) -> float | None:
    try:
        return float(cell.replace(",", "."))
    except ValueError:
        return None


def _unquoted(cell: str) -> str:
    cell = cell.strip()
    return cell[1:-1] if cell[1:] and cell[0] == cell[-1] and cell[0] in "'\"" else cell


def _arff(path: Path, lines: Iterator[str]) -> tuple[list[str], Iterable[list[str]]]:
    """A nominal attribute holds classes even where they are digits, so it loses its name."""
    headers = []
    for line in lines:
        if found := _ATTRIBUTE.match(line.strip()):
            name = re.sub(r"\\(.)", r"\1", _unquoted(found[1]))
            headers.append("" if found[2] == "{" and plain(name) not in _NAMES else name)
        elif line.strip().lower() == "@data":
            data = (line for line in lines if not line.startswith("%"))
            return headers, csv.reader(data, quotechar="'", escapechar="\\", skipinitialspace=True)
    raise FileError(path, "this is not ARFF: it has no @data line")


def _delimited(lines: Iterator[str]) -> tuple[list[str], Iterable[list[str]]]:
    head = list(islice(lines, _HEAD_ROWS))
    sample = head[-1] if head else ""
    separator = next((sign for sign in "\t;" if all(sign in line for line in head[-2:])), ",")
    width = len(next(csv.reader([sample], delimiter=separator), []))
    rows = csv.reader(chain(head, lines), delimiter=separator, skipinitialspace=True)
    # A title above the header fills few of the cells.
    first = next((row for row in rows if 2 * sum(map(bool, row)) > width), [])
    cells = [_unquoted(cell) for cell in first]
    numbers = cells[1:] and all(_number(cell) is not None for cell in cells[1:])
    if any(map(names_media, cells)) or (numbers and plain(cells[0]) not in _NOT_FEATURES):
        return ["name", *(f"feature_{i}" for i in range(len(cells) - 1))], chain([first], rows)
    return cells, rows


def read_features(path: Path, progress: Progress = quiet) -> FeatureTable:
    """Return the numeric columns, less times and labels. A cell with no number becomes NaN."""
    lines = (line for line in _lines(path) if line.strip(" \t\r\n,;"))
    try:
        headers, found = _arff(path, lines) if path.suffix.lower() == ".arff" else _delimited(lines)
        return _table(path, headers, iter(found), progress)
    except csv.Error as error:
        raise FileError(path, f"the table cannot be read ({error})") from None


def _table(
    path: Path, headers: list[str], rows: Iterator[list[str]], progress: Progress
) -> FeatureTable:
    def whole(row: list[str]) -> list[str]:
        if len(row) < len(headers) or any(row[len(headers) :]):
            raise FileError(
                path, f"the row of {row[0]} has {len(row)} cells, for {len(headers)} columns"
            )
        return row

    head = [whole(row) for row in islice(rows, _HEAD_ROWS)]
    if not head:
        raise FileError(path, "the table has no rows")
    plains = [plain(name) for name in headers]
    named = (plains.index(name) for name in _NAMES if name in plains)
    media = (i for i in range(len(headers)) if names_media(_unquoted(head[0][i])))
    key = next(chain(media, named), 0)
    used = [
        i
        for i, name in enumerate(plains)
        if i != key
        and name not in _NOT_FEATURES
        and any(_number(row[i]) is not None or row[i].lower() in _MISSING for row in head)
    ]
    if not used:
        raise FileError(path, "the table has no columns of numbers")
    ids: list[str] = []
    values = []
    for row in chain(head, map(whole, rows)):
        progress(f"Reading {path.name}", len(ids), 0)
        ids.append(_unquoted(row[key]))
        cells = [row[i] for i in used]
        with np.errstate(over="ignore"):
            try:
                values.append(np.array(cells, np.float32))
            except ValueError:
                values.append(np.array([_number(cell) for cell in cells], np.float32))
    return FeatureTable(np.array(values), [headers[i] for i in used], ids)
