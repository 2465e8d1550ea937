"""Every way of getting data into the window."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtWidgets import QWidget

from tenor.core.places import home_folder
from tenor.core.project.database import SUFFIX
from tenor.core.project.records import Corpus
from tenor.core.project.store import Project
from tenor.core.work import Progress
from tenor.gui.jobs import Job, Work
from tenor.gui.session import Session
from tenor.gui.widgets import dialogs

if TYPE_CHECKING:
    from tenor.core.formats.layouts import Source
    from tenor.core.formats.projects import Earlier
    from tenor.gui.start.import_dialog import ImportDialog

_ANNOTATIONS = (".textgrid", ".eaf", ".srt", ".vtt", ".rttm")
"""Those annotation files that cannot be label tables."""


class Opener(QObject):
    """`failed` carries a message for the Start page, or "" when a new attempt begins."""

    failed = Signal(str)

    def __init__(self, session: Session, window: QWidget) -> None:
        super().__init__(window)
        self._session, self._window = session, window
        self._job: Job | None = None
        self._loading: Path | None = None

    def ask_folder(self) -> None:
        if path := dialogs.pick_folder(self._window, "Open a folder of recordings"):
            self.open(path)

    def ask_file(self) -> None:
        if paths := dialogs.pick_files(self._window, "Open a project, a label table or recordings"):
            self.open(*paths)

    def open(self, path: Path, *more: Path) -> None:
        """Open a project; or preview the import of a folder, a table or some recordings."""
        if path.suffix.lower() == SUFFIX and not path.is_dir():
            self._load(path, lambda _: Project(path))
            return

        if self._session.project and all(p.suffix.lower() in _ANNOTATIONS for p in (path, *more)):
            self._session.page_wanted.emit("Annotate")
            self._session.annotations_dropped.emit([path, *more])
            return

        recent = self._session.recent()

        def look(progress: Progress) -> "tuple[Source, Earlier | None]":
            from tenor.core.formats.layouts import survey, survey_several
            from tenor.core.formats.projects import earlier_project

            source = survey_several([path, *more], progress) if more else survey(path, progress)
            return source, earlier_project(source.files, recent)

        job = self._start(f"Looking through {path.name}", look)
        job.done.connect(lambda found: self._preview(*found))

    def open_demo(self) -> None:
        def work(progress: Progress) -> Project:
            from tenor.core.formats.projects import demo_project

            return demo_project(path, progress)

        self._load(path := home_folder() / "Demo" / f"Demo{SUFFIX}", work)

    def open_consultation(self) -> None:
        self._window.show_page("Feedback").open_demo()  # type: ignore[attr-defined]

    def get_emodb(self) -> None:
        from tenor.core.formats import emodb

        def download() -> None:
            self._start("Downloading EmoDB", emodb.get_emodb).done.connect(self.open)

        if emodb.emodb_folder().is_dir():
            download()
            return
        text = (
            "EmoDB is 535 clips of acted German speech: 7 emotions by 10 speakers (Burkhardt et "
            "al. 2005, CC0).\n\nDownload it from zenodo.org? It is about 40 MB."
        )
        dialogs.confirm(self._window, "Get EmoDB", text, "Download", download)

    def _start(self, title: str, work: Work) -> Job:
        self.failed.emit("")
        self._loading = None
        self._job = self._session.jobs.start(title, work, failed=self._fail, replaces=self._job)
        return self._job

    def _fail(self, message: str) -> None:
        self._session.page_wanted.emit("Start")
        self.failed.emit(message)

    def _load(self, path: Path, work: Work, then: Callable[[], object] = lambda: None) -> None:
        def indexed(progress: Progress) -> Project:
            opened: Project = work(progress)
            _ = opened.corpus.usage  # Built here, off the window's thread.
            return opened

        def show(opened: Project | None = None) -> None:
            if opened:
                self._session.use(opened)
            self._session.page_wanted.emit("Data")
            then()

        if self._session.project and self._session.project.is_at(path):
            show()
        # After a double click, a second attempt would find the project locked by the first.
        elif not (path == self._loading and self._job and self._job.running):
            self._start(f"Opening {path.name}", indexed).done.connect(show)
            self._loading = path
            # Built in a turn of its own, so that it is not added to the work of filling it.
            QTimer.singleShot(0, self, lambda: self._window.page("Data"))  # type: ignore[attr-defined]

    def _preview(self, source: "Source", earlier: "Earlier | None" = None) -> "ImportDialog":
        from tenor.gui.start.import_dialog import ImportDialog

        def add_the_rest() -> None:
            if earlier and earlier.lacking:
                self._preview(source).into.choose(False)

        dialog = ImportDialog(self._window, self._session, source, self._import)
        if earlier:
            path = earlier.path
            dialog.point_to(
                earlier, lambda: self._load(path, lambda _: Project(path), add_the_rest)
            )
        dialog.open()
        return dialog

    def _import(self, corpus: Corpus, path: Path | None) -> None:
        """Import into a new project at `path` or, with none, into the open one."""
        from tenor.core.formats.importing import with_durations
        from tenor.core.formats.projects import new_project
        from tenor.core.project.edits import add_corpus

        def read(progress: Progress) -> Corpus:
            return with_durations(corpus, progress)

        def add(corpus: Corpus) -> None:
            self._session.long_edit(add_corpus, corpus)
            self._session.page_wanted.emit("Data")

        if path:
            self._load(path, lambda progress: new_project(path, read(progress)))
        else:
            self._start("Importing", read).done.connect(add)
