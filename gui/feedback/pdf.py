"""The report as a PDF."""

from itertools import pairwise
from pathlib import Path

from PySide6.QtCore import QBuffer, QEventLoop, QMarginsF, QSizeF, Qt, QUrl
from PySide6.QtGui import (
    QFont,
    QImage,
    QPageLayout,
    QPageSize,
    QPainter,
    QPdfWriter,
    QTextCursor,
    QTextDocument,
)
from PySide6.QtSvg import QSvgRenderer

from tenor.core.feedback.findings import findings_of
from tenor.core.feedback.report import Contents, picture_of, report_html
from tenor.core.feedback.review import Review
from tenor.core.runtime.places import replacing

_DOTS_AN_INCH = 96
_SHARPNESS = 3
_ROOM_UNDER_HEADING = 90


def _picture(review: Review) -> QImage:
    drawing = QSvgRenderer(picture_of(findings_of(review)).encode())
    image = QImage(drawing.defaultSize() * _SHARPNESS, QImage.Format.Format_RGB32)
    image.fill(Qt.GlobalColor.white)
    with QPainter(image) as painter:
        drawing.render(painter)
    return image


def _keep_sections_whole(document: QTextDocument) -> None:
    """Start a new page where a moment or a table would be cut, as Qt's rich text cannot."""
    page, layout = document.pageSize().height(), document.documentLayout()
    blocks = map(document.findBlockByNumber, range(document.blockCount()))
    headings = [block for block in blocks if block.blockFormat().headingLevel()]
    for heading, after in pairwise([*headings, None]):
        assert heading
        last = after.previous() if after else document.lastBlock()
        top, foot = layout.blockBoundingRect(heading).top(), layout.blockBoundingRect(last).bottom()
        if max(foot, top + _ROOM_UNDER_HEADING) // page > top // page and foot - top < page:
            style = heading.blockFormat()
            style.setPageBreakPolicy(style.PageBreakFlag.PageBreak_AlwaysBefore)
            QTextCursor(heading).setBlockFormat(style)
            document.markContentsDirty(0, document.characterCount())


def write_pdf(path: Path, review: Review, contents: Contents) -> None:
    QEventLoop()  # A document starts timers, which need this to have been made on their thread.
    data = QBuffer()
    data.open(QBuffer.OpenModeFlag.WriteOnly)
    writer = QPdfWriter(data)
    writer.setTitle(f"Practice feedback: {review.title}")
    writer.setPageSize(QPageSize(QPageSize.PageSizeId.A4))
    writer.setPageMargins(QMarginsF(18, 16, 18, 16), QPageLayout.Unit.Millimeter)
    writer.setResolution(_DOTS_AN_INCH)
    document = QTextDocument()
    document.documentLayout().setPaintDevice(writer)
    document.setDefaultFont(QFont(document.defaultFont().family(), 10))
    document.setHtml(report_html(review, None, contents, printed=True))
    kind = QTextDocument.ResourceType.ImageResource
    document.addResource(kind, QUrl("timeline"), _picture(review))
    document.setPageSize(QSizeF(writer.width(), writer.height()))
    _keep_sections_whole(document)
    document.print_(writer)
    with replacing(path) as scratch:
        scratch.write_bytes(data.data().data())
