"""Find stretches of speech in a stream, as it arrives."""

from typing import NamedTuple

import numpy as np

from tenor.core.runtime.arrays import Floats
from tenor.core.runtime.media import RATE
from tenor.core.speech.detection import MAINS, OFF, ON, WINDOW, Detector, audible, hums

PAUSE = round(0.6 * RATE)
"""The silence that ends a stretch."""
LONGEST = 12 * RATE
_LONG = 8 * RATE
"""Past this, any breath ends a stretch."""
_MARGIN = round(0.25 * RATE)
_ONSET_WINDOWS = 4
_PROOF_WINDOWS = 3
"""After an onset, the wait in which a hum would give itself away."""
_PEAK_DECAY = 0.5 ** (WINDOW / RATE / 2)


class Stretch(NamedTuple):
    """Samples of the stream."""

    start: int
    stop: int

    @property
    def seconds(self) -> tuple[float, float]:
        return self.start / RATE, self.stop / RATE


class Gate:
    """Attributes:
    current: the stretch that is being spoken, so far. Any thread may read it.
    """

    def __init__(self) -> None:
        self.current: Stretch | None = None
        self._detector = Detector()
        self._rest: Floats = np.zeros(0, np.float32)
        self._recent: Floats = np.zeros(MAINS + WINDOW, np.float32)
        self._peak = 0.0
        self._judged = self._run = self._free = self._voiced = 0
        self._began: int | None = None
        self._start: int | None = None

    def feed(self, samples: Floats) -> list[Stretch]:
        """Take the next samples, and return the stretches that they bring to an end."""
        samples = np.concatenate([self._rest, samples])
        whole = len(samples) // WINDOW * WINDOW
        self._rest = samples[whole:]
        ended = [
            each for window in samples[:whole].reshape(-1, WINDOW) if (each := self._step(window))
        ]
        self.current = self._so_far(self._judged + len(self._rest))
        return ended

    def cut(self) -> Stretch | None:
        """End the current stretch here. Speech that goes on starts another."""
        return self._end(self._judged + len(self._rest))

    def _so_far(self, now: int) -> Stretch | None:
        if self._start is None:
            return None
        return Stretch(self._start, min(self._voiced + _MARGIN, now))

    def _end(self, now: int) -> Stretch | None:
        if stretch := self._so_far(now):
            self._free = stretch.stop
        self._start = self._began = self.current = None
        self._run = 0
        return stretch

    def _step(self, window: Floats) -> Stretch | None:
        # A quiet voice is raised as a quiet file is, by the peak of the last few seconds.
        self._peak = max(self._peak * _PEAK_DECAY, float(np.abs(window).max()))
        (chance,) = self._detector.feed(audible(np.append(window, np.float32(self._peak))))
        self._recent = np.concatenate([self._recent[WINDOW:], window])
        if hums(window, self._recent[:WINDOW]):
            chance, self._run = 0.0, 0
        at, self._judged = self._judged, self._judged + WINDOW
        if self._run < _ONSET_WINDOWS:
            self._run = self._run + 1 if chance >= ON else 0
        else:
            self._run += 1
        if chance >= OFF:
            self._voiced = self._judged
            self._began = at if self._began is None else self._began
        silence = self._judged - self._voiced
        if self._start is None:
            if self._began is not None and self._run >= _ONSET_WINDOWS + _PROOF_WINDOWS:
                self._start = max(self._began - _MARGIN, self._judged - RATE, self._free)
            elif silence >= _MARGIN:
                self._began = None
            return None
        length = self._judged - self._start
        if silence >= (PAUSE if length < _LONG else 3 * WINDOW) or length >= LONGEST:
            return self._end(self._judged)
        return None
