"""Build ResNet50 as an ONNX graph."""

from pathlib import Path

import numpy as np
from safetensors.numpy import load_file

from tenor.core.features.resnet import SIDE, WIDTH
from tenor.core.pretrained.graphs import Graph

_BLOCKS = (3, 4, 6, 3)


def build(weights: Path) -> bytes:
    """Return the graph, from `picture` to the average pool, with batch norms folded in."""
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
    return graph.model("picture", [1, 3, SIDE, SIDE], pooled, [1, WIDTH, 1, 1])
