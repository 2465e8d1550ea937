"""The Annotate page: recordings, the timeline with its tiers, and the keys that label."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QAbstractButton, QMainWindow, QSplitter, QWidget

from tenor.core.learning.items import targets_of
from tenor.core.project.records import folded
from tenor.gui.annotate.agreement import AgreementDialog
from tenor.gui.annotate.commands import commands
from tenor.gui.annotate.desk import Desk
from tenor.gui.annotate.exchange import Exchange
from tenor.gui.annotate.helpers import Helpers
from tenor.gui.annotate.inspector import Inspector
from tenor.gui.annotate.keys import Keys, shortcut_sheet
from tenor.gui.annotate.panel import Panel
from tenor.gui.annotate.recordings import RecordingList
from tenor.gui.annotate.suggesting import SuggestionBox
from tenor.gui.annotate.tier_track import TierTrack
from tenor.gui.session import Session
from tenor.gui.timeline.timeline import Timeline
from tenor.gui.widgets.basic import Choice, button, card, key_names, label
from tenor.gui.widgets.page import ProjectPage
from tenor.gui.widgets.video import VideoView

_MOST_TRACKS = 7
_HINT = key_names(
    "Space plays \u00b7 a digit labels and goes on \u00b7 Alt+arrows move \u00b7 ? lists all keys"
)


class AnnotatePage(ProjectPage):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.timeline = Timeline(session, chunks="")
        self.desk = desk = Desk(session, self.timeline)
        self.recordings, self.inspector = RecordingList(desk), Inspector(desk)
        self.suggestions = SuggestionBox(desk)
        self.panel = Panel(desk, self.suggestions)
        self.helpers, self.exchange = Helpers(self, desk), Exchange(self, desk)
        self.video = VideoView(session.jobs)
        self._commands = commands(
            desk, self.panel, self.inspector, self.helpers, self.exchange, self._show_keys
        )
        self.keys = Keys(self, self._commands)
        desk.reserved_keys = {
            c.key for own in self._commands.values() for c in own if len(c.key) == 1
        }
        self.tracks: dict[str, TierTrack] = {}
        self.cut = button("Cut\u2026", self.helpers.cut, icon="content-cut")
        self.transcribe = button("Transcribe\u2026", self.helpers.transcribe, icon="text")
        self.export = button("Export\u2026", self.exchange.export, icon="export-variant")
        steps = self.cut, self.transcribe, self.export
        split = QSplitter(childrenCollapsible=False, handleWidth=10)
        for part, least, stretch in (
            (card(label("Recordings", "heading"), (self.recordings, 1), *steps), 215, 1),
            (card((self.timeline, 1), self.inspector), 0, 4),
            (card((self.video, 1), (self.panel, 3)), 225, 2),
        ):
            part.setMinimumWidth(least)
            split.addWidget(part)
            split.setStretchFactor(split.count() - 1, stretch)
        split.setSizes([1800, 6000, 2000])
        self._over = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False, handleWidth=10)
        self._over.addWidget(split)
        self.lay_out(
            self._over, "Open a folder of recordings or videos, and then cut and label them here."
        )
        # A click on a control leaves the keys with the timeline.
        canvas = self.timeline.canvas
        for control in self.findChildren(QAbstractButton):
            control.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        for choice in self.findChildren(Choice):
            choice.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.recordings.view.clicked.connect(lambda: canvas.setFocus())
        desk.moved.connect(self._show_place)
        canvas.selected.connect(self._dragged_out)
        self.timeline.moved.connect(self.video.show_time)
        self.timeline.features.activated.connect(self._show_place)
        self.panel.classes_changed.connect(self._bind_classes)
        self.panel.agreement_wanted.connect(self.show_agreement)
        session.revealed.connect(self._reveal)
        session.opened.connect(self._forget)
        session.annotations_dropped.connect(self.exchange.import_from)

    def _forget(self) -> None:
        self.desk.tier, self.desk.recording, self.desk.suggestions = "", None, {}
        self.recordings.search.clear()

    def main_control(self) -> QWidget:
        return self.timeline.canvas

    def refresh(self) -> None:
        super().refresh()
        desk, corpus = self.desk, self.session.corpus
        if desk.tier not in corpus.by_tier:
            likely = [self.session.setting("tier"), *targets_of(corpus), *desk.label_tiers()]
            desk.tier = next((name for name in likely if name in corpus.by_tier), "")
        if desk.recording not in corpus.recordings:
            last = self.session.setting("recording")
            known = last.isdecimal() and int(last) in corpus.recordings
            desk.open(int(last) if known else next(iter(corpus.recordings), None))
        else:
            self.timeline.show_recording(corpus.recordings[desk.recording])
            self._show_place()

    def _show_place(self) -> None:
        desk, recording = self.desk, self.timeline.recording
        self.recordings.refresh()
        self.panel.refresh()
        self.suggestions.refresh()
        self.inspector.refresh()
        self.video.open(recording.file if recording else None)
        names = desk.tiers_in_view() if recording else []
        at = max(names.index(desk.tier) - _MOST_TRACKS + 1, 0) if desk.tier in names else 0
        self.tracks = {
            n: self.tracks.get(n) or TierTrack(desk, n) for n in names[at:][:_MOST_TRACKS]
        }
        for name, track in self.tracks.items():
            colours = {folded(each.name): each.colour for each in self.panel.classes_on(name)}
            slots = desk.board(name).slots(desk.recording or 0)
            track.show_slots(slots, colours, self.timeline.canvas.seconds)
        self.timeline.set_tracks(list(self.tracks.values()))
        if self.timeline.features.value() and desk.recording:
            slots = desk.board().slots(desk.recording)
            self.timeline.set_chunking([slot.span for slot in slots if slot.span])

    def _bind_classes(self) -> None:
        classes = [each.shown for each in self.panel.buttons if each.shown.key]
        self.keys.bind_classes({each.key: partial(self.desk.label, each.name) for each in classes})

    def _dragged_out(self, track: object) -> None:
        """A drag on a tier makes a segment at once. On the sound, it only selects."""
        if isinstance(track, TierTrack):
            self.desk.add()

    def _reveal(self, recording: int, start: float | None, end: float | None) -> None:
        desk, corpus = self.desk, self.session.corpus
        if recording not in corpus.recordings:
            return
        self.recordings.search.clear()
        place = recording, start, end
        holders = [
            t for t in (desk.tier, *desk.label_tiers()) if recording in corpus.by_tier.get(t, ())
        ]
        if holders:
            desk.tier = next((t for t in holders if desk.board(t).find(place)), holders[0])
        if start is None:
            desk.open(recording)
        else:
            desk.go(place)

    def show_agreement(self) -> None:
        if self.session.blind:
            self.timeline.banner.show_error(self.panel.WHY_NO_AGREEMENT)
        elif self.desk.tier:
            for old in self.findChildren(AgreementDialog):
                old.close()
            self._over.addWidget(made := AgreementDialog(self, self.desk))
            made.show()
            self._over.setSizes([6000, *[3500] * (self._over.count() - 1)])

    def _show_keys(self) -> None:
        shortcut_sheet(self, self._commands).show()

    def _show_menus(self, shown: bool) -> None:
        window = self.window()
        if isinstance(window, QMainWindow):
            self.keys.show_menus(window.menuBar(), shown)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._show_menus(True)
        self.session.hinted.emit(_HINT)

    def hideEvent(self, event: QHideEvent) -> None:
        self._keep_place()
        self._show_menus(False)
        self.session.hinted.emit("")

    def shut_down(self) -> None:
        self._keep_place()

    def _keep_place(self) -> None:
        """Store what is being typed, and where to go on when the project is opened again."""
        self.inspector.commit()
        if self.desk.recording is not None:
            self.session.remember("tier", self.desk.tier)
            self.session.remember("recording", str(self.desk.recording))
