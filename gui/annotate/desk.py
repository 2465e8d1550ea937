"""Where the annotator is, and what each command does there."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QObject, QTimer, Signal

from tenor.core.annotation import editing
from tenor.core.annotation.board import Board, Place, Slot, round_from
from tenor.core.annotation.suggestions import Suggestion
from tenor.core.errors import TenorError
from tenor.core.project.records import ROLES, Origin
from tenor.core.wording import counted
from tenor.gui.session import Session
from tenor.gui.timeline.timeline import Timeline
from tenor.gui.widgets.basic import key_names


class Desk(QObject):
    """Signals:
    moved: another recording, tier or slot is the current one.
    typing_wanted: the current slot's words should be typed.
    """

    moved = Signal()
    typing_wanted = Signal()

    def __init__(self, session: Session, timeline: Timeline) -> None:
        super().__init__()
        self.session, self.timeline = session, timeline
        self.tier = ""
        self.recording: int | None = None
        self.order: list[int] = []
        self.suggestions: dict[Place, Suggestion] = {}
        self.follow_suggestions = False
        self.reserved_keys: set[str] = set()
        self._place: Place | None = None
        self._boards: dict[str, Board] = {}
        self._whose: object = None

    def board(self, tier: str | None = None) -> Board:
        session, tier = self.session, self.tier if tier is None else tier
        whose = session.project, session.annotator, session.blind, session.corpus.tiers
        if whose != self._whose:
            self._whose, self._boards = whose, {}
        if tier not in self._boards:
            self._boards[tier] = Board(session.corpus, tier, session.annotator, session.blind)
        self._boards[tier].corpus = session.corpus
        return self._boards[tier]

    def tiers_in_view(self) -> list[str]:
        """List the current tier, and the others that have timed segments in this recording."""
        return [
            name
            for name, held in self.session.corpus.by_tier.items()
            if name == self.tier
            or any(e.start is not None for e in held.get(self.recording or 0, ()))
        ]

    def label_tiers(self) -> list[str]:
        return [
            t for t in self.session.corpus.by_tier if t not in ROLES and not self.board(t).words
        ]

    @property
    def slot(self) -> Slot | None:
        if self.recording is None or self.tier not in self.session.corpus.by_tier:
            return None
        found = self.board().find(self._place) if self._place else None
        first = self.board().slots(self.recording)[0]
        return found or (None if first.span else first)

    def suggestion(self, slot: Slot | None) -> Suggestion | None:
        """Return the background model's guess for a slot, or one that was stored with it."""
        if slot is None or slot.text or self.session.blind:
            return None
        for each in slot.group:
            if each.origin == "model" and each.text:
                sure = float(each.note) if each.note.replace(".", "", 1).isdecimal() else 0.0
                return Suggestion(each.text, sure, 0.0)
        return self.suggestions.get(slot.place)

    def open(self, recording: int | None) -> None:
        """Show a recording, at its first slot with no label."""
        if recording is None:
            self.recording = self._place = None
            self.timeline.show_recording(None)
            self.moved.emit()
            return
        slots = self.board().slots(recording)
        self.go(next((slot for slot in slots if slot.waiting), slots[0]).place)

    def go(self, place: Place, *, play: bool = False, seek: bool = True) -> None:
        self._show(place, play=play, seek=seek)
        self.moved.emit()

    def _show(self, place: Place, *, play: bool, seek: bool = True) -> None:
        self.recording, start, end = self._place = place
        self.timeline.show_recording(self.session.corpus.recordings[self.recording])
        if play:
            self.timeline.play(start or 0, end if end != start else None)
        elif seek:
            self.timeline.stop()
            self.timeline.seek(start or 0)
        canvas = self.timeline.canvas
        canvas.select(None if start is None or end is None else (start, end))
        if seek and canvas.selection:
            canvas.keep_in_view(*canvas.selection)
        QTimer.singleShot(60, self, self._read_ahead)

    def choose_tier(self, tier: str) -> None:
        if tier != self.tier:
            self.tier, self.suggestions = tier, {}
            self.session.remember("tier", tier)
        self.moved.emit()

    def _following(self) -> Slot | None:
        if self.recording is None:
            return None
        board, here = self.board(), self.slot
        if self.follow_suggestions and not board.blind:
            listed = set(self.order)
            for place in self.suggestions:
                slot = board.find(place) if place[0] in listed else None
                if slot and slot.waiting and slot != here:
                    return slot
        return board.next_waiting(self.order, self.recording, here)

    def _read_ahead(self) -> None:
        slot = self._following() if self.recording in self.session.corpus.recordings else None
        if slot and (recording := self.session.corpus.recordings[slot.recording]).file:
            self.session.pictures.get(recording.file, recording.seconds)

    def _edit(
        self, change: Callable[..., Any], *arguments: Any, tier: str | None = None, **options: Any
    ) -> bool:
        """Run an edit on a tier, by default the current one. A refusal shows above the timeline."""
        self.timeline.banner.clear()
        try:
            if self.tier not in self.session.corpus.by_tier:
                raise TenorError("Add a tier first, with the + on the right.")
            if None in arguments:
                raise TenorError(
                    key_names("Select a segment first: click one, or press Alt and an arrow.")
                )
            change(self.session.editable(), self.board(tier), *arguments, **options)
        except TenorError as error:
            self.timeline.banner.show_error(str(error))
            return False
        self.session.changed.emit()
        return True

    def label(self, text: str, origin: Origin = "person") -> None:
        """Label the slot, then move to the next unlabelled one and play it."""
        slot, selection = self.slot, self.timeline.canvas.selection
        drawn = selection and (slot is None or slot.span != selection)
        if selection and drawn and self.recording is not None:
            slot = Slot(self.recording, *selection)
            slot = self.board().find(slot.place) or slot
            self._place, following = slot.place, None
        else:
            following = self._following() if slot else None
        # The next clip starts before the label is stored, so the disk never delays it.
        if following:
            self._show(following.place, play=True)
        if not self._edit(editing.label, slot, text, origin):
            if slot:
                self.go(slot.place)
        elif following and not (self.slot and self.slot.waiting):  # It was part of the same story.
            self.next_waiting()
        elif not (following or drawn):
            uncut = len(self.board().uncut(self.order))
            more = f" Yet to be cut: {counted(uncut, 'recording')}." if uncut else ""
            self.session.said.emit(f"Every segment in the list has a label.{more}")

    def accept(self) -> None:
        slot, selection = self.slot, self.timeline.canvas.selection
        if slot and selection in (None, slot.span) and (suggestion := self.suggestion(slot)):
            self.label(suggestion.label, "accepted")

    def write(self, slot: Slot | None, text: str, tier: str | None = None) -> None:
        self._edit(editing.label, slot, text, tier=tier)

    def remark(self, slot: Slot | None, tier: str | None = None, **changes: Any) -> None:
        self._edit(editing.remark, slot, tier=tier, **changes)

    def toggle_unsure(self) -> None:
        slot = self.slot
        self.remark(slot, unsure=not (slot and slot.own and slot.own.unsure))

    def add(self) -> None:
        start, end = self.timeline.canvas.selection or (0, 0)
        if self._edit(editing.add, self.recording, start, end) and self.recording is not None:
            self.go((self.recording, start, end), seek=False)
            if self.board().words:
                self.typing_wanted.emit()

    def move(self, start: float | None, end: float | None) -> None:
        """Move the current segment's edges. None leaves an edge where it is."""
        slot = self.slot
        old = (slot and slot.span) or (0, 0)
        start, end = old[0] if start is None else start, old[1] if end is None else end
        if self._edit(editing.move, slot, start, end) and slot:
            self.go((slot.recording, start, end), seek=False)

    def split(self) -> None:
        slot, at = self.slot, self.timeline.canvas.time
        if self.recording is not None:
            slots = self.board().slots(self.recording)
            slot = next(
                (s for s in (slot, *slots) if s and s.span and s.span[0] < at < s.span[1]), slot
            )
        if self._edit(editing.split, slot, at) and slot:
            self.go((slot.recording, slot.start, at), seek=False)

    def merge(self) -> None:
        slot = self.slot
        slots = self.board().slots(slot.recording) if slot else []
        following = slots[slots.index(slot) + 1 :] if slot else []
        if slot and not following:
            self.timeline.banner.show_error("There is no later segment to merge with.")
        elif self._edit(editing.merge, slot, following[0] if following else None) and slot:
            end = max(slot.end or 0, following[0].end or 0)
            self.go((slot.recording, slot.start, end), seek=False)

    def delete(self) -> None:
        if self._edit(editing.delete, self.slot):
            self.timeline.canvas.select(None)

    def step(self, direction: int) -> None:
        """Go to the next or the previous segment, and play it."""
        if self.recording is None:
            return
        board, time = self.board(), self.timeline.canvas.time
        if (here := self.slot) is None:  # Go on from the cursor.
            passed = (
                s
                for s in board.slots(self.recording)[::-direction]
                if ((s.start or 0) - time) * direction < 0
            )
            here = next(passed, None)
        others = round_from(self.order, self.recording, direction)
        if slot := next(board.walk(others, self.recording, here, direction), here):
            self.go(slot.place, play=True)

    def next_waiting(self) -> None:
        if slot := self._following():
            self.go(slot.place, play=True)

    def step_recording(self, direction: int) -> None:
        if self.recording in self.order:
            self.open(self.order[(self.order.index(self.recording) + direction) % len(self.order)])

    def step_tier(self, direction: int) -> None:
        names = list(self.session.corpus.by_tier)
        if self.tier in names:
            self.choose_tier(names[(names.index(self.tier) + direction) % len(names)])

    def play_selection(self) -> None:
        self.timeline.play(*self.timeline.canvas.selection or (0, None))

    def zoom_to_selection(self) -> None:
        canvas = self.timeline.canvas
        start, end = canvas.selection or (0, canvas.seconds)
        canvas.show_span(start - (end - start) / 4, end + (end - start) / 4)
