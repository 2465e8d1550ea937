"""Naming the speakers, adding a moment, and recording with consent."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from PySide6.QtCore import QDateTime, Qt, QTimer
from PySide6.QtWidgets import QCheckBox, QDateTimeEdit, QDoubleSpinBox, QLineEdit, QWidget

from tenor.core.audio.capture import Capture, Microphone, Tape, input_devices
from tenor.core.audio.media import clock
from tenor.core.errors import TenorError
from tenor.core.feedback import edits, library
from tenor.core.feedback.review import KINDS, LONGEST_HOURS, Review
from tenor.gui.feedback.desk import Desk
from tenor.gui.live.meter import LevelBar
from tenor.gui.session import Session
from tenor.gui.widgets.basic import Choice, disable, icon_button, label, row
from tenor.gui.widgets.dialogs import Dialog, confirm, form

PROJECT_NAME = "Practice"
_RUBRIC = "feedback rubric"


class NamesDialog(Dialog):
    def __init__(self, parent: QWidget, desk: Desk, review: Review) -> None:
        self.title, self.person = QLineEdit(review.title), QLineEdit(review.person)
        self.person.setPlaceholderText("Attempts under one name are compared")
        self.date = QDateTimeEdit(QDateTime.fromString(review.date, Qt.DateFormat.ISODate))
        self.date.setDisplayFormat("yyyy-MM-dd HH:mm")
        self.names = [QLineEdit(name) for name in review.speakers]
        self.learner = Choice("Feedback is for", dict(enumerate(review.speakers)))
        self.learner.choose(review.learner)
        fields: dict[str, QWidget] = {"Title": self.title, "Student": self.person}
        fields["Recorded"] = self.date
        for who, box in enumerate(self.names):
            fields[f"Role of speaker {who + 1}"] = box
            box.textChanged.connect(lambda text, who=who: self.learner.setItemText(who, text))
        fields["Feedback is for"] = self.learner
        super().__init__(parent, "Names", "Save", lambda: desk.apply(self._named), form(fields))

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
        self.times = QDoubleSpinBox(), QDoubleSpinBox()
        for box, seconds in zip(self.times, span, strict=True):
            box.setRange(0, desk.review.seconds if desk.review else 0)
            box.setDecimals(1)
            box.setSuffix(" s")
            box.setValue(seconds)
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
        tag, (start, end) = self.tag.currentText().strip(), (box.value() for box in self.times)
        self._desk.apply(edits.add_moment, start, end, self.kind.value(), tag, self.note.text())
        self._session.settings.setValue(_RUBRIC, "\n".join(dict.fromkeys([*self._rubric, tag])))


class RecordDialog(Dialog):
    """The microphone stays shut until consent is confirmed. Cancel deletes what was recorded."""

    def __init__(self, parent: QWidget, session: Session, keep: Callable[[Tape], Any]) -> None:
        self._session, self._keep = session, keep
        self.capture: Capture | None = None
        self.device = Choice("Microphone")
        self._refresh = icon_button("refresh", "Look for microphones", lambda: self._find(True))
        self.consent = QCheckBox("Everyone who will be heard has agreed to be recorded")
        self.level, self.clock = LevelBar(), label("0:00", "title")
        note = (
            "The recording stays on this computer, beside the project. Tell them what it is for, "
            "who will hear it, and that it can be deleted."
        )
        super().__init__(
            *(parent, "Record a practice", "Start recording", lambda: None),
            row((self.device, 1), self._refresh),
            label(note, "muted", wrap=True),
            self.consent,
            row(self.clock, (self.level, 1)),
        )
        self._timer = QTimer(self, interval=50)
        self._timer.timeout.connect(self._tick)
        self.consent.toggled.connect(self._check)
        self._find(False)

    def _find(self, refresh: bool) -> None:
        self._session.hush()
        self.banner.clear()
        try:
            self.device.offer({each: each.name for each in input_devices(refresh=refresh)})
        except TenorError as error:
            self.device.offer(())
            self.banner.show_error(str(error))
        self._check()

    def _check(self) -> None:
        unready = None if self.consent.isChecked() else "Confirm consent first."
        disable(self.yes, unready if self.device.count() else "There is no microphone.")

    def accept(self) -> None:
        if self.capture:
            self.finish()
        elif self.consent.isChecked():
            self._begin()

    def _begin(self) -> None:
        capture = Capture(Microphone(self.device.value()))
        try:
            capture.record(library.tape_path(self._session.ensure_project(PROJECT_NAME)))
            capture.start()
        except TenorError as error:
            if tape := capture.stop_recording():
                tape.path.unlink()
            self.banner.show_error(str(error))
            return
        self.capture = capture
        self.yes.setText("Stop and analyse")
        for each in (self.device, self._refresh, self.consent):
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
        confirm(self, "Discard the recording", text, "Discard", self._discard)

    def _discard(self) -> None:
        if tape := self._stop():
            tape.path.unlink()
        super().reject()
