"""openSMILE's standard feature sets."""

import warnings
from functools import cache

import numpy as np
import opensmile

from tenor.core.errors import TenorError
from tenor.core.runtime.arrays import Floats
from tenor.core.runtime.media import RATE

_PEAK = 32767 / 32768
_SHORTEST = RATE // 4


class Smile:
    def __init__(self, config: str) -> None:
        chosen = opensmile.FeatureSet[config]
        with warnings.catch_warnings(action="ignore"):
            self._functionals = opensmile.Smile(chosen, opensmile.FeatureLevel.Functionals)
            self._frames = opensmile.Smile(chosen, opensmile.FeatureLevel.LowLevelDescriptors)

    @staticmethod
    def _run(smile: opensmile.Smile, samples: Floats) -> Floats:
        # openSMILE casts to int16 without clipping, and gives NaN for very short input.
        safe = samples * np.float32(_PEAK / max(float(np.abs(samples).max()), _PEAK))
        safe = np.pad(safe, (0, max(_SHORTEST - len(safe), 0)))
        values: Floats = smile(safe, RATE).reshape(smile.num_features, -1).T
        return np.nan_to_num(values.astype(np.float32), posinf=0, neginf=0)

    def vector(self, samples: Floats) -> Floats:
        return self._run(self._functionals, samples).ravel()

    def columns(self) -> list[str]:
        return list(self._functionals.feature_names)

    def frames(self, samples: Floats) -> Floats:
        return self._run(self._frames, samples)

    def frame_columns(self) -> list[str]:
        return list(self._frames.feature_names)


@cache
def load(config: str) -> Smile:
    try:
        return Smile(config)
    except UnicodeEncodeError as error:
        raise TenorError(
            f"openSMILE cannot read its own files at {error.object}, as it takes only plain "
            "English letters in a path. Install Tenor in a folder whose path has no others."
        ) from error
