"""The review that is open, its edits, and the jobs that fill it in."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Signal

from tenor.core.audio.sound import Sound
from tenor.core.errors import TenorError
from tenor.core.feedback import analysis, edits, library
from tenor.core.feedback.measures import Conversation
from tenor.core.feedback.review import Moment, Review
from tenor.core.feedback.ribbon import with_ribbon
from tenor.core.project.records import Recording
from tenor.core.work import Progress
from tenor.gui.jobs import Job
from tenor.gui.session import Session

_MOST_UNDONE = 100


class Desk(QObject):
    """Each edit is stored at once. A job goes on, and is stored, while another review is open.

    Signals:
        changed: another recording is open, its review has changed, or its job began or ended.
        one_voice: carries whether the single voice was heard, rather than named in turn files.
    """

    changed = Signal()
    failed = Signal(str)
    one_voice = Signal(bool)

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.recording: Recording | None = None
        self.conversation: Conversation | None = None
        self.history: list[Review] = []
        self._typing: list[Moment | None] = []
        self._jobs: dict[int, Job] = {}

    @property
    def review(self) -> Review | None:
        return self.conversation.review if self.conversation else None

    @property
    def busy(self) -> bool:
        job = self._jobs.get(self.recording.id) if self.recording else None
        return bool(job and job.running)

    def open(self, recording: Recording | None) -> None:
        self.recording, self.history = recording, []
        self._show(None)
        if recording:
            self._show(self._stored(recording))

    def _show(self, review: Review | None) -> None:
        self.conversation = Conversation(review) if review else None
        self._typing = []
        self.changed.emit()

    def _stored(self, recording: Recording) -> Review | None:
        try:
            project = self._session.project
            return library.load_review(project, recording) if project else None
        except TenorError as error:
            self.failed.emit(str(error))
            return None

    def _store(self, recording: Recording, review: Review) -> bool:
        project = self._session.project
        if not project or recording.id not in project.corpus.recordings:
            return False
        try:
            library.save_review(project, recording, review)
        except TenorError as error:
            self.failed.emit(str(error))
            return False
        if self._is_open(recording):
            self._show(review)
        return True

    def _is_open(self, recording: Recording) -> bool:
        return bool(self.recording and self.recording.id == recording.id)

    def apply(self, change: Callable[..., Review], *arguments: Any, **options: Any) -> None:
        """Store `change(review, ...)`, or raise its `TenorError`."""
        old = self.review
        if old and self.recording and (new := change(old, *arguments, **options)) != old:
            self.history = [*self.history[-_MOST_UNDONE:], old]
            if not self._store(self.recording, new):
                self.history.pop()

    def edit(self, change: Callable[..., Review], *arguments: Any, **options: Any) -> None:
        try:
            self.apply(change, *arguments, **options)
        except TenorError as error:
            self.failed.emit(str(error))

    def comment(self, moment: Moment | None, text: str) -> None:
        """Store a comment as it is typed. Only its first letter is a step to undo, or redraws."""
        c, project = self.conversation, self._session.project
        if c and project and self.recording and self._typing == [moment]:
            c.review = edits.comment(c.review, moment, text)
            try:
                library.save_review(project, self.recording, c.review)
            except TenorError as error:
                self.failed.emit(str(error))
        else:
            self.edit(edits.comment, moment, text)
            self._typing = [moment]

    def undo(self) -> None:
        if self.history and self.recording:
            self._store(self.recording, self.history.pop())

    def cancel(self, recording: Recording) -> None:
        if job := self._jobs.pop(recording.id, None):
            job.cancel()

    def _start(
        self,
        recording: Recording,
        title: str,
        work: Callable[[Progress], Iterator[Any]],
        stepped: Callable[[Any], None],
    ) -> None:
        def failed(message: str) -> None:
            self.failed.emit(message.replace(str(recording.file), recording.name))

        self.cancel(recording)
        job = self._session.jobs.start(title, work, stepped=stepped, failed=failed)
        self._jobs[recording.id] = job
        job.ended.connect(self.changed)
        self.changed.emit()

    def _merge(self, recording: Recording, later: Review, guessed: int | None = None) -> None:
        if now := self._stored(recording):
            merged = edits.with_results(now, later)
            # The words give a better guess at who the clinician is, unless the trainer has said.
            if now.learner == guessed and now.speakers == later.speakers:
                merged = replace(merged, learner=later.learner)
            if self._is_open(recording):
                self.history = [edits.with_results(each, later) for each in self.history]
            self._store(recording, merged)

    def analyse(self, recording: Recording, turns: Sequence[Path], how: analysis.Choices) -> None:
        media, old = recording.file, self._stored(recording)
        first: list[Review] = []

        def work(progress: Progress) -> Iterator[Review | analysis.OneVoice]:
            sound = analysis.load_sound(media, progress) if media else None
            try:
                yield from analysis.stages(media, sound, turns, how, progress)
            except analysis.OneVoice as error:
                yield error
                raise

        def stepped(found: Review | analysis.OneVoice) -> None:
            if isinstance(found, analysis.OneVoice):
                if self._is_open(recording):
                    self.one_voice.emit(found.heard)
            elif first:
                self._merge(recording, found, first[0].learner)
            else:
                first.append(found)
                if self._is_open(recording):
                    self.history = [old] if old else []
                self._store(recording, edits.with_notes_of(found, old) if old else found)

        self._start(recording, f"Analysing {recording.name}", work, stepped)

    def _add(self, title: str, make: Callable[[Review, Sound, Progress], Review]) -> None:
        recording, review = self.recording, self.review
        if recording and review and (media := recording.file):

            def work(progress: Progress) -> Iterator[Review]:
                yield make(review, analysis.load_sound(media, progress), progress)

            self._start(recording, title, work, lambda found: self._merge(recording, found))

    def recognise(self) -> None:
        self._add(
            "Recognising words",
            lambda review, sound, progress: analysis.recognised(
                review, [sound] * len(review.speakers), None, progress
            ),
        )

    def run_model(self, model: str) -> None:
        self._add(
            "Listening to how they sounded",
            lambda review, sound, progress: with_ribbon(review, sound, model, None, progress),
        )
