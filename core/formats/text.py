"""Text and times, as people save and type them."""

import math
import re
from pathlib import Path

from tenor.core.errors import FileError
from tenor.core.project.records import folded
from tenor.core.runtime.guard import note_input

LARGEST_MB = 200
_ENCODINGS = ["utf-8", "windows-1252"]
_TIME = re.compile(r"(?:(?:(\d++):)?(\d++):)?((?:\d++\.?\d*+|\.\d++)(?:e[+-]?\d+)?) ?(s|sec|ms)?")


def check_size(path: Path) -> None:
    """Refuse a missing, empty or oversized text file or workbook."""
    if not path.is_file():
        raise FileError(path, "the file was not found")
    if not (size := path.stat().st_size):
        raise FileError(path, "the file is empty")
    if size > LARGEST_MB * 1e6:
        raise FileError(path, f"larger than the limit of {LARGEST_MB} MB")


def read_text(path: Path, *, rewritable: bool = False) -> str:
    """See `note_input` for `rewritable`."""
    note_input(path, rewritable=rewritable)
    return peek_text(path)


def peek_text(path: Path) -> str:
    """Read a file to see what it is, without making it an input."""
    from bs4.dammit import UnicodeDammit

    check_size(path)
    text = UnicodeDammit(path.read_bytes(), user_encodings=_ENCODINGS).unicode_markup
    if text is None or "\0" in text:
        raise FileError(path, "this is not text in UTF-8, UTF-16 or Windows-1252")
    return text


def parse_time(text: str) -> float | None:
    """Read `62.5`, `62,5`, `1:02.5` or `0:01:02.5` as seconds. Return None for anything else."""
    match = _TIME.fullmatch(folded(text).replace(",", ".").removeprefix("0 days "))
    if not match:
        return None
    hours, minutes, rest, unit = match.groups("0")
    seconds = 3600 * float(hours) + 60 * float(minutes) + float(rest)
    return seconds / (1000 if unit == "ms" else 1) if math.isfinite(seconds) else None


def inert(cell: str) -> str:
    """Keep a spreadsheet from running a cell such as `=1+1` as a formula."""
    formula = cell.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{cell}" if formula and not re.fullmatch(r"[+-]?\d+(\.\d+)?", cell) else cell


def is_guarded(text: str) -> bool:
    bare = text.lstrip("'")
    return inert(bare) != bare


def unguarded(cell: str) -> str:
    """Undo `inert`."""
    return cell[1:] if cell[:1] == "'" and is_guarded(cell) else cell
