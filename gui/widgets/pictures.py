"""Figures as pictures: on the screen, and in PNG and PDF files."""

import os
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path

from PySide6.QtCore import QBuffer, QByteArray, QMarginsF, QPoint, QSize, QSizeF, Qt
from PySide6.QtGui import (
    QGuiApplication,
    QImage,
    QImageWriter,
    QPageLayout,
    QPageSize,
    QPainter,
    QPdfWriter,
)
from PySide6.QtSvg import QSvgGenerator, QSvgRenderer
from PySide6.QtWidgets import QGraphicsView, QMenu, QWidget

from tenor.core.reports.drawing import Figure
from tenor.core.runtime.places import replacing
from tenor.gui.jobs import Jobs
from tenor.gui.widgets import dialogs

_DOTS_AN_INCH = 288
_saving = cache(Jobs)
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


def figure_of_view(view: QWidget) -> Figure:
    """Take what a widget shows now, as SVG."""
    generator, file = QSvgGenerator(), QBuffer()
    generator.setOutputDevice(file)
    generator.setSize(view.size())
    generator.setViewBox(view.rect())
    generator.setResolution(view.logicalDpiX())
    generator.setTitle(view.accessibleName())
    with QPainter(generator) as painter:
        if isinstance(view, QGraphicsView):
            view.render(painter, view.rect(), view.rect())
        else:
            view.render(painter, QPoint())
    return Figure(
        generator.title(), bytes(file.data().data()).decode(), *view.size().toTuple(), [], []
    )


def offer_to_save(view: QWidget, at: QPoint) -> None:
    """Pop up the menu that saves a view as a picture."""
    menu = QMenu(view)
    menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    menu.addAction("Save as a picture\u2026", lambda: ask_to_save(view))
    menu.popup(at)


def ask_to_save(view: QWidget) -> None:
    name, kinds = f"{view.accessibleName()}.png", "Pictures (*.png *.pdf *.svg)"
    if path := dialogs.pick_new_file(view, "Save as a picture", name, kinds):
        figure, tell = figure_of_view(view), partial(dialogs.tell, view.window(), "Not saved")
        _saving().start("", lambda _: save_figure(figure, path), failed=tell)


def pdf_of(title: str, layout: QPageLayout, paint: Callable[[QPdfWriter], object]) -> bytes:
    """Return a PDF file whose pages have 96 dots to the inch."""
    (file := QBuffer()).open(QBuffer.OpenModeFlag.WriteOnly)
    writer = QPdfWriter(file)
    writer.setTitle(title)
    writer.setResolution(96)
    writer.setPageLayout(layout)
    paint(writer)
    return bytes(file.data().data())


def _pdf(figure: Figure) -> bytes:
    def paint(writer: QPdfWriter) -> None:
        with QPainter(writer) as painter:
            renderer(figure).render(painter)

    points, exact = QSizeF(figure.width, figure.height) * 0.75, QPageSize.SizeMatchPolicy.ExactMatch
    size = QPageSize(points, QPageSize.Unit.Point, "", exact)
    return pdf_of(
        figure.title, QPageLayout(size, QPageLayout.Orientation.Portrait, QMarginsF()), paint
    )


def image_of(figure: Figure) -> QImage:
    """Return a figure at a size fit for print."""
    size = QSize(round(figure.width), round(figure.height)) * (_DOTS_AN_INCH / 96)
    image = QImage(size, QImage.Format.Format_RGB32)
    with QPainter(image) as painter:
        renderer(figure).render(painter)
    return image


def _png(figure: Figure) -> bytes:
    image = image_of(figure)
    image.setDotsPerMeterX(round(_DOTS_AN_INCH / 0.0254))
    image.setDotsPerMeterY(image.dotsPerMeterX())
    QImageWriter(file := QBuffer(), b"png").write(image)
    return bytes(file.data().data())
