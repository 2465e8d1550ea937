"""The table of scores: a row for each feature set or fusion, a column for each classifier."""

from collections.abc import Sequence

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QPainter, QPen
from PySide6.QtWidgets import (
    QHeaderView,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableWidget,
    QTableWidgetItem,
)

from tenor.core.learning.choices import CLASSIFIERS
from tenor.core.learning.recipe import Cell
from tenor.core.learning.results import Result
from tenor.gui import theme

_ROW, _MOST_ROWS = 28, 5
_STRENGTH = Qt.ItemDataRole.UserRole


class _Tile(QStyledItemDelegate):
    def paint(
        self,
        painter: QPainter,
        option: QStyleOptionViewItem,
        index: QModelIndex | QPersistentModelIndex,
    ) -> None:
        colours, strength = theme.colours, index.data(_STRENGTH)
        box = QRectF(option.rect).adjusted(2, 2, -2, -2)
        fill = theme.blend(
            colours.card, colours.accent, 0 if strength is None else 0.1 + 0.6 * strength
        )
        chosen = option.state & QStyle.StateFlag.State_Selected
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(QPen(QColor(colours.text), 2) if chosen else Qt.PenStyle.NoPen)
        painter.setBrush(fill)
        painter.drawRoundedRect(box, 4, 4)
        painter.setPen(QColor(colours.muted) if strength is None else theme.ink_on(fill))
        painter.drawText(box, Qt.AlignmentFlag.AlignCenter, index.data() or "")
        painter.restore()


class ScoreTable(QTableWidget):
    """`chosen` is emitted when another cell becomes the current one."""

    chosen = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Scores")
        self.setItemDelegate(_Tile(self))
        self.setShowGrid(False)
        self.setTabKeyNavigation(False)
        self.setEditTriggers(self.EditTrigger.NoEditTriggers)
        self.setSelectionMode(self.SelectionMode.SingleSelection)
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.verticalHeader().setDefaultSectionSize(_ROW)
        self.verticalHeader().setMaximumWidth(260)
        for header in (self.horizontalHeader(), self.verticalHeader()):
            header.setHighlightSections(False)
            header.setSectionsClickable(False)
            header.setStyleSheet("QHeaderView::section { border: none; }")
        self.tiles: dict[Cell, QTableWidgetItem] = {}
        self.itemSelectionChanged.connect(self.chosen)
        self.lay_out([])

    def lay_out(self, cells: Sequence[Cell]) -> None:
        rows = {cell.row: cell.row_title() for cell in cells}
        columns = list(dict.fromkeys(cell.classifier for cell in cells))
        self.tiles = {}
        self.clear()
        self.setRowCount(len(rows))
        self.setColumnCount(len(columns))
        self.setVerticalHeaderLabels(list(rows.values()))
        self.setHorizontalHeaderLabels([CLASSIFIERS[name] for name in columns])
        for cell in cells:
            self.tiles[cell] = tile = QTableWidgetItem("waiting")
            self.setItem(list(rows).index(cell.row), columns.index(cell.classifier), tile)
        self.setFixedHeight(28 + _ROW * min(len(rows), _MOST_ROWS) if cells else 0)

    def cell(self) -> Cell | None:
        return next((cell for cell, tile in self.tiles.items() if tile.isSelected()), None)

    def show_result(self, result: Result) -> None:
        tile, chance = self.tiles[result.cell], 1 / len(result.classes)
        folds = "" if result.finished else f" ({result.folds_done}/{result.setup.folds})"
        tile.setText(f"{100 * result.uar:.1f}{folds}")
        tile.setData(_STRENGTH, max(result.uar - chance, 0) / (1 - chance))
        if self.cell() is None:
            self.setCurrentItem(tile)

    def mark_stopped(self) -> None:
        for tile in self.tiles.values():
            if tile.data(_STRENGTH) is None:
                tile.setText("not run")
