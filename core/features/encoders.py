"""Encoders that learn nothing themselves."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from tenor.core.features.spec import EncodedSet, Encoder, Reading, State
from tenor.core.runtime.arrays import Floats
from tenor.core.runtime.work import Progress, quiet


@dataclass(frozen=True)
class AsRead:
    """Passes on the one row that a reader made of each text."""

    width: int

    def encode(self, inputs: Sequence[Reading], progress: Progress = quiet) -> Floats:
        return np.vstack([each.states for each in inputs])

    def columns(self) -> list[str]:
        return [f"embedding_{i}" for i in range(self.width)]

    def state(self) -> State:
        return {"width": self.width}


@dataclass(frozen=True)
class Joined:
    """Several sets' encoders side by side, by name."""

    parts: dict[str, Encoder]

    @classmethod
    def restore(cls, specs: Sequence[EncodedSet], state: State) -> "Joined":
        return cls({spec.name: spec.restore(state[spec.name]) for spec in specs})

    def encode(self, inputs: Sequence[Any], progress: Progress = quiet) -> Floats:
        return np.hstack([part.encode(inputs, progress) for part in self.parts.values()])

    def columns(self) -> list[str]:
        return [f"{name}_{each}" for name, part in self.parts.items() for each in part.columns()]

    def state(self) -> State:
        return {name: part.state() for name, part in self.parts.items()}
