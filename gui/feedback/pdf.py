"""The report as a PDF."""

from pathlib import Path

from PySide6.QtCore import QBuffer, QMarginsF, QSizeF, Qt, QUrl
from PySide6.QtGui import QFont, QImage, QPageSize, QPainter, QPdfWriter, QTextDocument
from PySide6.QtSvg import QSvgRenderer

from tenor.core.feedback.measures import Conversation
from tenor.core.feedback.report import Contents, picture_of, report_html
from tenor.core.feedback.review import Review
from tenor.core.places import replacing

_DOTS_AN_INCH = 96
_SHARPNESS = 3


def _picture(review: Review) -> QImage:
    drawing = QSvgRenderer(picture_of(Conversation(review)).encode())
    image = QImage(drawing.defaultSize() * _SHARPNESS, QImage.Format.Format_RGB32)
    image.fill(Qt.GlobalColor.white)
    with QPainter(image) as painter:
        drawing.render(painter)
    return image


def write_pdf(path: Path, review: Review, contents: Contents) -> None:
    data = QBuffer()
    data.open(QBuffer.OpenModeFlag.WriteOnly)
    writer = QPdfWriter(data)
    writer.setTitle(f"Practice feedback: {review.title}")
    writer.setPageSize(QPageSize(QPageSize.PageSizeId.A4))
    writer.setPageMargins(QMarginsF(48, 48, 48, 48))
    writer.setResolution(_DOTS_AN_INCH)
    document = QTextDocument()
    document.documentLayout().setPaintDevice(writer)
    document.setDefaultFont(QFont(document.defaultFont().family(), 10))
    document.setHtml(report_html(review, None, contents, printed=True))
    kind = QTextDocument.ResourceType.ImageResource
    document.addResource(kind, QUrl("timeline"), _picture(review))
    document.setPageSize(QSizeF(writer.width(), writer.height()))
    document.print_(writer)
    with replacing(path) as scratch:
        scratch.write_bytes(data.data().data())
