"""The current answer in words, as bars, and as a trail through valence and arousal."""

from collections.abc import Sequence

from PySide6.QtCore import QLineF, QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QFont, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from tenor.core.live.scene import TRAIL_SECONDS, Scene
from tenor.core.project.records import Class
from tenor.gui import theme

_CENTRE, _MIDDLE = Qt.AlignmentFlag.AlignCenter, Qt.AlignmentFlag.AlignVCenter
_ELIDE = Qt.TextElideMode.ElideRight


class Gauge(QWidget):
    """`zoom` enlarges the text, for a lecture room."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.scene = Scene()
        self.zoom = 1.0

    def lettering(self, pixels: float, bold: bool = False) -> QFont:
        font = self.font()
        font.setPixelSize(round(pixels * self.zoom))
        font.setBold(bold)
        return font


class Headline(Gauge):
    def __init__(self) -> None:
        super().__init__("Current answer")
        self.title = self.detail = self.colour = ""

    def show_text(self, title: str, detail: str = "", colour: str = "") -> None:
        if (title, detail, colour) != (self.title, self.detail, self.colour):
            self.title, self.detail, self.colour = title, detail, colour
            self.setAccessibleDescription(f"{title} {detail}")
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, box, radius = theme.colours, QRectF(self.rect()), 10 * self.zoom
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen if self.colour else QPen(QColor(colours.line), 2))
            painter.setBrush(QColor(self.colour or colours.card))
            painter.drawEllipse(QPointF(radius + 6, box.center().y()), radius, radius)
            box.setLeft(2 * radius + 14 + 10 * self.zoom)
            for text, font, ink in (
                (
                    self.title,
                    self.lettering(28, True),
                    colours.text if self.colour else colours.muted,
                ),
                (self.detail, self.lettering(15), colours.muted),
            ):
                painter.setFont(font)
                painter.setPen(QColor(ink))
                text = painter.fontMetrics().elidedText(text, _ELIDE, int(box.width()))
                painter.drawText(QPointF(box.left(), box.center().y() + 10 * self.zoom), text)
                box.setLeft(box.left() + painter.fontMetrics().horizontalAdvance(text) + 14)


class ClassBars(Gauge):
    """`picked` carries the number of a class that was clicked. With `keys`, each shows its key."""

    picked = Signal(int)

    def __init__(self) -> None:
        super().__init__("Class probabilities")
        self.classes: Sequence[Class] = ()
        self.keys = False

    @property
    def _pitch(self) -> float:
        return min(max(self.height() / max(len(self.classes), 1), 18), 38 * self.zoom)

    def _listed(self) -> list[int]:
        """Where there is no room for every class, the likeliest are shown."""
        chances = [-self.scene.bars.get(each.name, 0) for each in self.classes]
        ranked = sorted(range(len(chances)), key=chances.__getitem__)
        return sorted(ranked[: int(self.height() / self._pitch + 1e-6)])

    def minimumSizeHint(self) -> QSize:
        return QSize(180, 110)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        for number in self._listed()[int(event.position().y() / self._pitch) :][:1]:
            self.picked.emit(number)

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, pitch, zoom = theme.colours, self._pitch, self.zoom
        two_lines = pitch >= 30 * zoom
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setFont(self.lettering(min(12, pitch / zoom * 0.66)))
            for place, number in enumerate(self._listed()):
                each, line = self.classes[number], QRectF(0, place * pitch, self.width(), pitch)
                share = self.scene.bars.get(each.name, 0)
                if self.keys:
                    side = min(pitch - 3, 24 * zoom)
                    key = QRectF(0, line.center().y() - side / 2, side, side)
                    _fill(painter, key, each.colour)
                    painter.setPen(theme.ink_on(each.colour))
                    painter.drawText(key, _CENTRE, each.key)
                    line.setLeft(side + 8)
                thick = 8 * zoom if two_lines else 3
                bar = QRectF(line.left(), line.bottom() - thick - pitch / 7, line.width(), thick)
                line.setBottom(bar.top())
                _fill(painter, bar, colours.raised)
                bar.setWidth(max(bar.width() * share, thick))
                _fill(painter, bar, each.colour)
                room = int(line.width() - 42 * zoom)
                painter.setPen(QColor(colours.text))
                painter.drawText(
                    line, _MIDDLE, painter.fontMetrics().elidedText(each.name, _ELIDE, room)
                )
                painter.setPen(QColor(colours.muted))
                painter.drawText(line, _MIDDLE | Qt.AlignmentFlag.AlignRight, f"{share:.0%}")


def _fill(painter: QPainter, box: QRectF, colour: str) -> None:
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(QColor(colour))
    painter.drawRoundedRect(box, 4, 4)


class Trail(Gauge):
    """`advice` says why there is no trail, where there is none."""

    def __init__(self) -> None:
        super().__init__("Valence and arousal")
        self.advice = ""

    def minimumSizeHint(self) -> QSize:
        return QSize(180, 150)

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, edge = theme.colours, 18 * self.zoom
        side = min(self.width(), self.height()) - edge
        box = QRectF(edge + (self.width() - edge - side) / 2, 0, side, side)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setFont(self.lettering(11))
            _fill(painter, box, theme.blend(colours.card, colours.raised, 0.5).name())
            painter.setPen(QColor(colours.muted))
            if self.advice:
                inner = box.adjusted(12, 0, -12, 0)
                painter.drawText(inner, _CENTRE | Qt.TextFlag.TextWordWrap, self.advice)
                return
            self._name_axis(painter, QRectF(box.left(), box.bottom(), side, edge), "valence")
            painter.save()
            painter.rotate(-90)
            self._name_axis(painter, QRectF(-side, box.left() - edge, side, edge), "arousal")
            painter.restore()
            middle = box.center()
            painter.setPen(QColor(colours.line))
            painter.drawLine(QLineF(box.left(), middle.y(), box.right(), middle.y()))
            painter.drawLine(QLineF(middle.x(), box.top(), middle.x(), box.bottom()))
            self._paint_trail(painter, middle, side / 2 - 10 * self.zoom)

    @staticmethod
    def _name_axis(painter: QPainter, box: QRectF, name: str) -> None:
        painter.drawText(box, _MIDDLE, "low")
        painter.drawText(box, _CENTRE, name)
        painter.drawText(box, _MIDDLE | Qt.AlignmentFlag.AlignRight, "high")

    def _paint_trail(self, painter: QPainter, middle: QPointF, reach: float) -> None:
        colours, last = theme.colours, None
        for at, valence, arousal in list(self.scene.trail)[::-3][::-1]:
            point = middle + QPointF(valence, -arousal) * reach
            fresh = max(1 - (self.scene.now - at) / TRAIL_SECONDS, 0)
            ink = theme.blend(colours.raised, colours.accent, fresh)
            if last is not None and (point - last).manhattanLength() > 0.5:
                width = (1 + 3 * fresh) * self.zoom
                painter.setPen(QPen(ink, width, c=Qt.PenCapStyle.RoundCap))
                painter.drawLine(last, point)
            last = point
        if last is not None:
            painter.setPen(QPen(QColor(colours.card), 2))
            painter.setBrush(ink)
            painter.drawEllipse(last, 7 * self.zoom, 7 * self.zoom)
