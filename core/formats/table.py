"""Read a delimited text file or a workbook as a table of text."""

import csv
import datetime
import io
import re
import zipfile
import zlib
from _csv import Reader
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import reduce
from itertools import islice
from pathlib import Path

from tenor.core.errors import FileError
from tenor.core.formats.columns import is_known, names_media
from tenor.core.formats.text import check_size, peek_text
from tenor.core.project.records import folded
from tenor.core.runtime.guard import note_input

WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
TABLE_SUFFIXES = (".csv", ".tsv", ".txt", *WORKBOOKS)
MOST_ROWS = 1_000_000
_HEAD_ROWS = 60
_UNPACKED_MB = 500
_MOST_CELLS = 30_000_000

_Row = tuple[int, list[str]]


@dataclass(frozen=True)
class Table:
    """Every row is as long as `headers`. `lines` holds each row's number in its file."""

    headers: list[str]
    rows: list[list[str]]
    lines: list[int]


def read_table(path: Path, *, rewritable: bool = False) -> Table:
    """Read a table, passing over titles and empty rows. Cells stay text: `007` is not 7."""
    note_input(path, rewritable=rewritable)
    return peek_table(path)


def peek_table(path: Path) -> Table:
    """Read a table to see what it is, without making it an input."""
    found = _workbook(path) if path.suffix.lower() in WORKBOOKS else _delimited(path)
    rows = list(islice(found, MOST_ROWS + _HEAD_ROWS + 1))
    if len(rows) > MOST_ROWS + _HEAD_ROWS:
        raise _too_long(path)
    if not rows:
        raise FileError(path, "the table is empty")
    at = _header(rows[:_HEAD_ROWS])[1]
    headers = rows[at][1]
    if any(map(names_media, headers)):
        raise FileError(path, "the table has no header row; add one, such as: file,speaker,emotion")
    body = [(line, cells) for line, cells in rows[at + 1 :] if cells != headers]
    if len(body) > MOST_ROWS:
        raise _too_long(path)
    if not body:
        raise FileError(path, "the table has a header but no rows")
    for line, cells in body:
        if len(cells) > len(headers) and len(headers) > 1:
            raise FileError(
                path,
                f"line {line} has {len(cells)} cells but the header has {len(headers)}; "
                "put quotes round a cell that holds the separator, or name every column",
            )
        cells += [""] * (len(headers) - len(cells))
    for name, count in Counter(map(folded, headers)).items():
        if name and count > 1:
            raise FileError(path, f"two columns are named {name!r}; rename one")
    used = [i for i, name in enumerate(headers) if name or any(cells[i] for _, cells in body)]
    return Table(
        [headers[i] or f"column {i + 1}" for i in used],
        [cells if len(cells) == len(used) else [cells[i] for i in used] for _, cells in body],
        [line for line, _ in body],
    )


def _too_long(path: Path) -> FileError:
    return FileError(path, f"more than the limit of {MOST_ROWS:,} rows")


def _tidy(cells: list[str]) -> list[str]:
    cells = [cell.strip().strip("\ufeff\u200b") for cell in cells]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _header(head: list[_Row]) -> tuple[tuple[bool, int, int], int]:
    """Return how well these rows read as a table, and which of them is the header."""
    if not head:
        return (False, 0, 0), 0
    filled = [sum(map(bool, cells)) for _, cells in head]
    usual = Counter(filled).most_common(1)[0][0]
    data = next((i for i, (_, row) in enumerate(head) if any(map(names_media, row))), len(head))
    ranks = [
        (filled[i] >= usual, sum(map(is_known, cells)))
        for i, (_, cells) in enumerate(head[: max(data, 1)])
    ]
    at = ranks.index(max(ranks))
    width = len(head[at][1])
    fitting = sum(1 < len(cells) <= width for _, cells in head[at:])
    return (ranks[at][1] > 0, fitting, ranks[at][1]), at


def _delimited(path: Path) -> Iterator[_Row]:
    text = peek_text(path)

    def rows(text: str, separator: str, strict: bool) -> Iterator[_Row]:
        reader, line = _reader(text, separator, strict), 1
        try:
            for cells in reader:
                if (cells := _tidy(cells)) and not (
                    cells[0].startswith("# ") and line < _HEAD_ROWS
                ):
                    yield line, cells
                line = reader.line_num + 1
        except csv.Error as error:
            if strict:
                raise FileError(path, f"line {line} has a stray quotation mark ({error})") from None

    def fit(separator: str) -> tuple[bool, int, int]:
        return _header(list(islice(rows(text[:100_000], separator, False), _HEAD_ROWS)))[0]

    separator, most = max(",;\t|", key=fit), MOST_ROWS + _HEAD_ROWS
    if text.count("\n") > most:  # Counting rows is many times quicker than tidying them.
        with suppress(csv.Error):
            filled = filter(str.strip, map("".join, _reader(text, separator, True)))
            if any(islice(filled, most, None)):
                raise _too_long(path)
    return rows(text, separator, True)


def _reader(text: str, separator: str, strict: bool) -> Reader:
    # In tab-separated text a quotation mark may simply open a quotation.
    literal = separator == "\t" and not _parses(text, separator)
    return csv.reader(
        io.StringIO(text, newline=""),
        delimiter=separator,
        skipinitialspace=True,
        strict=strict,
        quoting=csv.QUOTE_NONE if literal else csv.QUOTE_MINIMAL,
    )


def _parses(text: str, separator: str) -> bool:
    try:
        for _ in csv.reader(io.StringIO(text, newline=""), delimiter=separator, strict=True):
            pass
    except csv.Error:
        return False
    return True


def _check_unpacked(path: Path) -> None:
    """A small workbook can unpack to a huge one, and each sheet is read as a full rectangle."""
    if not zipfile.is_zipfile(path):
        return
    with zipfile.ZipFile(path) as book:
        if sum(each.file_size for each in book.filelist) > _UNPACKED_MB * 1e6:
            raise FileError(path, f"unpacked, it is larger than the limit of {_UNPACKED_MB} MB")
        for name in book.namelist():
            if name.startswith("xl/worksheets/"):
                with book.open(name) as sheet:
                    corner = re.search(
                        rb'<dimension ref="\w+:([A-Z]{1,3})(\d{1,9})"', sheet.read(4096)
                    )
                columns = reduce(lambda n, sign: 26 * n + sign - 64, corner[1], 0) if corner else 0
                if corner and columns * int(corner[2]) > _MOST_CELLS:
                    cell = (corner[1] + corner[2]).decode()
                    raise FileError(path, f"a sheet reaches to cell {cell}; delete the stray cells")


def _workbook(path: Path) -> Iterator[_Row]:
    from python_calamine import CalamineError, CalamineWorkbook

    check_size(path)
    sheets = []
    try:
        _check_unpacked(path)
        with CalamineWorkbook.from_path(path) as book:
            for name in book.sheet_names:
                sheet = book.get_sheet_by_name(name, load_merged_cells=False)
                rows = enumerate(sheet.to_python(skip_empty_area=False), 1)
                tidy = ((line, _tidy([_shown(cell) for cell in row])) for line, row in rows)
                sheets.append([row for row in tidy if row[1]])
    except (CalamineError, OSError, zipfile.BadZipFile, zlib.error) as error:
        raise FileError(path, f"the workbook cannot be read ({error})") from None
    return iter(max(sheets, key=lambda rows: (_header(rows[:_HEAD_ROWS])[0][0], bool(rows))))


def _shown(cell: object) -> str:
    if isinstance(cell, datetime.timedelta):
        cell = cell.total_seconds()
    return str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell)
