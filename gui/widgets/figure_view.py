"""A figure that fills its room, in the theme's colours. Click a part of it, or use the arrows."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QHelpEvent,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPen,
    QResizeEvent,
)
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QAbstractScrollArea, QToolTip

from tenor.core.reports.drawing import Figure, Room
from tenor.gui import theme
from tenor.gui.widgets.basic import tip
from tenor.gui.widgets.pictures import renderer

Draw = Callable[[Room], Figure]
_BAR = 10
STEPS = {Qt.Key.Key_Up: -1, Qt.Key.Key_Left: -1, Qt.Key.Key_Down: 1, Qt.Key.Key_Right: 1}


class FigureView(QAbstractScrollArea):
    """`picked` carries a `Spot`."""

    picked = Signal(object)

    def __init__(self, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setFrameShape(self.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.verticalScrollBar().setSingleStep(20)
        self.draw: Draw | None = None
        self.figure: Figure | None = None
        self.spot: int | None = None
        self.advice, self._size = "", QSize()
        self._svg, self._colours = QSvgRenderer(), theme.colours

    def show_figure(self, draw: Draw | None, advice: str = "") -> None:
        self.draw, self.advice, self.spot = draw, advice, None
        self._redraw()

    def _redraw(self) -> None:
        self._colours, self._size = theme.colours, self.size()
        # Room is always left for a scroll bar, so that its coming does not change the figure.
        room = Room(max(self.width() - _BAR, 270), max(self.height(), 150), theme.ink())
        self.figure = self.draw(room) if self.draw else None
        if self.figure:
            self._svg = renderer(self.figure)
        needed = (self.figure.width, self.figure.height) if self.figure else (0, 0)
        wide = needed[0] > self.width()
        for bar, size, seen in (
            (self.horizontalScrollBar(), needed[0], self.width() - _BAR * wide),
            (self.verticalScrollBar(), needed[1], self.height() - _BAR * wide),
        ):
            bar.setRange(0, max(round(size) - seen, 0))
            bar.setPageStep(seen)
        self.viewport().update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        if self._size != self.size():
            self._redraw()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self._colours is not theme.colours:
            self._redraw()
        with QPainter(self.viewport()) as painter:
            if not self.figure:
                painter.setPen(QColor(theme.colours.muted))
                flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
                painter.drawText(self.viewport().rect().adjusted(30, 0, -30, 0), flags, self.advice)
                return
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.translate(-self._scrolled())
            self._svg.render(painter, QRectF(0, 0, self.figure.width, self.figure.height))
            if self.spot is not None:
                painter.setBrush(Qt.BrushStyle.NoBrush)
                painter.setPen(QPen(QColor(theme.colours.text), 1.5))
                painter.drawRoundedRect(QRectF(*self.figure.spots[self.spot].box), 4, 4)

    def pick(self, number: int) -> None:
        assert self.figure
        self.spot, spot = number, self.figure.spots[number]
        for i, bar in enumerate((self.horizontalScrollBar(), self.verticalScrollBar())):
            near, size = spot.box[i::2]
            bar.setValue(round(min(max(bar.value(), near + size - bar.pageStep()), near)))
        self.setAccessibleDescription(spot.title + f": {len(spot.items)}" * bool(spot.items))
        self.viewport().update()
        self.picked.emit(spot)

    def _scrolled(self) -> QPointF:
        return QPointF(self.horizontalScrollBar().value(), self.verticalScrollBar().value())

    def _spot_at(self, at: QPointF) -> int | None:
        at += self._scrolled()
        return self.figure.spot_at(at.x(), at.y()) if self.figure else None

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if (number := self._spot_at(event.position())) is not None:
            self.pick(number)

    def viewportEvent(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and self.figure:
            number = self._spot_at(QPointF(event.pos()))
            text = "" if number is None else self.figure.spots[number].title
            QToolTip.showText(event.globalPos(), tip(text), self)
            return True
        return super().viewportEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self.figure and self.figure.spots and (step := STEPS.get(Qt.Key(event.key()))):
            self.pick(0 if self.spot is None else (self.spot + step) % len(self.figure.spots))
        else:
            super().keyPressEvent(event)
