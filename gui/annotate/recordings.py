"""The list of recordings, each with how far its labelling has come."""

from pathlib import PurePosixPath
from typing import Any

from PySide6.QtCore import (
    QAbstractTableModel,
    QModelIndex,
    QPersistentModelIndex,
    QSignalBlocker,
    Qt,
)
from PySide6.QtGui import QColor
from PySide6.QtWidgets import (
    QHeaderView,
    QLineEdit,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableView,
    QWidget,
)

from tenor.core.project.records import folded
from tenor.core.runtime.media import is_media
from tenor.gui import theme
from tenor.gui.annotate.desk import Desk
from tenor.gui.widgets.basic import column, tip

Index = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole
_DONE = "\u2713"


class _Progress(QAbstractTableModel):
    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self._desk = desk

    def rowCount(self, parent: Index | None = None) -> int:
        return len(self._desk.order)

    def columnCount(self, parent: Index | None = None) -> int:
        return 2

    def _state(self, key: int) -> str:
        slots = self._desk.board().slots(key)
        done = sum(not slot.waiting for slot in slots)
        return _DONE if done == len(slots) else f"{done} of {len(slots)}" if slots[0].span else ""

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        recording = self._desk.session.corpus.recordings.get(self._desk.order[index.row()])
        if recording and role == Role.DisplayRole:
            return self._state(recording.id) if index.column() else recording.name
        if recording and role == Role.ToolTipRole:
            return tip(": ".join(filter(None, (recording.name, recording.problem))))
        if recording and recording.problem and role == Role.DecorationRole and not index.column():
            return theme.icon("alert-outline")
        if recording and index.column() and role == Role.ForegroundRole:
            done = self._state(recording.id) == _DONE
            return QColor(theme.colours.good if done else theme.colours.muted)
        if index.column() and role == Role.TextAlignmentRole:
            return Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
        return None


class _Names(QStyledItemDelegate):
    """A name that has no room loses its folders and its extension, rather than its middle."""

    def initStyleOption(self, option: QStyleOptionViewItem, index: Index) -> None:
        super().initStyleOption(option, index)
        if option.fontMetrics.horizontalAdvance(option.text) > option.rect.width() - 12:
            path = PurePosixPath(option.text)
            option.text = path.stem if is_media(path) else option.text


class RecordingList(QWidget):
    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self._desk = desk
        self._listed: tuple[object, str] = None, ""
        self.search = QLineEdit(placeholderText="Search", clearButtonEnabled=True)
        self.search.setAccessibleName("Search recordings")
        self.model = _Progress(desk)
        self.view = view = QTableView(showGrid=False, wordWrap=False)
        view.setAccessibleName("Recordings")
        view.setModel(self.model)
        view.setItemDelegateForColumn(0, _Names(view))
        view.setTabKeyNavigation(False)
        view.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        view.setSelectionBehavior(view.SelectionBehavior.SelectRows)
        view.setSelectionMode(view.SelectionMode.SingleSelection)
        view.verticalHeader().hide()
        view.verticalHeader().setDefaultSectionSize(26)
        view.horizontalHeader().hide()
        view.horizontalHeader().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        view.setColumnWidth(1, 68)
        self.setLayout(column(self.search, (view, 1)))
        self.search.textChanged.connect(self.refresh)
        view.selectionModel().currentRowChanged.connect(self._chosen)

    def refresh(self) -> None:
        desk, wanted = self._desk, folded(self.search.text())
        recordings = desk.session.corpus.recordings
        if recordings is not self._listed[0] or wanted != self._listed[1]:
            self._listed = recordings, wanted
            self.model.beginResetModel()
            desk.order = [
                k for k, each in recordings.items() if not wanted or wanted in folded(each.name)
            ]
            self.model.endResetModel()
        if desk.recording in desk.order:
            index = self.model.index(desk.order.index(desk.recording), 0)
            if index.row() != self.view.currentIndex().row():
                with QSignalBlocker(self.view.selectionModel()):
                    self.view.setCurrentIndex(index)
                self.view.scrollTo(index)
        self.view.viewport().update()

    def _chosen(self, index: QModelIndex) -> None:
        if index.isValid() and self._desk.order[index.row()] != self._desk.recording:
            self._desk.open(self._desk.order[index.row()])
