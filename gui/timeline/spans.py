"""A track of labelled spans: a tier, speakers' turns, or a ribbon of predictions."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from tenor.core.runtime.media import clock
from tenor.gui import theme
from tenor.gui.timeline.axis import Axis, Track, shaded

_MOST_BOXES = 150


class Mark(NamedTuple):
    """`colour` may be empty; `tentative` draws an outline; `key` is the owner's to use."""

    start: float
    end: float
    text: str
    colour: str = ""
    tentative: bool = False
    key: Any = None


class SpanTrack(Track):
    """`mark` gives a mark by its number, and `chosen` is the number of the one to outline."""

    height = 30

    def __init__(self, title: str) -> None:
        self.title = title
        self.chosen: int | None = None
        self.set_marks(())

    def set_marks(self, marks: Sequence[Mark]) -> None:
        """Show marks, given in order of their starts."""
        self.set_spans([m.start for m in marks], [m.end for m in marks], marks.__getitem__)

    def set_spans(
        self, starts: list[float], ends: list[float], mark: Callable[[int], Mark]
    ) -> None:
        """As `set_marks`, making only those that are drawn. A tier may hold every word spoken."""
        self._starts, self._ends = np.array(starts, float), np.array(ends, float)
        self.count, self.mark = len(starts), cache(mark)

    def within(self, start: float, end: float) -> list[int]:
        return np.flatnonzero((self._ends >= start) & (self._starts <= end)).tolist()

    def mark_at(self, x: float, axis: Axis) -> Mark | None:
        """Return the shortest mark under a pixel, or else one within a few pixels of it."""
        near = self.within(axis.time(x), axis.time(x)) or self.within(
            axis.time(x - 4), axis.time(x + 4)
        )
        return min(map(self.mark, near), key=lambda m: m.end - m.start, default=None)

    def paint(self, painter: QPainter, box: QRectF, axis: Axis) -> None:
        colours = theme.colours
        painter.fillRect(box, theme.blend(colours.card, colours.window, 0.6))
        seen = self.within(axis.start, axis.end)
        if len(seen) > _MOST_BOXES:
            self._paint_crowd(painter, box, axis, seen)
            seen = [i for i in seen if i == self.chosen]
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, len(seen) < 40)
        for i in seen:
            self._paint_mark(painter, i, box, axis)

    def _paint_crowd(self, painter: QPainter, box: QRectF, axis: Axis, seen: list[int]) -> None:
        """Too many to draw one by one: give each column the colour of a mark that touches it."""
        edges = np.linspace(axis.start, axis.end, round(box.width()) + 1)
        last = np.maximum(np.searchsorted(self._starts[seen], edges[1:]) - 1, 0)
        covered = np.maximum.accumulate(self._ends[seen])[last] >= edges[:-1]
        covered &= self._starts[seen][last] < edges[1:]
        inks = {theme.colours.card: 0}
        names = (self.mark(seen[i]).colour or theme.colours.line for i in last.tolist())
        columns = covered * [inks.setdefault(name, len(inks)) for name in names]
        painter.drawImage(box, shaded(columns[None], [QColor(name).rgb() for name in inks]))

    def _paint_mark(self, painter: QPainter, number: int, box: QRectF, axis: Axis) -> None:
        mark, colours = self.mark(number), theme.colours
        shape = axis.box(mark.start, mark.end, box).adjusted(0.5, 1, -0.5, -1)
        shape.setWidth(max(shape.width(), 2))
        fill = QColor(mark.colour or colours.hover)
        pen = QPen(Qt.PenStyle.NoPen)
        if mark.tentative:
            pen = QPen(QColor(mark.colour or colours.muted), 1, Qt.PenStyle.DashLine)
            fill = theme.blend(colours.card, fill, 0.25)
        if number == self.chosen:
            pen = QPen(QColor(colours.text), 2)
        painter.setPen(pen)
        painter.setBrush(fill)
        if shape.width() < 24:
            painter.drawRect(shape)
            return
        painter.drawRoundedRect(shape, 3, 3)
        room, words = int(shape.width()) - 8, " ".join(mark.text[:300].split())
        text = painter.fontMetrics().elidedText(words, Qt.TextElideMode.ElideRight, room)
        painter.setPen(theme.ink_on(fill))
        painter.drawText(shape, Qt.AlignmentFlag.AlignCenter, text)

    def tip(self, at: QPointF, box: QRectF, axis: Axis) -> str:
        mark = self.mark_at(at.x(), axis)
        return (
            f"{clock(mark.start, 2)} to {clock(mark.end, 2)}\n{mark.text}".strip() if mark else ""
        )
