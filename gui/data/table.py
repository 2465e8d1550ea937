"""The table of recordings."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtGui import QIcon

from tenor.core.display.overview import FIXED_COLUMNS, Listing
from tenor.core.project.records import Recording, folded
from tenor.core.runtime.media import clock
from tenor.gui import theme
from tenor.gui.widgets.basic import dot, tip

Index = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole
_FIXED = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable
_ROLES = frozenset({Role.DisplayRole, Role.EditRole, Role.ToolTipRole, Role.DecorationRole})


class Recordings(QAbstractTableModel):
    """`edited` is called with a recording, a tier and the text that was typed."""

    def __init__(self, edited: Callable[[Recording, str, str], None]) -> None:
        super().__init__()
        self._edited = edited
        self.listing: Listing | None = None
        self.rows: list[int] = []
        self.tiers: list[str] = []
        self._dots: dict[str, QIcon] = {}
        self._warning = theme.icon("alert-outline")
        self.problems: dict[str, str] = {}

    def show(self, listing: Listing, rows: list[int]) -> None:
        self.beginResetModel()
        self.listing, self.rows, self.tiers = listing, rows, list(listing.values)
        self.endResetModel()

    def shows(self, listing: Listing, rows: list[int]) -> bool:
        """Say whether these are the rows and columns in view, whatever their cells hold."""
        same = self.listing is not None and self.listing.recordings == listing.recordings
        return same and rows == self.rows and self.tiers == list(listing.values)

    def column(self, tier: str) -> int:
        return len(FIXED_COLUMNS) + self.tiers.index(tier)

    def recording(self, row: int) -> Recording:
        assert self.listing
        return self.listing.recordings[self.rows[row]]

    def tier(self, column: int) -> str | None:
        return self.tiers[column - len(FIXED_COLUMNS)] if column >= len(FIXED_COLUMNS) else None

    def _text(self, i: int, column: int) -> str:
        assert self.listing
        if tier := self.tier(column):
            return self.listing.text(i, tier)
        recording = self.listing.recordings[i]
        return (
            (clock(recording.seconds, 1) if recording.seconds else "") if column else recording.name
        )

    def rowCount(self, parent: Index | None = None) -> int:
        return len(self.rows)

    def columnCount(self, parent: Index | None = None) -> int:
        return len(FIXED_COLUMNS) + len(self.tiers)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        if role == Role.DisplayRole and orientation == Qt.Orientation.Horizontal:
            return self.tier(section) or FIXED_COLUMNS[section]
        return None

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        if role not in _ROLES:
            return None
        assert self.listing
        text = self._text(self.rows[index.row()], index.column())
        problem = None if index.column() else self.problems.get(text)
        if role == Role.ToolTipRole:
            return tip(f"{text}: {problem}" if problem else text[:600])
        if role != Role.DecorationRole:
            return text[:200] if role == Role.DisplayRole else text
        if self.tier(index.column()) == self.listing.target:
            colour = self.listing.colours.get(folded(text))
            if colour and colour not in self._dots:
                self._dots[colour] = dot(colour)
            return self._dots.get(colour or "")
        return self._warning if problem else None

    def editable(self, index: Index) -> bool:
        """A cell that sums up timed segments is edited in Annotate."""
        if not (self.listing and (tier := self.tier(index.column()))):
            return False
        held = self.listing.corpus.by_tier.get(tier, {}).get(self.recording(index.row()).id, ())
        return all(each.start is None for each in held)

    def flags(self, index: Index) -> Qt.ItemFlag:
        return _FIXED | Qt.ItemFlag.ItemIsEditable if self.editable(index) else _FIXED

    def setData(self, index: Index, value: Any, role: int = Role.EditRole) -> bool:
        tier = self.tier(index.column())
        if tier and value != self.data(index, Role.EditRole):
            self._edited(self.recording(index.row()), tier, value)
        return True
