"""What the pages of one window share: the open project, its jobs, and the loudspeaker."""

from collections.abc import Callable
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QObject, QSettings, Signal

from tenor.core.errors import TenorError
from tenor.core.project.blind import blinded
from tenor.core.project.database import SUFFIX
from tenor.core.project.records import Corpus
from tenor.core.project.store import Project
from tenor.core.runtime.places import home_folder
from tenor.gui.jobs import Job, Jobs

if TYPE_CHECKING:
    from tenor.core.audio.playback import Player
    from tenor.core.audio.sound import Sound
    from tenor.gui.timeline.pictures import Pictures

_RECENT = 8
_MANY_RECORDS = 2000
_NOTHING = Corpus("", {}, [], [])


def free_project_path(name: str) -> Path:
    """Return a path for a new project in the default folder, which no file has yet."""
    folder = home_folder() / "projects"
    folder.mkdir(exist_ok=True)
    name = name or "Project"
    path, number = folder / f"{name}{SUFFIX}", 1
    while path.exists():
        number += 1
        path = folder / f"{name} {number}{SUFFIX}"
    return path


class Session(QObject):
    """Signals:
    opened: another project is open. `changed` follows.
    changed: the project was edited.
    model_chosen: carries the path of a model that was just saved for use.
    run_wanted: carries a target to run the Experiment page's choices on.
    page_wanted: carries the name of a page to show.
    revealed: carries a recording's id, start and end, to show in Annotate.
    annotations_dropped: carries the paths of annotation files to import.
    said: carries a passing line for the status bar.
    hinted: carries a lasting one, on the keys of the page in view.
    failed: carries an error that has no better place.
    """

    opened = Signal()
    changed = Signal()
    model_chosen = Signal(object)
    run_wanted = Signal(str)
    page_wanted = Signal(str)
    revealed = Signal(object, object, object)
    annotations_dropped = Signal(object)
    said = Signal(str)
    hinted = Signal(str)
    failed = Signal(str)
    _unplayed = Signal(object, str)

    def __init__(self) -> None:
        super().__init__()
        self.project: Project | None = None
        self.jobs = Jobs()
        self._editing: tuple[Job, Corpus] | None = None
        self.settings = QSettings(str(home_folder() / "settings.ini"), QSettings.Format.IniFormat)
        self._unplayed.connect(self._tell)

    @property
    def corpus(self) -> Corpus:
        """The project as it stands. Take it on the window's thread, then hand it to a job."""
        if self._editing and self._editing[0].worker.is_alive():
            return self._editing[1]
        self._editing = None
        return self.project.corpus if self.project else _NOTHING

    def editable(self) -> Project:
        """Return the open project, once any long edit has ended."""
        assert self.project
        if self._editing:
            self._editing[0].worker.join()
        return self.project

    @property
    def annotator(self) -> str:
        return self.setting("annotator")

    @property
    def blind(self) -> bool:
        return self.setting("blind") == "yes"

    def seen(self) -> Corpus:
        """Return the corpus without the labels that blind mode hides."""
        return blinded(self.corpus, self.annotator) if self.blind else self.corpus

    def setting(self, key: str) -> str:
        return self.project.setting(key) if self.project else ""

    def remember(self, key: str, value: str) -> None:
        """Keep a choice in the project."""
        try:
            if self.project:
                self.editable().set_setting(key, value)
        except TenorError as error:
            self.failed.emit(str(error))

    @cached_property
    def player(self) -> "Player":
        from tenor.core.audio.playback import Player

        return Player()

    @cached_property
    def pictures(self) -> "Pictures":
        from tenor.gui.timeline.pictures import Pictures

        return Pictures(self.jobs)

    def use(self, project: Project) -> None:
        """Make this the open project."""
        self._release()
        self.project = project
        paths = dict.fromkeys([project.path, *self.recent()])
        self.settings.setValue("recent", "\n".join(map(str, list(paths)[:_RECENT])))
        self.opened.emit()
        self.changed.emit()

    def ensure_project(self, name: str) -> Project:
        """Return the open project, after making an empty one if there is none."""
        if self.project is None:
            self.use(Project.create(free_project_path(name)))
        assert self.project
        return self.project

    def recent(self) -> list[Path]:
        paths = map(Path, str(self.settings.value("recent", "")).splitlines())
        return [path for path in paths if path.is_file()]

    def edit(self, change: Callable[..., Any], *arguments: Any, **options: Any) -> bool:
        """Call `change(project, ...)`, tell the pages, and say whether it worked."""
        if self.project is None:
            return False
        try:
            change(self.editable(), *arguments, **options)
        except TenorError as error:
            self.failed.emit(str(error))
            return False
        finally:
            self.changed.emit()
        return True

    def long_edit(
        self,
        change: Callable[..., Any],
        *arguments: Any,
        then: Callable[[Any], Any] = lambda _: None,
    ) -> None:
        """As `edit`, in a job, for a change of many records. `then` gets what it returns.

        Until it ends, the pages see the corpus as it was, and another edit waits its turn.
        """
        project, before = self.editable(), self.corpus

        def work(_: object) -> Any:
            outcome = change(project, *arguments)
            _ = project.corpus.usage  # Built here, off the window's thread.
            return outcome

        def ended(report: Callable[[Any], Any], outcome: Any) -> None:
            job.worker.join()
            self.changed.emit()
            report(outcome)

        job = self.jobs.start(
            "", work, done=partial(ended, then), failed=partial(ended, self.failed.emit)
        )
        self._editing = job, before

    def saying(self, text: str) -> Callable[[Any], None]:
        """Return a callback for a job, which puts a line in the status bar."""
        return lambda _: self.said.emit(text)

    def step_back(self, *, redo: bool = False) -> None:
        """Undo the last change, or redo it."""
        project = self.editable()
        if changes := project.undone if redo else project.done:
            many = len(changes[-1].add) + len(changes[-1].remove) > _MANY_RECORDS
            (self.long_edit if many else self.edit)(Project.redo if redo else Project.undo)

    def reveal(self, recording: int, start: float | None = None, end: float | None = None) -> None:
        """Open a recording, or a span of it, in Annotate."""
        self.page_wanted.emit("Annotate")
        self.revealed.emit(recording, start, end)

    def choose_model(self, path: Path) -> None:
        """Hand a saved model to the Live page."""
        self.page_wanted.emit("Live")
        self.model_chosen.emit(path)

    def play(
        self,
        sound: "Sound",
        start: float = 0.0,
        end: float | None = None,
        *,
        failed: Callable[[str], Any] | None = None,
        **options: Any,
    ) -> None:
        """Play on the one player. If that fails, `failed` is told why, or else the status bar."""
        told = partial(self._unplayed.emit, failed or self.said.emit)
        self.player.play(sound, start, end, failed=told, **options)

    def _tell(self, listener: Callable[[str], Any], problem: str) -> None:
        listener(problem)

    def hush(self) -> None:
        if "player" in vars(self):
            self.player.stop()

    def _release(self) -> None:
        self.hush()
        if self.project:
            self.jobs.cancel_all()
            self.editable().close()

    def close(self) -> None:
        self.jobs.close()
        self._release()
        if "player" in vars(self):
            self.player.close()
        self.settings.sync()
