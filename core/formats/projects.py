"""New projects from imports."""

import shutil
from dataclasses import replace
from pathlib import Path

from tenor.core.formats.importing import demo_folder, open_data, with_durations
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
