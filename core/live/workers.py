"""The threads that turn a stream's speech into predictions and captions.

A worker always takes the newest speech, so one that is slow skips some, and never falls behind.
"""

import threading
import time
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

import numpy as np

from tenor.core.audio.chunks import SHORTEST_SECONDS
from tenor.core.audio.sound import Sound
from tenor.core.errors import explain
from tenor.core.features.extraction import Span
from tenor.core.learning.model import Prediction
from tenor.core.learning.prediction import VOICE_SAMPLE, Heard, Listener
from tenor.core.live.gate import Stretch
from tenor.core.runtime.arrays import Floats
from tenor.core.runtime.media import RATE
from tenor.core.speech.recognition import Recogniser

UPDATES_A_SECOND = 10
WINDOW = 3 * RATE
_HOP = RATE // UPDATES_A_SECOND
_FIRST_WINDOW = round(0.6 * RATE)
_BUSIEST = 0.7
"""The share of a core that a slow model may take."""
_VOICE_MEMORY = 30
_CAPTION = 28 * RATE
_DIGITAL_SILENCE = 2**-16


@dataclass(frozen=True)
class Reading:
    """A model's answer for a span of the stream, in seconds.

    Attributes:
        began: the start of the stretch of speech that the span is in.
        final: the span is that whole stretch, now ended; otherwise it is a sliding window.
        arrived: when its last sample came in, by `time.monotonic`.
    """

    model: str
    start: float
    end: float
    began: float
    prediction: Prediction
    final: bool
    arrived: float


@dataclass(frozen=True)
class Caption:
    start: float
    end: float
    text: str


class Speech(Protocol):
    """What a worker needs of its stream."""

    @property
    def current(self) -> Stretch | None: ...

    def samples(self, stretch: Stretch) -> Floats: ...

    def moment(self, sample: int) -> float: ...


def hear(listener: Listener, samples: Floats) -> Heard | None:
    """Take a stretch as a file would be taken, less any digital silence around it."""
    sounding = np.flatnonzero(np.abs(samples) > _DIGITAL_SILENCE)
    if not sounding.size or sounding[-1] - sounding[0] < SHORTEST_SECONDS * RATE:
        return None
    return listener.hear(Sound(samples[sounding[0] : sounding[-1] + 1]), Span(Path("microphone")))


class Worker(ABC):
    """Attributes:
    problem: why it has stopped, if it failed. The stream and its recording go on.
    """

    def __init__(self, speech: Speech, tell: Callable[[Reading | Caption], None]) -> None:
        self._speech, self._tell = speech, tell
        self.problem = ""
        self._changed = threading.Condition()
        self._ended: Stretch | None = None
        self._busy = self._closed = False
        self._thread = threading.Thread(target=self._run, name="tenor-live", daemon=True)

    def start(self) -> None:
        self._thread.start()

    def wake(self, ended: Stretch | None = None) -> None:
        """Say that sound has come, and which stretch it ended."""
        with self._changed:
            self._ended = self._merged(ended) if ended else self._ended
            self._changed.notify_all()

    def settle(self, seconds: float) -> None:
        """Wait until the stretches that have ended are answered."""
        with self._changed:
            self._changed.wait_for(lambda: self._closed or not (self._ended or self._busy), seconds)

    def close(self, wait: bool = False) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify_all()
        if wait and self._thread.is_alive():
            self._thread.join()

    def _merged(self, ended: Stretch) -> Stretch:
        return ended

    def _window(self) -> Stretch | None:
        """Return the unfinished stretch, if it is time to work on it."""
        return None

    @abstractmethod
    def _work(self, stretch: Stretch, final: bool) -> None: ...

    def _run(self) -> None:
        try:
            while True:
                with self._changed:
                    self._busy = False
                    self._changed.notify_all()
                    while not (stretch := self._ended or self._window()) and not self._closed:
                        self._changed.wait()
                    if self._closed or not stretch:
                        return
                    self._busy, self._ended = self._ended is not None, None
                self._work(stretch, self._busy)
        except Exception as error:  # No caller is on this thread to be told.
            self.problem = explain(error)
            self.close()


class Predictor(Worker):
    """Runs models that read the same features, which it extracts once for them all.

    Attributes:
        rate: the updates a second that it has lately kept up during speech; 0 until known.
    """

    def __init__(
        self,
        speech: Speech,
        tell: Callable[[Reading | Caption], None],
        listeners: Mapping[str, Listener],
    ) -> None:
        super().__init__(speech, tell)
        self.listeners = dict(listeners)
        self.rate = 0.0
        self._first = next(iter(listeners.values()))
        self._voice: deque[Heard] = deque(maxlen=_VOICE_MEMORY)
        self._costs: deque[float] = deque(maxlen=10)
        self._due = self._sampled = 0
        self._rested = 0.0

    @property
    def voice_needed(self) -> int:
        """The seconds of speech still to hear, for a model that normalises by speaker."""
        return max(VOICE_SAMPLE - len(self._voice), 0) * self._first.model.recipe.speaker_norm

    def _window(self) -> Stretch | None:
        now = self._speech.current
        if not now or now.stop < max(self._due, now.start + _FIRST_WINDOW):
            return None
        return now if time.monotonic() >= self._rested else None

    def _work(self, stretch: Stretch, final: bool) -> None:
        began, busy = time.monotonic(), time.thread_time()
        span = (
            stretch if final else Stretch(max(stretch.start, stretch.stop - WINDOW), stretch.stop)
        )
        arrived = self._speech.moment(span.stop)
        if not final:
            self._due = max(self._due + _HOP, span.stop + _HOP // 2)
        if heard := hear(self._first, self._speech.samples(span)):
            if self._first.model.recipe.speaker_norm and span.stop >= self._sampled + RATE:
                self._voice.append(heard)
                self._sampled = span.stop
            for name, listener in () if self.voice_needed else self.listeners.items():
                answer = listener.decide([heard], [*self._voice, heard])[0]
                self._tell(Reading(name, *span.seconds, stretch.seconds[0], answer, final, arrived))
        if not final:
            self._rested = began + (time.thread_time() - busy) / _BUSIEST
            self._costs.append(max(self._rested, time.monotonic()) - began)
            self.rate = min(len(self._costs) / sum(self._costs), UPDATES_A_SECOND)


class Captioner(Worker):
    """Whisper takes as long over 28 s as over 2, so it catches up by taking more at once."""

    def __init__(
        self, speech: Speech, tell: Callable[[Reading | Caption], None], recogniser: Recogniser
    ) -> None:
        super().__init__(speech, tell)
        self._recogniser = recogniser

    def _merged(self, ended: Stretch) -> Stretch:
        return Stretch(max((self._ended or ended).start, ended.stop - _CAPTION), ended.stop)

    def _work(self, stretch: Stretch, final: bool) -> None:
        (phrases,) = self._recogniser.transcribe(Sound(self._speech.samples(stretch)))
        start = stretch.seconds[0]
        for phrase in phrases:
            self._tell(Caption(start + phrase.start, start + phrase.end, phrase.text))
