"""The report as a PDF."""

from itertools import pairwise
from pathlib import Path

from PySide6.QtCore import QEventLoop, QMarginsF, QSizeF, QUrl
from PySide6.QtGui import (
    QFont,
    QPageLayout,
    QPageSize,
    QPdfWriter,
    QTextCursor,
    QTextDocument,
)

from tenor.core.feedback.findings import findings_of
from tenor.core.feedback.report import Contents, picture_of, report_html
from tenor.core.feedback.review import Review
from tenor.core.runtime.places import replacing
from tenor.gui.widgets.pictures import image_of, pdf_of

_ROOM_UNDER_HEADING = 90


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

    def paint(writer: QPdfWriter) -> None:
        document = QTextDocument()
        document.documentLayout().setPaintDevice(writer)
        document.setDefaultFont(QFont(document.defaultFont().family(), 10))
        document.setHtml(report_html(review, None, contents, printed=True))
        kind = QTextDocument.ResourceType.ImageResource
        document.addResource(kind, QUrl("timeline"), image_of(picture_of(findings_of(review))))
        document.setPageSize(QSizeF(writer.width(), writer.height()))
        _keep_sections_whole(document)
        document.print_(writer)

    size, upright = QPageSize(QPageSize.PageSizeId.A4), QPageLayout.Orientation.Portrait
    layout = QPageLayout(size, upright, QMarginsF(18, 16, 18, 16), QPageLayout.Unit.Millimeter)
    data = pdf_of(f"Practice feedback: {review.title}", layout, paint)
    with replacing(path) as scratch:
        scratch.write_bytes(data)
