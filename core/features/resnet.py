"""DeepSpectrum: a spectrogram drawn as a picture, as an ImageNet ResNet50 sees it."""

from typing import Any

import numpy as np

from tenor.core.features.magma import MAGMA
from tenor.core.features.mel import Mel
from tenor.core.pretrained.hub import HubFile
from tenor.core.pretrained.sessions import Build, session
from tenor.core.runtime.arrays import Floats
from tenor.core.runtime.work import Progress

_GRAPH = Build("tenor.core.features.resnet_graph:build", version=1)
SIDE, WIDTH = 224, 2048
_WINDOW = 512
_RANGE_DB = 80
# Each colour, standardised as ImageNet's pictures were.
_COLOURS = ((MAGMA / 255 - [0.485, 0.456, 0.406]) / [0.229, 0.224, 0.225]).astype(np.float32).T


def _resizing(length: int) -> Floats:
    """Return the matrix that stretches or, without aliasing, shrinks an axis to the picture's."""
    step = length / SIDE
    distances = np.abs(((np.arange(SIDE) + 0.5) * step - 0.5)[:, None] - np.arange(length))
    weights = np.maximum(1 - distances / max(step, 1), 0)
    return (weights / weights.sum(axis=1, keepdims=True)).astype(np.float32)


class DeepSpectrum(Mel):
    def __init__(self, network: Any) -> None:
        super().__init__(_WINDOW)
        self._session = network

    def picture(self, samples: Floats) -> Floats:
        """Return shape (1, 3, 224, 224): time runs to the right, and frequency upwards."""
        levels = np.clip(1 + self.frames(samples).T[::-1] / _RANGE_DB, 0, 1)
        levels = _resizing(len(levels)) @ levels @ _resizing(levels.shape[1]).T
        return _COLOURS.take(np.rint(255 * levels).astype(np.intp), axis=1, mode="clip")[None]

    def vector(self, samples: Floats) -> Floats:
        return self._session.run(None, {"picture": self.picture(samples)})[0].ravel()

    def columns(self) -> list[str]:
        return [f"neuron_{i}" for i in range(WIDTH)]


def load(weights: HubFile, progress: Progress) -> DeepSpectrum:
    return DeepSpectrum(session(weights, _GRAPH, progress))
