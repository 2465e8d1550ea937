"""The Feedback page: open or record a practice, then go through it with the student."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import (
    QDragEnterEvent,
    QDropEvent,
    QHideEvent,
    QKeyEvent,
    QKeySequence,
    QShowEvent,
)
from PySide6.QtWidgets import QStackedWidget, QWidget

from tenor.core.audio.tape import Tape
from tenor.core.errors import TenorError
from tenor.core.features.sets import FEATURE_SETS
from tenor.core.feedback import library, voices
from tenor.core.feedback.analysis import Choices
from tenor.core.feedback.review import PRACTICE_AID, Mode
from tenor.core.formats.annotations.files import is_annotation
from tenor.core.project.records import Recording
from tenor.core.project.store import Project
from tenor.core.runtime.media import is_media
from tenor.core.runtime.work import Progress
from tenor.core.speech.recognition import DEFAULT_RECOGNISER, LANGUAGES, download_size
from tenor.gui.feedback.deleting import ask_to_delete
from tenor.gui.feedback.desk import Desk
from tenor.gui.feedback.dialogs import RecordDialog
from tenor.gui.feedback.projects import (
    DEMO,
    demo_path,
    is_open,
    practice_path,
    practice_project,
    use,
)
from tenor.gui.feedback.recordings import RecordingList
from tenor.gui.feedback.review_view import ReviewView
from tenor.gui.session import Session
from tenor.gui.widgets import dialogs
from tenor.gui.widgets.basic import (
    STRETCH,
    Banner,
    Choice,
    button,
    card,
    column,
    disable,
    empty_state,
    label,
    row,
    tip,
)
from tenor.gui.widgets.page import Page

_MODES = {"consultation": "Consultation", "monologue": "Vlog or talk"}
_KEYS = "Space play    Enter play the turn    S other speaker    F2 correct the words"
_BUSY = "Turns and timing come first. The words follow while you look."
_SET_UP = (
    "Choose the kind of practice and the language on the left. Tenor finds who spoke when,\n"
    "or takes it from RTTM, TextGrid, ELAN or WebVTT files."
)
_ONE_VOICE = "A consultation needs two speakers, and Tenor found one. Say what this holds."
_KEPT = " Comments are kept; corrected turns are not."


class _UndoKeys(QObject):
    """Take these keys from the window, whose Undo would remove the recording that was added."""

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self._acts = {"Ctrl+Z": desk.undo, "Ctrl+Shift+Z": desk.redo, "Ctrl+Y": desk.redo}

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not isinstance(event, QKeyEvent):
            return False
        if act := self._acts.get(QKeySequence(event.keyCombination()).toString()):
            event.accept()
            if event.type() == QEvent.Type.KeyPress:
                act()
        return bool(act)


class FeedbackPage(Page):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.desk = Desk(session)
        self._undo_keys = _UndoKeys(self.desk)
        self._project: Project | None = None
        self._turn_files: dict[int, Sequence[Path]] = {}
        self._setting_up = False
        self.banner = Banner()
        self.list = RecordingList()
        self.mode = Choice("Kind of practice", _MODES)
        named = sorted(LANGUAGES.items(), key=lambda each: each[1])
        self.language = Choice("Language", {"": "Detect the language", **dict(named)})
        self.open = button("Open\u2026", self._ask_files, icon="folder-open-outline")
        self.open.setToolTip(tip("Choose a recording, its turn files, or both together."))
        self.record = button("Record\u2026", self._ask_record, icon="microphone-outline")
        self.delete = button("Delete\u2026", self._ask_delete, icon="delete-outline")
        self.earlier = button(
            "Open earlier practice", lambda: self._open_project(practice_path()), "link", "history"
        )
        left = card(
            *(label("Recordings", "heading"), self.earlier, (self.list, 1), self.delete),
            *(label("New practice", "heading"), self.mode, self.language, self.open, self.record),
            width=190,
        )
        self.demo = button(DEMO, self.open_demo)
        self._empty = empty_state(
            "Go through a practice consultation or a talk",
            f"See who spoke when, what can be counted, and moments to replay.\n{PRACTICE_AID}",
            button("Open a recording\u2026", self._ask_files, "primary"),
            self.demo,
        )
        self.analyse = button("Analyse", self._analyse, "primary")
        self.import_turns = button("Use turn files\u2026", self._ask_turns)
        self.as_monologue = button("It is a vlog or talk", lambda: self._analyse("monologue"))
        self.as_two = button(
            "There are two voices",
            lambda: self._analyse("consultation", two_voices=True),
            "primary",
        )
        self.back = button("Back", lambda: self._set_up(False))
        self._state, self._advice = label(role="title"), label(role="muted", wrap=True)
        for each in (self._state, self._advice):
            each.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._buttons = self.analyse, self.as_two, self.as_monologue, self.import_turns, self.back
        self._setup = card(
            STRETCH, self._state, self._advice, row(STRETCH, *self._buttons, STRETCH), STRETCH
        )
        self._one_voice: bool | None = None
        self.view = ReviewView(session, self.desk, lambda: self._set_up(True), self.list.students)
        self._stack = QStackedWidget()
        for panel in (self._empty, self._setup, self.view):
            self._stack.addWidget(panel)
        self.setLayout(row(left, (column(self.banner, (self._stack, 1)), 1), spacing=10))
        self.setAcceptDrops(True)
        self.list.chosen.connect(self._choose)
        self.desk.stored.connect(self.list.show_stored)
        self.desk.changed.connect(self._show)
        self.desk.failed.connect(self.banner.show_error)
        self.desk.one_voice.connect(self._heard_one_voice)

    def refresh(self) -> None:
        project, corpus, current = self.session.project, self.session.corpus, self.desk.recording
        if project is not self._project:
            self._project, self._turn_files, current = project, {}, None
            self.list.show_recordings([], set())
        done = library.reviewed(project) if project else set()
        recordings = corpus.recordings.values()
        listed = [e for e in recordings if e.path or e.id in done or e.id in self._turn_files]
        self.list.show_recordings(listed, done)
        if project and (unread := self.list.unread()):
            self.session.jobs.start(
                "",
                partial(library.entries, project, unread),
                done=self.list.add_entries,
                failed=self.banner.show_error,
            )
        earlier = practice_path().exists() and not is_open(self.session, practice_path())
        self.earlier.setVisible(earlier)
        ranked = [
            *(each for each in listed if current and each.id == current.id),
            *(each for each in listed if each.id in done),
            *listed[:1],
        ]
        self._choose(ranked[0] if ranked else None, keep=bool(ranked) and ranked[0] == current)

    def _choose(self, recording: Recording | None, *, keep: bool = False) -> None:
        self.list.move_to(recording)
        if not keep:
            self._setting_up, self._one_voice = False, None
            self.banner.clear()
            self.desk.open(recording)

    def _show(self) -> None:
        recording, review, busy = self.desk.recording, self.desk.review, self.desk.busy
        if not recording:
            self.list.move_to(None)
        disable(self.delete, None if recording else "No recording is chosen.")
        if review and not self._setting_up:
            self.view.show_review(review)
            self._raise(self.view)
            return
        self.view.forget()
        self._raise(self._setup if recording else self._empty)
        self._state.setText(f"{'Analysing ' * busy}{recording.name}" if recording else "")
        advice = _BUSY if busy else _SET_UP if self._one_voice is None else _ONE_VOICE
        self._advice.setText(advice + _KEPT * bool(review and not busy))
        source = recording and (recording.path or recording.id in self._turn_files)
        doubt = self._one_voice is not None
        wanted = source and not doubt, self._one_voice, doubt, True, review
        for each, shown in zip(self._buttons, wanted, strict=True):
            each.setVisible(bool(shown) and not busy)

    def _raise(self, panel: QWidget) -> None:
        """Show a panel. The keys that the status bar names work at once on a new review."""
        arriving = panel is self.view and self._stack.currentWidget() is not panel
        self._stack.setCurrentWidget(panel)
        if self.isVisible():
            self.session.hinted.emit(_KEYS * (panel is self.view))
            if arriving and not self.list.hasFocus():
                self.view.turns.setFocus()

    def _set_up(self, setting_up: bool) -> None:
        self._setting_up, self._one_voice = setting_up, None
        if setting_up and self.desk.review:
            self.mode.choose(self.desk.review.mode)
        self._show()

    def _heard_one_voice(self, heard: bool) -> None:
        self._one_voice, self._setting_up = heard, bool(self.desk.review)

    def _analyse(self, mode: Mode | None = None, *, two_voices: bool = False) -> None:
        recording = self.desk.recording
        if not recording:
            return
        turns = self._turn_files.get(recording.id, ())
        how = Choices(mode or self.mode.value(), two_voices, language=self.language.value())
        sizes = {}
        if recording.path and all(each.suffix.lower() == ".rttm" for each in turns):
            sizes["Whisper's recogniser"] = download_size(DEFAULT_RECOGNISER)
        if how.mode == "consultation" and not turns:
            sizes["Whisper base"] = FEATURE_SETS[voices.FEATURES].download_size()

        def start() -> None:
            self._setting_up, self._one_voice = False, None
            self.banner.clear()
            self.desk.analyse(recording, turns, how)

        dialogs.after_download(self, sizes, start)

    def _ask_turns(self) -> None:
        recording = self.desk.recording
        if recording and (paths := dialogs.pick_files(self, "Open the turn files")):
            self._turn_files[recording.id] = paths
            self._analyse()

    def _ask_files(self) -> None:
        if paths := dialogs.pick_files(self, "Open a recording, its turn files, or both"):
            self.open_files(paths)

    def open_files(self, paths: Sequence[Path]) -> None:
        turns = [each for each in paths if is_annotation(each)]
        media = [each for each in paths if each not in turns]
        if len(media) > 1:
            self.banner.show_error("Open one recording at a time, with any turn files of its own.")
            return
        if not media:
            self._add(None, turns, 0)
            return

        def length(_: Progress) -> float:
            from tenor.core.audio.decode import probe

            return probe(media[0])

        self.session.jobs.start(
            f"Opening {media[0].name}",
            length,
            done=partial(self._add, media[0], turns),
            failed=self.banner.show_error,
        )

    def _add(self, media: Path | None, turns: Sequence[Path], seconds: float) -> None:
        try:
            project = practice_project(self.session)
            made = library.add_recording(project, media, (media or turns[0]).name, seconds)
        except TenorError as error:
            self.banner.show_error(str(error))
            return
        if project is not self._project:  # Out of sight, the page has not seen it open.
            self.refresh()
        if turns:
            self._turn_files[made.id] = turns
        self.session.changed.emit()
        self.refresh()
        self._choose(made)
        if turns or not self.desk.review:
            self._analyse()

    def _ask_record(self) -> None:
        def keep(tape: Tape) -> None:
            self._add(tape.path, (), tape.seconds)

        RecordDialog(self, self.session, keep).open()

    def _ask_delete(self) -> None:
        if recording := self.desk.recording:
            ask_to_delete(self, self.session, self.desk, recording, self.banner.show_error)

    def _open_project(self, path: Path) -> bool:
        try:
            use(self.session, path)
        except TenorError as error:
            self.banner.show_error(str(error))
            return False
        return True

    def open_demo(self) -> None:
        if self._open_project(demo_path()):
            self.session.long_edit(library.add_demo)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        paths = [Path(url.toLocalFile()) for url in event.mimeData().urls()]
        if paths and all(is_media(each) or is_annotation(each) for each in paths):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        self.open_files([Path(url.toLocalFile()) for url in event.mimeData().urls()])

    def main_control(self) -> QWidget:
        return self.view.turns if self.view.isVisible() else self.open

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self.session.hinted.emit(_KEYS * self.view.isVisibleTo(self))
        self.window().installEventFilter(self._undo_keys)

    def hideEvent(self, event: QHideEvent) -> None:
        self.session.hinted.emit("")
        self.window().removeEventFilter(self._undo_keys)

    def shut_down(self) -> None:
        for dialog in self.findChildren(RecordDialog):
            dialog.finish()
