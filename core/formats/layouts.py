"""The ways in which a folder can hold labels. Each one is read as a table."""

import json
import os
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from tenor.core.errors import FileError, Skipped, TenorError
from tenor.core.formats import columns
from tenor.core.formats.finder import files_under
from tenor.core.formats.patterns import PRESETS, pattern_named
from tenor.core.formats.table import TABLE_SUFFIXES, Table, peek_table, read_table
from tenor.core.formats.text import read_text
from tenor.core.project.records import PARTITION, SOURCE, STORY, TRANSCRIPT
from tenor.core.runtime.guard import is_own_features, is_own_table, note_input
from tenor.core.runtime.media import is_media
from tenor.core.runtime.work import Progress, quiet

PARTITIONS = {
    "train": "train", "training": "train",
    "dev": "dev", "devel": "dev", "development": "dev", "val": "dev", "valid": "dev",
    "validation": "dev",
    "test": "test", "testing": "test", "eval": "test",
}  # fmt: skip
_FEELINGS = (
    "amuse", "anger", "angry", "bored", "calm", "disgust", "enthus", "fear", "friend", "frustr",
    "happ", "high", "impatien", "joy", "low", "negativ", "neutral", "positiv", "sad", "surpris",
)  # fmt: skip
_TABLE_NAMES = ("labels", "label", "metadata", "annotations")
_FEWEST_FEATURES = 20


@dataclass(frozen=True)
class Layout:
    """Where the labels are. `detail` is a table's path, or a pattern or its preset."""

    kind: Literal["table", "pattern", "folders", "plain"]
    detail: str = ""


@dataclass(frozen=True)
class Source:
    """What was opened, and what lies there.

    Attributes:
        folder: what file names are relative to.
        files: everything under it; empty when a table was opened by itself.
        layouts: those that might apply, the likeliest first.
    """

    name: str
    folder: Path
    files: list[Path]
    layouts: list[Layout]

    def media(self) -> list[str]:
        depth = len(self.folder.parts)
        return ["/".join(path.parts[depth:]) for path in self.files if is_media(path)]


@dataclass(frozen=True)
class Sheet:
    """A layout, read. `meanings` may be changed before the import."""

    source: Source
    layout: Layout
    table: Table
    meanings: list[str]
    problems: list[Skipped]


def survey(path: Path, progress: Progress = quiet) -> Source:
    """Look at a folder, a label table or one recording."""
    path = path.absolute() if ".." not in path.parts else path.resolve()
    if not path.exists():
        raise FileError(path, "there is no such file or folder")
    if path.is_file() and path.suffix.lower() in TABLE_SUFFIXES:
        if is_own_features(path):
            raise FileError(
                path,
                "this holds features, not labels. Open the labelled data, and choose this "
                f"as its feature table: --features table:{path.name}",
            )
        # Atmaja's corpus keeps lab/labels.csv beside wav/.
        beside = path.parent.name == "lab" and (path.parent.parent / "wav").is_dir()
        folder = path.parent.parent if beside else path.parent
        name = folder.name if path.stem.lower() in _TABLE_NAMES else path.stem
        return Source(name, folder, [], [Layout("table", str(path))])
    if path.is_file():
        if not is_media(path):
            raise FileError(path, "this is not a recording, a label table or a Tenor project")
        return Source(path.stem, path.parent, [path], [Layout("plain")])
    return _with_layouts(Source(path.name, path, files_under(path, progress), []))


def survey_several(paths: Sequence[Path], progress: Progress = quiet) -> Source:
    """Look at files and folders that were chosen together, as if they were alone in a folder."""
    if len({Path(path.absolute().anchor) for path in paths}) > 1:
        raise TenorError("These are on different drives. Import one drive's files at a time.")
    folder = Path(os.path.commonpath([path.absolute().parent for path in paths]))
    files = [f for p in paths for f in (files_under(p, progress) if p.is_dir() else [p])]
    return _with_layouts(Source(folder.name, folder, [file.absolute() for file in files], []))


def _with_layouts(source: Source) -> Source:
    media = source.media()
    likely, unlikely = _label_tables(source)
    for table in likely:
        note_input(table)
        source.layouts.append(Layout("table", str(table)))
    if not (media or likely or unlikely):
        raise FileError(source.folder, "the folder holds no recordings and no label table")
    stems = [name.rpartition(".")[0] for name in media]
    for name, preset in PRESETS.items():
        if sum(map(bool, preset.read(stems)[1])) > len(stems) / 2:
            source.layouts.append(Layout("pattern", name))
    if len({name.rpartition("/")[0] for name in media} - {""}) > 1:
        source.layouts.append(Layout("folders"))
    source.layouts.extend(Layout("table", str(table)) for table in unlikely)
    source.layouts.append(Layout("plain"))
    return source


def _label_tables(source: Source) -> tuple[list[Path], list[Path]]:
    """List the tables that name files or transcripts: those of labels, and those like features.

    One called `labels` counts even if it is broken. Tenor's own output never counts.
    """
    near = (source.folder, source.folder / "lab")
    tables = [
        path
        for path in source.files
        if path.suffix.lower() in TABLE_SUFFIXES and path.parent in near and path.name[0] != "~"
        if not is_own_table(path)
    ]
    named = [p for p in tables if p.stem.lower() in _TABLE_NAMES and p.suffix.lower() != ".txt"]
    named.sort(key=lambda path: _TABLE_NAMES.index(path.stem.lower()))
    others: list[Path] = []
    numeric: list[Path] = []
    has_media = any(map(is_media, source.files))
    for path in sorted(set(tables) - set(named), key=lambda p: (p.suffix == ".txt", p))[:20]:
        with suppress(FileError):
            table = peek_table(path)
            meanings = columns.guess_meanings(table.headers, table.rows)
            if (columns.FILE if has_media else TRANSCRIPT) in meanings and len(meanings) > 1:
                (numeric if _is_numeric(table) else others).append(path)
    return named + others, numeric


def _is_numeric(table: Table) -> bool:
    """Say whether a table has many columns, and only numbers beside the names of its files."""
    numbers = sum(bool(re.fullmatch(r"[-+]?[\d.,]+([eE][-+]?\d+)?", c)) for c in table.rows[0])
    return numbers >= max(_FEWEST_FEATURES, len(table.headers) - 1)


def read_sheet(source: Source, layout: Layout, chosen: Mapping[str, str] | None = None) -> Sheet:
    """`chosen` gives some headers their meaning, and the rest are guessed."""
    problems: list[Skipped] = []
    if layout.kind == "table":
        table = _with_story_texts(source, read_table(Path(layout.detail)))
    else:
        media = source.media()
        headers, values = _from_names(media, layout, problems)
        rows = [[name, *row] for name, row in zip(media, values, strict=True)]
        table = Table([columns.FILE, *headers], rows, list(range(1, len(rows) + 1)))
    guessed = zip(table.headers, columns.guess_meanings(table.headers, table.rows), strict=True)
    meanings = [(chosen or {}).get(header, guess) for header, guess in guessed]
    return Sheet(source, layout, table, meanings, problems)


def choices_of(sheet: Sheet) -> dict[str, str]:
    """Return the setting by which a project reads this source the same way next time."""
    detail = Path(sheet.layout.detail).name if sheet.layout.kind == "table" else sheet.layout.detail
    meanings = dict(zip(sheet.table.headers, sheet.meanings, strict=True))
    return {f"import of {sheet.source.name}": json.dumps([sheet.layout.kind, detail, meanings])}


def chosen_before(
    source: Source, settings: Mapping[str, str]
) -> tuple[Layout | None, dict[str, str]]:
    """Return the layout that a project last read a source by, and the meaning of each header."""
    if not (stored := settings.get(f"import of {source.name}")):
        return None, {}
    kind, detail, meanings = json.loads(stored)
    if kind == "table":
        tables = (each for each in source.layouts if each.kind == "table")
        return next((each for each in tables if Path(each.detail).name == detail), None), meanings
    # A folder that had no labels may have a table by now.
    return Layout(kind, detail) if source.files and kind != "plain" else None, meanings


def _from_names(
    media: list[str], layout: Layout, problems: list[Skipped]
) -> tuple[list[str], list[list[str]]]:
    if layout.kind == "pattern":
        fields, found = pattern_named(layout.detail).read([n.rpartition(".")[0] for n in media])
        reason = "its name does not fit the pattern, so it has no label"
        problems += [Skipped(n, reason) for n, row in zip(media, found, strict=True) if not row]
        return fields, [row or [""] * len(fields) for row in found]
    if layout.kind == "folders":
        return _from_folders(media)
    return [], [[] for _ in media]


def _from_folders(media: list[str]) -> tuple[list[str], list[list[str]]]:
    """Take one level of folders as the label. The others may be speakers, so they are the source.

    The label is the level that is named like feelings; else the innermost, if its names recur.
    """
    paths = [name.split("/")[:-1] for name in media]
    partitions = [next((p for p in parts if p.lower() in PARTITIONS), "") for parts in paths]
    paths = [[p for p in parts if p.lower() not in PARTITIONS] for parts in paths]
    folders = {tuple(parts) for parts in paths if parts}
    outer, inner = ({parts[level].lower() for parts in folders} for level in (0, -1))
    felt = [sum(name.startswith(_FEELINGS) for name in level) for level in (outer, inner)]
    by_outer = felt[0] > felt[1] or (not felt[1] and len(outer) > 1 and len(inner) == len(folders))
    found = {
        "label": [parts[0 if by_outer else -1] if parts else "" for parts in paths],
        SOURCE: ["/".join(parts[1:] if by_outer else parts[:-1]) for parts in paths],
        PARTITION: partitions,
    }
    if len(set(found[SOURCE])) < 2:
        del found[SOURCE]
    found = {name: values for name, values in found.items() if any(values)}
    return list(found), [[values[i] for values in found.values()] for i in range(len(media))]


def _with_story_texts(source: Source, table: Table) -> Table:
    """Add the transcripts that Atmaja's corpus keeps in a text file for each story."""
    meanings = columns.guess_meanings(table.headers, table.rows)
    if STORY not in meanings or TRANSCRIPT in meanings:
        return table
    stories = [row[meanings.index(STORY)] for row in table.rows]
    if not stories[0].lower().endswith(".txt"):
        return table
    files = {path.name: path for path in reversed(source.files or files_under(source.folder))}
    texts = {
        story: " ".join(read_text(files[story]).split())
        for story in set(stories) & files.keys()
        if files[story].stat().st_size
    }
    if not texts:
        return table
    rows = [[*row, texts.get(story, "")] for row, story in zip(table.rows, stories, strict=True)]
    return Table([*table.headers, TRANSCRIPT], rows, table.lines)
