"""A scrolling cochleagram under a ribbon of labels."""

import math

import numpy as np
from PySide6.QtCore import QLineF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from tenor.core.display.picture import FRAMES_A_SECOND
from tenor.core.live.ring import Ring
from tenor.core.live.scene import SECONDS_SHOWN, Scene, Stretch
from tenor.gui import theme
from tenor.gui.timeline.axis import MAGMA, Axis, shaded
from tenor.gui.timeline.tracks import GramTrack

_LEFT, _RULER = 44, 20
_RANGE_BELS = 6.0
_DIMMEST_TOP = -2.5
"""Keeps the hiss of a quiet room dark."""
_CENTRE = Qt.AlignmentFlag.AlignCenter


class Scope(QWidget):
    """Attributes:
    recorded: the span of the stream that is being recorded, or was last.
    advice: shown until there is sound.
    """

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Cochleagram and labels")
        self.setMinimumSize(280, 150)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.scene = Scene()
        self.bels: Ring | None = None
        self.colours: dict[str, str] = {}
        self.recorded: tuple[float, float] | None = None
        self.advice = ""
        self._top = _DIMMEST_TOP

    def paintEvent(self, event: QPaintEvent) -> None:
        now, width = self.scene.now, self.width() - _LEFT
        axis = Axis(now - SECONDS_SHOWN, now, _LEFT, width)
        ribbon = QRectF(_LEFT, 0, width, min(max(self.height() // 14, 30), 64))
        gram = QRectF(_LEFT, ribbon.bottom() + 6, width, 0)
        gram.setBottom(self.height() - _RULER)
        font = self.font()
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(theme.colours.card))
            self._paint_gram(painter, gram, axis)
            font.setPixelSize(11)
            painter.setFont(font)
            painter.setPen(QColor(theme.colours.muted))
            self._paint_axes(painter, gram, axis)
            painter.setClipRect(ribbon)
            painter.fillRect(ribbon, theme.blend(theme.colours.card, theme.colours.raised, 0.5))
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            font.setPixelSize(round(4 + 0.27 * ribbon.height()))
            painter.setFont(font)
            for run in self.scene.runs:
                if run.end > axis.start:
                    self._paint_run(painter, axis.box(run.start, run.end, ribbon), run)

    def _paint_gram(self, painter: QPainter, box: QRectF, axis: Axis) -> None:
        painter.fillRect(box, QColor(MAGMA[0]))
        if self.bels is None:
            painter.setPen(QColor(theme.DARK.text))
            painter.drawText(box, _CENTRE | Qt.TextFlag.TextWordWrap, self.advice)
            return
        first = max(math.floor(axis.start * FRAMES_A_SECOND), 0)
        rows = self.bels.read(first, math.ceil(axis.end * FRAMES_A_SECOND))
        if len(rows):
            self._top += 0.1 * (max(float(rows.max()), _DIMMEST_TOP) - self._top)
            shades = (rows.T - (self._top - _RANGE_BELS)) * (255 / _RANGE_BELS)
            left, right = (axis.x(at / FRAMES_A_SECOND) for at in (first, first + len(rows)))
            painter.setClipRect(box)
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.drawImage(
                QRectF(left, box.top(), right - left, box.height()),
                shaded(shades.clip(0, 255).astype(np.uint8), MAGMA),
            )
            if self.recorded:
                mark = axis.box(*self.recorded, QRectF(box.left(), box.top(), box.width(), 4))
                painter.fillRect(mark, QColor(theme.DARK.wrong))
            painter.setClipping(False)

    def _paint_axes(self, painter: QPainter, gram: QRectF, axis: Axis) -> None:
        GramTrack().paint_margins(painter, gram)
        right = Qt.AlignmentFlag.AlignRight
        painter.drawText(QRectF(0, gram.top() - 18, _LEFT - 4, 16), right, "Hz")
        end = right | Qt.AlignmentFlag.AlignVCenter
        for ago in range(0, SECONDS_SHOWN, 2):
            x = axis.x(axis.end - ago) - 1
            painter.drawLine(QLineF(x, gram.bottom(), x, gram.bottom() + 3))
            box = QRectF(x - (30 if ago else 60), gram.bottom() + 4, 60, _RULER - 4)
            painter.drawText(box, _CENTRE if ago else end, f"\u2212{ago} s" if ago else "now")

    def _paint_run(self, painter: QPainter, box: QRectF, run: Stretch) -> None:
        name, sure = run.prediction.label or "", run.prediction.status == "ok"
        colour = QColor(self.colours.get(name, theme.colours.muted))
        box.adjust(0.5, 1, -0.5, -1)
        painter.setPen(Qt.PenStyle.NoPen if sure else QPen(colour, 1, Qt.PenStyle.DashLine))
        painter.setBrush(colour if sure else theme.blend(theme.colours.card, colour, 0.18))
        painter.drawRoundedRect(box, 3, 3)
        text = name if sure else f"{name}?"
        if painter.fontMetrics().horizontalAdvance(text) <= box.width() - 4:
            painter.setPen(theme.ink_on(colour) if sure else QColor(theme.colours.text))
            painter.drawText(box, _CENTRE, text)
