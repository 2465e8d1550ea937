"""Prompt each sentence, and take it as soon as it has been said."""

from collections.abc import Callable

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtGui import QColor, QKeySequence, QShortcut
from PySide6.QtWidgets import QHeaderView, QTableWidget, QTableWidgetItem, QWidget

from tenor.core.audio.sound import Sound
from tenor.core.errors import TenorError
from tenor.core.live.gate import Stretch
from tenor.core.live.sitting import Place, Sitting
from tenor.core.runtime.media import RATE
from tenor.gui import theme
from tenor.gui.live.meter import LevelBar
from tenor.gui.live.rig import Rig
from tenor.gui.session import Session
from tenor.gui.widgets.basic import (
    STRETCH,
    button,
    card,
    column,
    disable,
    dot,
    key_names,
    label,
    on_key,
    row,
)

_CENTRE = Qt.AlignmentFlag.AlignCenter


class Prompter(QWidget):
    """It pauses before each new class, so that the speaker can find the mood.

    `finished` is emitted when the last missing take has been made.
    """

    changed = Signal()
    finished = Signal()

    def __init__(self, rig: Rig, session: Session) -> None:
        super().__init__()
        self._rig, self._session = rig, session
        self.sitting: Sitting | None = None
        self.armed = False
        self._since = 0
        self._note = ""
        self._listen: Callable[[], None] = lambda: None
        self.manner, self.sentence = label(role="title"), label(role="figure", wrap=True)
        self.state = label(role="muted")
        for text in (self.manner, self.sentence, self.state):
            text.setAlignment(_CENTRE)
        self.level = LevelBar()
        self.go = button("", self._toggle, icon="record")
        self.go.setMinimumWidth(130)
        self.retake = button(key_names("Retake the last (Backspace)"), self._retake, icon="undo")
        self.hear = button("Hear", self._hear, icon="play")
        self.table = QTableWidget()
        self.table.setAccessibleName("Takes: choose one to hear it or to record it again")
        self.table.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        self.table.setSelectionMode(QTableWidget.SelectionMode.SingleSelection)
        self.table.setTabKeyNavigation(False)
        self.table.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.table.verticalHeader().setDefaultSectionSize(26)
        self.table.currentCellChanged.connect(lambda *cell: self._move(cell[:2]))
        buttons = row(self.go, self.retake, self.hear, (self.level, 1))
        prompt = card(STRETCH, self.manner, self.sentence, self.state, STRETCH, buttons)
        self.setLayout(column((prompt, 1), (card(self.table), 1)))
        on_key(self.table, "Space", self._toggle)
        for each in (self.retake, self.hear):
            each.clicked.connect(lambda: self.go.setFocus())
        QShortcut(QKeySequence("Backspace"), self, self._retake)
        rig.told.connect(self._told)
        rig.ticked.connect(self._show_state)
        rig.changed.connect(self._rig_changed)

    def begin(self, sitting: Sitting, listen: Callable[[], None]) -> None:
        """`listen` opens the microphone, if it is not open."""
        self.sitting, self._listen = sitting, listen
        with QSignalBlocker(self.table):
            self.table.setRowCount(len(sitting.classes))
            self.table.setColumnCount(len(sitting.sentences))
        for number, each in enumerate(sitting.classes):
            self.table.setVerticalHeaderItem(number, QTableWidgetItem(dot(each.colour), each.name))
        self._show()

    def pause(self) -> None:
        self._arm(False)

    def _toggle(self) -> None:
        self._arm(not self.armed)

    def _arm(self, on: bool) -> None:
        self.armed, self._note = on, ""
        if on:
            self._session.hush()
            self._listen()
            # What was being said before the prompt is no part of the take.
            stretch = self._rig.stream and self._rig.stream.cut()
            self._since = stretch.stop if stretch else 0
        self._show()

    def _rig_changed(self) -> None:
        self._since = 0
        self._show_state()

    def _move(self, place: Place) -> None:
        if self.sitting and place in self.sitting.places:
            self.sitting.place = place
            self.pause()

    def _retake(self) -> None:
        if self.sitting and self.sitting.previous:
            self.sitting.place = self.sitting.previous
            self._arm(True)

    def _to_hear(self) -> Place | None:
        if not (sitting := self.sitting):
            return None
        return sitting.place if sitting.place in sitting.takes else sitting.previous

    def _hear(self) -> None:
        if self.sitting and (place := self._to_hear()):
            self.pause()
            self._session.play(Sound(self.sitting.takes[place]))

    def _told(self, event: object) -> None:
        sitting, stream = self.sitting, self._rig.stream
        if not (sitting and stream and self.armed and isinstance(event, Stretch)):
            return
        if event.start < self._since:
            return
        label, was_complete, self._note = sitting.place[0], sitting.complete, ""
        try:
            sitting.take(stream.samples(event))
        except TenorError as error:
            self._note = str(error)
        self.armed = sitting.place[0] == label
        self._show()
        if sitting.complete and not was_complete:
            self.finished.emit()

    def _show(self) -> None:
        if not (sitting := self.sitting):
            return
        label, sentence = sitting.place
        self.manner.setText(f"Manner: {sitting.classes[label].name}")
        self.sentence.setText(sitting.sentences[sentence])
        self.go.setText("Pause (Space)" if self.armed else "Record (Space)")
        self.go.setIcon(theme.icon("pause" if self.armed else "record"))
        for each in (self.retake, self.hear):
            disable(each, None if sitting.takes else "There is no take yet.")
        with QSignalBlocker(self.table):
            for place in sitting.places:
                cell = QTableWidgetItem()
                cell.setTextAlignment(_CENTRE)
                if (take := sitting.takes.get(place)) is not None:
                    cell.setText(f"{len(take) / RATE:.1f} s")
                    colour = QColor(sitting.classes[place[0]].colour)
                    cell.setBackground(theme.blend(theme.colours.card, colour, 0.35))
                self.table.setItem(*place, cell)
            self.table.setCurrentCell(*sitting.place)
        self._show_state()
        self.changed.emit()

    def _show_state(self) -> None:
        stream = self._rig.stream
        self.level.show_meter(stream.capture.meter if stream else None)
        if not self.armed:
            state = self._note or "Find the mood, then press Space."
        elif not stream:
            state = "Opening the microphone\u2026" if self._rig.starting else "No microphone."
        elif stream.current:
            state = stream.capture.meter.warning or "Hearing you\u2026"
        else:
            state = (
                self._note
                or stream.capture.meter.warning
                or "Read it aloud. It moves on by itself."
            )
        self.state.setText(state)
