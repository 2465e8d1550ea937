"""How loud a microphone is, and whether something is wrong with it."""

import numpy as np

from tenor.core.runtime.arrays import Floats
from tenor.core.runtime.media import RATE

FLOOR_DB = -70.0
"""The level of silence."""

CLIPPING = "Too loud: the sound is clipping. Turn the microphone down, or move back."
# Without the user's permission, macOS opens the microphone and sends zeros.
SILENT = "Nothing is coming in. Is the microphone muted, or blocked in the privacy settings?"

_CLIPPED = 0.985
_WARNING_SECONDS = 2
_SILENT_SECONDS = 3
_MUTED_SECONDS = 20
"""The wait once sound has been heard: a headset's noise gate sends zeros in every pause."""
_FALL_DB_A_SECOND = 40


class Meter:
    """Attributes:
    level: the recent peak in dB full scale, from `FLOOR_DB` to 0.
    warning: `CLIPPING`, `SILENT` or empty.
    """

    def __init__(self) -> None:
        self.level, self.warning = FLOOR_DB, ""
        self._since_clipping, self._patience = float("inf"), float(_SILENT_SECONDS)

    def feed(self, samples: Floats) -> None:
        sizes, seconds = np.abs(samples), len(samples) / RATE
        peak = min(20 * float(np.log10(sizes.max(initial=1e-9))), 0)
        self.level = max(peak, self.level - _FALL_DB_A_SECOND * seconds, FLOOR_DB)
        clips = np.count_nonzero(sizes >= _CLIPPED) >= 3
        self._since_clipping = 0 if clips else self._since_clipping + seconds
        self._patience = _MUTED_SECONDS if peak > FLOOR_DB else self._patience - seconds
        if self._since_clipping < _WARNING_SECONDS:
            self.warning = CLIPPING
        else:
            self.warning = SILENT if self._patience <= 0 else ""
