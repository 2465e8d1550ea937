"""The projects that Feedback opens by itself: the trainer's own, and the demo."""

from pathlib import Path

from tenor.core.project.database import SUFFIX
from tenor.core.project.store import Project
from tenor.core.runtime.places import home_folder
from tenor.gui.session import Session

DEMO = "Demo consultation"


def practice_path() -> Path:
    return home_folder() / "projects" / f"Practice{SUFFIX}"


def demo_path() -> Path:
    return home_folder() / DEMO / f"{DEMO}{SUFFIX}"


def is_open(session: Session, path: Path) -> bool:
    return bool(session.project and session.project.is_at(path))


def use(session: Session, path: Path) -> Project:
    """Open the project at `path`, making it if need be."""
    if not is_open(session, path):
        path.parent.mkdir(exist_ok=True)
        session.use(Project(path) if path.exists() else Project.create(path))
    assert session.project
    return session.project


def practice_project(session: Session) -> Project:
    """Return the project for a new recording: the open one, unless that is a demo.

    Otherwise it is always the same one, so that next week's attempt meets this week's.
    """
    if session.project and not (session.corpus.synthetic or is_open(session, demo_path())):
        return session.editable()
    return use(session, practice_path())
