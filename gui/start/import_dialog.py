"""Show what Tenor understood of a folder or table, and let the user correct it."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLineEdit, QListWidget, QTableWidget, QTableWidgetItem, QWidget

from tenor.core.display.overview import Tally
from tenor.core.errors import FileError
from tenor.core.formats.columns import FILE, IGNORED, LABEL, MEANINGS
from tenor.core.formats.importing import build_corpus
from tenor.core.formats.layouts import Layout, Sheet, Source, chosen_before, read_sheet
from tenor.core.formats.patterns import PRESET_TITLES
from tenor.core.formats.projects import Earlier
from tenor.core.learning.items import targets_of
from tenor.core.project.database import SUFFIX
from tenor.core.project.records import Corpus
from tenor.core.runtime.places import check_writable
from tenor.core.runtime.work import Progress
from tenor.core.wording import counted
from tenor.gui.jobs import Job, Work
from tenor.gui.session import Session, free_project_path
from tenor.gui.widgets.basic import Banner, Choice, button, disable, holding, label, row
from tenor.gui.widgets.dialogs import Dialog, form, pick_new_file

_PREVIEW_ROWS = 100
_OWN_PATTERN = Layout("pattern")
_MEANING_TITLES = {each: each for each in MEANINGS} | {LABEL: "a label", IGNORED: "leave out"}


def _title(layout: Layout) -> str:
    if layout.kind == "table":
        return f"The table {Path(layout.detail).name}"
    if layout.kind == "pattern":
        preset = PRESET_TITLES.get(layout.detail)
        return f"File names, as in {preset}" if preset else "File names, by my own pattern"
    return "Sub-folder names" if layout.kind == "folders" else "Nowhere yet: I will label them"


class ImportDialog(Dialog):
    """`then` is given what to import, and a new project's path or None for the open project."""

    def __init__(
        self,
        parent: QWidget,
        session: Session,
        source: Source,
        then: Callable[[Corpus, Path | None], None],
    ) -> None:
        self._session, self._source, self._then = session, source, then
        self._sheet: Sheet | None = None
        self._corpus: Corpus | None = None
        self._job: Job | None = None
        by_name = [*(Layout("pattern", name) for name in PRESET_TITLES), _OWN_PATTERN]
        layouts = [*source.layouts, *(by_name if source.files else ())]
        self.layouts = Choice("Labels are in", {each: _title(each) for each in layouts})
        self.pattern = QLineEdit(placeholderText="{speaker}_{emotion}_*")
        self.pattern.setToolTip(
            "{name} takes any text, {name:2} two characters; * passes over text"
        )
        self.table = QTableWidget()
        self.table.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        self.table.setAccessibleName("Preview")
        self.table.setWordWrap(False)
        self.table.setTabKeyNavigation(False)
        self.table.verticalHeader().hide()
        self.table.horizontalHeader().setStretchLastSection(True)
        self.table.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        self.meanings: list[Choice] = []
        self.summary = label(wrap=True)
        self.problems = QListWidget()
        self.problems.setAccessibleName("Problems")
        self.problems.setMaximumHeight(84)
        targets = {True: "A new project"}
        if session.project:
            targets[False] = f"The open project, {session.project.path.stem}"
        self.into = Choice("Import into", targets)
        self.path = QLineEdit(str(free_project_path(source.name)))
        self.path.setAccessibleName("Project file")
        self._where = holding(row((self.path, 1), button("Choose\u2026", self._choose_path)))
        self._top = form({"Labels are in": self.layouts, "Pattern": self.pattern})
        self._foot = form({"Import into": self.into, "Project file": self._where})
        self._notice, self.go_on = Banner(), button("", role="primary")
        self._advice = label("Under each column's name, say what it holds.", "muted")
        above = row((self._notice, 1), self.go_on), self._top, self._advice
        parts = *above, (self.table, 1), self.summary, self.problems, self._foot
        super().__init__(parent, f"Import {source.name}", "Import", self._import, *parts)
        self.go_on.hide()
        self.resize(900, 600)
        self.problems.hide()
        before, self._chosen = chosen_before(source, session.corpus.settings)
        if before in layouts:
            self.layouts.choose(before)
        elif before:
            self.layouts.choose(_OWN_PATTERN)
            self.pattern.setText(before.detail)
        self.layouts.currentIndexChanged.connect(self._read)
        self.pattern.textChanged.connect(self._read)
        self.into.currentIndexChanged.connect(
            lambda: self._foot.setRowVisible(self._where, self.into.value())
        )
        self.finished.connect(lambda: self._job and self._job.cancel())
        self._read()

    def point_to(self, earlier: Earlier, go_on: Callable[[], object]) -> None:
        """Offer the project that holds these recordings, which a new import would seem to empty."""
        held, total = earlier.held, earlier.held + earlier.lacking
        which = f"{held:,} of these {total:,}" if earlier.lacking else "these"
        self._notice.show_note(f"Your project {earlier.path.stem} has {which} recordings already.")
        self.go_on.setText("Open it, and add the rest" if earlier.lacking else "Open it")
        self.go_on.clicked.connect(self.reject)
        self.go_on.clicked.connect(lambda: go_on())
        self.go_on.show()
        self.go_on.setDefault(True)
        self.go_on.setFocus()

    def _start(self, work: Work) -> Job:
        disable(self.yes, "Tenor is still reading.")
        self.banner.clear()
        self._job = self._session.jobs.start("Reading", work, failed=self._fail, replaces=self._job)
        return self._job

    def _fail(self, message: str) -> None:
        self.banner.show_error(message)
        self.summary.clear()
        self.problems.hide()
        disable(self.yes, message)

    def _read(self) -> None:
        layout = self.layouts.value()
        self._top.setRowVisible(self.pattern, layout == _OWN_PATTERN)
        if layout == _OWN_PATTERN:
            layout = Layout("pattern", self.pattern.text() or self.pattern.placeholderText())
        job = self._start(lambda _: read_sheet(self._source, layout, self._chosen))
        job.done.connect(self._show_sheet)

    def _show_sheet(self, sheet: Sheet) -> None:
        self._sheet, rows = sheet, sheet.table.rows[:_PREVIEW_ROWS]
        self.table.clear()
        self.table.setRowCount(len(rows) + 1)
        self.table.setColumnCount(len(sheet.table.headers))
        self.table.setHorizontalHeaderLabels(sheet.table.headers)
        self.table.setRowHidden(0, alone := sheet.meanings == [FILE])
        self._advice.setHidden(alone)
        self.meanings = []
        for i, (header, meaning) in enumerate(
            zip(sheet.table.headers, sheet.meanings, strict=True)
        ):
            self.meanings.append(choice := Choice(f"What {header} is", _MEANING_TITLES))
            choice.choose(meaning)
            choice.currentIndexChanged.connect(self._check)
            self.table.setCellWidget(0, i, choice)
            for j, cells in enumerate(rows, 1):
                self.table.setItem(j, i, QTableWidgetItem(cells[i][:200]))
            self.table.setColumnWidth(i, min(max(self.table.sizeHintForColumn(i) + 16, 105), 300))
        self._check()

    def _check(self) -> None:
        assert self._sheet
        self._sheet = sheet = replace(
            self._sheet, meanings=[each.value() for each in self.meanings]
        )

        def read(progress: Progress) -> tuple[Corpus, str, Tally]:
            corpus = build_corpus(sheet, progress)
            target = next(iter(targets_of(corpus)), "")
            return corpus, target, Tally.of(corpus, target)

        self._start(read).done.connect(lambda found: self._show_summary(*found))

    def _show_summary(self, corpus: Corpus, target: str, found: Tally) -> None:
        self._corpus = corpus
        noun = "recording" if any(each.path for each in corpus.recordings.values()) else "text"
        speakers = counted(len(found.speakers), "speaker") if found.speakers else "speakers unknown"
        classes = ", ".join(f"{each.name} {each.items}" for each in found.classes)
        labels = f"{target}: {classes}"[:400] if target else "No labels yet"
        self.summary.setText(f"{counted(len(corpus.recordings), noun)}, {speakers}. {labels}.")
        self.problems.clear()
        self.problems.addItems([f"{each.file}: {each.reason}" for each in found.problems[:500]])
        self.problems.setVisible(bool(found.problems))
        disable(self.yes, None)

    def _choose_path(self) -> None:
        if path := pick_new_file(self, "New project", self.path.text(), f"Projects (*{SUFFIX})"):
            self.path.setText(str(path))

    def _import(self) -> None:
        assert self._corpus
        path = None
        if self.into.value():
            path = Path(self.path.text().strip().removesuffix(SUFFIX) + SUFFIX).expanduser()
            check_writable(path)
            if path.exists():
                raise FileError(path, "a file of this name exists already; choose another name")
        self._then(self._corpus, path)
