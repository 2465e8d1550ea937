"""What the readers share: lines, times, and errors that name the line."""

import reprlib
from pathlib import Path

from tenor.core.errors import FileError
from tenor.core.formats.annotations.model import Cue, fault_of
from tenor.core.formats.text import parse_time, read_text

_LONGEST_TIME = 50


def text_of(path: Path) -> str:
    """Read a file with every kind of line break as a newline."""
    return read_text(path).lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def seconds(path: Path, line: int, typed: str) -> float:
    if len(typed) <= _LONGEST_TIME and typed.replace(".", "", 1).isdecimal():
        return float(typed)  # Nearly every time is this plain, and is read ten times as fast.
    typed = typed.strip()
    sign, digits = (-1, typed[1:]) if typed.startswith("-") else (1, typed.removeprefix("+"))
    if len(digits) > _LONGEST_TIME or (value := parse_time(digits)) is None:
        raise FileError(path, f"line {line} has {reprlib.repr(typed)} where a time should be")
    return sign * value or 0.0


def checked(path: Path, line: int, cue: Cue) -> Cue:
    if fault := fault_of(cue):
        raise FileError(path, f"the label on line {line} {fault}")
    return cue
