"""Labels in and out of the window: annotation files, clips, and colleagues' projects."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtWidgets import QWidget

from tenor.core.annotation.merging import propose_merge
from tenor.core.errors import Skipped, TenorError
from tenor.core.formats.annotations import exchange
from tenor.core.formats.annotations.files import FORMATS
from tenor.core.learning.clips import export_clips
from tenor.core.project.database import SUFFIX
from tenor.core.project.proposal import Applied, Proposal
from tenor.core.project.records import Corpus
from tenor.core.project.store import read_project
from tenor.core.runtime.work import Progress
from tenor.core.wording import counted
from tenor.gui.annotate.desk import Desk
from tenor.gui.jobs import Work
from tenor.gui.widgets import dialogs
from tenor.gui.widgets.basic import Choice
from tenor.gui.widgets.differences import review

_KINDS = " ".join(f"*{suffix}" for each in FORMATS.values() for suffix in each.suffixes)


class Exchange:
    def __init__(self, parent: QWidget, desk: Desk) -> None:
        self._parent, self._desk, self._session = parent, desk, desk.session

    def _start(self, title: str, work: Work, done: Callable[[Any], Any]) -> None:
        self._desk.timeline.banner.clear()
        self._session.jobs.start(
            title, work, done=done, failed=self._desk.timeline.banner.show_error
        )

    def _report(self, title: str, text: str, details: list[Skipped | str]) -> None:
        self._session.said.emit(text)
        if details:
            dialogs.tell(self._parent, title, text, details)

    def import_files(self) -> None:
        if paths := dialogs.pick_files(
            self._parent, "Import annotations", f"Annotations ({_KINDS})"
        ):
            self.import_from(paths)

    def import_folder(self) -> None:
        if folder := dialogs.pick_folder(self._parent, "Import a folder of annotations"):
            self.import_from([folder])

    def import_from(self, paths: list[Path], recording: int | None = None) -> None:
        """Match files to recordings by name. A lone file that fits none is offered to this one."""
        corpus, current = self._session.corpus, self._desk.recording
        may_force = (
            recording is None and current is not None and len(paths) == 1 and paths[0].is_file()
        )

        def read(progress: Progress) -> tuple[exchange.Imported, bool]:
            found = exchange.read_for(corpus, paths, progress, recording=recording)
            readable = may_force and not found.placed
            return found, readable and bool(
                exchange.read_for(corpus, paths, progress, recording=current).placed
            )

        def stored(found: exchange.Imported, applied: Applied) -> None:
            text = f"Imported {counted(applied.added, 'segment')}."
            text += f" They replace {applied.replaced:,} earlier ones." * bool(applied.replaced)
            self._report("Import", text, [*found.skipped, *found.notes])

        def proposed(found: exchange.Imported, proposal: Proposal) -> None:
            other = found.files[0].name if len(found.files) == 1 else "the import"
            review(self._parent, self._session, proposal, other, partial(stored, found))

        def arrived(result: tuple[exchange.Imported, bool]) -> None:
            if result[1] and current is not None:
                name = corpus.recordings[current].name
                text = f"No recording is named like {paths[0].name}. Import it onto {name}?"
                dialogs.confirm(
                    self._parent, "Import", text, "Import", lambda: self.import_from(paths, current)
                )
            else:
                self._session.long_edit(
                    exchange.propose, result[0], then=partial(proposed, result[0])
                )

        self._start("Reading annotations", read, arrived)

    def export(self) -> None:
        desk = self._desk
        kind = Choice("Format", {name: each.title for name, each in FORMATS.items()})
        scope = Choice(
            "Recordings", {False: f"All {len(desk.order):,} in the list", True: "This recording"}
        )
        tiers = Choice("Tiers", {False: "All tiers", True: f"Only {desk.tier}"})

        def choose_folder() -> None:
            if folder := dialogs.pick_folder(self._parent, "Export into"):
                keys = [desk.recording] if scope.value() and desk.recording else list(desk.order)
                self._write(keys, folder, kind.value(), [desk.tier] if tiers.value() else None)

        fields = dialogs.form({"Format": kind, "Recordings": scope, "Tiers": tiers})
        dialogs.Dialog(
            self._parent, "Export annotations", "Choose a folder\u2026", choose_folder, fields
        ).open()

    def _write(
        self,
        keys: list[int],
        folder: Path,
        kind: str,
        tiers: list[str] | None,
        overwrite: bool = False,
    ) -> None:
        corpus = self._session.seen()

        def work(progress: Progress) -> list[str] | TenorError:
            try:
                return exchange.export_annotations(
                    corpus, keys, folder, kind, progress, tiers=tiers, overwrite=overwrite
                )
            except exchange.FilesExist as error:
                return error

        def done(notes: list[str] | TenorError) -> None:
            if isinstance(notes, TenorError):
                again = partial(self._write, keys, folder, kind, tiers, True)
                dialogs.confirm(self._parent, "Export", str(notes), "Replace", again, loses=True)
            else:
                self._report("Export", f"Exported the annotations to {folder}", [*notes])

        self._start("Exporting", work, done)

    def export_clips(self) -> None:
        corpus, tier = self._session.seen(), self._desk.tier
        if folder := dialogs.pick_folder(self._parent, f"Export the clips of {tier} into"):
            self._start(
                "Exporting clips",
                lambda progress: export_clips(corpus, tier, folder, progress),
                lambda found: self._report(
                    "Export", f"Wrote {counted(found[0], 'clip')} to {folder}", found[1]
                ),
            )

    def merge(self) -> None:
        session = self._session

        def store(theirs: Corpus) -> None:
            def proposed(proposal: Proposal) -> None:
                review(self._parent, session, proposal, theirs.name, partial(tell, proposal))

            def tell(proposal: Proposal, done: Applied) -> None:
                text = f"Took {counted(done.added)} from {theirs.name}"
                text += f", in place of {done.replaced:,}." if done.replaced else "."
                dialogs.tell(self._parent, "Merge", text, proposal.skipped)

            session.long_edit(propose_merge, theirs, session.annotator, then=proposed)

        if path := dialogs.pick_file(
            self._parent, "A colleague's project", f"Projects (*{SUFFIX})"
        ):
            self._start("Reading", lambda _: read_project(path), store)
