"""A microphone's level, with its warning."""

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from tenor.core.audio.meter import CLIPPING, FLOOR_DB, Meter
from tenor.gui import theme


class LevelBar(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Microphone level")
        self.setFixedHeight(16)
        self.level, self.warning = FLOOR_DB, ""

    def show_meter(self, meter: Meter | None) -> None:
        state = (float(round(meter.level)), meter.warning) if meter else (FLOOR_DB, "")
        if state != (self.level, self.warning):
            self.level, self.warning = state
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        colours = theme.colours
        bar = QRectF(0, 4, self.width() - 50, 8)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QColor(colours.muted))
            text = f"{self.level:.0f} dB" if self.level > FLOOR_DB else "\u2013 dB"
            right = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
            painter.drawText(self.rect(), right, text)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(colours.raised))
            painter.drawRoundedRect(bar, 4, 4)
            bar.setWidth(bar.width() * (1 - self.level / FLOOR_DB))
            painter.setBrush(QColor(colours.wrong if self.warning == CLIPPING else colours.good))
            painter.drawRoundedRect(bar, 4, 4)
