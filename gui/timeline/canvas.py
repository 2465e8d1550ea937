"""Tracks on one time axis. The wheel zooms, Shift+wheel pans, a click seeks, a drag selects."""

from collections.abc import Sequence

from PySide6.QtCore import QEvent, QLineF, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QHelpEvent,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPen,
    QPixmap,
    QWheelEvent,
)
from PySide6.QtWidgets import QToolTip, QWidget

from tenor.core.runtime.media import clock
from tenor.gui import theme
from tenor.gui.timeline.axis import Axis, Track
from tenor.gui.widgets.basic import tip

_LEFT, _GAP, _RULER = 66, 4, 20
_NARROWEST_SECONDS = 0.02
_CENTRE = Qt.AlignmentFlag.AlignCenter


class Canvas(QWidget):
    """Signals:
    viewed: the span in view changed.
    sought: the user put the cursor at a time.
    selected: the user finished dragging out `selection`, over the given track.
    """

    viewed = Signal()
    sought = Signal(float)
    selected = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Timeline")
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMouseTracking(True)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.tracks: Sequence[Track] = ()
        self.seconds, self.start, self.end = 1.0, 0.0, 1.0
        self.time = 0.0
        self.selection: tuple[float, float] | None = None
        self.borders: Sequence[float] = ()
        self.right_margin = 8
        self._drawn: tuple[object, QPixmap] | None = None
        self._held: tuple[QPointF, Track | None, bool] | None = None

    @property
    def axis(self) -> Axis:
        return Axis(self.start, self.end, _LEFT, max(self.width() - _LEFT - self.right_margin, 10))

    def set_tracks(self, tracks: Sequence[Track]) -> None:
        self.tracks = tracks
        self.setMinimumHeight(sum(track.height + _GAP for track in tracks) + _RULER)
        self.redraw()

    def redraw(self) -> None:
        """Call this when what a track shows has changed."""
        self._drawn = None
        self.update()

    def boxes(self) -> list[tuple[Track, QRectF]]:
        spare = max(self.height() - self.minimumHeight(), 0)
        shares = sum(track.stretch for track in self.tracks) or 1
        found, top = [], 0
        for track in self.tracks:
            height = track.height + spare * track.stretch // shares
            found.append((track, QRectF(_LEFT, top, self.axis.width, height)))
            top += height + _GAP
        return found

    def _under(self, at: QPointF) -> tuple[Track, QRectF] | None:
        return next((e for e in self.boxes() if e[1].top() <= at.y() <= e[1].bottom()), None)

    def show_span(self, start: float, end: float) -> None:
        length = min(max(end - start, _NARROWEST_SECONDS), self.seconds)
        self.start = min(max(start, 0), self.seconds - length)
        self.end = self.start + length
        self.update()
        self.viewed.emit()

    def zoom(self, factor: float, about: float | None = None) -> None:
        """Multiply the length in view, keeping one time, by default the cursor's, in its place."""
        if about is None:
            about = (
                self.time if self.start <= self.time <= self.end else (self.start + self.end) / 2
            )
        factor = max(factor, _NARROWEST_SECONDS / (self.end - self.start))
        self.show_span(about + (self.start - about) * factor, about + (self.end - about) * factor)

    def pan(self, share: float) -> None:
        shift = share * (self.end - self.start)
        self.show_span(self.start + shift, self.end + shift)

    def keep_in_view(self, start: float, end: float) -> None:
        if start < self.start or end > self.end:
            length = max(self.end - self.start, 1.3 * (end - start))
            self.show_span(start - 0.1 * length, start + 0.9 * length)

    def set_time(self, seconds: float) -> None:
        self.time = min(max(seconds, 0), self.seconds)
        self.update()

    def select(self, span: tuple[float, float] | None) -> None:
        self.selection = span
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        axis, colours = self.axis, theme.colours
        state = axis, self.height(), colours, self.devicePixelRatio()
        if not self._drawn or self._drawn[0] != state:
            self._drawn = state, self._tracks_drawn(axis)
        foot = self.height() - _RULER - _GAP
        with QPainter(self) as painter:
            painter.drawPixmap(0, 0, self._drawn[1])
            if self.hasFocus():
                painter.fillRect(QRectF(_LEFT, foot + 2, axis.width, 1), QColor(colours.accent))
            painter.setClipRect(area := QRectF(_LEFT, 0, axis.width, foot))
            if self.selection:
                wash = QColor(colours.accent)
                wash.setAlpha(45)
                painter.setPen(QColor(colours.accent))
                painter.setBrush(wash)
                painter.drawRect(axis.box(*self.selection, area.adjusted(0, -1, 0, 1)))
            if self.start <= self.time <= self.end:
                painter.fillRect(QRectF(axis.x(self.time) - 1, 0, 3, foot), QColor(0, 0, 0, 110))
                painter.fillRect(QRectF(axis.x(self.time), 0, 1, foot), Qt.GlobalColor.white)

    def _tracks_drawn(self, axis: Axis) -> QPixmap:
        image = QPixmap(self.size() * self.devicePixelRatio())
        image.setDevicePixelRatio(self.devicePixelRatio())
        image.fill(QColor(theme.colours.card))
        font = self.font()
        font.setPixelSize(11)
        with QPainter(image) as painter:
            painter.setFont(font)
            painter.setPen(QColor(theme.colours.muted))
            foot = 0.0
            for track, box in self.boxes():
                name = painter.fontMetrics().elidedText(
                    track.title, Qt.TextElideMode.ElideRight, 62
                )
                painter.drawText(
                    QRectF(0, box.top(), 62, box.height()), Qt.AlignmentFlag.AlignVCenter, name
                )
                track.paint_margins(painter, box)
                painter.save()
                painter.setClipRect(box)
                track.paint(painter, box, axis)
                painter.restore()
                foot = box.bottom() if track.stretch else foot
            self._draw_ruler(painter, axis)
            seen = [axis.x(each) for each in self.borders if self.start < each < self.end]
            if len(seen) < axis.width / 14:
                painter.setPen(QPen(QColor("#9AA3AD"), 1, Qt.PenStyle.DashLine))
                painter.drawLines([QLineF(x, 0, x, foot) for x in seen])
        return image

    def _draw_ruler(self, painter: QPainter, axis: Axis) -> None:
        top = self.height() - _RULER
        times, decimals = axis.ticks()
        short = self.seconds < 60
        unit = "time, s" if short else "min:s" if self.seconds < 3600 else "h:min:s"
        painter.drawText(QRectF(0, top + 3, 60, _RULER - 3), Qt.AlignmentFlag.AlignVCenter, unit)
        for seconds in times:
            x = axis.x(seconds)
            painter.drawLine(QLineF(x, top - 2, x, top + 2))
            text = f"{seconds:.{decimals}f}" if short else clock(seconds, decimals)
            if x + painter.fontMetrics().horizontalAdvance(text) / 2 <= self.width():
                painter.drawText(QRectF(x - 40, top + 3, 80, _RULER - 3), _CENTRE, text)

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent):
            under = self._under(at := QPointF(event.pos()))
            text = under and (
                under[0].tip(at, under[1], self.axis) if at.x() >= _LEFT else under[0].title
            )
            QToolTip.showText(event.globalPos(), tip(text or ""), self)
            return True
        return super().event(event)

    def wheelEvent(self, event: QWheelEvent) -> None:
        turn = event.angleDelta()
        if event.modifiers() & Qt.KeyboardModifier.ShiftModifier or abs(turn.x()) > abs(turn.y()):
            self.pan(-(turn.x() or turn.y()) / 1200)
        else:
            self.zoom(0.8 ** (turn.y() / 120), self._time_at(event.position()))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """The arrows move the cursor, and with Shift select; + and - zoom."""
        key = Qt.Key(event.key())
        step = (self.end - self.start) / 100
        moves = {Qt.Key.Key_Left: -step, Qt.Key.Key_Right: step}
        moves |= {Qt.Key.Key_Home: -self.seconds, Qt.Key.Key_End: self.seconds}
        if key in moves:
            anchor = max(self.selection or [self.time], key=lambda edge: abs(edge - self.time))
            self.set_time(self.time + moves[key])
            self.keep_in_view(self.time, self.time)
            if event.modifiers() & Qt.KeyboardModifier.ShiftModifier and anchor != self.time:
                self.select((min(anchor, self.time), max(anchor, self.time)))
                self.selected.emit(None)
            self.sought.emit(self.time)
        elif key in (Qt.Key.Key_Plus, Qt.Key.Key_Equal, Qt.Key.Key_Minus):
            self.zoom(2 if key == Qt.Key.Key_Minus else 0.5)
        else:
            super().keyPressEvent(event)

    def _time_at(self, at: QPointF) -> float:
        return min(max(self.axis.time(at.x()), 0), self.seconds)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        under = self._under(at := event.position())
        track = under[0] if under else None
        left = event.button() == Qt.MouseButton.LeftButton
        self._held = at, track, bool(left and track and track.press(at, self.axis))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        at = event.position()
        if not self._held:
            under = self._under(at)
            grips = under and under[0].grips(at, self.axis)
            self.setCursor(Qt.CursorShape.SizeHorCursor if grips else Qt.CursorShape.ArrowCursor)
            return
        began, track, taken = self._held
        if track and taken:
            track.drag(at, self.axis)
        elif not event.buttons() & Qt.MouseButton.LeftButton:
            self.pan((began.x() - at.x()) / self.axis.width)
            self._held = at, track, False
        elif abs(at.x() - began.x()) > 3:
            a, b = sorted([self._time_at(began), self._time_at(at)])
            self.select((a, b) if b > a else None)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        held, self._held = self._held, None
        if not held or event.button() != Qt.MouseButton.LeftButton:
            return
        began, track, taken = held
        if track and taken:
            track.release()
        elif abs(event.position().x() - began.x()) > 3 and self.selection:
            self.set_time(self.selection[0])
            self.sought.emit(self.time)
            self.selected.emit(track)
        else:
            self.select(None)
            self.set_time(self._time_at(began))
            self.sought.emit(self.time)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if under := self._under(event.position()):
            under[0].double_click(event.position(), self.axis)
