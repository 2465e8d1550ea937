"""A confusion matrix, with recall and precision in its margins. Click a cell, or use the arrows."""

from collections.abc import Sequence

from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QHelpEvent, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QToolTip, QWidget

from tenor.core.learning.scores import Confusion
from tenor.gui import theme
from tenor.gui.widgets.basic import tip

_MARGIN, _EDGE = 52, 22
_CENTRE = Qt.AlignmentFlag.AlignCenter
_LEFT = Qt.AlignmentFlag.AlignVCenter


class Matrix(QWidget):
    """`picked` carries a row and a column."""

    picked = Signal(int, int)

    def __init__(
        self, rows: str = "true", columns: str = "predicted", margins: bool = True
    ) -> None:
        super().__init__()
        self.setAccessibleName("Confusion matrix")
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMinimumSize(280, 170)
        self.axes, self._margins = (rows, columns), margins
        self.confusion: Confusion | None = None
        self.classes: Sequence[str] = ()
        self.colours: Sequence[str] = ()
        self.as_shares = False
        self.cell: tuple[int, int] | None = None
        self.advice = ""
        self._widest = 0

    def show_counts(
        self, confusion: Confusion | None, classes: Sequence[str] = (), colours: Sequence[str] = ()
    ) -> None:
        if list(classes) != list(self.classes):
            self.cell = None
        self.confusion, self.classes, self.colours = confusion, classes, colours
        self._widest = max(map(self.fontMetrics().horizontalAdvance, classes), default=0)
        self.update()

    def set_shares(self, on: bool) -> None:
        self.as_shares = on
        self.update()

    def box(self, row: int, column: int) -> QRectF:
        """Return a cell's place. Row or column -1 is a heading, and one past the last a margin."""
        count = len(self.classes)
        left = min(max(self._widest + 26, 76), self.width() // 4)
        width = (self.width() - left - _MARGIN * self._margins) / count
        height = (self.height() - _EDGE * (2 + self._margins)) / count
        xs = {-1: (0, left), count: (left + count * width, _MARGIN)}
        ys = {-1: (_EDGE, _EDGE), count: (2 * _EDGE + count * height, _EDGE)}
        x, w = xs.get(column, (left + column * width, width))
        y, h = ys.get(row, (2 * _EDGE + row * height, height))
        return QRectF(x, y, w, h)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QColor(theme.colours.muted))
            if self.confusion is None:
                painter.drawText(self.rect(), _CENTRE | Qt.TextFlag.TextWordWrap, self.advice)
                return
            self._paint_edges(painter, self.confusion)
            self._paint_cells(painter, self.confusion)

    def _text(
        self, painter: QPainter, box: QRectF, text: str, align: Qt.AlignmentFlag = _CENTRE
    ) -> None:
        fitted = painter.fontMetrics().elidedText(
            text, Qt.TextElideMode.ElideRight, int(box.width())
        )
        painter.drawText(box, align, fitted)

    def _paint_edges(self, painter: QPainter, matrix: Confusion) -> None:
        count = len(self.classes)
        top = self.box(-1, 0).united(self.box(-1, count - 1)).translated(0, 4 - _EDGE)
        self._text(painter, top, self.axes[1])
        self._text(painter, self.box(-1, -1), self.axes[0], _LEFT)
        if self._margins:
            self._text(painter, self.box(-1, count), "recall")
            self._text(painter, self.box(count, -1), "precision", _LEFT)
        for i, name in enumerate(self.classes):
            painter.setPen(QColor(theme.colours.text))
            self._text(painter, self.box(-1, i), name)
            self._text(painter, (box := self.box(i, -1)).adjusted(15, 0, -2, 0), name, _LEFT)
            if self._margins:
                recall = f"{matrix.recall[i]:.0%}" if matrix.present[i] else "\u2013"
                precision = f"{matrix.precision[i]:.0%}" if matrix.counts[:, i].any() else "\u2013"
                self._text(painter, self.box(i, count), recall)
                self._text(painter, self.box(count, i), precision)
            if self.colours:
                painter.setPen(Qt.PenStyle.NoPen)
                painter.setBrush(QColor(self.colours[i]))
                painter.drawEllipse(QPointF(5, box.center().y()), 4.5, 4.5)

    def _paint_cells(self, painter: QPainter, matrix: Confusion) -> None:
        colours, shares, font = theme.colours, matrix.shares, painter.font()
        blank = theme.blend(colours.card, colours.raised, 0.55)
        font.setPixelSize(int(min(max(self.box(0, 0).height() / 3.2, 11), 20)))
        for i, counts in enumerate(matrix.counts.tolist()):
            for j, count in enumerate(counts):
                box = self.box(i, j).adjusted(1.5, 1.5, -1.5, -1.5)
                # Errors are rarer than right answers, so a smaller share already shows.
                strength = shares[i, j] if i == j else min(0.1 + 2 * shares[i, j], 1)
                hue = colours.accent if i == j else colours.wrong
                fill = theme.blend(blank, hue, strength) if count else blank
                outline = (
                    QPen(QColor(colours.text), 2) if self.cell == (i, j) else Qt.PenStyle.NoPen
                )
                painter.setPen(outline)
                painter.setBrush(fill)
                painter.drawRoundedRect(box, 4, 4)
                if count and box.height() >= 11:
                    font.setBold(i == j)
                    painter.setFont(font)
                    painter.setPen(theme.ink_on(fill))
                    self._text(
                        painter, box, f"{shares[i, j]:.0%}" if self.as_shares else str(count)
                    )

    def _cell_at(self, at: QPointF) -> tuple[int, int] | None:
        if not self.confusion:
            return None
        first, classes = self.box(0, 0), range(len(self.classes))
        row = int((at.y() - first.top()) // first.height())
        column = int((at.x() - first.left()) // first.width())
        return (row, column) if row in classes and column in classes else None

    def _describe(self, row: int, column: int) -> str:
        assert self.confusion
        names = f"{self.axes[0]} {self.classes[row]}, {self.axes[1]} {self.classes[column]}"
        count, share = self.confusion.counts[row, column], self.confusion.shares[row, column]
        return f"{names}: {count} ({share:.0%})"

    def pick(self, row: int, column: int) -> None:
        self.cell = row, column
        self.setAccessibleDescription(self._describe(row, column))
        self.update()
        self.picked.emit(row, column)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if cell := self._cell_at(event.position()):
            self.pick(*cell)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        keys = Qt.Key
        moves = {
            keys.Key_Up: (-1, 0),
            keys.Key_Down: (1, 0),
            keys.Key_Left: (0, -1),
            keys.Key_Right: (0, 1),
        }
        if self.confusion and (move := moves.get(keys(event.key()))):
            row, column = (
                (a + b for a, b in zip(self.cell, move, strict=True)) if self.cell else (0, 0)
            )
            self.pick(row % len(self.classes), column % len(self.classes))
        else:
            super().keyPressEvent(event)

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent):
            cell = self._cell_at(QPointF(event.pos()))
            QToolTip.showText(event.globalPos(), tip(self._describe(*cell)) if cell else "", self)
            return True
        return super().event(event)
