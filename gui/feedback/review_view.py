"""An analysed recording: the timeline and turns, with moments, measures and export beside them."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QCheckBox, QMenu, QTabWidget, QWidget

from tenor.core.feedback import edits, ribbon
from tenor.core.feedback.analysis import load_sound
from tenor.core.feedback.report import Contents, write_report
from tenor.core.feedback.review import SOURCES, Review
from tenor.core.learning.model_file import SUFFIX, load_model, starter_models
from tenor.core.runtime.work import Progress
from tenor.core.speech.recognition import DEFAULT_RECOGNISER, download_size
from tenor.gui.feedback.desk import Desk
from tenor.gui.feedback.dialogs import MomentDialog, NamesDialog
from tenor.gui.feedback.figures import ComparePanel, MeasuresPanel
from tenor.gui.feedback.moments import MomentsPanel
from tenor.gui.feedback.pdf import write_pdf
from tenor.gui.feedback.tracks import tracks_of
from tenor.gui.feedback.turns import TurnList
from tenor.gui.session import Session
from tenor.gui.timeline.timeline import Timeline
from tenor.gui.widgets import dialogs
from tenor.gui.widgets.basic import (
    STRETCH,
    Elided,
    button,
    card,
    clear,
    column,
    disable,
    dot,
    holding,
    icon_button,
    key_names,
    label,
    no_mnemonic,
    on_key,
    row,
)
from tenor.gui.widgets.video import VideoView

_OFF, _BROWSE = "", "\0"
_NO_RIBBON = "Emotion model: off"
_MOST_CLASSES = 7
_NO_SOUND = "This review was made from turns alone, with no sound."
_BUSY = "Wait for the analysis to finish, or cancel it."


class ReviewView(QWidget):
    def __init__(
        self,
        session: Session,
        desk: Desk,
        again: Callable[[], None],
        students: Callable[[], list[str]],
    ) -> None:
        super().__init__()
        self._session, self._desk, self._students = session, desk, students
        self._key: object = None
        self.title, self.subtitle = Elided(role="title"), Elided(role="muted")
        self.names = button("Names\u2026", self._ask_names, icon="account-edit-outline")
        self.undo = icon_button("undo", "Undo the last change to this feedback", desk.undo)
        self.again = icon_button("refresh", "Analyse again, or import turns", again)
        self.timeline = Timeline(session, gram=False, chunks=None)
        self.video = VideoView(session.jobs)
        self.model = button("")
        self.model.setAccessibleName("Model for how they sounded")
        self.model.setMenu(menu := QMenu(self))
        offered = {_OFF: "Model off", **{name: name for name in starter_models()}}
        for name, title in (offered | {_BROWSE: "A saved model\u2026"}).items():
            menu.addAction(title, partial(self._model_chosen, name))
        self.model.setMinimumWidth(170)
        self.timeline.toolbar.addWidget(self.model)
        self.score = label(role="muted", wrap=True)
        self._legend = row(spacing=4)
        self.turns = TurnList(desk)
        self.hint = Elided(role="muted")
        self.split = button("Split at the cursor", self._split, icon="content-cut")
        self.recognise = button("Recognise words", self._recognise)
        centre = card(
            row(
                (column(self.title, self.subtitle, spacing=0), 1), self.undo, self.again, self.names
            ),
            (self.timeline, 4),
            self._legend,
            self.score,
            row((self.hint, 1), self.recognise, self.split),
            (row((self.turns, 5), (self.video, 2)), 3),
        )

        self.moments = MomentsPanel(desk, self.play, self._ask_moment)
        self.measures, self.compare = MeasuresPanel(desk, self.play), ComparePanel()
        self.tabs = QTabWidget()
        self.tabs.setAccessibleName("Feedback")
        self.tabs.tabBar().setAccessibleName("Feedback")
        for panel, name in (
            (self.moments, "Moments"), (self.measures, "Measures"), (self.compare, "Attempts"),
        ):  # fmt: skip
            self.tabs.addTab(panel, name)
        self.with_audio, self.with_words = QCheckBox("Sound"), QCheckBox("Words")
        for box in (self.with_audio, self.with_words):
            box.setChecked(True)
            box.setAccessibleName(f"{box.text()} in the report")
        self.report = button("Save report\u2026", self._save_report, "primary")
        self.pdf = button("Save PDF\u2026", self._save_pdf)
        self.pdf.setMinimumHeight(self.report.sizeHint().height())
        side = card(
            (holding(column(self.tabs)), 1),
            row(label("The report holds", "muted"), self.with_audio, self.with_words, STRETCH),
            row(self.report, self.pdf),
            width=370,
        )
        self.setLayout(row((centre, 1), side, spacing=10))

        self.turns.wanted.connect(lambda start, end, play: self.play(start, end, sound=play))
        self.timeline.moved.connect(self.turns.follow)
        self.timeline.moved.connect(self.video.show_time)
        self.moments.to_confirm.clicked.connect(self._show_interruptions)
        for widget in (self.timeline.canvas, self.turns):
            on_key(widget, "Space", self.timeline.toggle)
        on_key(self.timeline.canvas, "S", self.turns.swap)
        desk.worked_out.connect(self._show_findings)

    def show_review(self, review: Review) -> None:
        """Show what needs no working out. The findings follow."""
        recording, busy = self._desk.recording, self._desk.busy
        media = recording.file if recording else None
        self.turns.show_review(review)
        if (self._session.project, recording) != self._key:
            self._key = self._session.project, recording
            self.timeline.show_recording(recording if media else None)
            self.timeline.canvas.seconds = review.seconds
            self.timeline.canvas.show_span(0, review.seconds)
            self.video.open(media)
        several = len(review.speakers) > 1
        self.title.setText(review.title)
        whom = review.person or review.speakers[review.learner]
        role = f" ({review.speakers[review.learner]})" if review.person and several else ""
        notes = [f"For {whom}{role}", review.date[:10], *["synthetic speech"] * review.synthetic]
        self.subtitle.setText(" \u00b7 ".join(notes))
        self._show_model(review)
        self.hint.setText("Wrong speaker? Click the name." if several else "Click a time to play.")
        self.hint.setToolTip(SOURCES[review.source] if several else "")
        self.split.setVisible(several)
        self.recognise.setVisible(bool(media) and not review.words and not busy)
        self.moments.show_comments(review.comments)
        disable(
            self.undo,
            None if self._desk.history else "There is nothing to undo.",
            key_names("Undo (Ctrl+Z)"),
        )
        disable(
            self.split, _BUSY if busy else None, "Cut the turn in two where the speaker changes"
        )
        disable(self.model, _BUSY if busy else None if media else _NO_SOUND, ribbon.CAUTION)
        disable(self.with_audio, None if media else _NO_SOUND)
        for each_button in (self.report, self.pdf):
            disable(each_button, _BUSY if busy else None)

    def _show_findings(self) -> None:
        desk, found = self._desk, self._desk.findings
        if not (found and desk.review and desk.recording):
            return
        tracks = tracks_of(found)
        self.timeline.set_tracks(tracks)
        if not desk.recording.path:
            self.timeline.canvas.set_tracks(tracks)
        self.moments.show_moments(found)
        self.moments.show_comments(desk.review.comments)
        self.measures.show_measures(found.conversation)
        self.compare.show_attempts(found.conversation, desk.earlier)
        self.tabs.show()

    def forget(self) -> None:
        """Let go of the sound and the words on show."""
        self._key = None
        self.timeline.show_recording(None)
        self.video.open(None)
        if not self._desk.review:
            self.turns.show_review(None)
            self.timeline.set_tracks(())
            self.tabs.hide()

    def play(self, start: float, end: float, *, sound: bool = True) -> None:
        canvas = self.timeline.canvas
        canvas.select((start, end))
        canvas.keep_in_view(start, end)
        self.timeline.stop()
        self.timeline.seek(start)
        if sound:
            self.timeline.play(start, min(end, canvas.seconds))

    def _show_interruptions(self) -> None:
        self.tabs.setCurrentWidget(self.measures)
        self.measures.choose("interruptions")
        self.measures.spans.setFocus()

    def _split(self) -> None:
        row_number = max(self.turns.currentIndex().row(), 0)
        self._desk.edit(edits.split_turn, row_number, round(self.timeline.canvas.time, 2))

    def _recognise(self) -> None:
        sizes = {"Whisper's recogniser": download_size(DEFAULT_RECOGNISER)}
        dialogs.after_download(self, sizes, self._desk.recognise)

    def _ask_names(self) -> None:
        if self._desk.review:
            NamesDialog(self, self._desk, self._desk.review, self._students()).open()

    def _ask_moment(self) -> None:
        canvas = self.timeline.canvas
        span = canvas.selection or (canvas.time, canvas.time + 10)
        MomentDialog(self, self._session, self._desk, span).open()

    def _show_model(self, review: Review) -> None:
        used = review.ribbon
        self.model.setText(no_mnemonic(f"Sounded: {used.name[:12]}") if used else _NO_RIBBON)
        self.score.setText(f"{ribbon.CAUTION} {used.score}" if used else "")
        self.score.setVisible(bool(used))
        clear(self._legend)
        if used:
            for name, colour in list(used.colours.items())[:_MOST_CLASSES]:
                self._legend.addWidget(mark := label())
                mark.setPixmap(dot(colour).pixmap(14))
                self._legend.addWidget(label(name[:14], "muted"))
            self._legend.addWidget(Elided(f"\u00b7 dashed: {ribbon.NOT_SURE}", "muted"), 1)

    def _model_chosen(self, name: str) -> None:
        if name == _OFF:
            self._desk.edit(ribbon.without_ribbon)
            return
        if name == _BROWSE:
            name = str(dialogs.pick_file(self, "Open a model", f"Tenor models (*{SUFFIX})") or "")

        def sizes(_: Progress) -> dict[str, int]:
            return {spec.title: spec.download_size() for spec in load_model(name).sets}

        def ask(found: dict[str, int]) -> None:
            dialogs.after_download(self, found, lambda: self._desk.run_model(name))

        if name:
            self._session.jobs.start("", sizes, done=ask, failed=self._desk.failed.emit)

    def _save(self, suffix: str, write: Callable[[Path, Review, Contents, Progress], None]) -> None:
        review = self._desk.review
        if not review:
            return
        name = "".join(sign if sign.isalnum() or sign in " -_," else " " for sign in review.title)
        if path := dialogs.pick_new_file(self, "Save the report", f"{name}{suffix}", f"*{suffix}"):
            kept = self.with_audio.isChecked(), self.with_words.isChecked()
            attempts = self._desk.attempts()
            self._session.jobs.start(
                "Writing the report",
                lambda progress: write(path, review, Contents(*kept, attempts(progress)), progress),
                done=lambda _: self._session.said.emit(f"Saved {path}"),
                failed=self._desk.failed.emit,
            )

    def _save_report(self) -> None:
        media = self._desk.recording.file if self._desk.recording else None

        def write(path: Path, review: Review, contents: Contents, progress: Progress) -> None:
            sound = load_sound(media, progress) if media and contents.audio else None
            write_report(path, review, sound, contents)

        self._save(".html", write)

    def _save_pdf(self) -> None:
        self._save(".pdf", lambda path, review, contents, _: write_pdf(path, review, contents))
