"""The Feedback page: open or record a practice, then go through it with the student."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QHideEvent, QShowEvent
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QStackedWidget

from tenor.core.audio.capture import Tape
from tenor.core.audio.media import is_media
from tenor.core.audio.recognition import DEFAULT_RECOGNISER, LANGUAGES, download_size
from tenor.core.errors import TenorError
from tenor.core.features.sets import FEATURE_SETS
from tenor.core.feedback import library, voices
from tenor.core.feedback.analysis import Choices
from tenor.core.feedback.review import PRACTICE_AID
from tenor.core.formats.annotations.files import is_annotation
from tenor.core.places import home_folder
from tenor.core.project.database import SUFFIX
from tenor.core.project.records import Recording
from tenor.core.project.store import Project
from tenor.gui import theme
from tenor.gui.feedback.desk import Desk
from tenor.gui.feedback.dialogs import PROJECT_NAME, RecordDialog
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

_DEMO = "Demo consultation"
_MODES = {"consultation": "Consultation", "monologue": "Vlog or talk"}
_KEYS = "Space play    Enter play the turn    S other speaker    F2 correct the words"


class FeedbackPage(Page):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.desk = Desk(session)
        self._listed: list[Recording] = []
        self._project: Project | None = None
        self._turn_files: dict[int, Sequence[Path]] = {}
        self._setting_up = False
        self.banner = Banner()
        self.list = QListWidget()
        self.list.setAccessibleName("Recordings")
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.mode = Choice("Kind of practice", _MODES)
        named = sorted(LANGUAGES.items(), key=lambda each: each[1])
        self.language = Choice("Language", {"": "Detect the language", **dict(named)})
        self.open = button("Open\u2026", self._ask_files, icon="folder-open-outline")
        self.open.setToolTip(tip("Choose a recording, its turn files, or both together."))
        self.record = button("Record\u2026", self._ask_record, icon="microphone-outline")
        self.delete = button("Delete\u2026", self._ask_delete, icon="delete-outline")
        left = card(
            *(label("Recordings", "heading"), (self.list, 1), self.delete),
            *(label("New practice", "heading"), self.mode, self.language, self.open, self.record),
            width=190,
        )
        self.demo = button(_DEMO, self.open_demo)
        self._empty = empty_state(
            "Go through a practice consultation or a talk",
            f"See who spoke when, what can be counted, and moments to replay.\n{PRACTICE_AID}",
            button("Open a recording\u2026", self._ask_files, "primary"),
            self.demo,
        )
        self.analyse = button("Analyse", self._analyse, "primary")
        self.import_turns = button("Use turn files\u2026", self._ask_turns)
        self.as_monologue = button("It is a vlog or talk", self._as_monologue)
        self.as_two = button("There are two voices", lambda: self._analyse(two_voices=True))
        self.back = button("Back", lambda: self._set_up(False))
        self._state, self._advice = label(role="title"), label(role="muted", wrap=True)
        for each in (self._state, self._advice):
            each.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._buttons = self.analyse, self.import_turns, self.as_monologue, self.as_two, self.back
        self._setup = card(
            STRETCH, self._state, self._advice, row(STRETCH, *self._buttons, STRETCH), STRETCH
        )
        self._one_voice: bool | None = None
        self.view = ReviewView(session, self.desk, lambda: self._set_up(True))
        self._stack = QStackedWidget()
        for panel in (self._empty, self._setup, self.view):
            self._stack.addWidget(panel)
        self.setLayout(row(left, (column(self.banner, (self._stack, 1)), 1), spacing=10))
        self.setAcceptDrops(True)
        self.setFocusProxy(self.list)
        self.list.currentRowChanged.connect(lambda at: self._choose(self._listed[at]))
        self.desk.changed.connect(self._show)
        self.desk.failed.connect(self.banner.show_error)
        self.desk.one_voice.connect(self._heard_one_voice)

    def refresh(self) -> None:
        project, current = self.session.project, self.desk.recording
        if project is not self._project:
            self._project, self._turn_files, current = project, {}, None
        if project:
            library.drop_orphans(project)
        done = library.reviewed(project) if project else set()
        recordings = self.session.corpus.recordings.values()
        self._listed = [e for e in recordings if e.path or e.id in done or e.id in self._turn_files]
        with QSignalBlocker(self.list):
            self.list.clear()
            icons = theme.icon("circle-small", "muted"), theme.icon("check", "accent")
            for each in self._listed:
                item = QListWidgetItem(icons[each.id in done], each.name, self.list)
                item.setToolTip(tip(each.name))
        ranked = [
            *(each for each in self._listed if current and each.id == current.id),
            *(each for each in self._listed if each.id in done),
            *self._listed[:1],
        ]
        self._choose(ranked[0] if ranked else None, keep=bool(ranked) and ranked[0] == current)

    def _choose(self, recording: Recording | None, *, keep: bool = False) -> None:
        with QSignalBlocker(self.list):
            self.list.setCurrentRow(self._listed.index(recording) if recording else -1)
        if not keep:
            self._setting_up, self._one_voice = False, None
            self.banner.clear()
            self.desk.open(recording)

    def _show(self) -> None:
        recording, c, busy = self.desk.recording, self.desk.conversation, self.desk.busy
        disable(self.delete, None if recording else "No recording is chosen.")
        if c and (item := self.list.currentItem()):
            item.setIcon(theme.icon("check", "accent"))
        if c and not self._setting_up:
            self.view.show_review(c)
            self._stack.setCurrentWidget(self.view)
            return
        self.view.forget()
        self._stack.setCurrentWidget(self._setup if recording else self._empty)
        self._state.setText(f"{'Analysing ' * busy}{recording.name}" if recording else "")
        self._advice.setText(
            "Turns and timing come first. The words follow while you look."
            if busy
            else "Choose the kind of practice and the language on the left. Tenor finds who spoke "
            "when,\nor takes it from RTTM, TextGrid, ELAN or WebVTT files."
            + " Comments are kept; corrected turns are not."
            * bool(c)
        )
        source = recording and (recording.path or recording.id in self._turn_files)
        wanted = source, True, self._one_voice is not None, self._one_voice, c
        for each, shown in zip(self._buttons, wanted, strict=True):
            each.setVisible(bool(shown) and not busy)

    def _set_up(self, setting_up: bool) -> None:
        self._setting_up = setting_up
        if setting_up and self.desk.review:
            self.mode.choose(self.desk.review.mode)
        self._show()

    def _heard_one_voice(self, heard: bool) -> None:
        self._one_voice, self._setting_up = heard, bool(self.desk.review)

    def _as_monologue(self) -> None:
        self.mode.choose("monologue")
        self._analyse()

    def _analyse(self, *, two_voices: bool = False) -> None:
        recording = self.desk.recording
        if not recording:
            return
        turns = self._turn_files.get(recording.id, ())
        how = Choices(self.mode.value(), two_voices, language=self.language.value())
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
        self._add(media[0] if media else None, turns, 0)

    def _add(self, media: Path | None, turns: Sequence[Path], seconds: float) -> None:
        from tenor.core.audio.decode import probe

        try:
            seconds = seconds or (probe(media) if media else 0)
            project = self.session.ensure_project(PROJECT_NAME)
            made = library.add_recording(project, media, (media or turns[0]).name, seconds)
        except TenorError as error:
            self.banner.show_error(str(error))
            return
        self._project = project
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
        project, recording = self.session.project, self.desk.recording
        if not (project and recording):
            return

        def delete() -> None:
            self.desk.cancel(recording)
            self.desk.open(None)
            self.session.hush()
            if recording.file:
                self.session.pictures.forget(recording.file)
            self._turn_files.pop(recording.id, None)
            self.session.edit(library.delete_recording, recording)

        own = library.is_own_media(project, recording)
        text = (
            f"Delete {recording.name} from this project, with its transcript, labels, comments "
            "and cached features? This cannot be undone.\n\n"
            + ("Tenor recorded it, so the file is deleted too." if own else "Your own file stays.")
            + " Reports that you saved stay where they are."
        )
        dialogs.confirm(self, "Delete the recording", text, "Delete", delete)

    def open_demo(self) -> None:
        path = home_folder() / _DEMO / f"{_DEMO}{SUFFIX}"
        try:
            project = self.session.project
            if not (project and project.path == path.absolute()):
                path.parent.mkdir(exist_ok=True)
                project = Project(path) if path.exists() else Project.create(path)
                self.session.use(project)
        except TenorError as error:
            self.banner.show_error(str(error))
            return
        self.session.edit(library.add_demo)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        paths = [Path(url.toLocalFile()) for url in event.mimeData().urls()]
        if paths and all(is_media(each) or is_annotation(each) for each in paths):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        self.open_files([Path(url.toLocalFile()) for url in event.mimeData().urls()])

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self.session.hinted.emit(_KEYS)

    def hideEvent(self, event: QHideEvent) -> None:
        self.session.hinted.emit("")

    def shut_down(self) -> None:
        for dialog in self.findChildren(RecordDialog):
            dialog.finish()
