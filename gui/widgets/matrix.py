"""A confusion matrix, as the reports draw it. Click a cell, or use the arrows."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QKeyEvent

from tenor.core.learning.scores import Confusion
from tenor.core.reports.figures import MatrixStyle, matrix_figure, matrix_height
from tenor.gui.widgets.figure_view import STEPS, FigureView

_MOST_ROWS_IN_VIEW = 10


class Matrix(FigureView):
    def __init__(self, *, margins: bool = True) -> None:
        super().__init__("Confusion matrix")
        self.setMinimumSize(280, 150)
        self.look = MatrixStyle(margins=margins)
        self.confusion: Confusion | None = None
        self.classes: Sequence[str] = ()

    @property
    def cell(self) -> tuple[int, int] | None:
        """The row and the column that were picked."""
        return None if self.spot is None else divmod(self.spot, len(self.classes))

    def show_counts(
        self, confusion: Confusion | None, classes: Sequence[str] = (), colours: Sequence[str] = ()
    ) -> None:
        spot = self.spot if list(classes) == list(self.classes) else None
        self.confusion, self.classes = confusion, classes
        self.look = self.look._replace(colours=colours)
        self.setMinimumHeight(max(matrix_height(min(len(classes), _MOST_ROWS_IN_VIEW)), 150))
        draw = partial(matrix_figure, confusion, classes, self.look) if confusion else None
        self.show_figure(draw, self.advice)
        self.spot = spot

    def set_shares(self, on: bool) -> None:
        self.look = self.look._replace(shares=on)
        self.show_counts(self.confusion, self.classes, self.look.colours)

    def box(self, row: int, column: int) -> QRectF:
        assert self.figure
        return QRectF(*self.figure.spots[row * len(self.classes) + column].box)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, count = Qt.Key(event.key()), len(self.classes)
        if self.spot is not None and key in (Qt.Key.Key_Up, Qt.Key.Key_Down):
            self.pick((self.spot + STEPS[key] * count) % count**2)
        else:
            super().keyPressEvent(event)
