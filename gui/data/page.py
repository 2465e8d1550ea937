"""The Data page: the recordings, their labels, and the chosen one's sound and features."""

from pathlib import Path

from PySide6.QtCore import QItemSelection, QItemSelectionModel, QSignalBlocker, Qt
from PySide6.QtWidgets import (
    QAbstractItemDelegate,
    QLineEdit,
    QSplitter,
    QTableView,
    QTabWidget,
    QWidget,
)

from tenor.core.display.overview import Listing, Tally
from tenor.core.formats.finder import find_moved
from tenor.core.formats.importing import SYNTHETIC_NOTE
from tenor.core.project import edits
from tenor.core.project.blind import blinded
from tenor.core.project.consensus import verdicts
from tenor.core.project.records import SPEAKER, Recording, folded
from tenor.core.wording import counted
from tenor.gui.data.item_map import ItemMap
from tenor.gui.data.side import Counts, Filters
from tenor.gui.data.table import Recordings
from tenor.gui.jobs import Job
from tenor.gui.session import Session
from tenor.gui.timeline.spans import Mark, SpanTrack
from tenor.gui.timeline.timeline import Timeline
from tenor.gui.widgets import dialogs
from tenor.gui.widgets.basic import (
    Banner,
    Choice,
    button,
    card,
    column,
    disable,
    holding,
    key_names,
    label,
    on_key,
    row,
)
from tenor.gui.widgets.page import ProjectPage

_SELECT = QItemSelectionModel.SelectionFlag


class DataPage(ProjectPage):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._job: Job | None = None
        self._filtering: Job | None = None
        self._listing: Listing | None = None
        self.model = Recordings(self._cell_edited)
        self.table = self._table()
        self.filters, self.counts, self.banner = Filters(), Counts(), Banner()
        self.timeline = Timeline(session)
        self.shown = label(role="muted")
        self.set_value = button("Set value\u2026", self._ask_value)
        self.remove = button("Remove", self._remove)
        self.annotate = button("Annotate", self._annotate, icon="waveform")
        self.run = button("Run an experiment", self._run, "primary", "flask-outline")
        self.begin = button("Label the recordings", self._begin, "primary", "waveform")
        actions = row((self.shown, 1), self.set_value, self.remove, self.annotate)
        self._split = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False, handleWidth=10)
        self.map, self.tabs = ItemMap(session), QTabWidget()
        self.tabs.addTab(holding(listed := column(self.filters, (self.table, 1), actions)), "Table")
        self.tabs.addTab(holding(mapped := column(self.map)), "Map")
        for layout in (listed, mapped):
            layout.setContentsMargins(0, 8, 0, 0)
        self._split.addWidget(card(self.tabs))
        self._split.addWidget(below := card(self.timeline))
        self.tabs.currentChanged.connect(below.setHidden)
        self.map.selected.connect(self._select_recordings)
        self._split.setSizes([1050, 1050])
        side = card(self.banner, (self.counts, 1), self.begin, self.run, width=250)
        self.begin.hide()
        self.lay_out(
            holding(row((self._split, 1), side, spacing=10)),
            "Open a folder, a label table or the demo, and its recordings are listed here.",
        )
        for widget in (self.table, self.timeline.canvas):
            on_key(widget, "Space", self.timeline.toggle)
        on_key(self.table, "Del", self._remove)
        on_key(self.table, "Return", self._edit_cell)
        self.table.itemDelegate().closeEditor.connect(self._edit_ended)
        self.filters.changed.connect(self._filter)
        self.counts.target.activated.connect(self.refresh)
        self.counts.relink_wanted.connect(self._relink)
        self.table.selectionModel().currentRowChanged.connect(self._show_current)
        self.table.selectionModel().selectionChanged.connect(self._selection_changed)
        session.opened.connect(self.filters.search.clear)

    def _table(self) -> QTableView:
        table = QTableView(showGrid=False, wordWrap=False)
        table.setTabKeyNavigation(False)
        table.setAccessibleName("Recordings")
        table.setModel(self.model)
        table.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        triggers = QTableView.EditTrigger
        table.setEditTriggers(
            triggers.DoubleClicked | triggers.EditKeyPressed | triggers.AnyKeyPressed
        )
        table.verticalHeader().hide()
        table.verticalHeader().setDefaultSectionSize(24)
        header = table.horizontalHeader()
        header.setStretchLastSection(True)
        header.setHighlightSections(False)
        # With the table's selection, a header asks every selected row about it as it paints.
        for each in (header, table.verticalHeader()):
            each.setSelectionModel(QItemSelectionModel(self.model, each))
        header.setResizeContentsPrecision(30)
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        header.setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        header.setSortIndicatorShown(True)
        header.sortIndicatorChanged.connect(self._filter)
        return table

    def main_control(self) -> QWidget:
        return self.table

    def refresh(self) -> None:
        super().refresh()
        corpus, target = self.session.corpus, self.counts.target.value() or ""
        blind, annotator = self.session.blind, self.session.annotator
        self.banner.show_note(SYNTHETIC_NOTE if corpus.synthetic else "")
        self._job = self.session.jobs.start(
            "",
            lambda _: Listing.of(blinded(corpus, annotator) if blind else corpus, target),
            done=self._show,
            failed=self.banner.show_error,
            replaces=self._job,
        )

    def _show(self, listing: Listing) -> None:
        self._listing = listing
        self.filters.offer(listing)
        self.counts.target.offer(listing.targets or {"": "no labels yet"})
        self.counts.target.choose(listing.target)
        self.run.setVisible(bool(listing.target))
        self.begin.setVisible(not listing.target)
        self._filter()
        assert self._filtering
        self._filtering.ended.connect(lambda: self._count(listing))

    def _count(self, listing: Listing) -> None:
        """This waits for the table, which a busy job would slow down as it fills."""
        if listing is not self._listing or (self._job and self._job.running):
            return
        self._job = self.session.jobs.start(
            "",
            lambda _: Tally.of(listing.corpus, listing.target),
            done=self._show_tally,
            failed=self.banner.show_error,
        )

    def _show_tally(self, tally: Tally) -> None:
        self.counts.show_tally(tally)
        self.model.problems = {each.file: each.reason for each in tally.problems}
        self.table.viewport().update()

    def _filter(self) -> None:
        if listing := self._listing:
            header = self.table.horizontalHeader()
            falling = header.sortIndicatorOrder() == Qt.SortOrder.DescendingOrder
            how = self.filters.search.text(), self.filters.chosen(), header.sortIndicatorSection()

            def work(_: object) -> tuple[list[int], dict[int, int]]:
                listed = listing.rows(*how, falling)
                return listed, {listing.recordings[i].id: row for row, i in enumerate(listed)}

            self._filtering = self.session.jobs.start(
                "",
                work,
                done=lambda found: self._list(listing, *found),
                failed=self.banner.show_error,
                replaces=self._filtering,
            )

    def _fit_columns(self) -> None:
        for i in range(self.model.columnCount()):
            least = self.table.horizontalHeader().sectionSizeHint(i)
            least = max(least, 110) if self.model.tier(i) == SPEAKER else least
            self.table.setColumnWidth(i, min(max(self.table.sizeHintForColumn(i) + 24, least), 320))

    def _list(self, listing: Listing, listed: list[int], rows: dict[int, int]) -> None:
        """Fill the table, keeping its place and its selection. `rows` are by recording id."""
        current, chosen = self.timeline.recording, self._chosen()
        scrolled, field = (
            self.table.verticalScrollBar().value(),
            self.table.currentIndex().column(),
        )
        old = self.model.listing
        if old and self.model.shows(listing, listed):
            # Without a signal, on which Qt would refill a cell that is being typed in.
            self.model.listing = listing
            self.table.viewport().update()
            self._show_current()
            return
        self.model.show(listing, listed)
        if not old or (old.corpus.name, list(old.values)) != (
            listing.corpus.name,
            self.model.tiers,
        ):
            self._fit_columns()
        at = rows.get(current.id, 0) if current else 0
        with QSignalBlocker(self.table.selectionModel()):
            self.table.setCurrentIndex(self.model.index(at, max(field, 0)))
        self.select([rows[key] for key in chosen if key in rows] or [at] * bool(rows))
        self.table.verticalScrollBar().setValue(scrolled)
        self._show_current()
        self._selection_changed()

    def select(self, rows: list[int]) -> None:
        selection, wanted = QItemSelection(), set(rows)
        starts = sorted(row for row in wanted if row - 1 not in wanted)
        ends = sorted(row for row in wanted if row + 1 not in wanted)
        for first, last in zip(starts, ends, strict=True):
            selection.select(self.model.index(first, 0), self.model.index(last, 0))
        self.table.selectionModel().select(selection, _SELECT.ClearAndSelect | _SELECT.Rows)

    def _select_recordings(self, keys: list[int]) -> None:
        """What is chosen on the map is selected in the table, ready to be edited."""
        wanted = set(keys)
        self.select(
            [i for i in range(len(self.model.rows)) if self.model.recording(i).id in wanted]
        )

    def _chosen(self) -> list[int]:
        ranges = self.table.selectionModel().selection().toList()
        rows = {row for each in ranges for row in range(each.top(), each.bottom() + 1)}
        return [self.model.recording(row).id for row in sorted(rows)]

    def _selection_changed(self) -> None:
        chosen = sum(each.height() for each in self.table.selectionModel().selection().toList())
        total = len(self.session.corpus.recordings)
        listed = f"{len(self.model.rows):,} of " if len(self.model.rows) < total else ""
        selected = f", {chosen:,} selected" if chosen > 1 else ""
        self.shown.setText(f"{listed}{counted(total, 'recording')}{selected}")
        why = None if chosen else "Select recordings first."
        disable(self.set_value, why, "Give the selected recordings a label, a speaker or any value")
        disable(self.remove, why, "Take them out of the project. The files stay, and Undo works")
        disable(self.annotate, why)

    def _show_current(self) -> None:
        index, listing = self.table.currentIndex(), self.model.listing
        recording = self.model.recording(index.row()) if index.isValid() else None
        self.timeline.show_recording(recording)
        marks = []
        if recording and listing and listing.target:
            colours = listing.colours
            for each, *_ in verdicts(listing.corpus.by_tier[listing.target].get(recording.id, ())):
                if each.start is not None and each.end is not None:
                    marks.append(
                        Mark(each.start, each.end, each.text, colours.get(folded(each.text), ""))
                    )
        track = SpanTrack(listing.target if listing else "")
        track.set_marks(marks)
        self.timeline.set_tracks([track] if marks else [])
        self.timeline.set_chunking([(mark.start, mark.end) for mark in marks])

    def _edit_cell(self) -> None:
        """Edit the current cell or, where it cannot be edited, the speaker's."""
        index = self.table.currentIndex()
        if index.isValid() and not self.model.editable(index):
            index = index.siblingAtColumn(self.model.column(SPEAKER))
        if self.model.editable(index):
            self.table.setCurrentIndex(index)
            self.table.edit(index)

    def _edit_ended(self, _: QWidget, hint: QAbstractItemDelegate.EndEditHint) -> None:
        """Enter goes down a row, as in a spreadsheet."""
        index = self.table.currentIndex()
        below = index.siblingAtRow(index.row() + 1)
        if hint == hint.SubmitModelCache and below.isValid():
            self.table.setCurrentIndex(below)

    def _cell_edited(self, recording: Recording, tier: str, text: str) -> None:
        self.session.edit(edits.set_values, [recording.id], tier, text, self.session.annotator)

    def _ask_value(self) -> None:
        chosen = self._chosen()
        tier = Choice("Column", self.model.tiers)
        tier.setEditable(True)
        tier.choose(self.model.tier(self.table.currentIndex().column()))
        value = QLineEdit(placeholderText="Leave empty to clear")

        def apply() -> None:
            typed = tier.currentText(), value.text(), self.session.annotator
            self.session.long_edit(edits.set_values, chosen, *typed)

        fields = dialogs.form({"Column": tier, "Value": value})
        advice = label("To add a column, type its name in the first box.", "muted")
        title = f"Set a value for {counted(len(chosen), 'recording')}"
        dialogs.Dialog(self, title, "Set", apply, fields, advice).open()
        value.setFocus()

    def _remove(self) -> None:
        chosen, tiers = self._chosen(), self.session.corpus.by_tier

        def remove() -> None:
            text = key_names(f"Removed {len(chosen):,} from the project. Ctrl+Z undoes this.")
            self.session.long_edit(edits.remove_recordings, chosen, then=self.session.saying(text))

        held = (each for own in tiers.values() for key in chosen for each in own.get(key, ()))
        if any(each.origin != "import" and each.start is not None for each in held):
            text = f"Remove {counted(len(chosen), 'recording')}, and the segments labelled there?"
            dialogs.confirm(self, "Remove", text, "Remove", remove)
        elif chosen:
            remove()

    def _begin(self) -> None:
        self.session.page_wanted.emit("Annotate")

    def _annotate(self) -> None:
        self.session.reveal(self._chosen()[0])

    def _run(self) -> None:
        self.session.page_wanted.emit("Experiment")
        self.session.run_wanted.emit(self.counts.target.value())

    def _relink(self) -> None:
        corpus = self.session.corpus

        def found(places: dict[int, Path]) -> None:
            text = f"Found {len(places):,} of the moved files."
            self.session.long_edit(edits.relink, places, then=self.session.saying(text))

        if folder := dialogs.pick_folder(self, "Where are the recordings now?"):
            self.session.jobs.start(
                "Looking for the recordings",
                lambda progress: find_moved(corpus, folder, progress),
                done=found,
                failed=self.banner.show_error,
            )
