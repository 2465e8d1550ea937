"""Whisper's encoder as a feature extractor: run at the clip's true length, every layer kept."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from tenor.core.pretrained.hub import HubFile
from tenor.core.pretrained.sessions import Build, session
from tenor.core.runtime.arrays import Floats
from tenor.core.runtime.media import RATE
from tenor.core.runtime.work import Progress

_GRAPH = Build("tenor.core.features.whisper_graph:build", version=1)
_LONGEST = 30 * RATE
_WINDOW = np.hanning(401)[:-1].astype(np.float32)


class Encoder:
    def __init__(self, network: Any) -> None:
        self._session = network
        self._layers, _, self._width = self._session.get_outputs()[0].shape

    def _states(self, samples: Floats) -> Iterator[Floats]:
        """Yield shape (layers, steps, width) for equal pieces of at most 30 s."""
        for piece in np.array_split(samples, -(-len(samples) // _LONGEST)):
            windows = sliding_window_view(np.pad(piece, 200, "reflect"), 400)[::160][:-1]
            power = np.square(np.abs(np.fft.rfft(windows * _WINDOW)), dtype=np.float32)
            yield self._session.run(None, {"power": power[None]})[0]

    def vector(self, samples: Floats) -> Floats:
        means = [states.mean(axis=1).ravel() for states in self._states(samples)]
        return np.asarray(np.mean(means, axis=0))

    def frames(self, samples: Floats) -> Floats:
        return np.vstack([np.hstack(list(states)) for states in self._states(samples)])

    def columns(self) -> list[str]:
        return [f"layer{i + 1}_{j}" for i in range(self._layers) for j in range(self._width)]

    frame_columns = columns


def load(weights: HubFile, progress: Progress) -> Encoder:
    """Return the encoder, downloading its weights and building its graph the first time."""
    return Encoder(session(weights, _GRAPH, progress))
