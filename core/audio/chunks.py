"""Prepare a span of sound, and cut it into chunks."""

from dataclasses import dataclass

import numpy as np

from tenor.core.audio.sound import Sound
from tenor.core.runtime.media import RATE

SHORTEST_SECONDS = 0.1
"""A shorter span is skipped: it holds less than a syllable."""

LONGEST_CHUNK_SECONDS = 300

_FRAME = RATE // 100
_TRIM_DB = 30
_TRIM_MARGIN = RATE // 20
_LEVEL_RMS = 0.05


@dataclass(frozen=True)
class Preparation:
    """What is done to sound before its features are taken.

    Attributes:
        chunk: seconds in a chunk; 0 keeps a span whole, up to `LONGEST_CHUNK_SECONDS`.
        trim: drop the edges that are 30 dB below the span's loudest 10 ms.
        level: scale the span to an RMS of -26 dB full scale.
    """

    chunk: float = 5.0
    trim: bool = False
    level: bool = False


def chunk_borders(start: int, stop: int, seconds: float) -> list[tuple[int, int]]:
    """Cut a span of samples into chunks. A last piece under 1 s joins the one before it."""
    size = round((seconds or LONGEST_CHUNK_SECONDS) * RATE)
    starts = list(range(start, stop, size))
    if len(starts) > 1 and stop - starts[-1] < min(RATE, size):
        starts.pop()
    return list(zip(starts, [*starts[1:], stop], strict=True))


def prepare(
    sound: Sound, start: int, stop: int, how: Preparation
) -> tuple[list[tuple[int, int]], float]:
    """Return the chunk borders of a span, in samples, and the gain to apply to each chunk."""
    gain = 1.0
    if how.trim or how.level:
        power = np.concatenate(
            [
                np.square(block[: len(block) // _FRAME * _FRAME]).reshape(-1, _FRAME).mean(axis=1)
                for block in sound.blocks(start, stop)
            ]
        )
        if how.trim:
            first, last = np.flatnonzero(power >= power.max() * 10 ** (-_TRIM_DB / 10))[[0, -1]]
            power = power[first : last + 1]
            stop = min(stop, start + (int(last) + 1) * _FRAME + _TRIM_MARGIN)
            start = max(start, start + int(first) * _FRAME - _TRIM_MARGIN)
        if how.level and power.any():
            gain = _LEVEL_RMS / float(np.sqrt(power.mean(dtype=np.float64)))
    return chunk_borders(start, stop, how.chunk), gain
