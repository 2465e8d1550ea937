"""New projects from imports."""

import shutil
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from tenor.core.errors import FileError
from tenor.core.formats.importing import demo_folder, open_data, with_durations
from tenor.core.project.database import Database
from tenor.core.project.imports import add_corpus
from tenor.core.project.records import Corpus
from tenor.core.project.store import Project
from tenor.core.project.versions import path_mark
from tenor.core.runtime.media import is_media, may_be_misjudged
from tenor.core.runtime.work import Progress, quiet


def new_project(path: Path, corpus: Corpus) -> Project:
    """Store an import as a project. Its undo history starts after the import."""
    return Project.create(path, lambda project: add_corpus(project, corpus))


class Earlier(NamedTuple):
    """A project, and how many of some recordings it holds, and lacks and never held."""

    path: Path
    held: int
    lacking: int


def earlier_project(files: Iterable[Path], projects: Iterable[Path]) -> Earlier | None:
    """Return the first of some projects that links to most of these recordings."""
    wanted = {file.as_posix() for file in files if is_media(file)}
    for path in projects if wanted else ():
        with suppress(FileError):  # It says what is wrong with it when someone opens it.
            held = (database := Database(path)).media()
            # Either may be the larger: a folder grows, and one file of it may be opened alone.
            if 2 * (both := len(held & wanted)) > min(len(held), len(wanted)):
                removed = database.left_out()
                return Earlier(path, both, sum(path_mark(p) not in removed for p in wanted - held))
    return None


def remeasure(project: Project, progress: Progress = quiet) -> None:
    """Correct, once, the lengths that formats 1 and 2 took from a header's guess."""
    corpus, last = project.corpus, project.corpus.last_untracked
    doubtful = {
        k: r for k, r in corpus.recordings.items() if k <= last and may_be_misjudged(r.name)
    }
    if not doubtful or project.setting("remeasured"):
        return
    measured = with_durations(replace(corpus, recordings=doubtful), progress).recordings
    new = [each for key, each in measured.items() if each.seconds != doubtful[key].seconds]
    with suppress(FileError):  # A project that cannot be written must still open.
        project.edit("", [doubtful[each.id] for each in new], new)
        project.done.clear()
        if not any(each.problem and not doubtful[key].problem for key, each in measured.items()):
            project.set_setting("remeasured", "yes")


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
