"""The review that is open, its edits, and the jobs that fill it in."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Signal

from tenor.core.audio.sound import Sound
from tenor.core.errors import FileError, TenorError
from tenor.core.feedback import analysis, edits, library
from tenor.core.feedback.findings import Findings, findings_of
from tenor.core.feedback.review import Moment, Review
from tenor.core.feedback.ribbon import with_ribbon
from tenor.core.feedback.stored import Newer
from tenor.core.feedback.summary import Attempt
from tenor.core.project.records import Recording
from tenor.core.runtime.work import Progress
from tenor.gui.jobs import Job
from tenor.gui.session import Session

_MOST_UNDONE = 100


class Desk(QObject):
    """Each edit is stored at once. A job goes on, and is stored, while another review is open.

    Signals:
        changed: another recording is open, its review has changed, or its job began or ended.
        worked_out: there are new `findings`, or new `earlier` attempts.
        stored: carries a recording's id, and its review as it now is.
        one_voice: carries whether the single voice was heard, rather than named in turn files.

    Attributes:
        findings: follow each change to `review` from a job, as a long one takes a while.
    """

    changed = Signal()
    worked_out = Signal()
    stored = Signal(int, object)
    failed = Signal(str)
    one_voice = Signal(bool)

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.recording: Recording | None = None
        self.review: Review | None = None
        self.findings: Findings | None = None
        self.earlier: list[Attempt] = []
        self.history: list[Review] = []
        self.undone: list[Review] = []
        self._typing: list[Moment | None] = []
        self._jobs: dict[int, Job] = {}
        self._finding: Job | None = None
        self._comparing: Job | None = None
        self._compared: library.Entry | None = None

    @property
    def busy(self) -> bool:
        job = self._jobs.get(self.recording.id) if self.recording else None
        return bool(job and job.running)

    def open(self, recording: Recording | None) -> None:
        for job in filter(None, (self._finding, self._comparing)):
            job.cancel()
        self.recording, self.review, self.findings = recording, None, None
        self.earlier, self.history, self.undone, self._compared = [], [], [], None
        self.changed.emit()
        if review := recording and self._stored(recording):
            self._show(review)

    def _show(self, review: Review) -> None:
        """Each job starts once the window has done its part, so that they do not compete."""

        def found(findings: Findings) -> None:
            self.findings = findings
            self.worked_out.emit()
            if self._compared != (entry := library.entry_of(review)):
                self._compared = entry
                self._comparing = start(self.attempts(), done=compared, replaces=self._comparing)

        def compared(earlier: list[Attempt]) -> None:
            self.earlier = earlier
            self.worked_out.emit()

        self.review, self._typing = review, []
        self.changed.emit()
        start = partial(self._session.jobs.start, "", failed=self.failed.emit)
        self._finding = start(lambda _: findings_of(review), done=found, replaces=self._finding)

    def attempts(self) -> Callable[[Progress], list[Attempt]]:
        """Return the work of finding the student's earlier attempts, for a job to do."""
        project, recording, review = self._session.project, self.recording, self.review
        assert project and recording and review
        return partial(
            library.earlier_attempts, project, self._session.corpus, recording.id, review
        )

    def _stored(self, recording: Recording) -> Review | None:
        try:
            project = self._session.project
            return library.load_review(project, recording) if project else None
        except TenorError as error:
            self.failed.emit(str(error))
            return None

    def _saved(self, recording: Recording, review: Review) -> bool:
        project = self._session.project
        if not project or recording.id not in self._session.corpus.recordings:
            return False
        try:
            library.save_review(project, recording, review)
        except TenorError as error:
            self.failed.emit(str(error))
            return False
        return True

    def _store(self, recording: Recording, review: Review) -> None:
        if self._saved(recording, review):
            self.stored.emit(recording.id, review)
            if self._is_open(recording):
                self._show(review)

    def _step(self, review: Review, history: list[Review], undone: list[Review]) -> None:
        """Store the open review, and only if that works, move on in its history."""
        if self.recording and self._saved(self.recording, review):
            self.history, self.undone = history[-_MOST_UNDONE:], undone
            self.stored.emit(self.recording.id, review)
            self._show(review)

    def _is_open(self, recording: Recording) -> bool:
        return bool(self.recording and self.recording.id == recording.id)

    def apply(self, change: Callable[..., Review], *arguments: Any, **options: Any) -> None:
        """Store `change(review, ...)`, or raise its `TenorError`."""
        old = self.review
        if old and (new := change(old, *arguments, **options)) != old:
            self._step(new, [*self.history, old], [])

    def edit(self, change: Callable[..., Review], *arguments: Any, **options: Any) -> None:
        try:
            self.apply(change, *arguments, **options)
        except TenorError as error:
            self.failed.emit(str(error))

    def comment(self, moment: Moment | None, text: str) -> None:
        """Store a comment as it is typed. Only its first letter is a step to undo, or redraws."""
        if self.review and self.recording and self._typing == [moment]:
            self.review = edits.comment(self.review, moment, text)
            self._saved(self.recording, self.review)
        else:
            self.edit(edits.comment, moment, text)
            self._typing = [moment]

    def undo(self) -> None:
        if self.history and self.review:
            self._step(self.history[-1], self.history[:-1], [*self.undone, self.review])

    def redo(self) -> None:
        if self.undone and self.review:
            self._step(self.undone[-1], [*self.history, self.review], self.undone[:-1])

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
        if now := self.review if self._is_open(recording) else self._stored(recording):
            merged = edits.with_results(now, later)
            # The words give a better guess at who the clinician is, unless the trainer has said.
            if now.learner == guessed and now.speakers == later.speakers:
                merged = replace(merged, learner=later.learner)
            if self._is_open(recording):
                self.history = [edits.with_results(each, later) for each in self.history]
                self.undone = []
            self._store(recording, merged)

    def analyse(self, recording: Recording, turns: Sequence[Path], how: analysis.Choices) -> None:
        media, project = recording.file, self._session.project
        try:
            old = library.load_review(project, recording) if project else None
        except Newer as error:
            self.failed.emit(str(error))
            return
        except FileError:  # It is damaged, and this replaces it.
            old = None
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
                    self.history, self.undone = [old] if old else [], []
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
