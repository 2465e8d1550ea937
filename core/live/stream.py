"""A live stream: sound comes from a source, and predictions go to a callback."""

import threading
from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from tenor.core.audio.capture import Capture, Source
from tenor.core.audio.tape import Tape
from tenor.core.features.gammatone import CHANNELS, HOP, Filterbank
from tenor.core.learning.prediction import Listener
from tenor.core.live.gate import Gate, Stretch
from tenor.core.live.ring import Ring
from tenor.core.live.workers import Caption, Captioner, Predictor, Reading, Worker
from tenor.core.runtime.arrays import Floats
from tenor.core.runtime.media import RATE
from tenor.core.speech.recognition import Recogniser

REMEMBERED_SECONDS = 60
"""Unless it is being recorded, sound is gone after this long."""
_PATIENCE_SECONDS = 20

Event = Reading | Caption | Stretch
"""A `Stretch` says that one has just ended."""


@dataclass(eq=False)
class Take:
    """A recording, with what was made of its speech. Times are the stream's.

    Attributes:
        examples: the stretches that a person labelled, each with its model's name and its class.
    """

    tape: Tape
    readings: list[Reading] = field(default_factory=list)
    captions: list[Caption] = field(default_factory=list)
    examples: dict[Stretch, tuple[str, str]] = field(default_factory=dict)


class LiveStream:
    """`tell` is called from the stream's own threads.

    Attributes:
        bels: the cochleagram, a row of log10 energies for each 10 ms.
        last: the stretch of speech that ended most recently.
        take: what is being recorded, if anything.
    """

    def __init__(self, source: Source, tell: Callable[[Event], None] = lambda event: None) -> None:
        self.capture = Capture(source, self._hear, self.cut)
        self.bels = Ring(REMEMBERED_SECONDS * RATE // HOP, (CHANNELS,))
        self.last: Stretch | None = None
        self.take: Take | None = None
        self.captioner: Captioner | None = None
        self._tell = tell
        self._predictors: dict[object, Predictor] = {}
        self._sound = Ring(REMEMBERED_SECONDS * RATE)
        self._gate, self._bank = Gate(), Filterbank()
        self._lock = threading.Lock()
        self._finishing: list[Take] = []
        # Compiles the filters now, and not while sound is waiting.
        self._energy = Filterbank().energies(np.zeros(HOP, np.float32))

    @property
    def current(self) -> Stretch | None:
        return self._gate.current

    @property
    def workers(self) -> list[Worker]:
        return [*self._predictors.values(), *([self.captioner] if self.captioner else [])]

    def samples(self, stretch: Stretch) -> Floats:
        return self._sound.read(*stretch)

    def moment(self, sample: int) -> float:
        return self.capture.source.moment(sample)

    def use(self, listeners: Mapping[str, Listener]) -> None:
        """Run these models from now on, in place of any others."""
        groups: dict[object, dict[str, Listener]] = defaultdict(dict)
        for name, listener in listeners.items():
            model = listener.model
            # A fitted set gives other features in each model that holds it.
            sets = frozenset((i.name, id(i.encoder)) for part in model.parts for i in part.inputs)
            groups[sets, model.recipe.preparation, model.recipe.speaker_norm][name] = listener
        # A worker whose features are still wanted stays, so that a refit loses it no speech.
        old = {key: each for key, each in self._predictors.items() if not each.problem}
        new = {}
        for key, group in groups.items():
            if key in old:
                new[key] = old.pop(key)
                new[key].listeners = group
            else:
                new[key] = Predictor(self, self._answered, group)
                new[key].start()
        self._predictors = new
        for each in old.values():
            each.close()

    def predictor_of(self, name: str) -> Predictor | None:
        return next((each for each in self._predictors.values() if name in each.listeners), None)

    def caption(self, recogniser: Recogniser | None) -> None:
        if self.captioner:
            self.captioner.close()
        self.captioner = Captioner(self, self._answered, recogniser) if recogniser else None
        if self.captioner:
            self.captioner.start()

    def start(self) -> None:
        self.capture.start()

    def cut(self) -> Stretch | None:
        """End the stretch that is being spoken, if one is. Return the last stretch."""
        with self._lock:
            if stretch := self._gate.cut():
                self._ended(stretch)
            return self.last

    def to_label(self) -> Stretch | None:
        """End the speech here, and return its last stretch if that was recorded and is held."""
        stretch, take = self.cut(), self.take
        if not (stretch and take) or stretch.stop < take.tape.start + RATE // 2:
            return None
        return stretch if stretch.start >= self._sound.length - REMEMBERED_SECONDS * RATE else None

    def record(self, path: Path) -> None:
        self.take = Take(self.capture.record(path))

    def stop_recording(self) -> Take | None:
        """Close the recording. Its last words are answered by the time that `settle` returns."""
        self.capture.stop_recording()
        if take := self.take:
            self._finishing = [*self._finishing, take]
            self.take = None
            self.cut()
        return take

    def settle(self) -> None:
        """Wait for the answers to all speech that has ended."""
        finishing = self._finishing
        for worker in self.workers:
            worker.settle(_PATIENCE_SECONDS)
        self._finishing = [each for each in self._finishing if each not in finishing]

    def stop(self, *, wait: bool = True) -> Take | None:
        """Stop for good, and return what was being recorded.

        Args:
            wait: let the workers answer the last speech first.
        """
        self.capture.stop()
        take = self.stop_recording()
        if wait:
            self.settle()
        for worker in self.workers:
            worker.close(wait)
        return take

    def _hear(self, samples: Floats) -> None:
        self._sound.append(samples)
        with self._lock:
            for stretch in self._gate.feed(samples):
                self._ended(stretch)
        for worker in self._predictors.values():
            worker.wake()
        energies = np.vstack([self._energy, self._bank.energies(samples.clip(-8, 8))])
        self._energy = energies[-1:]
        self.bels.append(np.log10(energies[1:] + energies[:-1] + np.float32(1e-20)))

    def _ended(self, stretch: Stretch) -> None:
        self.last = stretch
        self._tell(stretch)
        for worker in self.workers:
            worker.wake(stretch)

    def _answered(self, event: Reading | Caption) -> None:
        for take in filter(None, [self.take, *self._finishing]):
            if isinstance(event, Caption):
                take.captions.append(event)
            elif event.final:
                take.readings.append(event)
        self._tell(event)
