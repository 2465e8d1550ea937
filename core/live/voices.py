"""How one voice in one mood varies from take to take, as learnt from other people's voices."""

from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from pathlib import Path

import numpy as np

from tenor.core.learning.space import Scaler
from tenor.core.runtime.arrays import Floats, Ints
from tenor.core.runtime.packing import pack, unpack

FEATURES = "whisper-base"
PATH = Path(str(files("tenor.resources") / "models" / "voices.tenorprior"))
_KIND, _VERSION = "voice prior", 1
_COLUMNS = 3 * 512
"""The first three layers. Later ones say more about the words than about the voice."""
_DIRECTIONS = 128


@dataclass(frozen=True)
class Variation:
    """Attributes:
    gain: brings each column to a spread of 1, or to 0 if it is not used.
    directions: orthonormal, shape (used columns, k): those along which takes vary most.
    damping: the share of each direction to take away.
    """

    gain: Floats
    directions: Floats
    damping: Floats

    @classmethod
    def fit(cls, vectors: Floats, groups: Ints) -> "Variation":
        """`groups` gives one number to all the rows of one speaker in one class."""
        values = vectors[:, :_COLUMNS].copy()
        gain = Scaler.standardise(values, len(values)).gain
        for group in np.unique(groups):
            values[groups == group] -= values[groups == group].mean(axis=0)
        variances, directions = np.linalg.eigh(values.T @ values / len(values))
        return cls(
            np.pad(gain, (0, vectors.shape[1] - _COLUMNS)),
            directions[:, -_DIRECTIONS:].astype(np.float16),
            1 - 1 / np.sqrt(1 + variances[-_DIRECTIONS:]),
        )

    def damped(self, rows: Floats) -> Floats:
        """Shrink scaled rows along the directions that words, rooms and microphones move them."""
        basis = self.directions.astype(np.float32)
        rows = rows.copy()
        rows[:, : len(basis)] -= (rows[:, : len(basis)] @ basis * self.damping) @ basis.T
        return rows

    def save(self, path: Path) -> None:
        pack(path, _KIND, _VERSION, vars(self))


@cache
def known_variation() -> Variation:
    return Variation(**unpack(PATH, _KIND, _VERSION))
