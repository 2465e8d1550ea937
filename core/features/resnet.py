"""DeepSpectrum: a spectrogram drawn as a picture, as an ImageNet ResNet50 sees it."""

from pathlib import Path
from typing import Any

import numpy as np
from safetensors.numpy import load_file

from tenor.core.arrays import Floats
from tenor.core.features.magma import MAGMA
from tenor.core.features.mel import Mel
from tenor.core.graphs import Graph
from tenor.core.hub import HubFile
from tenor.core.sessions import session
from tenor.core.work import Progress

_GRAPH_VERSION = 1
_SIDE, _WIDTH = 224, 2048
_WINDOW = 512
_RANGE_DB = 80
_BLOCKS = (3, 4, 6, 3)
# Each colour, standardised as ImageNet's pictures were.
_COLOURS = ((MAGMA / 255 - [0.485, 0.456, 0.406]) / [0.229, 0.224, 0.225]).astype(np.float32).T


def build(weights: Path, out: Path) -> None:
    """Write the graph, from `picture` to the average pool, with batch norms folded in."""
    w, graph = load_file(weights), Graph()

    def convolved(x: str, name: str, stride: int = 1) -> str:
        norm, weight = f"resnet.{name}.normalization", w[f"resnet.{name}.convolution.weight"]
        gain = w[f"{norm}.weight"] / np.sqrt(w[f"{norm}.running_var"] + np.float32(1e-5))
        bias = w[f"{norm}.bias"] - gain * w[f"{norm}.running_mean"]
        shape = {"strides": [stride] * 2, "pads": [weight.shape[-1] // 2] * 4}
        return graph.op("Conv", x, weight * gain[:, None, None, None], bias, domain="", **shape)

    x = graph.op("Relu", convolved("picture", "embedder.embedder", 2))
    x = graph.op("MaxPool", x, kernel_shape=[3, 3], strides=[2, 2], pads=[1] * 4)
    for stage, blocks in enumerate(_BLOCKS):
        for block in range(blocks):
            at, stride = f"encoder.stages.{stage}.layers.{block}", 2 if stage and not block else 1
            h = graph.op("Relu", convolved(x, f"{at}.layer.0"))
            h = graph.op("Relu", convolved(h, f"{at}.layer.1", stride))
            shortcut = x if block else convolved(x, f"{at}.shortcut", stride)
            x = graph.op("Relu", graph.op("Add", convolved(h, f"{at}.layer.2"), shortcut))
    pooled = graph.op("GlobalAveragePool", x)
    out.write_bytes(graph.model("picture", [1, 3, _SIDE, _SIDE], pooled, [1, _WIDTH, 1, 1]))


def _resizing(length: int) -> Floats:
    """Return the matrix that stretches or, without aliasing, shrinks an axis to the picture's."""
    step = length / _SIDE
    distances = np.abs(((np.arange(_SIDE) + 0.5) * step - 0.5)[:, None] - np.arange(length))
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
        return [f"neuron_{i}" for i in range(_WIDTH)]


def load(weights: HubFile, progress: Progress) -> DeepSpectrum:
    return DeepSpectrum(session(weights, build, _GRAPH_VERSION, progress))
