"""What the readers share: lines, times, and errors that name the line."""

import reprlib
from pathlib import Path

from tenor.core.errors import FileError
from tenor.core.formats.annotations.model import Cue, fault_of
from tenor.core.formats.text import parse_time, read_text

_LONGEST_TIME = 50


def text_of(path: Path) -> str:
    """Read a file with every kind of line break as a newline."""
    text = read_text(path, rewritable=True).lstrip("\ufeff")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def time_in(typed: str) -> float | None:
    """Read a time that may have a sign."""
    if len(typed) <= _LONGEST_TIME and typed.replace(".", "", 1).isdecimal():
        return float(typed)  # Nearly every time is this plain, and is read ten times as fast.
    typed = typed.strip()
    sign, digits = (-1, typed[1:]) if typed[:1] == "-" else (1, typed.removeprefix("+"))
    if len(digits) > _LONGEST_TIME or (value := parse_time(digits)) is None:
        return None
    return sign * value or 0.0


def seconds(path: Path, line: int, typed: str) -> float:
    if (time := time_in(typed)) is None:
        raise no_time(path, line, typed)
    return time


def no_time(path: Path, line: int, typed: str) -> FileError:
    return FileError(path, f"line {line} has {reprlib.repr(typed.strip())} where a time should be")


def checked(path: Path, line: int, cue: Cue) -> Cue:
    if fault_of(cue):
        raise mistimed(path, line, cue)
    return cue


def mistimed(path: Path, line: int, cue: Cue) -> FileError:
    return FileError(path, f"the label on line {line} {fault_of(cue)}")
