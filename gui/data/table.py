"""The table of recordings."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtGui import QIcon

from tenor.core.audio.media import clock
from tenor.core.display.overview import Overview
from tenor.core.project.records import TRANSCRIPT, Recording, fold
from tenor.core.project.schemes import natural
from tenor.gui import theme
from tenor.gui.widgets.basic import dot, tip

Index = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole
_FIXED = ("recording", "length")


class Recordings(QAbstractTableModel):
    """`edited` is called with a recording, a tier and the text that was typed."""

    def __init__(self, edited: Callable[[Recording, str, str], None]) -> None:
        super().__init__()
        self._edited = edited
        self.overview: Overview | None = None
        self.rows: list[int] = []
        self.tiers: list[str] = []
        self._order = -1, Qt.SortOrder.AscendingOrder
        self._dots: dict[str, QIcon] = {}
        self._warning = theme.icon("alert-outline")
        self._problems: dict[str, str] = {}

    def show(self, overview: Overview, rows: list[int]) -> None:
        self.beginResetModel()
        self.overview, self.rows, self.tiers = overview, rows, list(overview.values)
        self._problems = {each.file: each.reason for each in overview.problems}
        column, order = self._order
        if 0 <= column < self.columnCount():
            rows.sort(key=lambda i: self._key(i, column), reverse=order == order.DescendingOrder)
        self.endResetModel()

    def sort(self, column: int, order: Qt.SortOrder = Qt.SortOrder.AscendingOrder) -> None:
        self._order = column, order
        if self.overview:
            self.show(self.overview, sorted(self.rows))

    def recording(self, row: int) -> Recording:
        assert self.overview
        return self.overview.recordings[self.rows[row]]

    def tier(self, column: int) -> str | None:
        return self.tiers[column - len(_FIXED)] if column >= len(_FIXED) else None

    def _text(self, i: int, column: int) -> str:
        assert self.overview
        if tier := self.tier(column):
            return (" " if tier == TRANSCRIPT else ", ").join(self.overview.values[tier][i])
        recording = self.overview.recordings[i]
        return (
            (clock(recording.seconds, 1) if recording.seconds else "") if column else recording.name
        )

    def _key(self, i: int, column: int) -> Any:
        assert self.overview
        return (
            self.overview.recordings[i].seconds if column == 1 else natural(self._text(i, column))
        )

    def rowCount(self, parent: Index | None = None) -> int:
        return len(self.rows)

    def columnCount(self, parent: Index | None = None) -> int:
        return len(_FIXED) + len(self.tiers)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        if role == Role.DisplayRole and orientation == Qt.Orientation.Horizontal:
            return self.tier(section) or _FIXED[section]
        return None

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        if role not in (Role.DisplayRole, Role.EditRole, Role.ToolTipRole, Role.DecorationRole):
            return None
        assert self.overview
        text = self._text(self.rows[index.row()], index.column())
        problem = None if index.column() else self._problems.get(text)
        if role == Role.ToolTipRole:
            return tip(f"{text}: {problem}" if problem else text[:600])
        if role != Role.DecorationRole:
            return text[:200] if role == Role.DisplayRole else text
        if self.tier(index.column()) == self.overview.target:
            colour = self.overview.colours[self.overview.target].get(fold(text))
            if colour and colour not in self._dots:
                self._dots[colour] = dot(colour)
            return self._dots.get(colour or "")
        return self._warning if problem else None

    def flags(self, index: Index) -> Qt.ItemFlag:
        flags = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable
        return flags | Qt.ItemFlag.ItemIsEditable if index.column() >= len(_FIXED) else flags

    def setData(self, index: Index, value: Any, role: int = Role.EditRole) -> bool:
        tier = self.tier(index.column())
        if tier and value != self.data(index, Role.EditRole):
            self._edited(self.recording(index.row()), tier, value)
        return True
