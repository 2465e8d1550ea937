"""A small folder of recordings with a label table, and edits to its project."""

import shutil
import wave

from tenor.core import open_data
from tenor.core.annotation import editing, tiers
from tenor.core.annotation.board import Board
from tenor.core.formats.importing import with_durations
from tenor.core.project.imports import propose_import
from tenor.core.project.schemes import classes_of
from tenor.core.project.store import Project


def silence(path, seconds=8):
    path.parent.mkdir(parents=True, exist_ok=True)
    with wave.open(str(path), "wb") as file:
        file.setparams((1, 1, 1000, 0, "NONE", ""))
        file.writeframes(b"\x80" * round(1000 * seconds))


def write_table(folder, *rows, header="file,mood"):
    for row in rows:
        if not (path := folder / row.split(",")[0]).exists():
            silence(path)
    (folder / "labels.csv").write_text("\n".join((header, *rows)))


def read(folder):
    return with_durations(open_data(folder))


def proposed(project, folder, **options):
    return propose_import(project, read(folder), **options)


def key_of(project, name):
    return next(key for key, each in project.corpus.recordings.items() if each.name == name)


def at(project, who, name, start, end, tier="mood"):
    """Return the arguments of an edit to a slot, which is cut if it is not there."""
    key = key_of(project, name)
    if start is not None:
        editing.add(project, Board(project.corpus, tier, who), key, start, end)
    board = Board(project.corpus, tier, who)
    return project, board, board.find((key, start, end))


def rename_class(project, old, new, tier="mood", tier_name=None):
    rows = [
        (each.name, each._replace(name=new if each.name == old else each.name))
        for each in classes_of(project.corpus, tier)
    ]
    tiers.edit_tier(project, tier, tier_name or tier, rows)


def said(project):
    corpus = project.corpus
    rows = [
        (corpus.recordings[s.recording].name, s.tier, s.author, s.start, s.end, s.text)
        for s in corpus.segments
        if s.text
    ]
    return sorted(rows, key=str)


def sent(project, name):
    return Project(shutil.copy(project.path, project.path.with_name(f"{name}.tenor")))
