"""What a live view shows: the last few seconds of answers, eased so that nothing jumps."""

import math
from collections import deque
from typing import NamedTuple

from tenor.core.learning.model import NO_SPEECH, Prediction
from tenor.core.live.workers import Caption, Reading
from tenor.core.project.records import folded
from tenor.core.project.schemes import LEVELS

SECONDS_SHOWN = 12
TRAIL_SECONDS = 6
_HOLD_SECONDS = 1.5
"""How long an answer stays up after the speech has ended."""
_CAPTION_SECONDS = 8
_EASING_SECONDS = 0.12


class Stretch(NamedTuple):
    """A span of the ribbon over which the answer stayed the same."""

    start: float
    end: float
    prediction: Prediction


def level_of(prediction: Prediction) -> float:
    """Return the expected level, from -1 for low to 1 for high."""
    return sum(p * (LEVELS.index(folded(name)) - 1) for name, p in prediction.probabilities.items())


class Scene:
    """Times are the stream's, in seconds.

    Attributes:
        answer: the main model's; None while speech has begun but is not yet answered.
        bars: each class's probability, eased.
        trail: (time, valence, arousal), the newest last.
    """

    def __init__(self) -> None:
        self.now = 0.0
        self.answer: Prediction | None = NO_SPEECH
        self.runs: deque[Stretch] = deque(maxlen=20 * SECONDS_SHOWN)
        self.bars: dict[str, float] = {}
        self.trail: deque[tuple[float, float, float]] = deque(maxlen=60 * TRAIL_SECONDS)
        self.captions: deque[tuple[float, Caption]] = deque(maxlen=4)
        self._levels: dict[str, float] = {}
        self._answered = self._levelled = -math.inf

    def add(self, reading: Reading) -> None:
        """Take an answer of the main model."""
        answer, runs = reading.prediction, self.runs
        self.answer, self._answered = answer, self.now
        while reading.final and runs and runs[-1].start >= reading.began:
            runs.pop()
        start = reading.began
        if runs and runs[-1].start >= reading.began:
            before = runs[-1].prediction
            same = (before.label, before.status) == (answer.label, answer.status)
            start = runs.pop().start if same else runs[-1].end
        runs.append(Stretch(start, reading.end, answer))

    def add_level(self, axis: str, reading: Reading) -> None:
        self._levels[axis], self._levelled = level_of(reading.prediction), self.now

    def add_caption(self, caption: Caption) -> None:
        self.captions.append((self.now, caption))

    @property
    def caption(self) -> str:
        return " ".join(c.text for at, c in self.captions if self.now - at < _CAPTION_SECONDS)

    def advance(self, seconds: float, heard: float, speaking: bool) -> None:
        """Move on by `seconds`, to where the stream has `heard` so much."""
        # Sound comes in bursts, so the clock runs by itself and is only steered.
        lag = heard - self.now - seconds
        self.now = max(self.now + seconds + (lag if abs(lag) > 0.3 else 0.1 * lag), self.now)
        if speaking:
            self.answer = self.answer if self.answer != NO_SPEECH else None
            self._answered = self.now
        elif self.now - self._answered > _HOLD_SECONDS:
            self.answer = NO_SPEECH
        share = 1 - math.exp(-seconds / _EASING_SECONDS)
        aims = self.answer.probabilities if self.answer else {}
        self.bars = {
            name: (old := self.bars.get(name, 0)) + share * (aims.get(name, 0) - old)
            for name in self.bars | aims
        }
        if len(self._levels) == 2 and self.now - self._levelled < _HOLD_SECONDS:
            x, y = self._levels["valence"], self._levels["arousal"]
            _, a, b = self.trail[-1] if self.trail else (0, 0, 0)
            self.trail.append((self.now, a + share / 2 * (x - a), b + share / 2 * (y - b)))
        while self.trail and self.now - self.trail[0][0] > TRAIL_SECONDS:
            self.trail.popleft()
