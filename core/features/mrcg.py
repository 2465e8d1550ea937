"""Multi-resolution cochleagram features (Chen, Wang and Wang 2014; Haider and Luz 2019)."""

import numpy as np

from tenor.core.features.functionals import FUNCTIONALS, functionals
from tenor.core.features.gammatone import CENTRES, CHANNELS, Filterbank
from tenor.core.runtime.arrays import Floats, kernel

_FLOOR = np.float32(1e-10)
_STATIC = 4 * CHANNELS


@kernel
def _window_sums(rows: Floats, before: int, after: int) -> Floats:
    """Sum each row with its neighbours in time.

    A running sum would be cheaper, but leaves the rounding error of loud frames in quiet ones.
    """
    sums = np.zeros((len(rows), CHANNELS), np.float32)
    for t in range(len(rows)):
        total = sums[t]
        for u in range(max(t - before, 0), min(t + after + 1, len(rows))):
            row = rows[u]
            for c in range(CHANNELS):
                total[c] += row[c]
    return sums


@kernel
def _box_means(rows: Floats, reach: int) -> Floats:
    means = _window_sums(rows, reach, reach)
    padded = np.zeros(CHANNELS + 2 * reach, np.float32)
    share = np.float32(1 / (2 * reach + 1) ** 2)
    for t in range(len(rows)):
        total, inner = means[t], padded[reach:]
        for c in range(CHANNELS):
            inner[c] = total[c] * share
            total[c] = 0
        for shift in range(2 * reach + 1):
            shifted = padded[shift:]
            for c in range(CHANNELS):
                total[c] += shifted[c]
    return means


@kernel
def _delta(rows: Floats, reach: int) -> Floats:
    slopes = np.zeros((len(rows), _STATIC), np.float32)
    for t in range(len(rows)):
        total = slopes[t]
        for k in range(1, reach + 1):
            later, earlier = rows[min(t + k, len(rows) - 1)], rows[max(t - k, 0)]
            for c in range(_STATIC):
                total[c] += np.float32(k) * (later[c] - earlier[c])
    return slopes


def cochleagrams(energies: Floats) -> list[Floats]:
    """Turn block energies, shape (frames, 64), into the four cochleagrams of that shape."""
    fine = np.log10(np.maximum(_window_sums(energies, 1, 0), _FLOOR))
    slow = np.log10(np.maximum(_window_sums(energies, 19, 0), _FLOOR))
    return [fine, slow, _box_means(fine, 5), _box_means(fine, 11)]


def _static_and_deltas(samples: Floats) -> list[Floats]:
    rms = float(np.sqrt(np.square(samples, dtype=np.float64).mean()))
    scaled = samples * np.float32(1000 / rms) if rms > 1e-30 else samples
    static = np.hstack(cochleagrams(Filterbank().energies(scaled)))
    return [static, _delta(static, 4), _delta(_delta(static, 2), 2)]


def frames(samples: Floats) -> Floats:
    """Return a frame for each 10 ms, shape (frames, 768)."""
    return np.hstack(_static_and_deltas(samples))


def vector(samples: Floats) -> Floats:
    """Return nine functionals of each frame value, shape (6912,)."""
    return np.hstack([functionals(part) for part in _static_and_deltas(samples)]).ravel()


def frame_columns() -> list[str]:
    return [
        f"{order}cg{resolution}_{centre:.0f}Hz"
        for order in ("", "delta_", "delta2_")
        for resolution in (1, 2, 3, 4)
        for centre in CENTRES
    ]


def columns() -> list[str]:
    names = frame_columns()
    return [f"{name}_{functional}" for functional in FUNCTIONALS for name in names]
