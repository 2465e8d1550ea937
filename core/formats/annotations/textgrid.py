"""Praat's TextGrid, in its long and short text forms."""

import re
from collections.abc import Iterator
from pathlib import Path

from tenor.core.errors import FileError
from tenor.core.formats.annotations.model import LABELS, Cue, Target, Track, by_voice
from tenor.core.formats.annotations.reading import checked, seconds, text_of
from tenor.core.formats.annotations.writing import layered, printable, renamed, reworded

# Both forms are one row of quoted texts, numbers and <flags>. All else is commentary.
_VALUE = re.compile(
    r"""(?: [\s=]++ | ![^\n]*+ | \[(?:[^\[\]\n"]*+\])? | (?!<|[+-]?\.?\d)[^\s"=!\[]++ )*+
    ( "(?:[^"]++|"")*+" | " | [^\s"=!\[]*+ )""",
    re.VERBOSE,
)
_RESAVE = 'in Praat, choose "Save as text file"'


class _Values:
    def __init__(self, path: Path) -> None:
        self._path = path
        self.line = 1
        self.rest = self._scan(text_of(path))

    def _scan(self, text: str) -> Iterator[str]:
        at = 0
        for match in _VALUE.finditer(text):
            if value := match[1]:
                self.line += text.count("\n", at, at := match.start(1))
                yield value

    def take(self) -> str:
        if (value := next(self.rest, None)) is None:
            raise FileError(self._path, f"the file is cut short after line {self.line}")
        return value

    def fault(self, wanted: str) -> FileError:
        return FileError(self._path, f"line {self.line} should hold {wanted}")

    def text(self) -> str:
        value = self.take()
        if len(value) < 2 or value[0] != '"':
            raise self.fault("a text in quotation marks")
        return value[1:-1].replace('""', '"')

    def time(self) -> float:
        value = self.take()
        return seconds(self._path, self.line, value)

    def count(self) -> int:
        if not re.fullmatch(r"\d{1,9}", value := self.take()):
            raise self.fault("a count")
        return int(value)


def read(path: Path, notes: list[str]) -> list[Track]:
    with path.open("rb") as file:
        if file.read(12) == b"ooBinaryFile":
            raise FileError(path, f"this is Praat's binary form; {_RESAVE}")
    values = _Values(path)
    form = next(values.rest, "")
    if form.startswith('"Praat chronological'):
        raise FileError(path, f"this is Praat's chronological form; {_RESAVE}")
    if not form.startswith('"ooTextFile') or values.text() != "TextGrid":
        raise FileError(path, 'this is not a TextGrid, which starts "ooTextFile", "TextGrid"')
    values.time(), values.time()
    size = 0 if values.take() == "<absent>" else values.count()
    tracks = [_track(path, values) for _ in range(size)]
    if next(values.rest, None):
        raise FileError(path, f"line {values.line} is past the tiers and labels that it announces")
    return tracks


def _track(path: Path, values: _Values) -> Track:
    kind = values.text()
    if kind not in ("IntervalTier", "TextTier"):
        raise values.fault('"IntervalTier" or "TextTier"')
    name = values.text()
    values.time(), values.time()
    cues = []
    for _ in range(values.count()):
        start, line = values.time(), values.line
        end = values.time() if kind == "IntervalTier" else start
        # An interval without text is the gap between two labels.
        if (text := values.text()).strip() or kind == "TextTier":
            cues.append(checked(path, line, Cue(start, end, text)))
    return Track(name, "interval" if kind == "IntervalTier" else "point", cues)


def write(tracks: list[Track], target: Target, notes: list[str]) -> str:
    tracks = reworded(by_voice(tracks), printable, "control characters became spaces", notes)
    tracks = [renamed([track], printable, notes)[0] for track in tracks]
    # Praat cannot open a grid that has no tier or no length.
    tracks = layered(tracks, notes) or [Track(LABELS, "interval", [])]
    end = max([target.duration or 0, *(cue.end for track in tracks for cue in track.cues)]) or 1.0
    lines = ['File type = "ooTextFile"', 'Object class = "TextGrid"', ""]
    lines += ["xmin = 0", f"xmax = {end}", "tiers? <exists>", f"size = {len(tracks)}", "item []:"]
    for number, track in enumerate(tracks, 1):
        lines.append(f"    item [{number}]:")
        lines += [f"        {line}" for line in _tier_lines(track, end)]
    return "\n".join(lines) + "\n"


def _tier_lines(track: Track, end: float) -> Iterator[str]:
    yield f'class = "{"TextTier" if track.kind == "point" else "IntervalTier"}"'
    yield from (f"name = {_quoted(track.name)}", "xmin = 0", f"xmax = {end}")
    if track.kind == "point":
        yield f"points: size = {len(track.cues)}"
        for number, cue in enumerate(track.cues, 1):
            yield f"points [{number}]:"
            yield from (f"    number = {cue.start}", f"    mark = {_quoted(cue.text)}")
        return
    cues, reached = [], 0.0
    for cue in (*track.cues, Cue(end, end, "")):
        cues += [each for each in (Cue(reached, cue.start, ""), cue) if each.end > each.start]
        reached = cue.end
    yield f"intervals: size = {len(cues)}"
    for number, cue in enumerate(cues, 1):
        yield from (f"intervals [{number}]:", f"    xmin = {cue.start}", f"    xmax = {cue.end}")
        yield f"    text = {_quoted(cue.text)}"


def _quoted(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'
