"""Atmaja's 546 LibROSA features, all from one short-time Fourier transform."""

from functools import cache

import numpy as np
import scipy.fft
from numpy.lib.stride_tricks import sliding_window_view

from tenor.core.runtime.arrays import Floats
from tenor.core.runtime.media import RATE

_WINDOW, _HOP = 2048, 512
_PARTS = {
    "mfcc": 40, "chroma": 12, "mel": 128, "contrast": 7, "tonnetz": 6, "delta": 40, "delta2": 40,
}  # fmt: skip
_TINY = np.finfo(np.float32).tiny

# Savitzky-Golay weights over nine frames, for the first and the second derivative.
_STEPS = np.arange(-4, 5)
_SLOPES = np.array([_STEPS / 60, (3 * _STEPS**2 - 20) / 462], np.float32)


def _octaves() -> list[tuple[slice, int]]:
    """Return librosa's contrast bands, and how many bins of each make its peak and its valley."""
    edges = [0, *(int(200 * 2**k * _WINDOW / RATE) for k in range(6)), _WINDOW // 2 + 1]
    return [
        (slice(edges[k], edges[k + 1]), max(round(0.02 * (edges[k + 1] - edges[k] + (k < 6))), 1))
        for k in range(7)
    ]


def _decibels(power: Floats) -> Floats:
    levels: Floats = 10 * np.log10(np.maximum(power, np.float32(1e-10)))
    return np.maximum(levels, levels.max() - 80, out=levels)


class Spectral:
    def __init__(self) -> None:
        import librosa

        mel = librosa.filters.mel(sr=RATE, n_fft=_WINDOW)
        chroma = librosa.filters.chroma(sr=RATE, n_fft=_WINDOW, tuning=0.0)
        self._banks = np.ascontiguousarray(np.vstack([chroma, mel]).T, np.float32)
        self._window = np.hanning(_WINDOW + 1)[:-1].astype(np.float32)
        self._cosines = scipy.fft.dct(np.eye(128, dtype=np.float32), norm="ortho")[:, :40].copy()
        self._tonnetz = librosa.feature.tonnetz(chroma=np.eye(12)).T.astype(np.float32)
        self._octaves = _octaves()

    def frames(self, samples: Floats) -> Floats:
        """Return shape (frames, 273). A clip is padded to the nine frames that deltas need."""
        padded = np.zeros(max(len(samples), 8 * _HOP) + _WINDOW, np.float32)
        padded[_WINDOW // 2 : _WINDOW // 2 + len(samples)] = samples
        windows = sliding_window_view(padded, _WINDOW)[::_HOP] * self._window
        magnitude = np.abs(scipy.fft.rfft(windows, overwrite_x=True))
        banded = np.square(magnitude) @ self._banks
        chroma, mel = banded[:, :12], banded[:, 12:]
        chroma /= np.maximum(chroma.max(axis=1, keepdims=True), _TINY)
        tonnetz = chroma / np.maximum(chroma.sum(axis=1, keepdims=True), _TINY) @ self._tonnetz
        mfcc = _decibels(mel) @ self._cosines
        slopes = sliding_window_view(mfcc, 9, axis=0) @ _SLOPES.T
        slopes = slopes[np.clip(np.arange(len(mfcc)) - 4, 0, len(slopes) - 1)]
        contrast = self._contrast(magnitude)
        return np.hstack([mfcc, chroma, mel, contrast, tonnetz, slopes[..., 0], slopes[..., 1]])

    def _contrast(self, magnitude: Floats) -> Floats:
        peaks, valleys = np.empty((2, len(magnitude), 7), np.float32)
        for k, (bins, count) in enumerate(self._octaves):
            ordered = np.sort(magnitude[:, bins], axis=1)
            valleys[:, k] = ordered[:, :count].sum(axis=1) / count
            peaks[:, k] = ordered[:, -count:].sum(axis=1) / count
        return _decibels(peaks) - _decibels(valleys)

    def vector(self, samples: Floats) -> Floats:
        frames = self.frames(samples)
        return np.concatenate([frames.mean(axis=0), frames.std(axis=0)])

    def frame_columns(self) -> list[str]:
        return [f"{part}_{i}" for part, size in _PARTS.items() for i in range(size)]

    def columns(self) -> list[str]:
        return [f"{name}_{how}" for how in ("mean", "std") for name in self.frame_columns()]


@cache
def load() -> Spectral:
    return Spectral()
