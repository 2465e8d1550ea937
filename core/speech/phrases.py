"""Place recognised words in time, as the recogniser gives no times of its own.

Speech is taken to run at about an even pace, and a sentence to end where the sound is quiet.
"""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from tenor.core.audio.sound import Sound
from tenor.core.runtime.arrays import Floats
from tenor.core.runtime.media import RATE
from tenor.core.speech.detection import Stretch

LONGEST_SECONDS = 8.0
"""A longer phrase is cut if it can be, even where the speaker makes no pause."""

_HOP = RATE // 100
_DIP_FRAMES, _APART_FRAMES = 11, 30
_DRIFT = 0.1
"""The variance by which speech drifts from an even pace, in squared seconds for each second."""
_COMMA_COST, _DIP_COST, _PAUSE_COST, _LONG_COST = 4.0, 4.0, -2.0, 2.0
"""A cut at a pause gains. One at a comma or a dip costs, as does each second too long."""
_BREAK = re.compile(r"(?<=[.?!,])\s+|(?<=[\u3002\uff1f\uff01\uff0c])(?=.)")


class _Gap(NamedTuple):
    """Where a phrase can end. `spoken` is the seconds of speech before it."""

    start: float
    end: float
    spoken: float
    cost: float


def _dips(samples: Floats) -> list[tuple[float, float]]:
    """List the quietest moments of unbroken speech, in seconds and bels from its usual level."""
    power = np.square(samples[: len(samples) // _HOP * _HOP]).reshape(-1, _HOP).mean(axis=1)
    if len(power) <= 2 * _APART_FRAMES:
        return []
    level = np.log10(np.convolve(power, np.ones(_DIP_FRAMES), "same") + 1e-12)
    lowest = sliding_window_view(level, 2 * _APART_FRAMES + 1).argmin(axis=1) == _APART_FRAMES
    frames, usual = np.flatnonzero(lowest) + _APART_FRAMES, np.percentile(level, 70)
    return [(i * _HOP / RATE, max(level[i] - usual, -3)) for i in frames.tolist()]


def _gaps(sound: Sound, stretches: Sequence[Stretch]) -> list[_Gap]:
    """List the start, each dip and pause, and the end."""
    gaps = [_Gap(stretches[0][0], stretches[0][0], 0, 0)]
    for (start, end), (following, _) in pairwise([*stretches, (stretches[-1][1], 0)]):
        spoken = gaps[-1].spoken
        for seconds, bels in _dips(sound.read(round(start * RATE), round(end * RATE))):
            at = round(start + seconds, 3)
            gaps.append(_Gap(at, at, spoken + seconds, _DIP_COST + bels))
        cost = _PAUSE_COST - 2 * min(following - end, 1)
        gaps.append(_Gap(end, following, spoken + end - start, cost))
    return gaps


def timed(text: str, sound: Sound, stretches: Sequence[Stretch]) -> list[tuple[float, float, str]]:
    """Cut the words that were heard in some stretches into phrases, each with its span.

    Of all the ways to pair punctuation marks with gaps, the one of least cost is taken.
    """
    if not any(sign.isalnum() for sign in text):
        return []
    gaps = _gaps(sound, stretches)
    starts, ends, spoken, gap_costs = np.array(gaps).T
    marks = [0, *(each.end() for each in _BREAK.finditer(text)), len(text)]
    # Rows are the gaps that a phrase could start at, and columns those that it could end at.
    taken = spoken - spoken[:, None]
    overlong = _LONG_COST * np.maximum(starts - ends[:, None] - LONGEST_SECONDS, 0)
    fixed = np.where(taken > 0, overlong + gap_costs, np.inf)
    costs, steps = [np.where(spoken == 0, 0, np.inf)], [spoken]
    for i, mark in enumerate(marks[1:], 1):
        expected = (mark - np.array(marks[:i]))[:, None, None] * spoken[-1] / len(text)
        misfit = np.square(taken - expected) / (2 * _DRIFT * (expected + 0.5))
        totals = (np.array(costs)[:, :, None] + misfit + fixed).reshape(-1, len(gaps))
        comma = text[:mark].rstrip().endswith((",", "\uff0c"))
        costs.append(totals.min(axis=0) + _COMMA_COST * comma)
        steps.append(totals.argmin(axis=0))
    phrases, i, last = [], len(marks) - 1, len(gaps) - 1
    while i:
        earlier, first = divmod(int(steps[i][last]), len(gaps))
        words = text[marks[earlier] : marks[i]].strip()
        phrases.append((gaps[first].end, gaps[last].start, words))
        i, last = earlier, first
    return phrases[::-1]
