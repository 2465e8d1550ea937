"""Counts as bars."""

from collections.abc import Sequence

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from tenor.core.display.overview import Count
from tenor.gui import theme

_ROW = 20
_MOST = 60


class CountBars(QWidget):
    def __init__(self, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.counts: Sequence[Count] = ()

    def show_counts(self, counts: Sequence[Count]) -> None:
        rest = counts[_MOST:]
        others = [Count(f"{len(rest)} others", sum(each.items for each in rest))] if rest else []
        self.counts = [*counts[:_MOST], *others]
        self.setAccessibleDescription(", ".join(f"{c.name} {c.items}" for c in self.counts))
        self.setFixedHeight(_ROW * len(self.counts))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        metrics, middle = self.fontMetrics(), Qt.AlignmentFlag.AlignVCenter
        most = max((each.items for each in self.counts), default=1)
        widest = max((metrics.horizontalAdvance(each.name) for each in self.counts), default=0)
        names, numbers = (
            min(widest + 10, self.width() // 2),
            metrics.horizontalAdvance(f" {most:,} "),
        )
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for i, each in enumerate(self.counts):
                line = QRectF(0, i * _ROW, self.width(), _ROW)
                painter.setPen(QColor(theme.colours.text))
                name = metrics.elidedText(each.name, Qt.TextElideMode.ElideRight, names - 6)
                painter.drawText(line, middle, name)
                painter.setPen(QColor(theme.colours.muted))
                painter.drawText(line, middle | Qt.AlignmentFlag.AlignRight, f"{each.items:,}")
                length = max((self.width() - names - numbers) * each.items / most, 2)
                painter.setPen(Qt.PenStyle.NoPen)
                painter.setBrush(QColor(each.colour or theme.colours.line))
                painter.drawRoundedRect(QRectF(names, line.top() + 5, length, 10), 2, 2)
