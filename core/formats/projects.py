"""New projects from imports."""

import shutil
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from tenor.core.audio.media import is_media
from tenor.core.errors import FileError
from tenor.core.formats.importing import demo_folder, open_data, with_durations
from tenor.core.project.database import Database
from tenor.core.project.edits import add_corpus
from tenor.core.project.records import Corpus
from tenor.core.project.store import Project
from tenor.core.work import Progress, quiet


def new_project(path: Path, corpus: Corpus) -> Project:
    """Store an import as a project. Its undo history starts after the import."""
    project = Project.create(path)
    try:
        add_corpus(project, corpus)
    except BaseException:
        project.close()
        path.unlink()
        raise
    project.done.clear()
    return project


class Earlier(NamedTuple):
    """A project, and how many of some recordings it holds and lacks."""

    path: Path
    held: int
    lacking: int


def earlier_project(files: Iterable[Path], projects: Iterable[Path]) -> Earlier | None:
    """Return the first of some projects that links to most of these recordings."""
    wanted = {file.as_posix() for file in files if is_media(file)}
    for path in projects if wanted else ():
        with suppress(FileError):  # It says what is wrong with it when someone opens it.
            held = Database(path).media()
            # Either may be the larger: a folder grows, and one file of it may be opened alone.
            if 2 * (both := len(held & wanted)) > min(len(held), len(wanted)):
                return Earlier(path, both, len(wanted) - both)
    return None


def demo_project(path: Path, progress: Progress = quiet) -> Project:
    """Open the user's own copy of the demo, making it the first time."""
    media = path.parent / "stories"
    shutil.copytree(demo_folder(), media, dirs_exist_ok=True, copy_function=_copy_if_absent)
    if path.exists():
        return Project(path)
    return new_project(path, replace(with_durations(open_data(media), progress), synthetic=True))


def _copy_if_absent(source: str, target: str) -> None:
    if not Path(target).exists():
        shutil.copyfile(source, target)
