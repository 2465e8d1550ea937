"""Pitch, loudness, pace, pauses and voice quality, in units that people can read."""

import numpy as np
import scipy.fft
from numpy.lib.stride_tricks import sliding_window_view

from tenor.core.runtime.arrays import Floats
from tenor.core.runtime.media import RATE

_COLUMNS = (
    "pitch_median_hz", "pitch_low_hz", "pitch_high_hz", "pitch_range_semitones",
    "pitch_deviation_semitones", "pitch_slope_semitones_per_s", "pitch_movement_semitones_per_s",
    "loudness_mean_db", "loudness_deviation_db", "loudness_range_db", "loudness_slope_db_per_s",
    "syllables_per_s", "syllables_per_s_of_speech", "voiced_percent",
    "pauses_per_minute", "pause_mean_s", "pause_percent",
    "harmonicity_db", "pitch_wobble_percent", "loudness_wobble_db", "alpha_ratio_db",
    "hammarberg_db",
)  # fmt: skip
_PER_SECOND = 100
_SIZE, _FFT = 640, 1024
_SHORTEST_LAG, _LONGEST_LAG = RATE // 600, RATE // 65
_WINDOW = np.hanning(_SIZE).astype(np.float32)
_WINDOW_ECHO = np.correlate(_WINDOW, _WINDOW, "full")[_SIZE - 1 :][: _LONGEST_LAG + 2]
_SILENCE_DB, _SPEECH_RANGE_DB = -100, 30
_VOICED = 0.45
_PAUSE_FRAMES = 20


def _decibels(power: Floats) -> Floats:
    return 10 * np.log10(np.maximum(power, 10 ** (_SILENCE_DB / 10)))


def _speaking(levels: Floats) -> np.ndarray:
    return levels > max(levels.max() - _SPEECH_RANGE_DB, _SILENCE_DB + 20)


def _pitch(power: Floats, speaking: np.ndarray) -> tuple[Floats, Floats]:
    """Return each frame's pitch, 0 if unvoiced, and its periodicity, by autocorrelation."""
    echo = scipy.fft.irfft(power)[:, : _LONGEST_LAG + 2] / _WINDOW_ECHO
    echo = echo[:, _SHORTEST_LAG - 1 :] / np.maximum(echo[:, :1], 1e-20)
    before, at, after = echo[:, :-2], echo[:, 1:-1], echo[:, 2:]
    peaks = (at > before) & (at >= after)
    shift = np.divide(after - before, 4 * at - 2 * (before + after), 0 * at, where=peaks)
    heights = np.where(peaks, np.minimum(at + (after - before) * shift / 4, 1), -1)
    octaves = np.log2(RATE / (np.arange(_SHORTEST_LAG, _LONGEST_LAG + 1, dtype=np.float32) + shift))
    # Every multiple of a period is a peak too, so the shortest is favoured a little.
    merit, frames = heights + 0.03 * octaves, np.arange(len(power))
    best = merit.argmax(axis=1)
    if (clear := speaking & (heights[frames, best] > 0.7)).any():
        usual = np.median(octaves[frames, best][clear])
        best = (merit - 0.4 * np.maximum(np.abs(octaves - usual) - 0.6, 0)).argmax(axis=1)
    voiced = speaking & (heights[frames, best] > _VOICED)
    pitch = np.where(voiced, 2 ** octaves[frames, best], 0)
    near = np.pad(pitch, 1)
    agrees = (np.abs(near[:-2] - pitch) < 0.15 * pitch) | (np.abs(near[2:] - pitch) < 0.15 * pitch)
    return pitch * agrees, heights[frames, best]


def _mean(values: Floats) -> float:
    return float(values.mean()) if len(values) else 0.0


def _slope(values: Floats, kept: np.ndarray) -> float:
    """Return the least-squares change a second."""
    times = np.flatnonzero(kept) / _PER_SECOND
    times -= _mean(times)
    return float(times @ values[kept] / max(times @ times, 1e-9))


def _syllables(levels: Floats, voiced: np.ndarray) -> int:
    """Count the voiced peaks of loudness that stand 2 dB above their surroundings."""
    from scipy.signal import find_peaks

    padded = np.pad(levels, 1, constant_values=_SILENCE_DB)
    return int(voiced[find_peaks(padded, distance=10, prominence=2)[0] - 1].sum())


class Prosody:
    def frames(self, samples: Floats) -> Floats:
        """Return a row for each 10 ms. Pitch and harmonicity are 0 where there is no voicing."""
        windows = sliding_window_view(np.pad(samples, _SIZE // 2), _SIZE)[:: RATE // _PER_SECOND]
        windows = (windows - windows.mean(axis=1, keepdims=True)) * _WINDOW
        levels = _decibels(np.square(windows).sum(axis=1) / _WINDOW_ECHO[0])
        power = np.square(np.abs(scipy.fft.rfft(windows, _FFT)))
        pitch, periodic = _pitch(power, _speaking(levels))
        periodic = np.clip(periodic, 0.001, 0.999)
        low, middle, high, top = (hz * _FFT // RATE for hz in (50, 1000, 2000, 5000))
        return np.column_stack(
            [
                pitch,
                levels,
                _decibels(periodic / (1 - periodic)) * (pitch > 0),
                _decibels(power[:, middle:top].sum(axis=1))
                - _decibels(power[:, low:middle].sum(axis=1)),
                _decibels(power[:, :high].max(axis=1)) - _decibels(power[:, high:top].max(axis=1)),
            ]
        ).astype(np.float32)

    def frame_columns(self) -> list[str]:
        return ["pitch_hz", "loudness_db", "harmonicity_db", "alpha_ratio_db", "hammarberg_db"]

    def vector(self, samples: Floats) -> Floats:
        pitch, levels, harmonicity, alpha, hammarberg = self.frames(samples).T
        voiced, speaking = pitch > 0, _speaking(levels)
        tones = 12 * np.log2(np.maximum(pitch, 1))
        low, median, high = np.percentile(pitch[voiced], (10, 50, 90)) if voiced.any() else [0] * 3
        loud = levels[speaking] if speaking.any() else levels
        steady = voiced[1:] & voiced[:-1] & (np.abs(np.diff(tones)) < 3)
        run = steady[1:] & steady[:-1]
        gaps = np.diff(np.flatnonzero(speaking)) - 1
        pauses = gaps[gaps >= _PAUSE_FRAMES] / _PER_SECOND
        seconds = (gaps.sum() + len(gaps) + 1) / _PER_SECOND
        syllables = _syllables(levels, voiced)
        values = (
            *(median, low, high),
            12 * np.log2(high / low) if low else 0,
            np.sqrt(_mean(np.square(tones[voiced] - _mean(tones[voiced])))),
            _slope(tones, voiced),
            _mean(np.abs(np.diff(tones))[steady]) * _PER_SECOND,
            *(loud.mean(), loud.std(), np.ptp(np.percentile(loud, (10, 90)))),
            _slope(levels, speaking),
            syllables / seconds,
            syllables / (seconds - pauses.sum()),
            100 * voiced.sum() / max(speaking.sum(), 1),
            *(60 * len(pauses) / seconds, _mean(pauses), 100 * pauses.sum() / seconds),
            _mean(harmonicity[voiced]),
            100 * _mean(np.abs(np.diff(pitch, 2))[run] / 2 / pitch[1:-1][run]),
            _mean(np.abs(np.diff(levels, 2))[run] / 2),
            *(_mean(alpha[voiced]), _mean(hammarberg[voiced])),
        )
        return np.array(values, np.float32)

    def columns(self) -> list[str]:
        return list(_COLUMNS)
