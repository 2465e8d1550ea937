"""A figure that fills its room, in the theme's colours. Click a part of it, or use the arrows."""

from collections.abc import Callable

from PySide6.QtCore import QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPen, QResizeEvent
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QAbstractScrollArea

from tenor.core.reports.drawing import Figure, Ink
from tenor.core.reports.figures import Room
from tenor.gui import theme
from tenor.gui.experiment.pictures import renderer

Draw = Callable[[Room], Figure]
_BAR = 10
_STEPS = {Qt.Key.Key_Up: -1, Qt.Key.Key_Left: -1, Qt.Key.Key_Down: 1, Qt.Key.Key_Right: 1}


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
        colours = self._colours = theme.colours
        ink = Ink(*(getattr(colours, name) for name in ("card", *Ink._fields[1:])))
        # Room is always left for the scroll bar, so that its coming does not change the figure.
        self._size = self.size()
        size = self._size - QSize(_BAR, 0)
        room = Room(max(size.width(), 320), max(size.height(), 170), ink)
        self.figure = self.draw(room) if self.draw else None
        if self.figure:
            self._svg = renderer(self.figure)
        bar = self.verticalScrollBar()
        bar.setRange(0, max(round(self.figure.height) - size.height(), 0) if self.figure else 0)
        bar.setPageStep(size.height())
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
            painter.translate(0, -self.verticalScrollBar().value())
            self._svg.render(painter, QRectF(0, 0, self.figure.width, self.figure.height))
            if self.spot is not None:
                painter.setPen(QPen(QColor(theme.colours.text), 1.5))
                painter.drawRoundedRect(QRectF(*self.figure.spots[self.spot].box), 4, 4)

    def pick(self, number: int) -> None:
        assert self.figure
        self.spot, spot = number, self.figure.spots[number]
        bar, (_, top, _, height) = self.verticalScrollBar(), spot.box
        bar.setValue(round(min(max(bar.value(), top + height - bar.pageStep()), top)))
        self.setAccessibleDescription(f"{spot.title}: {len(spot.items)}")
        self.viewport().update()
        self.picked.emit(spot)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        at = event.position() + QPointF(0, self.verticalScrollBar().value())
        if self.figure and (number := self.figure.spot_at(at.x(), at.y())) is not None:
            self.pick(number)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self.figure and self.figure.spots and (step := _STEPS.get(Qt.Key(event.key()))):
            self.pick(0 if self.spot is None else (self.spot + step) % len(self.figure.spots))
        else:
            super().keyPressEvent(event)
