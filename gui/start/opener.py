"""Every way of getting data into the window."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtWidgets import QWidget

from tenor.core.project.database import SUFFIX
from tenor.core.project.records import UNTRACKED, Corpus, Recording
from tenor.core.project.store import Project
from tenor.core.runtime.places import home_folder
from tenor.core.runtime.work import Progress
from tenor.core.wording import counted
from tenor.gui.jobs import Job, Work
from tenor.gui.session import Session
from tenor.gui.widgets import dialogs

if TYPE_CHECKING:
    from tenor.core.formats.layouts import Source
    from tenor.core.formats.projects import Earlier
    from tenor.core.project.proposal import Applied, Proposal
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
            "EmoDB is 535 clips of acted German speech: 7 emotions by 10 speakers. If you use it, "
            "credit Burkhardt et al., Interspeech 2005 (CC BY 4.0).\n\n"
            "Download it from zenodo.org? It is about 40 MB."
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
            try:
                if opened.setting(UNTRACKED):
                    from tenor.core.formats.projects import remeasure

                    remeasure(opened, progress)
                _ = opened.corpus.usage  # Built here, off the window's thread.
                progress("Opening", 1, 1)
            except BaseException:  # If it is cancelled, the project must not stay locked.
                opened.close()
                raise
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
            else:
                self._compare(source)

        dialog = ImportDialog(self._window, self._session, source, self._import)
        if earlier:
            path = earlier.path
            dialog.point_to(
                earlier, lambda: self._load(path, lambda _: Project(path), add_the_rest)
            )
        dialog.open()
        return dialog

    def _compare(self, source: "Source") -> None:
        """Read a source as the open project last did, and speak up only if it has changed."""
        from tenor.core.formats.importing import build_corpus
        from tenor.core.formats.layouts import chosen_before, read_sheet
        from tenor.core.project.imports import propose_import

        def compared(corpus: Corpus) -> None:
            def proposed(proposal: "Proposal") -> None:
                if not proposal.empty:
                    self._import(corpus, ask=True)

            self._session.long_edit(propose_import, corpus, then=proposed)

        layout, meanings = chosen_before(source, self._session.corpus.settings)
        if layout:
            self._job = self._session.jobs.start(
                f"Comparing with {source.name}",
                lambda progress: build_corpus(read_sheet(source, layout, meanings), progress),
                done=compared,
                failed=self._session.said.emit,
            )

    def _import(self, corpus: Corpus, path: Path | None = None, ask: bool = False) -> None:
        """Import into a new project at `path` or, with none, into the open one."""
        from tenor.core.formats.importing import with_durations
        from tenor.core.formats.projects import new_project
        from tenor.core.project.imports import propose_import
        from tenor.gui.widgets.differences import review

        session = self._session

        def read(progress: Progress) -> Corpus:
            return with_durations(corpus, progress)

        def add(corpus: Corpus) -> None:
            session.long_edit(partial(propose_import, insist=not ask), corpus, then=proposed)
            session.page_wanted.emit("Data")

        def proposed(proposal: "Proposal") -> None:
            def added(done: "Applied") -> None:
                text = f"Added {counted(proposal.adds(Recording), 'recording')} and "
                text += f"{counted(done.added)}."
                text += f" Left out {proposal.withheld:,} that you removed." * bool(
                    proposal.withheld
                )
                session.said.emit(text)

            other = corpus.source if "." in corpus.source else f"the {corpus.source}"
            review(self._window, session, proposal, other, added, ask=ask)

        if path:
            self._load(path, lambda progress: new_project(path, read(progress)))
        else:
            self._start("Importing", read).done.connect(add)
