"""Turn whatever the user opens into a corpus."""

import os
from collections import Counter
from dataclasses import replace
from functools import cache
from importlib.resources import files
from itertools import count, takewhile
from pathlib import Path

from tenor.core.errors import FileError, Skipped, TenorError
from tenor.core.formats.columns import END, FILE, IGNORED, LABEL, START, SUGGESTED, plain, tier_name
from tenor.core.formats.finder import Finder
from tenor.core.formats.layouts import Layout, Sheet, choices_of, read_sheet, survey
from tenor.core.formats.text import parse_time, unguarded
from tenor.core.project.database import SUFFIX
from tenor.core.project.records import (
    FREE_TEXT,
    RECOGNISED,
    ROLES,
    TRANSCRIPT,
    Corpus,
    Origin,
    Problem,
    Recording,
    Segment,
    Tier,
    folded,
)
from tenor.core.project.schemes import is_blank
from tenor.core.runtime.media import is_media
from tenor.core.runtime.work import Progress, cores, in_parallel, quiet

DEMO = "demo"
SYNTHETIC_NOTE = "The demo is synthetic speech: its scores say nothing about real speech."

_Place = tuple[Path | int, float | None, float | None]
"""A file and a span of it; or, for a text without sound, its line in the table."""


def demo_folder() -> Path:
    return Path(str(files("tenor.resources") / "demo"))


def open_data(
    data: str | os.PathLike[str], *, pattern: str | None = None, progress: Progress = quiet
) -> Corpus:
    """Read a project, a label table, a folder, one recording, or `"demo"`.

    Args:
        pattern: take a folder's labels from its file names: `emodb`, `ravdess`, or a template
            such as `{speaker}_{emotion}_*`.
    """
    if data == DEMO:
        return replace(open_data(demo_folder()), synthetic=True)
    path = Path(data)
    if path.suffix.lower() == SUFFIX and not path.is_dir():
        from tenor.core.project.store import read_project

        return read_project(path)
    source = survey(path, progress)
    if pattern and not source.files:
        raise TenorError("A pattern reads the names in a folder, not a label table.")
    layout = Layout("pattern", pattern) if pattern else source.layouts[0]
    first = takewhile(lambda each: each.kind == "table", source.layouts)
    tables = [Path(each.detail) for each in first]
    if layout.kind == "table" and len(tables) > 1 and tables[0].stem.lower() != "labels":
        names = ", ".join(table.name for table in tables)
        raise FileError(path, f"it holds several label tables ({names}); open the one you want")
    return build_corpus(read_sheet(source, layout), progress)


def build_corpus(sheet: Sheet, progress: Progress = quiet) -> Corpus:
    """Join a sheet's rows to their files. Rows that cannot be used become the corpus's problems."""
    origin = sheet.layout.detail if sheet.layout.kind == "table" else sheet.source.folder
    source = Path(origin).name if sheet.layout.kind == "table" else "file names"
    tiers = _tiers(sheet, origin)
    problems = list(sheet.problems)
    rows = _rows_by_place(sheet, list(tiers), Path(origin).name, problems, progress)
    if not rows:
        cause = f"{problems[0].file}: {problems[0].reason}" if problems else "it has no rows"
        raise FileError(origin, f"nothing in it can be used. The first cause is {cause}")
    if sheet.layout.kind == "table":
        _add_unlisted(sheet, rows, problems)
    ids = count(1)
    recordings: dict[Path | int, Recording] = {}
    segments = []
    names = [tier.name for tier in tiers.values()]
    flags = _suggestion_flags(names, list(rows.values()))
    names = [name * (at not in flags) for at, name in enumerate(names)]
    for (key, start, end), values in rows.items():
        if (recording := recordings.get(key)) is None:
            if isinstance(key, Path):
                recording = Recording(next(ids), _name(key, sheet), key.as_posix())
            else:
                recording = Recording(next(ids), f"{sheet.source.name} row {key}", None)
            recordings[key] = recording
        accepted = [
            tier for at, tier in flags.items() if folded("".join(values[at : at + 1])) == "yes"
        ]
        for name, text in zip(names, values, strict=False):
            if name and (text or (start is not None and name not in (*ROLES, RECOGNISED))):
                by: Origin = "accepted" if text and name in accepted else "import"
                row = next(ids), recording.id, name, start, end, text
                segments.append(Segment(*row, "", by, source=source))
    return Corpus(
        name=sheet.source.name,
        recordings={each.id: each for each in recordings.values()},
        segments=segments,
        tiers=[tier for tier in tiers.values() if tier.name in names],
        problems=[Problem(next(ids), each.file, each.reason) for each in dict.fromkeys(problems)],
        source=source,
        settings=choices_of(sheet),
    )


def _suggestion_flags(names: list[str], rows: list[list[str]]) -> dict[int, str]:
    """Find the columns that mark a tier's accepted suggestions, as exported clips have them."""
    labels = [name for name in names if name not in ROLES and folded(name) != SUGGESTED]
    marked = {folded(f"{name} {SUGGESTED}"): name for name in labels}
    if labels:
        marked[SUGGESTED] = labels[0]
    return {
        at: marked[folded(name)]
        for at, name in enumerate(names)
        if folded(name) in marked
        and all(folded(row[at]) in ("yes", "no", "") for row in rows if row)
    }


def _name(path: Path, sheet: Sheet) -> str:
    return path.as_posix().removeprefix(f"{sheet.source.folder.as_posix()}/")


def _tiers(sheet: Sheet, origin: object) -> dict[int, Tier]:
    """Return the tier of each column that holds values."""
    meanings, headers = sheet.meanings, sheet.table.headers
    for meaning, times in Counter(meanings).items():
        if times > 1 and meaning not in (LABEL, IGNORED):
            raise FileError(origin, f"only one column can be the {meaning}")
    if FILE not in meanings and TRANSCRIPT not in meanings:
        raise FileError(
            origin, f"it needs a `file` or a `transcript` column, but has: {', '.join(headers)}"
        )
    if FILE in meanings and (START in meanings) != (END in meanings):
        raise FileError(origin, "it needs both a `start` and an `end` column, or neither")
    placing = (FILE, START, END) if FILE in meanings else ()
    tiers = {}
    for i, (header, meaning) in enumerate(zip(headers, meanings, strict=True)):
        if meaning not in (IGNORED, *placing):
            name = tier_name(header, meaning)
            if name != header and meaning == LABEL and name in map(folded, headers):
                name = header
            elif meaning == LABEL and folded(name) in ROLES:
                name = f"{header} (label)"
            elif folded(name) == RECOGNISED:
                name = RECOGNISED
            scheme = FREE_TEXT * (name == RECOGNISED)
            tiers[i] = Tier(i, name, scheme, "" if header == name else header)
    if START in meanings and not tiers.keys() - {i for i in tiers if tiers[i].name in ROLES}:
        tiers[len(headers)] = Tier(len(headers), LABEL)
    return tiers


def _rows_by_place(
    sheet: Sheet, used: list[int], origin: str, problems: list[Skipped], progress: Progress
) -> dict[_Place, list[str]]:
    table, at = sheet.table, {meaning: i for i, meaning in enumerate(sheet.meanings)}
    finder = Finder(sheet.source.folder, progress)
    rows: dict[_Place, list[str]] = {}
    conflicting = set()
    timed = [at[meaning] for meaning in (START, END) if meaning in at]
    value = cache(lambda cell: "" if is_blank(cell) else unguarded(cell))
    for done, (line, row) in enumerate(zip(table.lines, table.rows, strict=True)):
        if not done % 500:
            progress("Matching rows to files", done, len(table.rows))
        values = [value(row[i]) if i < len(row) else "" for i in used]
        if FILE not in at:
            rows[done + 1, None, None] = values
            continue
        name = row[at[FILE]]
        try:
            if not name:
                raise FileError(origin, "the row names no file")
            span = (
                _span(name, [(table.headers[i], row[i]) for i in timed]) if timed else (None, None)
            )
            place = (finder.find(name), *span)
            str(place[0]).encode()
        except FileError as error:
            problems.append(Skipped(error.file, f"{error.reason} (line {line} of {origin})"))
            continue
        except UnicodeEncodeError:
            problems.append(Skipped(ascii(name), "its name is not valid text; rename the file"))
            continue
        if (earlier := rows.setdefault(place, values)) is values:
            continue
        for i, (old, new) in enumerate(zip(earlier, values, strict=True)):
            if old and new and old != new and folded(old) != folded(new):
                conflicting.add(place)
                reason = f"line {line} of {origin} says {new!r} where an earlier line says {old!r}"
                problems.append(Skipped(name, f"{reason}, so it is left unlabelled"))
                break
            earlier[i] = old or new
    return rows | {place: [] for place in conflicting}


def _span(name: str, cells: list[tuple[str, str]]) -> tuple[float | None, float | None]:
    if not any(cell for _, cell in cells):
        return None, None
    times = []
    for header, cell in cells:
        if (seconds := parse_time(cell)) is None:
            raise FileError(name, f"its {header}, {cell!r}, is not a time such as 62.5 or 1:02.5")
        times.append(seconds / 1000 if plain(header).endswith("ms") else seconds)
    if times[1] <= times[0]:
        raise FileError(name, "it does not end after it starts")
    return times[0], times[1]


def _add_unlisted(sheet: Sheet, rows: dict[_Place, list[str]], problems: list[Skipped]) -> None:
    """Name the recordings that the table leaves out. An opened folder keeps them, unlabelled."""
    listed = {key for key, _, _ in rows if isinstance(key, Path)}
    # A path is slow to make, so only those that may be left out are made.
    known = set(map(str, listed))
    nearby = sheet.source.files or [
        path
        for folder in sorted({Path(each) for each in set(map(os.path.dirname, known))})
        if folder.is_relative_to(sheet.source.folder)
        for path in sorted(Path(each) for each in os.scandir(folder) if each.path not in known)
    ]
    table = Path(sheet.layout.detail).name
    for path in nearby:
        if path not in listed and is_media(path):
            problems.append(Skipped(_name(path, sheet), f"it has no usable row in {table}"))
            if sheet.source.files:
                rows[path, None, None] = []


def with_durations(corpus: Corpus, progress: Progress = quiet) -> Corpus:
    """Read each file's header, to learn its length or why it cannot be read."""
    from tenor.core.audio.decode import probe

    def measured(recording: Recording) -> Recording:
        try:
            return recording._replace(seconds=probe(recording.file) if recording.file else 0.0)
        except FileError as error:
            return recording._replace(problem=error.reason)

    recordings = {}
    for each in in_parallel(measured, corpus.recordings.values(), cores()):
        recordings[each.id] = each
        progress("Checking recordings", len(recordings), len(corpus.recordings))
    return replace(corpus, recordings=recordings)
