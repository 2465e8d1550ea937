"""Figures as pictures: on the screen, and in PNG files."""

import os
from pathlib import Path

from PySide6.QtCore import QBuffer, QByteArray, QSize
from PySide6.QtGui import QGuiApplication, QImage, QImageWriter, QPainter
from PySide6.QtSvg import QSvgRenderer

from tenor.core.bench.drawing import Figure
from tenor.core.places import replacing

_DOTS_AN_INCH = 288
_kept: list[QGuiApplication] = []


def renderer(figure: Figure) -> QSvgRenderer:
    return QSvgRenderer(QByteArray(figure.svg.encode()))


def save_figure(figure: Figure, path: Path) -> None:
    """Write SVG, or else PNG at a size fit for print. No display is needed."""
    data = figure.svg.encode() if path.suffix.lower() == ".svg" else _png(figure)
    with replacing(path) as scratch:
        scratch.write_bytes(data)


def _png(figure: Figure) -> bytes:
    if not QGuiApplication.instance():
        # Windows has its fonts only under its own platform, which needs no display either.
        _kept.append(QGuiApplication(["tenor", *["-platform", "offscreen"] * (os.name != "nt")]))
    size = QSize(round(figure.width), round(figure.height)) * (_DOTS_AN_INCH / 96)
    image = QImage(size, QImage.Format.Format_RGB32)
    with QPainter(image) as painter:
        renderer(figure).render(painter)
    image.setDotsPerMeterX(round(_DOTS_AN_INCH / 0.0254))
    image.setDotsPerMeterY(image.dotsPerMeterX())
    QImageWriter(file := QBuffer(), b"png").write(image)
    return bytes(file.data().data())
