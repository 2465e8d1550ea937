"""A tier on the timeline: click a segment to choose it, drag an edge to move it."""

from collections.abc import Mapping, Sequence
from functools import partial

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QPainter

from tenor.core.annotation.board import Slot
from tenor.core.annotation.editing import SHORTEST
from tenor.core.project.records import folded
from tenor.gui import theme
from tenor.gui.annotate.desk import Desk
from tenor.gui.timeline.axis import Axis
from tenor.gui.timeline.spans import Mark, SpanTrack

_GRIP = 5


def _mark(desk: Desk, tier: str, colours: Mapping[str, str], seconds: float, slot: Slot) -> Mark:
    start, end = slot.span or (0, seconds)
    text, colour, tentative = slot.text, colours.get(folded(slot.text), ""), False
    if slot.disputed:
        text, colour, tentative = "disputed", theme.colours.wrong, True
    elif not text and tier == desk.tier and (guess := desk.suggestion(slot)):
        text = f"{guess.label}?" + (f" {guess.confidence:.0%}" if guess.confidence else "")
        colour, tentative = colours.get(folded(guess.label), ""), True
    if slot.own and (slot.own.unsure or slot.own.note):
        text = f"{text}{' (unsure)' * slot.own.unsure}{' *' * bool(slot.own.note)}"
    return Mark(start, end, text, colour, tentative, slot.place)


class TierTrack(SpanTrack):
    def __init__(self, desk: Desk, tier: str) -> None:
        super().__init__(tier)
        self._desk = desk
        self._shown: tuple[object, ...] = (None, None, None, None)
        self._slots: Sequence[Slot] = ()
        self._dragged: tuple[Mark, bool] | None = None

    def show_slots(self, slots: Sequence[Slot], colours: Mapping[str, str], seconds: float) -> None:
        desk = self._desk
        state = slots, desk.suggestions, colours, seconds
        if (
            any(a is not b for a, b in zip(state[:2], self._shown, strict=False))
            or state[2:] != self._shown[2:]
        ):
            self._shown = state
            mark = partial(_mark, desk, self.title, colours, seconds)
            self._slots = own = [s for s in slots if s.start is not None or mark(s).text]
            ends = [seconds if each.end is None else each.end for each in own]
            self.set_spans([each.start or 0 for each in own], ends, lambda i: mark(own[i]))
        current = desk.slot if self.title == desk.tier else None
        self.chosen = next((i for i, each in enumerate(self._slots) if each is current), None)

    def paint(self, painter: QPainter, box: QRectF, axis: Axis) -> None:
        super().paint(painter, box, axis)
        if not self.count:
            painter.setPen(QColor(theme.colours.muted))
            advice = "Press Cut, or drag here, to make segments. A digit labels the whole recording"
            if self._desk.board(self.title).words:
                advice = "Drag here to make a segment and type its words"
            painter.drawText(box.adjusted(8, 8, 0, 0), advice)

    def paint_margins(self, painter: QPainter, box: QRectF) -> None:
        if self.title == self._desk.tier:
            painter.fillRect(
                QRectF(box.left() - 4, box.top(), 3, box.height()), QColor(theme.colours.accent)
            )

    def _edge(self, at: QPointF, axis: Axis) -> tuple[Mark, bool] | None:
        """Return the mark whose edge is under the pointer, and whether that is its end."""
        time = axis.time(at.x())
        near = map(self.mark, self.within(axis.time(at.x() - _GRIP), axis.time(at.x() + _GRIP)))
        edges = [
            (not mark.start <= time <= mark.end, abs(axis.x(edge) - at.x()), mark, is_end)
            for mark in near
            for is_end, edge in ((False, mark.start), (True, mark.end))
            if mark.key[1] is not None and axis.x(mark.end) - axis.x(mark.start) > 2 * _GRIP
        ]
        best = min(
            (each for each in edges if each[1] <= _GRIP), key=lambda each: each[:2], default=None
        )
        return best[2:] if best else None

    def grips(self, at: QPointF, axis: Axis) -> bool:
        return self._edge(at, axis) is not None

    def press(self, at: QPointF, axis: Axis) -> bool:
        self._dragged = self._edge(at, axis)
        mark = self._dragged[0] if self._dragged else self.mark_at(at.x(), axis)
        self._desk.choose_tier(self.title)
        if mark is None or mark.key[1] is None:
            return False
        self._desk.go(mark.key, play=not self._dragged, seek=False)
        return True

    def drag(self, at: QPointF, axis: Axis) -> None:
        if self._dragged:
            (mark, is_end), canvas = self._dragged, self._desk.timeline.canvas
            time = min(max(axis.time(at.x()), 0), canvas.seconds)
            start, end = min(time, mark.end - 2 * SHORTEST), max(time, mark.start + 2 * SHORTEST)
            canvas.select((mark.start, end) if is_end else (start, mark.end))

    def release(self) -> None:
        selection = self._desk.timeline.canvas.selection
        if self._dragged and selection and selection != self._dragged[0][:2]:
            self._desk.move(*selection)
        self._dragged = None

    def double_click(self, at: QPointF, axis: Axis) -> None:
        self._desk.typing_wanted.emit()
