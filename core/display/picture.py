"""A recording as a timeline shows it. It can be drawn and played while it is still being read."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from tenor.core.audio.sound import Sound
from tenor.core.features.gammatone import CENTRES, CHANNELS, HOP, Filterbank
from tenor.core.runtime.arrays import Floats, Ints
from tenor.core.runtime.media import RATE
from tenor.core.runtime.work import read_ahead

VIEWS = (
    "Cochleagram, 20 ms",
    "Cochleagram, 200 ms",
    "Cochleagram, 11 \u00d7 11 mean",
    "Cochleagram, 23 \u00d7 23 mean",
    "Spectrogram",
)
SPECTROGRAM = 4
FRAMES_A_SECOND = RATE // HOP

_GAIN = np.float32(1e4)
"""Brings usual speech near the RMS of 1,000 that the features are taken at."""
_SHADES_A_BEL = 20
_DARKEST_BEL = -1.0
_RANGE_BELS = 6.5
_CONTEXT = 20
_FFT = 512


class _Growing:
    """Rows that one thread appends to while others read."""

    def __init__(self, width: int, kind: type) -> None:
        self._room: np.ndarray = np.zeros((0, width), kind)
        self.rows = self._room

    def put(self, at: int, rows: np.ndarray, expected: int) -> None:
        end = at + len(rows)
        if end > len(self._room):
            self._room = np.empty((max(2 * end, expected), self._room.shape[1]), self._room.dtype)
            self._room[:at] = self.rows[:at]
        self._room[at:end] = rows
        self.rows = self._room[:end]


def _shades(bels: Floats) -> np.ndarray:
    return ((bels - _DARKEST_BEL) * _SHADES_A_BEL).clip(0, 255).astype(np.uint8)


class Picture:
    """Holds a byte for each band and 10 ms: 92 MB for an hour's four cochleagrams."""

    def __init__(self, expected_seconds: float = 0) -> None:
        self.sound = Sound()
        self.complete = False
        self.peak = 1e-4
        self._expected = expected_seconds
        self._bank = Filterbank()
        self._recent: Floats = np.zeros((0, CHANNELS), np.float32)
        self._grams = [_Growing(CHANNELS, np.uint8) for _ in range(4)]
        self._extremes = _Growing(2, np.float32)
        self._brightest = [0] * 4

    @property
    def seconds(self) -> float:
        return self.sound.seconds if self.complete else max(self.sound.seconds, self._expected)

    def load(self, path: Path) -> Iterator[float]:
        """Read a file, and yield the seconds that are ready after each block."""
        from tenor.core.audio.decode import decode, probe

        self._expected = probe(path)
        for block in read_ahead(decode(path)):
            self.append(block)
            yield self.sound.seconds
        self.complete = True

    def append(self, samples: Floats) -> None:
        from tenor.core.features.mrcg import cochleagrams

        done, expected = len(self._extremes.rows), round((self._expected + 1) * FRAMES_A_SECOND)
        self.sound.append(samples)
        energies = self._bank.energies(samples.clip(-8, 8) * _GAIN)
        if not len(energies):
            return
        # The last frames are drawn again, now that what follows them is known.
        redrawn = min(_CONTEXT, len(self._recent))
        both = np.vstack([self._recent, energies])
        for view, gram in enumerate(cochleagrams(both)):
            shades = _shades(gram[len(self._recent) - redrawn :])
            self._grams[view].put(done - redrawn, shades, expected)
            self._brightest[view] = max(self._brightest[view], int(shades.max()))
        self._recent = both[-2 * _CONTEXT :]
        frames = self.sound.read(done * HOP, (done + len(energies)) * HOP).reshape(-1, HOP)
        self._extremes.put(
            done, np.column_stack([frames.min(axis=1), frames.max(axis=1)]), expected
        )
        self.peak = max(self.peak, float(np.abs(frames).max()))

    def wave(self, start: float, end: float, width: int) -> Floats:
        """Return the least and the greatest sample in each column, shape (columns, 2).

        Columns past what has been read are left off, here and in `image`.
        """
        if (end - start) * FRAMES_A_SECOND < 2 * width:
            first = max(int(start * RATE), 0)
            lows = highs = self.sound.read(first, int(end * RATE) + 1)
            edges = _columns(start, end, width, RATE, first + len(lows)) - first
        else:
            rows = self._extremes.rows[: int(end * FRAMES_A_SECOND) + 1]
            lows, highs = rows.T
            edges = _columns(start, end, width, FRAMES_A_SECOND, len(rows))
        if not len(edges):
            return np.zeros((0, 2), np.float32)
        return np.column_stack(
            [np.minimum.reduceat(lows, edges), np.maximum.reduceat(highs, edges)]
        )

    def image(self, view: int, start: float, end: float, width: int) -> np.ndarray:
        """Return brightness from 0 to 255, shape (bands, columns), the lowest band first."""
        if view == SPECTROGRAM:
            return self._spectrogram(start, end, width)
        rows = self._grams[view].rows
        at = _columns(start, end, width, FRAMES_A_SECOND, len(rows))
        span = int((end - start) * FRAMES_A_SECOND / width)
        shades = rows[at]
        # A column that covers many frames shows the brightest of a few, so it does not flicker.
        for step in range(0, span, max(span // 6, 1))[1:]:
            np.maximum(shades, rows[np.minimum(at + step, len(rows) - 1)], out=shades)
        reach = _RANGE_BELS * _SHADES_A_BEL
        top = max(self._brightest[view], reach)
        stretch = ((np.arange(256) - top + reach) * 255 / reach).clip(0, 255).astype(np.uint8)
        return stretch[shades.T]

    def _spectrogram(self, start: float, end: float, width: int) -> np.ndarray:
        centres = _columns(start, end, width, RATE, len(self.sound))
        windows = np.zeros((len(centres), _FFT), np.float32)
        for window, centre in zip(windows, centres.tolist(), strict=True):
            samples = self.sound.read(centre - _FFT // 2, centre + _FFT // 2)
            skip = max(_FFT // 2 - centre, 0)
            window[skip : skip + len(samples)] = samples
        spectra = np.abs(np.fft.rfft(windows * np.hanning(_FFT).astype(np.float32)))
        levels = 20 * np.log10(spectra / np.float32(self.peak * _FFT / 8) + np.float32(1e-9))
        return ((levels.T / range_db(SPECTROGRAM) + 1) * 255).clip(0, 255).astype(np.uint8)


def _columns(start: float, end: float, width: int, rate: int, ready: int) -> Ints:
    at = ((start + (end - start) * np.arange(width) / width) * rate).astype(np.intp).clip(0)
    return at[at < ready]


def range_db(view: int) -> float:
    """Return how far an image's darkest shade is below its brightest."""
    return 80 if view == SPECTROGRAM else 10 * _RANGE_BELS


def height_of(view: int, hertz: float) -> float:
    """Return where a frequency lies in an image, from 0 at its foot to 1 at its top."""
    if view == SPECTROGRAM:
        return 2 * hertz / RATE
    return float(np.interp(hertz, CENTRES, np.arange(CHANNELS)) + 0.5) / CHANNELS
