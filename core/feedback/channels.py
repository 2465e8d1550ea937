"""Turns from a recording that has each speaker on a channel of their own."""

from pathlib import Path

import numpy as np

from tenor.core.audio.decode import channel_count, decode_channels
from tenor.core.audio.sound import Sound
from tenor.core.runtime.arrays import Floats
from tenor.core.runtime.media import RATE
from tenor.core.runtime.work import Progress, cores, in_parallel
from tenor.core.speech.detection import Detector, Stretch

_FRAME = RATE // 20
_BLOCK = 600 * _FRAME
_APART_DB = 10
_RANGE_DB = 30


def _levels(sound: Sound) -> Floats:
    """Return the level in decibels around each frame."""
    power = np.concatenate(
        [
            np.square(np.pad(block, (0, -len(block) % _FRAME))).reshape(-1, _FRAME).mean(axis=1)
            for block in sound.blocks(0, len(sound), _BLOCK)
        ]
    )
    return 10 * np.log10(np.convolve(power, np.ones(3) / 3, "same") + 1e-10)


def _muted(sound: Sound, keep: Floats) -> Sound:
    kept = Sound()
    for i, block in enumerate(sound.blocks(0, len(sound), _BLOCK)):
        frames = (i * _BLOCK + np.arange(len(block))) / _FRAME - 0.5
        kept.append(block * np.interp(frames, np.arange(len(keep)), keep))
    return kept


def separate_channels(
    path: Path, jobs: int | None, progress: Progress
) -> list[tuple[Sound, list[Stretch]]]:
    """Return two speakers' sound and speech, or nothing if the channels do not part them.

    Each microphone may also hear the other person, more faintly. That is muted.
    """
    sounds = [Sound() for _ in range(channel_count(path))]
    if len(sounds) < 2:
        return []
    for block in decode_channels(path):
        if len(block) != len(sounds):
            return []
        for sound, samples in zip(sounds, block, strict=True):
            sound.append(samples)
        progress("Comparing the channels", 0, 0)
    levels = np.array([_levels(sound) for sound in sounds])
    loud = np.percentile(levels, 98, axis=1)
    pair = np.sort(np.argsort(loud)[-2:])
    active = (levels[pair] > loud[pair, None] - 15).any(axis=0)
    lead = levels[pair[0]] - levels[pair[1]]
    low, high = np.percentile(lead[active], [3, 97])
    if high - low < _APART_DB or np.ptp(loud[pair]) > _RANGE_DB:
        return []
    lean = (lead - (low + high) / 2) / (high - low)

    def heard(side: int) -> tuple[Sound, list[Stretch]]:
        own = lean if side == 0 else -lean
        sound = _muted(sounds[pair[side]], (own > -0.25).astype(np.float32))
        stretches = Detector().stretches(
            sound, reached=lambda at: progress("Finding speech", at, sound.seconds)
        )
        # What is left of the other voice never leads, and is faint.
        real = (own > 0.2) | ((own > -0.25) & (levels[pair[side]] > loud[pair[side]] - 12))
        frames = RATE / _FRAME
        return sound, [
            (a, b) for a, b in stretches if real[int(a * frames) : int(b * frames)].mean() > 0.3
        ]

    found = list(in_parallel(heard, range(2), cores(jobs)))
    return found if all(sum(b - a for a, b in own) >= 1 for _, own in found) else []
