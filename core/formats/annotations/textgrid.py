"""Praat's TextGrid, in its long and short text forms."""

import re
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

from tenor.core.errors import FileError
from tenor.core.formats.annotations.model import LABELS, Cue, FileTier, Target, by_voice, fault_of
from tenor.core.formats.annotations.reading import mistimed, no_time, text_of, time_in
from tenor.core.formats.annotations.writing import layered, printable, renamed, reworded

# Both forms are one row of quoted texts, numbers and <flags>. All else is commentary.
# The last match is always empty.
_VALUE = re.compile(
    r"""(?: [\n =:a-z]*[\s=] | ![^\n]*+ | \[(?:[^\[\]\n"]*+\])? | (?!<|[+-]?\.?\d)[^\s"=!\[]++ )*+
    ( "(?:[^"]++|"")*+" | " | [^\s"=!\[]*+ )""",
    re.VERBOSE,
)
_RESAVE = 'in Praat, choose "Save as text file"'


class _Values:
    def __init__(self, path: Path) -> None:
        self._path, self._text = path, text_of(path)
        self._matches = _VALUE.finditer(self._text)
        self.at = 0

    def line(self, at: int | None = None) -> int:
        """Count up to a place, by default the last value's. This is slow, so only errors ask."""
        return 1 + self._text.count("\n", 0, self.at if at is None else at)

    def take(self, needed: bool = True) -> str:
        match = next(self._matches)
        if value := match[1]:
            self.at = match.start(1)
        elif needed:
            raise FileError(self._path, f"the file is cut short after line {self.line()}")
        return value

    def fault(self, wanted: str) -> FileError:
        return FileError(self._path, f"line {self.line()} should hold {wanted}")

    def text(self) -> str:
        value = self.take()
        if len(value) < 2 or value[0] != '"':
            raise self.fault("a text in quotation marks")
        return value[1:-1].replace('""', '"')

    def time(self) -> float:
        if (time := time_in(value := self.take())) is None:
            raise no_time(self._path, self.line(), value)
        return time

    def count(self) -> int:
        if not re.fullmatch(r"\d{1,9}", value := self.take()):
            raise self.fault("a count")
        return int(value)


def read(path: Path, notes: list[str]) -> list[FileTier]:
    with path.open("rb") as file:
        if file.read(12) == b"ooBinaryFile":
            raise FileError(path, f"this is Praat's binary form; {_RESAVE}")
    values = _Values(path)
    form = values.take(needed=False)
    if form.startswith('"Praat chronological'):
        raise FileError(path, f"this is Praat's chronological form; {_RESAVE}")
    if not form.startswith('"ooTextFile') or values.text() != "TextGrid":
        raise FileError(path, 'this is not a TextGrid, which starts "ooTextFile", "TextGrid"')
    values.time(), values.time()
    size = 0 if values.take() == "<absent>" else values.count()
    tracks = [_track(path, values) for _ in range(size)]
    if values.take(needed=False):
        raise FileError(
            path, f"line {values.line()} is past the tiers and labels that it announces"
        )
    return tracks


def _track(path: Path, values: _Values) -> FileTier:
    kind = values.text()
    if kind not in ("IntervalTier", "TextTier"):
        raise values.fault('"IntervalTier" or "TextTier"')
    name = values.text()
    values.time(), values.time()
    cues = []
    for _ in range(values.count()):
        start, at = values.time(), values.at
        end = values.time() if kind == "IntervalTier" else start
        # An interval without text is the gap between two labels.
        if (text := values.text()).strip() or kind == "TextTier":
            if fault_of(cue := Cue(start, end, text)):
                raise mistimed(path, values.line(at), cue)
            cues.append(cue)
    return FileTier(name, "interval" if kind == "IntervalTier" else "point", cues)


def write(tracks: list[FileTier], target: Target, notes: list[str]) -> str:
    tracks = reworded(by_voice(tracks), printable, "control characters became spaces", notes)
    tracks = [renamed([track], printable, notes)[0] for track in tracks]
    # Praat cannot open a grid that has no tier or no length.
    tracks = layered(tracks, notes) or [FileTier(LABELS, "interval", [])]
    end = max([target.duration or 0, *(cue.end for track in tracks for cue in track.cues)]) or 1.0
    lines = ['File type = "ooTextFile"', 'Object class = "TextGrid"', ""]
    lines += ["xmin = 0", f"xmax = {end}", "tiers? <exists>", f"size = {len(tracks)}", "item []:"]
    for number, track in enumerate(tracks, 1):
        lines += [f"    item [{number}]:", "        " + "\n        ".join(_tier_lines(track, end))]
    return "\n".join(lines) + "\n"


def _tier_lines(track: FileTier, end: float) -> Iterator[str]:
    yield f'class = "{"TextTier" if track.kind == "point" else "IntervalTier"}"'
    yield from (f"name = {_quoted(track.name)}", "xmin = 0", f"xmax = {end}")
    if track.kind == "point":
        yield f"points: size = {len(track.cues)}"
        for number, cue in enumerate(track.cues, 1):
            yield f"points [{number}]:"
            yield from (f"    number = {cue.start}", f"    mark = {_quoted(cue.text)}")
        return
    # Intervals fill the tier, so each starts where the last one ends.
    edges, texts = [0.0], []
    for start, stop, text, _ in (*track.cues, Cue(end, end, "")):
        if start > edges[-1]:
            edges.append(start)
            texts.append('""')
        if stop > start:
            edges.append(stop)
            texts.append(_quoted(text))
    yield f"intervals: size = {len(texts)}"
    for number, (xmin, xmax) in enumerate(pairwise(map(str, edges)), 1):
        yield (
            f"intervals [{number}]:\n"
            f"            xmin = {xmin}\n"
            f"            xmax = {xmax}\n"
            f"            text = {texts[number - 1]}"
        )


def _quoted(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'
