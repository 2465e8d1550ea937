"""What SRT and WebVTT share: lines such as `00:00:01,500 --> 00:00:04,000`, each above a text."""

import re
from functools import lru_cache
from pathlib import Path

from tenor.core.errors import FileError
from tenor.core.formats.annotations.model import Cue, FileTier
from tenor.core.formats.annotations.reading import checked, seconds
from tenor.core.formats.annotations.writing import in_milliseconds, printable, reworded

# Word processors turn the arrow's hyphens into a dash.
ARROW = re.compile("[-\u2013\u2014]{1,3} ?>")
_CLOCK = re.compile(r"\d:\d")

Block = tuple[float, float, list[str]]
"""A timing line's start and end, and the lines up to the next one."""


def is_timing(line: str) -> bool:
    """Say whether a line is meant as a timing line, so that a damaged one never passes as text."""
    return bool(">" in line and ARROW.search(line) and _CLOCK.search(line))


def blocks_of(path: Path, lines: list[str]) -> tuple[list[str], list[Block]]:
    """Return the lines before the first timing line, and a block for each."""
    head: list[str] = []
    blocks: list[Block] = []
    body = head
    for number, line in enumerate(lines, 1):
        if is_timing(line):
            start, rest = ARROW.split(line, maxsplit=1)
            # Settings such as `align:start` may follow the end.
            end = "".join(rest.split()[:1])
            cue = Cue(seconds(path, number, start), seconds(path, number, end), "")
            if ":" not in start or ":" not in end:
                raise FileError(path, f"line {number} should hold two times such as 00:01:02.500")
            checked(path, number, cue)
            blocks.append((cue.start, cue.end, body := []))
        else:
            body.append(line.strip())
    return head, blocks


def tidy(text: str) -> str:
    return "\n".join(filter(None, map(str.strip, text.split("\n"))))


def as_subtitles(tracks: list[FileTier], notes: list[str]) -> list[FileTier]:
    how = "empty lines, outer spaces and control characters were dropped"
    return in_milliseconds(reworded(tracks, lambda text: tidy(printable(text)), how, notes), notes)


def timing(cue: Cue, point: str) -> str:
    start, end = round(cue.start * 1000), round(cue.end * 1000)
    return (
        f"{_clock(start // 1000)}{point}{start % 1000:03} --> "
        f"{_clock(end // 1000)}{point}{end % 1000:03}"
    )


@lru_cache
def _clock(whole: int) -> str:
    return f"{whole // 3600:02}:{whole // 60 % 60:02}:{whole % 60:02}"
