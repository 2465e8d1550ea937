"""The tracks that show sound: waveform, cochleagram and chunk features."""

from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter

from tenor.core.display.picture import Picture, height_of, range_db
from tenor.gui import theme
from tenor.gui.timeline.axis import MAGMA, Axis, Track, ramp, shaded

if TYPE_CHECKING:
    from tenor.core.display.chunk_map import ChunkMap

_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
_DEVIATIONS = 2.0
_COLD_TO_HOT = ramp("#1F4FC4", "#8FB0EE", "#EEEDEB", "#F0A078", "#B8260C")
KEY_WIDTH = 54
"""The room at the right of a timeline for its colour bars."""


def _colour_bar(painter: QPainter, box: QRectF, colours: list[int], *labels: str) -> None:
    """Draw the key to a track's colours at the far right. Its labels run from the top down."""
    left = painter.device().width() / painter.device().devicePixelRatio() - KEY_WIDTH + 6
    top, height = box.top() + 1, min(box.height() - 18, 120)
    painter.drawImage(QRectF(left, top, 8, height), shaded(np.arange(256)[:, None], colours))
    for i, text in enumerate(labels):
        y = top + (height - 12) * i / (len(labels) - 1)
        painter.drawText(QRectF(left + 11, y - 1, 38, 14), Qt.AlignmentFlag.AlignVCenter, text)


class WaveTrack(Track):
    title, height, stretch = "wave", 30, 2

    def __init__(self) -> None:
        self.picture: Picture | None = None

    def paint(self, painter: QPainter, box: QRectF, axis: Axis) -> None:
        scale = painter.device().devicePixelRatio()
        width, height = round(box.width() * scale), round(box.height() * scale)
        if not self.picture or not len(wave := self.picture.wave(axis.start, axis.end, width)):
            return
        foot, top = ((0.5 - wave.T / (2.05 * self.picture.peak)) * height).astype(np.int16)
        # Each column reaches to its neighbour, so that a line of single samples is unbroken.
        top[1:], foot[1:] = np.minimum(top[1:], foot[:-1]), np.maximum(foot[1:], top[:-1])
        rows = np.arange(height, dtype=np.int16)[:, None]
        inked = ((rows >= top) & (rows <= foot)) * np.uint32(QColor(theme.colours.accent).rgba())
        kind = QImage.Format.Format_ARGB32_Premultiplied
        image = QImage(inked.data, len(wave), height, 4 * len(wave), kind)
        painter.drawImage(QRectF(box.left(), box.top(), len(wave) / scale, box.height()), image)


class GramTrack(Track):
    title, height, stretch = "Hz", 60, 5

    def __init__(self, *, keyed: bool = False) -> None:
        self.picture: Picture | None = None
        self.view, self.keyed = 0, keyed

    def paint(self, painter: QPainter, box: QRectF, axis: Axis) -> None:
        if self.picture:
            shades = self.picture.image(self.view, axis.start, axis.end, round(box.width()))
            if shades.size:
                painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
                target = QRectF(box.left(), box.top(), shades.shape[1], box.height())
                painter.drawImage(target, shaded(shades, MAGMA))

    def paint_margins(self, painter: QPainter, box: QRectF) -> None:
        if self.keyed:
            _colour_bar(painter, box, MAGMA, "0 dB", f"\u2212{range_db(self.view):g}")
        last = box.bottom() + 10
        for hertz in (100, 500, 1000, 2000, 4000, 7000):
            y = box.bottom() - height_of(self.view, hertz) * box.height()
            if last - y >= 14:
                name = f"{hertz // 1000}k" if hertz >= 1000 else str(hertz)
                painter.drawText(QRectF(box.left() - 34, y - 8, 30, 16), _RIGHT, name)
                last = y


class ChunkTrack(Track):
    """Each chunk's features under its sound, and their aggregates in the right margin."""

    title, height, stretch = "chunks", 40, 2
    MARGIN = 70

    def __init__(self) -> None:
        self.map: ChunkMap | None = None
        self.note = ""

    @staticmethod
    def _image(values: np.ndarray) -> QImage:
        shades = (127.5 + values * (127.5 / _DEVIATIONS)).clip(0, 255).astype(np.uint8)
        return shaded(shades, _COLD_TO_HOT)

    def paint(self, painter: QPainter, box: QRectF, axis: Axis) -> None:
        if self.map is None:
            painter.drawText(box, Qt.AlignmentFlag.AlignCenter, self.note)
            return
        starts, ends = self.map.borders.T
        seen = np.flatnonzero((ends > axis.start) & (starts < axis.end))
        if len(seen):
            image = self._image(self.map.values[seen].T)
            for column, i in list(enumerate(seen))[:: max(len(seen) // 300, 1)]:
                last = seen[min(column + max(len(seen) // 300, 1), len(seen)) - 1]
                target = axis.box(starts[i], ends[last], box)
                target.setWidth(max(target.width() - 2 * (target.width() > 12), 1))
                painter.drawImage(target, image, QRectF(column, 0, 1, image.height()))

    def paint_margins(self, painter: QPainter, box: QRectF) -> None:
        if self.map:
            ends = f"+{_DEVIATIONS:g} SD", f"\u2212{_DEVIATIONS:g} SD"
            _colour_bar(painter, box.adjusted(0, 0, 0, 16), _COLD_TO_HOT, *ends)
        for i, (name, values) in enumerate(self.map.aggregates.items() if self.map else ()):
            target = QRectF(box.right() + 8 + 32 * i, box.top(), 28, box.height())
            painter.drawImage(target, self._image(values[:, None]))
            above = QRectF(target.left() - 6, box.top() - 16, 40, 16)
            painter.drawText(above, Qt.AlignmentFlag.AlignCenter, name)

    def tip(self, at: QPointF, box: QRectF, axis: Axis) -> str:
        if self.map is None:
            return ""
        bands = len(self.map.names)
        band = min(int((box.bottom() - at.y()) / box.height() * bands), bands - 1)
        starts, ends = self.map.borders.T
        under = np.flatnonzero((starts <= axis.time(at.x())) & (axis.time(at.x()) < ends))
        if at.x() > box.right():
            values = self.map.aggregates["max" if at.x() > box.right() + 38 else "mean"]
        elif len(under):
            values = self.map.values[under[0]]
        else:
            return ""
        return f"{self.map.names[band]}\n{values[band]:+.1f} standard deviations from the corpus"
