"""The tables of scores, one under another, filling as the folds end."""

from itertools import takewhile
from typing import Any, NamedTuple

from PySide6.QtCore import QAbstractTableModel, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QFont, QPainter, QPaintEvent, QPen, QResizeEvent
from PySide6.QtWidgets import QStyle, QStyledItemDelegate, QStyleOptionViewItem, QTableView

from tenor.core.experiments.layout import Key
from tenor.core.experiments.outcome import Outcome
from tenor.core.learning.classifiers.table import CLASSIFIERS
from tenor.core.reports.sheets import Entry, Sheet, sheets, standing_text
from tenor.gui import theme
from tenor.gui.widgets.basic import tip
from tenor.gui.widgets.clips import Index

_ROW, _HEADING, _NARROWEST, _WIDEST = 32, 20, 48, 220
_SHORT = {each.title: each.short for each in CLASSIFIERS.values() if each.short}
_CENTRE = Qt.AlignmentFlag.AlignCenter


class Words(NamedTuple):
    """A cell that holds a heading or a row's name, and how many columns it covers."""

    text: str
    role: str = "column"
    span: int = 1


Line = list[Entry | Words | None]


def _lines(sheet: Sheet, titled: bool) -> list[Line]:
    title = Words(sheet.name if titled else "", "title")
    lines: list[Line] = [[title, *map(Words, sheet.columns)]]
    if spans := sheet.spans():
        groups = (x for name, n in spans for x in (Words(name, "group", n), *[None] * (n - 1)))
        lines = [[title, *groups], [None, *lines[0][1:]]]
    return lines + [[Words(name, "row"), *entries] for name, entries in sheet.rows]


class _Model(QAbstractTableModel):
    def __init__(self) -> None:
        super().__init__()
        self.outcome: Outcome | None = None
        self.lines: list[Line] = []
        self.running = False

    def rowCount(self, parent: Index | None = None) -> int:
        return len(self.lines)

    def columnCount(self, parent: Index | None = None) -> int:
        return max(map(len, self.lines), default=0)

    def at(self, index: Index) -> Entry | Words | None:
        line = self.lines[index.row()] if index.isValid() else []
        return line[index.column()] if 0 <= index.column() < len(line) else None

    def flags(self, index: Index) -> Qt.ItemFlag:
        if isinstance(cell := self.at(index), Entry) and cell.key:
            return Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable
        return Qt.ItemFlag.NoItemFlags

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if not (self.outcome and (cell := self.at(index))):
            return None
        text, unstarted = cell.text, isinstance(cell, Entry) and cell.waiting and not cell.detail
        if role == Qt.ItemDataRole.DisplayRole:
            return "stopped" if unstarted and not self.running else text
        if isinstance(cell, Entry) and (key := cell.key):
            about = self.outcome.blocked.get(key) or standing_text(self.outcome, key)
            text = f"{self.outcome.title_of(key)}: {text} {cell.detail}\n{about}".strip()
        shown = {Qt.ItemDataRole.ToolTipRole: tip(text), Qt.ItemDataRole.AccessibleTextRole: text}
        return shown.get(Qt.ItemDataRole(role))


class _Tile(QStyledItemDelegate):
    def __init__(self, model: _Model) -> None:
        super().__init__(model)
        self._model = model

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        cell, box = self._model.at(index), QRectF(option.rect).adjusted(1.5, 1.5, -1.5, -1.5)
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if isinstance(cell, Words):
            self._words(painter, box, cell)
        elif cell:
            chosen = bool(option.state & QStyle.StateFlag.State_Selected)
            self._entry(painter, box, cell._replace(text=index.data()), chosen)
        painter.restore()

    def _words(self, painter: QPainter, box: QRectF, words: Words) -> None:
        font, colours = QFont(painter.font()), theme.colours
        font.setBold(words.role == "title")
        painter.setFont(font)
        wide = painter.fontMetrics().horizontalAdvance(words.text) > box.width()
        if words.role == "column" and wide:
            words = words._replace(text=_SHORT.get(words.text, words.text))
        if words.role == "group":
            painter.setPen(QColor(colours.line))
            painter.drawLine(box.bottomLeft(), box.bottomRight())
        left = words.role in ("row", "title")
        painter.setPen(QColor(colours.text if left else colours.muted))
        cut = Qt.TextElideMode.ElideMiddle if words.role == "row" else Qt.TextElideMode.ElideRight
        text = painter.fontMetrics().elidedText(words.text, cut, int(box.width()) + 2)
        place = Qt.AlignmentFlag.AlignVCenter if left else _CENTRE
        painter.drawText(box.adjusted(-1, -1, 1, 1), place, text)

    def _entry(self, painter: QPainter, box: QRectF, entry: Entry, chosen: bool) -> None:
        colours, font, strength = theme.colours, QFont(painter.font()), 0.0
        if self._model.outcome and entry.key and entry.value is not None:
            chance = 1 / len(self._model.outcome.found[entry.key].classes)
            strength = 0.08 + 0.55 * max(entry.value - chance, 0) / (1 - chance)
        fill = theme.blend(colours.card, colours.accent, strength)
        painter.setPen(QPen(QColor(colours.text), 2) if chosen else Qt.PenStyle.NoPen)
        painter.setBrush(fill)
        painter.drawRoundedRect(box, 4, 4)
        painter.setPen(QColor(colours.muted) if entry.value is None else theme.ink_on(fill))
        font.setBold(entry.verdict == "leader")
        if entry.value is None:
            font.setPixelSize(11)
        painter.setFont(font)
        painter.drawText(box.adjusted(0, 0, 0, -10 * bool(entry.detail)), _CENTRE, entry.marked)
        font.setBold(False)
        font.setPixelSize(9)
        painter.setFont(font)
        detail = entry.detail
        if box.width() < 56 and "-" in detail:
            detail = "-".join(f"{float(end):.0f}" for end in detail.split("-"))
        painter.drawText(box.adjusted(0, 16, 0, 0), _CENTRE, detail.replace("-", "\u2013"))


class ScoreTable(QTableView):
    """`chosen` is emitted when another cell becomes the current one."""

    chosen = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Scores")
        self._model = _Model()
        self.setModel(self._model)
        self.setItemDelegate(_Tile(self._model))
        self.setShowGrid(False)
        self.setTabKeyNavigation(False)
        self.setSelectionMode(self.SelectionMode.SingleSelection)
        self.setVerticalScrollMode(self.ScrollMode.ScrollPerPixel)
        self.setHorizontalScrollMode(self.ScrollMode.ScrollPerPixel)
        for header in (self.horizontalHeader(), self.verticalHeader()):
            header.setMinimumSectionSize(10)
            header.hide()
        self.selectionModel().selectionChanged.connect(self.chosen)

    def show_outcome(self, outcome: Outcome | None, *, running: bool = False) -> None:
        model, tables = self._model, sheets(outcome) if outcome else []
        lines = [line for each in tables for line in _lines(each, bool(tables[1:]))]
        if outcome and model.outcome and outcome.grids is model.outcome.grids:
            model.outcome, model.lines, model.running = outcome, lines, running
            self.viewport().update()
            return
        model.beginResetModel()
        model.outcome, model.lines, model.running = outcome, lines, running
        model.endResetModel()
        self.clearSpans()
        for y, line in enumerate(lines):
            self.setRowHeight(y, _ROW if isinstance(line[-1], Entry) else _HEADING)
            for x, cell in enumerate(line):
                if isinstance(cell, Words) and cell.span > 1:
                    self.setSpan(y, x, 1, cell.span)
        self._fit_columns()

    def full_height(self) -> int:
        return self.verticalHeader().length() + 4

    def _fit_columns(self) -> None:
        if (count := self._model.columnCount() - 1) < 1:
            return
        names = (line[0].text for line in self._model.lines if line[0])
        room = self.viewport().width()
        wanted = round(1.05 * max(map(self.fontMetrics().horizontalAdvance, names))) + 14
        first = min(wanted, max(room - count * _NARROWEST, 150), room // 2)
        self.setColumnWidth(0, first)
        for x in range(count):
            self.setColumnWidth(x + 1, min(max((room - first) // count, _NARROWEST), _WIDEST))

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit_columns()
        self._show_chosen()

    def scrollContentsBy(self, dx: int, dy: int) -> None:
        super().scrollContentsBy(dx, dy)
        self.viewport().update()

    def paintEvent(self, event: QPaintEvent) -> None:
        """Keep the headings of the table that is at the top in view."""
        super().paintEvent(event)
        lines, top = self._model.lines, self.rowAt(0)
        starts = [y for y in range(top + 1) if (first := lines[y][0]) and first[1] == "title"]
        if not starts or self.rowViewportPosition(starts[-1]) >= 0:
            return
        heads = [*takewhile(lambda line: not isinstance(line[-1], Entry), lines[starts[-1] :])]
        with QPainter(self.viewport()) as painter:
            painter.fillRect(0, 0, self.width(), _HEADING * len(heads), QColor(theme.colours.card))
            for y, line in enumerate(heads):
                for x in range(len(line)):
                    index, option = self._model.index(starts[-1] + y, x), QStyleOptionViewItem()
                    box = self.visualRect(index)
                    option.rect = box.translated(0, _HEADING * y - box.top())
                    self.itemDelegate().paint(painter, option, index)

    def choose(self, key: Key) -> None:
        self.setCurrentIndex(self.index_of(key))
        self._show_chosen()

    def _show_chosen(self) -> None:
        """Keep the chosen cell clear of the edges, and of the headings that stay at the top."""
        for index in self.selectedIndexes():
            box = self.visualRect(index)
            if box.top() < 2 * _HEADING or not self.viewport().rect().contains(box):
                self.scrollTo(index, self.ScrollHint.PositionAtCenter)

    def key(self) -> Key | None:
        cells = map(self._model.at, self.selectedIndexes())
        return next((cell.key for cell in cells if isinstance(cell, Entry)), None)

    def index_of(self, key: Key) -> Index:
        return next(
            self._model.index(y, x)
            for y, line in enumerate(self._model.lines)
            for x, cell in enumerate(line)
            if isinstance(cell, Entry) and cell.key == key
        )
