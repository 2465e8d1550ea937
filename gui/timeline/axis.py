"""The span of time in view, and what every track must provide."""

import math
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QImage, QPainter

from tenor.core.features import magma

_STEPS = (0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300,
          600, 900, 1800, 3600, 7200)  # fmt: skip


@dataclass(frozen=True)
class Axis:
    """Maps the seconds from `start` to `end` onto `width` pixels from `left`."""

    start: float
    end: float
    left: float
    width: float

    def x(self, seconds: float) -> float:
        return self.left + (seconds - self.start) * self.width / (self.end - self.start)

    def time(self, x: float) -> float:
        return self.start + (x - self.left) * (self.end - self.start) / self.width

    def box(self, start: float, end: float, within: QRectF) -> QRectF:
        """Return the visible part of a span, as high as a track."""
        left = max(self.x(start), self.left - 4)
        right = min(self.x(end), self.left + self.width + 4)
        return QRectF(left, within.top(), right - left, within.height())

    def ticks(self) -> tuple[list[float], int]:
        """Return round times some 80 pixels apart, and how many decimals they need."""
        least = (self.end - self.start) * 80 / self.width
        step = next((each for each in _STEPS if each >= least), _STEPS[-1])
        numbers = range(math.ceil(self.start / step), math.floor(self.end / step) + 1)
        return [n * step for n in numbers], max(-math.floor(math.log10(step)), 0)


class Track:
    """One band of a timeline. It is `height` pixels high, plus its share of the room left over."""

    title = ""
    height = 0
    stretch = 0

    def paint(self, painter: QPainter, box: QRectF, axis: Axis) -> None:
        """Paint the span in view. The painter is clipped to `box`."""

    def paint_margins(self, painter: QPainter, box: QRectF) -> None:
        """Paint left and right of `box`."""

    def tip(self, at: QPointF, box: QRectF, axis: Axis) -> str:
        return ""

    def press(self, at: QPointF, axis: Axis) -> bool:
        """Return True to take over the drag that starts here. Otherwise it selects a span."""
        return False

    def drag(self, at: QPointF, axis: Axis) -> None: ...

    def release(self) -> None: ...

    def double_click(self, at: QPointF, axis: Axis) -> None: ...

    def grips(self, at: QPointF, axis: Axis) -> bool:
        """Say whether a drag from here would move an edge."""
        return False


def ramp(*stops: str) -> list[int]:
    """Return 256 colours that run evenly through some."""
    known = np.array([[c.red(), c.green(), c.blue()] for c in map(QColor, stops)])
    places = np.linspace(0, 255, len(stops))
    red, green, blue = (np.interp(range(256), places, part).astype(int) for part in known.T)
    return (0xFF << 24 | red << 16 | green << 8 | blue).tolist()


MAGMA = ramp(*(f"#{bytes(each).hex()}" for each in magma.MAGMA))


def shaded(shades: np.ndarray, colours: list[int]) -> QImage:
    """Colour bytes of shape (rows, columns). The first row comes out at the foot."""
    pixels = np.array(colours, np.uint32)[np.ascontiguousarray(shades[::-1])]
    height, width = pixels.shape
    return QImage(pixels.data, width, height, 4 * width, QImage.Format.Format_RGB32).copy()
