"""The last seconds, as a trail through valence and arousal."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QSize, Qt

from tenor.core.live.scene import TRAIL_SECONDS, Scene
from tenor.gui import theme
from tenor.gui.widgets.plots import Plot

_SHADES = 6
"""The trail fades in this many steps."""


class Trail(Plot):
    """`magnified` enlarges it, for a lecture room."""

    def __init__(self) -> None:
        super().__init__("Valence and arousal")
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.scene_shown, self.magnified = Scene(), 1.0
        self._pieces = [pg.PlotCurveItem(antialias=True) for _ in range(_SHADES)]
        self._head = pg.ScatterPlotItem()
        self.box.setLimits(xMin=-1.15, xMax=1.15, yMin=-1.15, yMax=1.15)
        self.show_all()

    def minimumSizeHint(self) -> QSize:
        return QSize(180, 150)

    def sizeHint(self) -> QSize:
        return self.minimumSizeHint()

    def show_all(self) -> None:
        self.setRange(xRange=(-1.15, 1.15), yRange=(-1.15, 1.15), padding=0)

    def draw(self) -> None:
        colours, font = theme.colours, self.font()
        font.setPixelSize(round(11 * self.magnified))
        self.box.setBackgroundColor(theme.blend(colours.card, colours.raised, 0.5))
        for side, name, angle in (("bottom", "valence", 0), ("left", "arousal", 90)):
            axis = self.getAxis(side)
            axis.setTicks([[(-0.9, "low"), (0.9, "high")], []])
            axis.setTickFont(font)
            axis.setLabel(name, color=colours.muted, **{"font-size": f"{font.pixelSize()}px"})
            self.addItem(pg.InfiniteLine(0, angle, colours.line))
        for i, piece in enumerate(self._pieces, 1):
            ink = theme.blend(colours.raised, colours.accent, i / _SHADES)
            piece.setPen(pg.mkPen(ink, width=(1 + 3 * i / _SHADES) * self.magnified))
            self.addItem(piece)
        self._head.setPen(pg.mkPen(colours.card, width=2))
        self._head.setBrush(colours.accent)
        self._head.setSize(14 * self.magnified)
        self.addItem(self._head)

    def advance(self) -> None:
        trail = np.array(list(self.scene_shown.trail)[::-3][::-1]).reshape(-1, 3)
        ages = np.arange(_SHADES, -1, -1) * TRAIL_SECONDS / _SHADES
        cuts = np.searchsorted(trail[:, 0], self.scene_shown.now - ages)
        for piece, start, stop in zip(self._pieces, cuts, cuts[1:], strict=False):
            piece.setData(*trail[start : stop + 1, 1:].T)
        self._head.setData(pos=trail[-1:, 1:])

    def tip_at(self, at: QPointF) -> str:
        valence, arousal = self.box.mapSceneToView(at).toTuple()
        return f"valence {valence:+.1f}, arousal {arousal:+.1f}"
