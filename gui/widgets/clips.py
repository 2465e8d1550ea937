"""A list of items to hear."""

from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import QAbstractListModel, QModelIndex, QPersistentModelIndex, Qt, QTimer
from PySide6.QtGui import QHideEvent
from PySide6.QtWidgets import QListView, QWidget

from tenor.core.audio.sound import Sound
from tenor.core.learning.items import Item
from tenor.core.runtime.media import RATE
from tenor.core.runtime.work import Progress
from tenor.core.wording import counted
from tenor.gui import theme
from tenor.gui.jobs import Job
from tenor.gui.session import Session
from tenor.gui.widgets.basic import Banner, button, column, disable, label, on_key, row, tip

Index = QModelIndex | QPersistentModelIndex


class _Clips(QAbstractListModel):
    def __init__(self) -> None:
        super().__init__()
        self.rows: Sequence[tuple[Item, str]] = ()
        self.playing = -1
        self._icons = theme.icon("play"), theme.icon("stop", "accent")

    def rowCount(self, parent: Index | None = None) -> int:
        return len(self.rows)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        item, detail = self.rows[index.row()]
        if role == Qt.ItemDataRole.DisplayRole:
            return f"{item.name}\n{detail}"
        if role == Qt.ItemDataRole.DecorationRole and item.spans:
            return self._icons[index.row() == self.playing]
        if role == Qt.ItemDataRole.ToolTipRole:
            return tip(f"{item.name}\n{detail}\n{item.value('transcript')[:400]}".strip())
        return None


class ClipList(QWidget):
    """A click, or Enter, plays an item; a second one stops it."""

    def __init__(self, session: Session, advice: str) -> None:
        super().__init__()
        self._session, self._advice = session, advice
        self._job: Job | None = None
        self._through = False
        self.title, self.count = label(role="title", wrap=True), label(advice, "muted", wrap=True)
        self.banner = Banner()
        self.model = _Clips()
        self.view = QListView(uniformItemSizes=True)
        self.view.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.view.setAccessibleName("Clips")
        self.view.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.view.setModel(self.model)
        self.view.clicked.connect(self._toggle)
        for key in ("Return", "Space"):
            on_key(self.view, key, self._toggle_current)
        self.play_all = button("Play all", lambda: self.play(0, through=True), icon="play")
        self.annotate = button("Annotate", self._reveal)
        buttons = row(self.play_all, self.annotate)
        self.setLayout(column(self.title, self.count, self.banner, (self.view, 1), buttons))
        self._watch = QTimer(self, interval=50)
        self._watch.timeout.connect(self._check_end)
        self.show_items("", ())

    def show_items(self, title: str, rows: Sequence[tuple[Item, str]]) -> None:
        """List items, each with a line of detail."""
        self.title.setText(title)
        self.title.setVisible(bool(title))
        self.count.setText(counted(len(rows), "clip") if title else self._advice)
        if [item for item, _ in rows] != [item for item, _ in self.model.rows]:
            self.stop()
        self.model.beginResetModel()
        self.model.rows = rows
        self.model.endResetModel()
        heard = rows and rows[0][0].spans
        disable(self.play_all, None if heard else "No clips with sound are listed.")
        disable(self.annotate, None if heard else "No clips are listed.", "Open it in Annotate")

    def play(self, at: int, *, through: bool = False) -> None:
        self.stop()
        spans = self.model.rows[at][0].spans
        if not spans:
            return
        self._through = through
        self._mark(at)
        self.view.setCurrentIndex(self.model.index(at))
        pictures = self._session.pictures

        def read(progress: Progress) -> Sound:
            joined = Sound()
            for path, start, end in spans:
                sound = pictures.sound(path, progress)
                stop = len(sound) if end is None else round(end * RATE)
                for block in sound.blocks(round((start or 0) * RATE), stop):
                    joined.append(block)
            return joined

        self._job = self._session.jobs.start("Reading", read, done=self._sound, failed=self._failed)

    def _sound(self, sound: Sound) -> None:
        self._session.play(sound, failed=self._unplayed)
        self.banner.clear()
        self._watch.start()

    def _unplayed(self, message: str) -> None:
        self.stop()
        self._failed(message)

    def _failed(self, message: str) -> None:
        self.banner.show_error(message)
        self._mark(-1)

    def stop(self) -> None:
        if self._job:
            self._job.cancel()
        if self._watch.isActive():
            self._watch.stop()
            self._session.player.stop()
        self._mark(-1)

    def hideEvent(self, event: QHideEvent) -> None:
        self.stop()

    def _mark(self, at: int) -> None:
        self.model.playing = at
        self.view.viewport().update()

    def _toggle(self, index: Index) -> None:
        if index.row() == self.model.playing:
            self.stop()
        else:
            self.play(index.row())

    def _toggle_current(self) -> None:
        if self.view.currentIndex().isValid():
            self._toggle(self.view.currentIndex())

    def _check_end(self) -> None:
        if self._session.player.position() is None:
            following = self.model.playing + 1
            self.stop()
            if self._through and following < len(self.model.rows):
                self.play(following, through=True)

    def _reveal(self) -> None:
        item = self.model.rows[max(self.view.currentIndex().row(), 0)][0]
        if item.spans:
            self._session.reveal(item.recordings[0], *item.spans[0][1:])
