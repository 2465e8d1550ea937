"""Figures as pictures: on the screen, and in PNG and PDF files."""

import os
from pathlib import Path

from PySide6.QtCore import QBuffer, QByteArray, QMarginsF, QSize, QSizeF
from PySide6.QtGui import QGuiApplication, QImage, QImageWriter, QPageSize, QPainter, QPdfWriter
from PySide6.QtSvg import QSvgRenderer

from tenor.core.reports.drawing import Figure
from tenor.core.runtime.places import replacing

_DOTS_AN_INCH = 288
_kept: list[QGuiApplication] = []


def renderer(figure: Figure) -> QSvgRenderer:
    return QSvgRenderer(QByteArray(figure.svg.encode()))


def save_figure(figure: Figure, path: Path) -> None:
    """Write SVG, PDF, or else PNG at a size fit for print. No display is needed."""
    if not QGuiApplication.instance():
        # Windows has its fonts only under its own platform, which needs no display either.
        _kept.append(QGuiApplication(["tenor", *["-platform", "offscreen"] * (os.name != "nt")]))
    kind = path.suffix.lower()
    data = (
        figure.svg.encode() if kind == ".svg" else _pdf(figure) if kind == ".pdf" else _png(figure)
    )
    with replacing(path) as scratch:
        scratch.write_bytes(data)


def _pdf(figure: Figure) -> bytes:
    (file := QBuffer()).open(QBuffer.OpenModeFlag.WriteOnly)
    writer, points = QPdfWriter(file), QSizeF(figure.width, figure.height) * 0.75
    writer.setTitle(figure.title)
    writer.setResolution(96)
    exact = QPageSize.SizeMatchPolicy.ExactMatch
    writer.setPageSize(QPageSize(points, QPageSize.Unit.Point, "", exact))
    writer.setPageMargins(QMarginsF())
    with QPainter(writer) as painter:
        renderer(figure).render(painter)
    return bytes(file.data().data())


def _png(figure: Figure) -> bytes:
    size = QSize(round(figure.width), round(figure.height)) * (_DOTS_AN_INCH / 96)
    image = QImage(size, QImage.Format.Format_RGB32)
    with QPainter(image) as painter:
        renderer(figure).render(painter)
    image.setDotsPerMeterX(round(_DOTS_AN_INCH / 0.0254))
    image.setDotsPerMeterY(image.dotsPerMeterX())
    QImageWriter(file := QBuffer(), b"png").write(image)
    return bytes(file.data().data())
