"""The map's points. A drag draws round some, and with the right button, pans."""

from html import escape

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, Qt, Signal
from PySide6.QtGui import QContextMenuEvent, QKeyEvent, QMouseEvent

from tenor.core.display.item_map import inside
from tenor.core.runtime.arrays import Floats
from tenor.gui import theme
from tenor.gui.widgets.pictures import offer_to_save
from tenor.gui.widgets.plots import REACH, Plot

_NEIGHBOURS, _MOST_NAMED = 10, 16
_ARROWS = {
    Qt.Key.Key_Left: (-1, 0),
    Qt.Key.Key_Right: (1, 0),
    Qt.Key.Key_Up: (0, 1),
    Qt.Key.Key_Down: (0, -1),
}


class MapPlot(Plot):
    """`picked` carries the numbers of points, and whether to play the first at once.

    The arrows walk from point to point, Enter takes one with its neighbours, and Escape clears.
    """

    picked = Signal(object, bool)

    def __init__(self) -> None:
        super().__init__("Map of the items")
        self.setMinimumSize(220, 140)
        self.viewport().setCursor(Qt.CursorShape.CrossCursor)
        for side in ("left", "bottom"):
            self.hideAxis(side)
        self.points: Floats = np.zeros((0, 2))
        self.names: list[str] = []
        self.values: list[str] = []
        self.colours: dict[str, str] = {}
        self.chosen: list[int] = []
        self._drag: list[QPointF] = []
        self._lasso, self._rings = pg.PlotCurveItem(), pg.ScatterPlotItem(pen=None)
        self._legend = self.addLegend(offset=(-1, 1), verSpacing=-8)
        self._legend.setAcceptedMouseButtons(Qt.MouseButton.NoButton)

    def show_points(self, points: Floats, names: list[str], advice: str) -> None:
        """`points` has shape (items, 2), from 0 to 1."""
        self.points, self.names, self.advice = points, names, "" if names else advice
        self.chosen = []
        self.colour([""] * len(points), {})
        self.show_all()

    def colour(self, values: list[str], colours: dict[str, str]) -> None:
        self.values, self.colours = values, colours
        self.redraw()

    def show_all(self) -> None:
        # The room at the right is the legend's.
        self.setRange(xRange=(-0.03, 1.25), yRange=(-0.04, 1.04), padding=0)

    def draw(self) -> None:
        values, ink = np.array(self.values), theme.colours
        size = float(np.clip(np.sqrt(self.width() * self.height() / max(len(values), 1)) / 3, 2, 9))
        self._lasso.setPen(pg.mkPen(ink.text, style=Qt.PenStyle.DashLine))
        self._rings.setBrush(ink.text)
        self._rings.setSize(size + 4)
        self._rings.setData(pos=self.points[self.chosen])
        self.addItem(self._rings)
        self._legend.clear()
        self._legend.setLabelTextColor(ink.text)
        for i, name in enumerate(dict.fromkeys(["", *self.colours, *self.values])):
            # Small, so that an item with no label is not taken for one of a grey class.
            own = size if name or not self.colours else 0.6 * size
            brush = self.colours.get(name, ink.line)
            dots = pg.ScatterPlotItem(
                pos=self.points[values == name], pen=None, brush=brush, size=own
            )
            self.addItem(dots)
            if name in self.colours and i <= _MOST_NAMED:
                self._legend.addItem(dots, escape(name[:24]))
        self.addItem(self._lasso)

    def places(self) -> Floats:
        return self.pixels_of(self.points)

    def _nearest(self, at: QPointF) -> list[int]:
        distances = np.hypot(*(self.places() - at.toTuple()).T)
        return [int(distances.argmin())] * bool(distances.min() < REACH)

    def tip_at(self, at: QPointF) -> str:
        return "".join(f"{self.names[i]}\n{self.values[i]}".strip() for i in self._nearest(at))

    def _pick(self, numbers: list[int], *, play: bool = False) -> None:
        self.chosen = numbers
        self._rings.setData(pos=self.points[numbers])
        self.picked.emit(numbers, play)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._drag = [event.position()]

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if not self._drag:
            return
        self._drag.append(event.position())
        trace = np.array([self.box.mapSceneToView(at).toTuple() for at in self._drag])
        if event.buttons() & Qt.MouseButton.RightButton:
            self.box.translateBy(trace[-2] - trace[-1])
        else:
            self._lasso.setData(*trace.T)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        outline = np.array([at.toTuple() for at in (*self._drag, event.position())])
        self._drag, moved = [], np.ptp(outline, axis=0).max() > 4
        self._lasso.setData([], [])
        if not len(self.points):
            return
        if event.button() == Qt.MouseButton.RightButton:
            if not moved:
                offer_to_save(self, event.globalPosition().toPoint())
        elif moved:
            self._pick(inside(self.places(), outline).tolist())
        else:
            self._pick(self._nearest(event.position()), play=True)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        """The right button pans, so its menu waits for a release without a drag."""
        if event.reason() != QContextMenuEvent.Reason.Mouse:
            super().contextMenuEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = Qt.Key(event.key())
        if not len(self.points) or key not in (*_ARROWS, Qt.Key.Key_Return, Qt.Key.Key_Escape):
            event.ignore()
            return
        offsets = self.points - (self.points[self.chosen[0]] if self.chosen else 0.5)
        distances = np.hypot(*offsets.T)
        if key in _ARROWS:
            ahead = np.flatnonzero(offsets @ _ARROWS[key] > 0.7 * distances)
            if ahead.size:
                self._pick([int(ahead[distances[ahead].argmin()])], play=True)
        else:
            self._pick(np.argsort(distances)[: _NEIGHBOURS * (key == Qt.Key.Key_Return)].tolist())
