"""The project's recordings, each under its review's title and student."""

from typing import Any

from PySide6.QtCore import QAbstractListModel, QModelIndex, Qt, Signal
from PySide6.QtWidgets import QListView

from tenor.core.feedback.library import Entry, entry_of
from tenor.core.feedback.review import Review
from tenor.core.project.records import Recording
from tenor.gui.feedback.turns import Index
from tenor.gui.widgets.basic import tip

_ROOT = QModelIndex()


class _Rows(QAbstractListModel):
    def __init__(self) -> None:
        super().__init__()
        self.recordings: list[Recording] = []
        self.reviewed: set[int] = set()
        self.entries: dict[int, Entry] = {}

    def rowCount(self, parent: Index = _ROOT) -> int:
        return len(self.recordings)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        each = self.recordings[index.row()]
        if entry := self.entries.get(each.id):
            lines = entry.title, entry.person or entry.date[:10]
        else:
            lines = each.name, "\u2026" if each.id in self.reviewed else "Not analysed"
        if role == Qt.ItemDataRole.ToolTipRole:
            return tip("\n".join(dict.fromkeys([*lines, each.name])))
        return "\n".join(lines) if role == Qt.ItemDataRole.DisplayRole else None


class RecordingList(QListView):
    """`chosen` carries a recording that the user moved to."""

    chosen = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self._rows, self._moving = _Rows(), False
        self.setModel(self._rows)
        self.setAccessibleName("Recordings")
        self.setUniformItemSizes(True)
        self.setLayoutMode(self.LayoutMode.Batched)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.selectionModel().currentRowChanged.connect(self._moved)

    def show_recordings(self, recordings: list[Recording], reviewed: set[int]) -> None:
        rows = self._rows
        rows.beginResetModel()
        rows.recordings, rows.reviewed = recordings, reviewed
        rows.entries = {key: each for key, each in rows.entries.items() if key in reviewed}
        rows.endResetModel()

    def unread(self) -> list[Recording]:
        """Return those with a review whose title is not known yet."""
        wanted = self._rows.reviewed - self._rows.entries.keys()
        return [each for each in self._rows.recordings if each.id in wanted]

    def add_entries(self, entries: dict[int, Entry]) -> None:
        """Those of reviews that were stored while these were being read are newer, and stay."""
        self._rows.entries = entries | self._rows.entries
        self.viewport().update()

    def show_stored(self, recording: int, review: Review) -> None:
        self._rows.entries[recording] = entry_of(review)
        self.viewport().update()

    def students(self) -> list[str]:
        return sorted({each.person for each in self._rows.entries.values()} - {""})

    def move_to(self, recording: Recording | None) -> None:
        self._moving = True
        row = self._rows.recordings.index(recording) if recording else -1
        self.setCurrentIndex(self._rows.index(row))
        self._moving = False

    def _moved(self, index: QModelIndex) -> None:
        if index.isValid() and not self._moving:
            self.chosen.emit(self._rows.recordings[index.row()])
