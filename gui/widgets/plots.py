"""Plots with axes, by pyqtgraph. The wheel zooms, a drag pans, and a double click shows it all."""

from html import escape
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QContextMenuEvent,
    QHelpEvent,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QResizeEvent,
    QWheelEvent,
)
from PySide6.QtWidgets import QToolTip

from tenor.core.reports.charts import ROW_PIXELS, Box, Chart, Line, Note, Plotted
from tenor.core.reports.drawing import readable_on
from tenor.gui import theme
from tenor.gui.widgets.basic import tip
from tenor.gui.widgets.figure_view import STEPS
from tenor.gui.widgets.pictures import offer_to_save

REACH = 12
"""How near, in pixels, the pointer must be to a point."""


class Plot(pg.PlotWidget):  # type: ignore[misc]
    """With `advice`, that is shown in place of the plot. `draw` makes its items, in the theme."""

    def __init__(self, name: str) -> None:
        super().__init__(enableMenu=False)
        self.setAccessibleName(name)
        self.setAntialiasing(True)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.hideButtons()
        self.box = self.getViewBox()
        self.advice = ""
        self._theme: theme.Colours | None = None

    def draw(self) -> None:
        raise NotImplementedError

    def show_all(self) -> None:
        self.box.autoRange()

    def tip_at(self, at: QPointF) -> str:
        return ""

    def pixels_of(self, points: np.ndarray) -> np.ndarray:
        """Return where points of shape (points, 2) lie in the widget."""
        ends = (self.box.mapViewToScene(QPointF(k, k)) for k in (0, 1))
        origin, unit = (np.array(each.toTuple()) for each in ends)
        return origin + points * (unit - origin)

    def redraw(self) -> None:
        colours = self._theme = theme.colours
        self.setBackground(colours.card)
        for axis in map(self.getAxis, ("left", "bottom")):
            axis.setStyle(tickLength=0)
            axis.setPen(colours.line)
            axis.setTextPen(colours.muted)
        self.clear()
        self.draw()
        self.viewport().update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self._theme is not theme.colours:
            self.redraw()
        if not self.advice:
            super().paintEvent(event)
            return
        with QPainter(self.viewport()) as painter:
            painter.fillRect(self.rect(), QColor(theme.colours.card))
            painter.setPen(QColor(theme.colours.muted))
            flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
            painter.drawText(self.rect().adjusted(12, 0, -12, 0), flags, self.advice)

    def viewportEvent(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent):
            text = "" if self.advice else self.tip_at(QPointF(event.pos()))
            QToolTip.showText(event.globalPos(), tip(text), self)
            return True
        return bool(super().viewportEvent(event))

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.show_all()

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        if not self.advice:
            offer_to_save(self, event.globalPos())


class ChartView(Plot):
    """`picked` carries a `Box`, which is chosen by a click or with the arrows."""

    picked = Signal(object)

    def __init__(self, name: str) -> None:
        self.plotted: Plotted | None = None
        self.chart: Chart | None = None
        self._chosen: int | None = None
        self._outline: Any = None
        super().__init__(name)

    def show_chart(self, plotted: Plotted | None, advice: str = "") -> None:
        self.plotted, self.advice, self._chosen = plotted, "" if plotted else advice or " ", None
        self.redraw()
        self.show_all()

    def draw(self) -> None:
        chart = self.chart = self.plotted(theme.ink()) if self.plotted else None
        if not chart:
            return
        muted, metrics = theme.colours.muted, self.fontMetrics()
        self.setTitle(escape(chart.heading), color=muted, justify="left", size="9pt")
        self.getPlotItem().titleLabel.setMinimumWidth(0)
        for side, scale in (("bottom", chart.x), ("left", chart.y)):
            cut = Qt.TextElideMode.ElideRight
            ticks = [(at, metrics.elidedText(text, cut, 160)) for at, text in scale.ticks]
            self.getAxis(side).setTicks([ticks, []])
            self.getAxis(side).setLabel(escape(scale.label) or None, color=muted)
        names = max(metrics.horizontalAdvance(text) for _, text in ticks)
        self.getAxis("left").setWidth(names + 14 + 18 * bool(chart.y.label))
        self.showGrid(y=not chart.rows, alpha=0.5)
        self.box.setLimits(xMin=chart.x.low, xMax=chart.x.high, yMin=chart.y.low, yMax=chart.y.high)
        if chart.boxes:
            x0, y0, x1, y1, colours = zip(*(box[:5] for box in chart.boxes), strict=True)
            bars = pg.BarGraphItem(x0=x0, y0=y0, x1=x1, y1=y1, brushes=colours, pen=pg.mkPen(None))
            self.addItem(bars)
        for line in chart.lines:
            self._draw_line(line)
        inside = (
            Note((b.left + b.right) / 2, (b.bottom + b.top) / 2, b.text, readable_on(b.colour))
            for b in chart.boxes
        )
        for x, y, text, colour, (across, up) in (*inside, *chart.notes):
            if text:
                self.addItem(
                    note := pg.TextItem(text, colour, anchor=(0.5 - across / 2, 0.5 + up / 2))
                )
                note.setPos(x, y)
        self.addItem(outline := pg.PlotCurveItem(pen=pg.mkPen(theme.colours.text, width=2)))
        self._outline = outline

    def _draw_line(self, line: Line) -> None:
        x, y = np.array(line.points).T
        if line.band:
            (wash := QColor(line.colour)).setAlphaF(0.18)
            edges = (pg.PlotCurveItem(x, ends) for ends in np.array(line.band).T)
            self.addItem(pg.FillBetweenItem(*edges, wash))
        self.addItem(
            pg.PlotCurveItem(x, y, pen=pg.mkPen(line.colour, width=line.width), antialias=True)
        )
        if line.tips:
            self.addItem(pg.ScatterPlotItem(x, y, size=7, pen=None, brush=line.colour))

    def show_all(self) -> None:
        """Of more rows than fit, the first are shown, and the wheel scrolls."""
        if chart := self.chart:
            rows = (self.height() - 70) / ROW_PIXELS if chart.rows else np.inf
            low = max(chart.y.low, chart.y.high - max(rows, 2))
            self.setRange(xRange=chart.x[1:3], yRange=(low, chart.y.high), padding=0)

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        super().resizeEvent(event)
        if event:
            self.show_all()

    def wheelEvent(self, event: QWheelEvent) -> None:
        if (
            self.chart
            and np.ptp(self.box.viewRange()[1]) < self.chart.y.high - self.chart.y.low - 1e-6
            and self.chart.rows
        ):
            self.box.translateBy(y=event.angleDelta().y() / 60)
        else:
            super().wheelEvent(event)

    def _box_at(self, at: QPointF) -> Box | None:
        x, y = self.box.mapSceneToView(at).toTuple()
        boxes = self.chart.boxes if self.chart else ()
        under = (b for b in boxes if b.left <= x <= b.right and b.bottom <= y <= b.top)
        return next((each for each in under if each.tip), None)

    def tip_at(self, at: QPointF) -> str:
        for line in self.chart.lines if self.chart else ():
            distances = np.hypot(*(self.pixels_of(np.array(line.points)) - at.toTuple()).T)
            if line.tips and distances.min() < REACH:
                return line.tips[distances.argmin()]
        return box.tip if (box := self._box_at(at)) else ""

    def _pickable(self) -> list[Box]:
        return [each for each in self.chart.boxes if each.items is not None] if self.chart else []

    def pick(self, number: int) -> None:
        self._chosen, box = number, self._pickable()[number]
        left, bottom, right, top = box[:4]
        self._outline.setData([left, right, right, left, left], [top, top, bottom, bottom, top])
        seen = QRectF(self.box.viewRect())
        self.box.translateBy(y=max(top - seen.bottom(), 0) + min(bottom - seen.top(), 0))
        self.setAccessibleDescription(box.tip)
        self.picked.emit(box)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        super().mousePressEvent(event)
        if (box := self._box_at(event.position())) and box.items is not None:
            self.pick(self._pickable().index(box))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if (count := len(self._pickable())) and (step := STEPS.get(Qt.Key(event.key()))):
            self.pick(0 if self._chosen is None else (self._chosen + step) % count)
        else:
            event.ignore()
