"""A live stream, run from the window: started in a job, and heard from on the window's thread."""

from collections.abc import Callable, Sequence
from typing import Any

from PySide6.QtCore import QObject, Qt, QTimer, Signal

from tenor.core.audio.capture import Source
from tenor.core.errors import TenorError
from tenor.core.live.library import LiveModel, ready_recogniser
from tenor.core.live.stream import LiveStream
from tenor.core.runtime.work import Progress
from tenor.gui.jobs import Job
from tenor.gui.session import Session

FRAMES_A_SECOND = 30


class Rig(QObject):
    """Signals:
    told: carries one of the stream's events.
    ticked: it is time for the next frame.
    changed: it has begun to load or to listen, or has stopped.
    ended: the source ran out, or failed. Carries the problem, if any. Call `stop` in answer.
    failed: carries why it could not start, or could not change its models.
    """

    told = Signal(object)
    ticked = Signal()
    changed = Signal()
    ended = Signal(str)
    failed = Signal(str)
    _crossed = Signal(object, object)

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.stream: LiveStream | None = None
        self._jobs = session.jobs
        self._starting: Job | None = None
        self._switching: Job | None = None
        self._token = object()
        self._timer = QTimer(self, timerType=Qt.TimerType.PreciseTimer)
        self._timer.setInterval(1000 // FRAMES_A_SECOND)
        self._timer.timeout.connect(self._tick)
        self._crossed.connect(self._arrive, Qt.ConnectionType.QueuedConnection)

    @property
    def starting(self) -> bool:
        return bool(self._starting and self._starting.running)

    def start(
        self,
        source: Callable[[Progress], Source],
        models: Sequence[LiveModel] = (),
        language: str | None = None,
    ) -> None:
        """Load what is needed, then listen. With a `language`, even an empty one, add captions."""
        self._token = token = object()

        def load(progress: Progress) -> tuple[LiveStream, Any]:
            recogniser = _loaded(models, language, progress)
            stream = LiveStream(source(progress), lambda event: self._crossed.emit(token, event))
            return stream, recogniser

        def listen(loaded: tuple[LiveStream, Any]) -> None:
            try:
                loaded[0].start()
            except TenorError as error:
                self.failed.emit(str(error))
                return
            self.stream = loaded[0]
            self._use(models, loaded[1])
            self._timer.start()

        self._starting = self._jobs.start(
            "Getting ready to listen",
            load,
            done=listen,
            failed=self.failed.emit,
            replaces=self._starting,
        )
        self._starting.ended.connect(self.changed)
        self.changed.emit()

    def switch(self, models: Sequence[LiveModel], language: str | None) -> None:
        """Change the models without a break in the sound."""
        if self.stream:
            self._switching = self._jobs.start(
                "Loading the model",
                lambda progress: _loaded(models, language, progress),
                done=lambda recogniser: self._use(models, recogniser),
                failed=self.failed.emit,
                replaces=self._switching,
            )

    def use(self, models: Sequence[LiveModel]) -> None:
        """Run models that are loaded already. Their readings carry their paths."""
        if self.stream:
            self.stream.use({str(each.path): each.listener for each in models})

    def _use(self, models: Sequence[LiveModel], recogniser: Any) -> None:
        if self.stream:
            self.use(models)
            self.stream.caption(recogniser)

    def stop(self) -> LiveStream | None:
        """Let go of the source at once. The caller must `stop` the stream that this returns."""
        stream, self.stream = self.stream, None
        self._timer.stop()
        for job in filter(None, (self._starting, self._switching)):
            job.cancel()
        if stream:
            stream.capture.stop()
        self.changed.emit()
        return stream

    def _arrive(self, token: object, event: object) -> None:
        if token is self._token:
            self.told.emit(event)

    def _tick(self) -> None:
        if self.stream and not self.stream.capture.running:
            self.ended.emit(self.stream.capture.problem)
        else:
            self.ticked.emit()


def _loaded(models: Sequence[LiveModel], language: str | None, progress: Progress) -> Any:
    for each in models:
        each.prepare(progress)
    return None if language is None else ready_recogniser(language, progress)
