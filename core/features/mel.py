"""The mel spectrograms that auDeep and DeepSpectrum start from."""

from functools import cache

import numpy as np
import scipy.fft
from numpy.lib.stride_tricks import sliding_window_view

from tenor.core.runtime.arrays import Floats
from tenor.core.runtime.media import RATE

BANDS = 128


class Mel:
    """Hann windows of `window` samples, overlapping by half."""

    def __init__(self, window: int) -> None:
        import librosa

        self._window = np.hanning(window + 1)[:-1].astype(np.float32)
        self._bank = librosa.filters.mel(sr=RATE, n_fft=window, n_mels=BANDS).T.copy()

    def frames(self, samples: Floats) -> Floats:
        """Return dB below the peak, shape (frames, 128). Silence stays 100 dB below it."""
        size = len(self._window)
        windows = sliding_window_view(np.pad(samples, size // 2), size)[:: size // 2]
        power = np.square(np.abs(scipy.fft.rfft(windows * self._window))) @ self._bank
        return 10 * np.log10(np.maximum(power / max(power.max(), 1e-12), np.float32(1e-10)))

    def frame_columns(self) -> list[str]:
        return [f"mel_{i}" for i in range(BANDS)]

    def vector(self, samples: Floats) -> Floats:
        return np.asarray(self.frames(samples).mean(axis=0))

    def columns(self) -> list[str]:
        return self.frame_columns()


@cache
def load(window: int) -> Mel:
    return Mel(window)
