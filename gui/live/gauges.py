"""The current answer in words, and as bars."""

from collections.abc import Sequence

from PySide6.QtCore import QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QFont, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from tenor.core.live.scene import Scene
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
