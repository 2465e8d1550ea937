"""What no output may replace: a project, a recording, or a file that was read as input."""

import csv
import os
import struct
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import islice
from pathlib import Path

from tenor.core.errors import FileError
from tenor.core.runtime.media import is_media

PROJECT_MARK = b"Tenr"
"""A project's application id, which SQLite keeps at byte 68."""

_OWN_HEADERS = (
    "item,speaker,fold,label,predicted,confidence,",
    "target,split,features,",
    "tier,start,end,text",
)
_ROWS_SEEN = 20

_inputs: set[str] = set()
_in_command = False


def note_input(path: str | os.PathLike[str], *, rewritable: bool = False) -> None:
    """Keep a file from being replaced by this process. Every reader of users' files calls this.

    Args:
        rewritable: it is of a kind that people open and later save again, such as a recipe.
            The window and Python go on from one run to the next, so only a command keeps it.
    """
    if _in_command or not rewritable:
        _inputs.add(os.path.realpath(path))


def note_features(path: Path) -> None:
    """Note a table of features. One that Tenor wrote, it may write again."""
    note_input(path, rewritable=is_own_features(path))


@contextmanager
def one_command() -> Iterator[None]:
    """Keep all that is read from here on, and nothing that was read before."""
    global _inputs, _in_command
    before, _inputs, _in_command = _inputs, set(), True
    try:
        yield
    finally:
        _inputs, _in_command = before, False


def check_replaceable(path: Path) -> None:
    """Raise `FileError` if writing to a path would destroy the user's data."""
    if not os.path.isfile(path):  # noqa: PTH113 (Path.is_file raises on an overlong name)
        return
    if _head(path, 72)[68:] == PROJECT_MARK or path.suffix.lower() == ".tenor":
        what = "a Tenor project"
    elif is_media(path):
        what = "a recording"
    elif _was_read(path):
        what = "one of the inputs"
    else:
        return
    raise FileError(path, f"this is {what}, so it was not replaced; choose another name")


def _head(path: Path, size: int) -> bytes:
    with suppress(OSError), path.open("rb") as file:
        return file.read(size)
    return b""


def _was_read(path: Path) -> bool:
    real = os.path.realpath(path)
    # On macOS and Windows, names that differ in letter case are one file.
    for each in [each for each in tuple(_inputs) if each.casefold() == real.casefold()]:
        with suppress(OSError):
            if path.samefile(each):
                return True
    return False


def is_own_table(path: Path) -> bool:
    """Say whether a table holds features, scores, predictions or annotations that Tenor wrote."""
    return _head(path, 99).decode("utf-8-sig", "replace").startswith(_OWN_HEADERS) or (
        is_own_features(path)
    )


def is_own_features(path: Path) -> bool:
    """Tenor writes an `id`, then 32-bit numbers to nine digits, as nobody types a label."""
    if not (head := _head(path, 16)).startswith(b"id,"):
        return head == b"@relation tenor\n"
    try:
        with path.open(encoding="utf-8", newline="") as file:
            cells = [c for row in islice(csv.reader(file), 1, _ROWS_SEEN) for c in row[1:]]
        rounded = (struct.unpack("f", struct.pack("f", float(cell)))[0] for cell in cells)
        exact = all(cell == f"{value:.9g}" for cell, value in zip(cells, rounded, strict=True))
    except (OSError, ValueError, OverflowError, csv.Error):
        return False
    return exact and any("." in cell and len(cell) > 8 for cell in cells)
