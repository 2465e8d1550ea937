"""A bank of 64 gammatone filters that gives energies in 10 ms blocks."""

from typing import Any

import numpy as np

from tenor.core.runtime.arrays import Floats, kernel
from tenor.core.runtime.media import RATE

CHANNELS = 64
HOP = 160

# The equal-loudness contour of BS 3383, from 50 Hz to 8 kHz: frequency, af, bf and tf.
_CONTOUR = np.array(
    [
        (50, 1.724, 0.00383, 41.7), (63, 1.579, 0.00286, 35.5), (80, 1.512, 0.00259, 29.8),
        (100, 1.466, 0.00257, 25.1), (125, 1.426, 0.00256, 20.7), (160, 1.394, 0.00255, 16.8),
        (200, 1.372, 0.00254, 13.8), (250, 1.344, 0.00248, 11.2), (315, 1.304, 0.00229, 8.9),
        (400, 1.256, 0.00201, 7.2), (500, 1.203, 0.00162, 6.0), (630, 1.135, 0.00111, 5.0),
        (800, 1.062, 0.00052, 4.4), (1000, 1.0, 0.0, 4.2), (1250, 0.967, -0.00039, 3.7),
        (1600, 0.943, -0.00067, 2.6), (2000, 0.932, -0.00092, 1.0), (2500, 0.933, -0.00105, -1.2),
        (3150, 0.937, -0.00104, -3.6), (4000, 0.952, -0.00088, -3.9),
        (5000, 0.974, -0.00055, -1.1), (6300, 1.027, 0.0, 6.6), (8000, 1.135, 0.00089, 15.3),
    ]
)  # fmt: skip

_ERB_RANGE = np.log10(4.37e-3 * np.array([50.0, 8000.0]) + 1)
CENTRES: Floats = (10 ** np.linspace(_ERB_RANGE[0], _ERB_RANGE[1], CHANNELS) - 1) / 4.37e-3
"""Centre frequencies in Hz, evenly spaced on the ERB scale."""


def _design() -> tuple[Floats, Floats]:
    bandwidth = 1.019 * 24.7 * (4.37e-3 * CENTRES + 1)
    af, bf, tf = (np.interp(CENTRES, _CONTOUR[:, 0], _CONTOUR[:, i]) for i in (1, 2, 3))
    loudness = 4.2 + af * (60 - tf) / (1 + bf * (60 - tf))
    gain = 10 ** ((loudness - 60) / 20) / 3 * (2 * np.pi * bandwidth / RATE) ** 4
    pole = np.exp(2 * np.pi * (1j * CENTRES - bandwidth) / RATE)
    return np.concatenate([pole.real, pole.imag]).astype(np.float32), (gain**2).astype(np.float32)


_POLES, _POWER_GAINS = _design()


@kernel
def _block_energies(samples: Floats, poles: Floats, saved: Floats) -> Floats:
    """Run four complex one-pole stages for each channel, and sum the squared output.

    Each stage's state is kept already multiplied by the pole, as both the next step and the
    output need that product. All state lies in one flat array at fixed offsets, which lets the
    compiler prove that the channel loop can be vectorised.
    """
    n = CHANNELS
    energies = np.empty((len(samples) // HOP, n), np.float32)
    s = np.empty(11 * n, np.float32)
    s[: 8 * n] = saved
    s[8 * n : 10 * n] = poles
    for block in range(len(energies)):
        s[10 * n :] = 0
        for at in range(block * HOP, (block + 1) * HOP, 4):
            # The offset keeps decaying states clear of slow denormal numbers.
            tiny = np.float32(1e-12)
            x0, x1, x2, x3 = samples[at], samples[at + 1], samples[at + 2], samples[at + 3]
            x0, x1, x2, x3 = x0 + tiny, x1 + tiny, x2 + tiny, x3 + tiny
            for c in range(n):
                state = (
                    s[c], s[n + c], s[2 * n + c], s[3 * n + c], s[4 * n + c],
                    s[5 * n + c], s[6 * n + c], s[7 * n + c], s[10 * n + c],
                )  # fmt: skip
                real, imag = s[8 * n + c], s[9 * n + c]
                state = _step(_step(state, x0, real, imag), x1, real, imag)
                state = _step(_step(state, x2, real, imag), x3, real, imag)
                (
                    s[c], s[n + c], s[2 * n + c], s[3 * n + c], s[4 * n + c],
                    s[5 * n + c], s[6 * n + c], s[7 * n + c], s[10 * n + c],
                ) = state  # fmt: skip
        energies[block] = s[10 * n :]
    saved[:] = s[: 8 * n]
    return energies


_State = tuple[Any, ...]


@kernel
def _step(state: _State, x: float, real: float, imag: float) -> _State:
    r1, i1, r2, i2, r3, i3, r4, i4, energy = state
    r1 += x
    r2, i2 = r2 + r1, i2 + i1
    r3, i3 = r3 + r2, i3 + i2
    r4, i4 = r4 + r3, i4 + i3
    r1, i1 = real * r1 - imag * i1, real * i1 + imag * r1
    r2, i2 = real * r2 - imag * i2, real * i2 + imag * r2
    r3, i3 = real * r3 - imag * i3, real * i3 + imag * r3
    r4, i4 = real * r4 - imag * i4, real * i4 + imag * r4
    out = np.float32(6) * (r4 - r3) + r2
    return r1, i1, r2, i2, r3, i3, r4, i4, energy + out * out


class Filterbank:
    """Keeps its state between calls, so a long sound can be fed in pieces of any size."""

    def __init__(self) -> None:
        self._state = np.zeros(8 * CHANNELS, np.float32)
        self._rest: Floats = np.zeros(0, np.float32)

    def energies(self, samples: Floats) -> Floats:
        """Return the energy of each 10 ms block completed by `samples`, shape (blocks, 64)."""
        samples = np.concatenate([self._rest, samples], dtype=np.float32)
        self._rest = samples[len(samples) // HOP * HOP :]
        return _block_energies(samples, _POLES, self._state) * _POWER_GAINS
