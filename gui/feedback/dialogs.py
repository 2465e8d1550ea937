"""Naming the speakers, adding a moment, and recording with consent."""

from collections.abc import Callable
from dataclasses import replace
from textwrap import shorten
from typing import Any

from PySide6.QtCore import QDateTime, Qt, QTime, QTimer
from PySide6.QtWidgets import (
    QCheckBox,
    QCompleter,
    QDateTimeEdit,
    QLineEdit,
    QTimeEdit,
    QWidget,
)

from tenor.core.audio.capture import Capture
from tenor.core.audio.tape import Tape, tape_path
from tenor.core.errors import TenorError
from tenor.core.feedback import edits
from tenor.core.feedback.review import KINDS, LONGEST_HOURS, Review
from tenor.core.runtime.media import clock
from tenor.core.runtime.work import quiet
from tenor.gui.feedback.desk import Desk
from tenor.gui.feedback.projects import practice_project
from tenor.gui.live.meter import LevelBar
from tenor.gui.live.microphones import Microphones
from tenor.gui.session import Session
from tenor.gui.widgets.basic import Choice, Elided, column, disable, label, row
from tenor.gui.widgets.dialogs import Dialog, confirm, form

_ZERO = QTime(0, 0)
_RUBRIC = "feedback rubric"


def _first_heard(review: Review, who: int) -> str:
    """Say where a speaker begins, and with what, so that the trainer can tell who it is."""
    turns = review.turns_of(who)[:3]
    if not turns:
        return "Has no turns"
    words = shorten(" ".join(turn.text for turn in turns), 120, placeholder=" \u2026")
    return f"From {clock(turns[0].start)}" + f": \u201c{words}\u201d" * bool(words)


class NamesDialog(Dialog):
    """`students` are offered as a name is typed, since a second spelling would part attempts."""

    def __init__(self, parent: QWidget, desk: Desk, review: Review, students: list[str]) -> None:
        self.title, self.person = QLineEdit(review.title), QLineEdit(review.person)
        self.title.selectAll()
        self.person.setPlaceholderText("Attempts under one name are compared")
        self.person.setCompleter(completer := QCompleter(students, self.person))
        completer.setCaseSensitivity(Qt.CaseSensitivity.CaseInsensitive)
        self.date = QDateTimeEdit(QDateTime.fromString(review.date, Qt.DateFormat.ISODate))
        self.date.setDisplayFormat("yyyy-MM-dd HH:mm")
        self.names = [QLineEdit(name) for name in review.speakers]
        self.learner = Choice("Feedback is for", dict(enumerate(review.speakers)))
        self.learner.choose(review.learner)
        fields = form({"Title": self.title, "Student": self.person, "Recorded": self.date})
        for who, box in enumerate(self.names):
            box.setAccessibleName(name := f"Role of speaker {who + 1}")
            box.setAccessibleDescription(heard := _first_heard(review, who))
            box.textChanged.connect(lambda text, who=who: self.learner.setItemText(who, text))
            fields.addRow(label(name, "muted"), column(box, Elided(heard, "muted"), spacing=2))
        fields.addRow(label(self.learner.accessibleName(), "muted"), self.learner)
        super().__init__(parent, "Names", "Save", lambda: desk.apply(self._named), fields)
        self.setMinimumWidth(600)

    def _named(self, review: Review) -> Review:
        return replace(
            edits.name_speakers(review, [box.text() for box in self.names]),
            title=self.title.text().strip() or review.title,
            person=self.person.text().strip(),
            date=self.date.dateTime().toString(Qt.DateFormat.ISODate),
            learner=self.learner.value(),
        )


class MomentDialog(Dialog):
    """The tags that a trainer has used are their rubric, and are offered again."""

    def __init__(
        self, parent: QWidget, session: Session, desk: Desk, span: tuple[float, float]
    ) -> None:
        self._session, self._desk = session, desk
        self._rubric = str(session.settings.value(_RUBRIC, "")).splitlines()
        self.tag = Choice("Tag from your rubric", self._rubric)
        self.tag.setEditable(True)
        self.tag.setEditText("")
        self.kind, self.note = Choice("Kind", KINDS), QLineEdit()
        self.times = [QTimeEdit(_ZERO.addMSecs(round(1000 * seconds))) for seconds in span]
        for box in self.times:
            box.setDisplayFormat("H:mm:ss")
            box.setCurrentSection(QTimeEdit.Section.SecondSection)
        fields = form(
            {
                "Tag from your rubric": self.tag,
                "Kind": self.kind,
                "Comment": self.note,
                "From": self.times[0],
                "To": self.times[1],
            }
        )
        super().__init__(parent, "Add a moment", "Add", self._add, fields)

    def _add(self) -> None:
        tag = self.tag.currentText().strip()
        start, end = (_ZERO.msecsTo(box.time()) / 1000 for box in self.times)
        self._desk.apply(edits.add_moment, start, end, self.kind.value(), tag, self.note.text())
        self._session.settings.setValue(_RUBRIC, "\n".join(dict.fromkeys([*self._rubric, tag])))


class RecordDialog(Dialog):
    """The microphone stays shut until consent is confirmed. Cancel deletes what was recorded."""

    def __init__(self, parent: QWidget, session: Session, keep: Callable[[Tape], Any]) -> None:
        self._session, self._keep = session, keep
        self.capture: Capture | None = None
        session.hush()  # Or the last recording would be heard in this one.
        self.microphones = Microphones(session)
        self.consent = QCheckBox("Everyone who will be heard has agreed to be recorded")
        self.level, self.clock = LevelBar(), label("0:00", "title")
        note = (
            "The recording stays on this computer, beside the project. Tell them what it is for, "
            "who will hear it, and that it can be deleted."
        )
        super().__init__(
            *(parent, "Record a practice", "Start recording", lambda: None),
            form({"Microphone": self.microphones}),
            label(note, "muted", wrap=True),
            self.consent,
            row(self.clock, (self.level, 1)),
        )
        self._timer = QTimer(self, interval=50)
        self._timer.timeout.connect(self._tick)
        self.consent.toggled.connect(self._check)
        self.microphones.listed.connect(self._check)
        self._check()
        self.consent.setFocus()

    def _check(self) -> None:
        unready = None if self.consent.isChecked() else "Confirm consent first."
        disable(self.yes, self.microphones.problem or unready)
        self.banner.show_error(self.microphones.problem)

    def accept(self) -> None:
        if self.capture:
            self.finish()
        elif self.yes.isEnabled():
            self._begin()

    def _begin(self) -> None:
        capture = Capture(self.microphones.source()(quiet))
        try:
            capture.record(tape_path(practice_project(self._session).path, "Practice"))
            capture.start()
        except TenorError as error:
            if tape := capture.stop_recording():
                tape.path.unlink()
            self.banner.show_error(str(error))
            return
        self.capture = capture
        self.yes.setText("Stop and analyse")
        self.yes.setFocus()
        for each in (self.microphones, self.consent):
            disable(each, "Recording has begun.")
        self._timer.start()

    def _tick(self) -> None:
        if capture := self.capture:
            self.level.show_meter(capture.meter)
            self.clock.setText(clock(capture.seconds))
            kept = capture.problem and f"{capture.problem} What was heard until then can be kept."
            self.banner.show_error(kept or capture.meter.warning)
            if capture.seconds > LONGEST_HOURS * 3600 - 5:
                self.finish()

    def _stop(self) -> Tape | None:
        self._timer.stop()
        capture, self.capture = self.capture, None
        return capture.stop() if capture else None

    def finish(self) -> None:
        if tape := self._stop():
            if tape.length:
                self._keep(tape)
            else:
                tape.path.unlink()
        super().accept()

    def reject(self) -> None:
        if not self.capture:
            super().reject()
            return
        text = "Delete what has been recorded so far?"
        confirm(self, "Discard the recording", text, "Discard", self._discard, loses=True)

    def _discard(self) -> None:
        if tape := self._stop():
            tape.path.unlink()
        super().reject()
