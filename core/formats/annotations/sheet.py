"""CSV with the columns `tier,start,end,text`, and other tables of timed labels."""

import csv
import io
import re
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from tenor.core.errors import FileError
from tenor.core.formats.annotations.model import LABELS, Cue, FileTier, Target, tracks_of
from tenor.core.formats.annotations.reading import checked, seconds
from tenor.core.formats.annotations.writing import filled, renamed
from tenor.core.formats.columns import END, FILE, START, guess_meanings, plain, tier_name
from tenor.core.formats.table import Table, read_table
from tenor.core.formats.text import is_guarded, read_text, unguarded
from tenor.core.project.records import SPEAKER

HEADERS = ["tier", "start", "end", "text"]
_SEPARATING = re.compile('[,;\t"\r\n]')
_TIER = ("tier", "tiername", "track", "layer")
_TEXT = ("text", "label", "annotation", "value", "content", "transcript")


def read(path: Path, notes: list[str]) -> list[FileTier]:
    exact = _as_written(path)
    table = exact or read_table(path, rewritable=True)
    headers = table.headers
    meanings = guess_meanings(headers, [])
    if START not in meanings or END not in meanings:
        raise FileError(path, f"it needs `start` and `end` columns, but has: {', '.join(headers)}")
    if FILE in meanings and len({row[meanings.index(FILE)] for row in table.rows}) > 1:
        raise FileError(path, "this table labels several files; open it as data instead")
    first, last = meanings.index(START), meanings.index(END)
    per_second = [1000 if plain(header).endswith("ms") else 1 for header in headers]
    others = {
        plain(header) or header: i
        for i, header in enumerate(headers)
        if meanings[i] not in (FILE, START, END) and plain(header) != "duration"
    }
    tier = next((others.pop(name) for name in _TIER if name in others), None)
    text = None
    if tier is not None:
        text = next((others.pop(name) for name in _TEXT if name in others), None)
        if text is None:
            raise FileError(path, f"it needs a `text` column, but has: {', '.join(headers)}")
    voice = others.pop(SPEAKER, None) if tier is not None else None
    if tier is not None and others:
        notes.append(f"Columns left out: {', '.join(headers[i] for i in others.values())}.")
    # Without a tier column, each other column is a tier.
    names = {i: tier_name(headers[i], meanings[i]) for i in others.values()}
    named, said = [], cache(lambda cell: unguarded(cell if exact else cell.replace("\r\n", "\n")))
    for line, row in zip(table.lines, table.rows, strict=True):
        start = seconds(path, line, row[first]) / per_second[first]
        end = seconds(path, line, row[last]) / per_second[last]
        if tier is not None and text is not None:
            speaker = "" if voice is None else said(row[voice])
            cue = Cue(start, end, said(row[text]), speaker)
            named.append((said(row[tier]), checked(path, line, cue)))
        else:
            cue = checked(path, line, Cue(start, end, ""))
            own = [(name, cue.saying(said(row[i]))) for i, name in names.items()]
            named += own or [(LABELS, cue)]
    return tracks_of(named)


def _as_written(path: Path) -> Table | None:
    """Read a file that is still as Tenor wrote it, with none of `read_table`'s tidying."""
    if path.suffix.lower() != ".csv":
        return None
    text = read_text(path, rewritable=True)
    if not text.startswith(",".join(HEADERS)):
        return None
    reader = csv.reader(io.StringIO(text, newline=""))
    try:
        numbered = [(reader.line_num, row) for row in reader]
    except csv.Error:
        return None
    rows = [row for _, row in numbered]
    if rows[:1] not in ([HEADERS], [[*HEADERS, SPEAKER]]) or len(set(map(len, rows))) > 1:
        return None
    if _joined(map(_quoted, row) for row in rows) != text:
        return None
    if rows[0] in rows[1:] or not all(map(any, rows)):
        return None
    return Table(rows[0], rows[1:], [line + 1 for line, _ in numbered[:-1]])


def _quoted(cell: str) -> str:
    plainly = cell == cell.strip() and not _SEPARATING.search(cell)
    return cell if plainly else '"' + cell.replace('"', '""') + '"'


def _joined(rows: Iterable[Iterable[str]]) -> str:
    return "\n".join(map(",".join, rows)) + "\n"


def write(tracks: list[FileTier], target: Target, notes: list[str]) -> str:
    tracks = renamed(filled(tracks, notes), str, notes)
    voiced = any(cue.voice for track in tracks for cue in track.cues)
    headers = [*HEADERS, SPEAKER] if voiced else HEADERS
    cell = cache(lambda text: _quoted(f"'{text}" if is_guarded(text) else text))
    rows = (
        (cell(track.name), repr(start), repr(end), cell(text), cell(voice))[: len(headers)]
        for track in tracks
        for start, end, text, voice in track.cues
    )
    return _joined([headers, *rows])
