"""Record a live stream into the project, and learn from the keys pressed meanwhile."""

import threading
from collections import deque
from collections.abc import Callable

from PySide6.QtCore import QObject, Qt, Signal

from tenor.core.audio.chunks import SHORTEST_SECONDS
from tenor.core.audio.tape import tape_path
from tenor.core.errors import TenorError
from tenor.core.live.keeping import keep_take
from tenor.core.live.library import LiveModel
from tenor.core.live.stream import LiveStream, Take
from tenor.core.project.store import Project
from tenor.core.runtime.arrays import Floats
from tenor.gui.jobs import Job
from tenor.gui.live.rig import Rig
from tenor.gui.session import Session

_PROJECT = "Live"


class Recorder(QObject):
    """Signals:
    kept: carries the id of a recording that is ready to be opened.
    refitted: carries a model as it was, and as it now is.

    Attributes:
        models: every model that has run, by the name that its readings carry.
    """

    kept = Signal(int)
    refitted = Signal(object, object)
    said = Signal(str)
    failed = Signal(str)
    _settled = Signal(object, bool)

    def __init__(self, session: Session, rig: Rig) -> None:
        super().__init__()
        self._session, self._rig = session, rig
        self.models: dict[str, LiveModel] = {}
        self._unsaved: list[Take] = []
        self._threads: list[threading.Thread] = []
        self._presses: deque[tuple[LiveModel, object, Floats, int]] = deque()
        self._learning: Job | None = None
        self._settled.connect(self._keep, Qt.ConnectionType.QueuedConnection)

    @property
    def recording(self) -> bool:
        return bool(self._rig.stream and self._rig.stream.take)

    def begin(self) -> None:
        try:
            if stream := self._rig.stream:
                stream.record(tape_path(self._session.ensure_project(_PROJECT).path, "Live"))
                self._unsaved += [stream.take] if stream.take else []
        except TenorError as error:
            self.failed.emit(str(error))

    def finish(self) -> None:
        """Stop recording, and go on listening."""
        if stream := self._rig.stream:
            self._when_settled(stream.stop_recording(), stream.settle, reveal=True)

    def wind_down(self, stream: LiveStream, *, reveal: bool) -> None:
        """Let a stream answer its last words, and keep what it was recording."""
        self._when_settled(stream.take, stream.stop, reveal=reveal)

    def _when_settled(self, take: Take | None, wait: Callable[[], object], *, reveal: bool) -> None:
        # This is no job, as a job can be cancelled, and a recording must not be.
        def run() -> None:
            wait()
            self._settled.emit(take, reveal)

        if take:
            self._session.said.emit("Finishing the recording\u2026")
        thread = threading.Thread(target=run, name="tenor-settle", daemon=True)
        self._threads = [*(each for each in self._threads if each.is_alive()), thread]
        thread.start()

    def shut_down(self, stream: LiveStream | None) -> None:
        if stream:
            self.wind_down(stream, reveal=False)
        for thread in self._threads:
            thread.join(3)
        for take in list(self._unsaved):
            self._keep(take, False)

    def _keep(self, take: Take | None, reveal: bool) -> None:
        if not take or take not in self._unsaved:
            return
        self._unsaved.remove(take)
        if take.tape.seconds < SHORTEST_SECONDS:
            take.tape.path.unlink(missing_ok=True)
            return
        added = []

        def add(project: Project) -> None:
            added.append(keep_take(project, take, self.models, self._session.annotator))

        if not self._session.edit(add):
            self.failed.emit(f"The project could not take the recording. It is at {take.tape.path}")
            return
        self._session.said.emit(f"Kept the recording as {take.tape.path}")
        if reveal:
            self.kept.emit(added[0])

    def teach(self, model: LiveModel | None, label: int) -> None:
        """Label the last stretch of speech, and refit the model with it."""
        stream = self._rig.stream
        if not (model and stream and stream.take):
            self.said.emit("To teach the model with its classes' keys, turn Record on.")
            return
        name, stretch = model.classes[label].name, stream.to_label()
        if not stretch:
            self.said.emit(f"Say something first, then press the key for {name}.")
            return
        stream.take.examples[stretch] = str(model.path), name
        if not model.can_learn:
            self.said.emit(
                f"Labelled as {name}. This kind of model cannot be refitted here: train it again "
                "on the Experiment page."
            )
            return
        key = stream.take.tape.path, stretch
        self._presses.append((model, key, stream.samples(stretch), label))
        self._learn()

    def _learn(self) -> None:
        """Refit for one key press at a time, each on the result of the one before."""
        if not self._presses or (self._learning and self._learning.running):
            return
        model, key, samples, label = self._presses.popleft()

        def learnt(new: LiveModel) -> None:
            self._presses = deque((new, *p[1:]) if p[0] is model else p for p in self._presses)
            self.models[str(new.path)] = new
            count = len(new.examples)
            self.said.emit(
                f"Learnt that as {new.classes[label].name}: {count} new example"
                f"{'s' * (count > 1)}, saved in the model \u201c{new.name}\u201d."
            )
            self.refitted.emit(model, new)

        self._learning = self._session.jobs.start(
            "", lambda _: model.learn(key, samples, label), done=learnt, failed=self.failed.emit
        )
        self._learning.ended.connect(self._learn)
