"""Build Whisper's encoder as an ONNX graph that takes any length and gives every layer."""

from pathlib import Path

import numpy as np
from safetensors import safe_open

from tenor.core.pretrained.graphs import Graph
from tenor.core.runtime.arrays import Floats
from tenor.core.runtime.media import RATE

_HEAD_WIDTH = 64


def _log_mel(graph: Graph, power: str) -> str:
    import librosa

    bank = librosa.filters.mel(sr=RATE, n_fft=400, n_mels=80).T
    x = graph.op("Log", graph.op("Max", graph.op("MatMul", power, bank), np.float32(1e-10)))
    x = graph.op("Mul", x, np.float32(0.25 / np.log(10)))
    x = graph.op("Max", x, graph.op("Sub", graph.op("ReduceMax", x), np.float32(2)))
    return graph.op("Add", x, np.float32(1))


def build(weights: Path) -> bytes:
    """Return the graph, from `power`, shape (1, frames, 201), to (layers, frames / 2, width)."""
    prefix = "model.encoder."
    with safe_open(weights, "numpy") as file:
        keys = [key for key in file.keys() if key.startswith(prefix)]  # noqa: SIM118
        w = {key.removeprefix(prefix): file.get_tensor(key).astype(np.float32) for key in keys}
    width = len(w["conv1.bias"])
    graph = Graph()

    def pair(name: str) -> tuple[Floats, Floats]:
        return w[f"{name}.weight"], w.get(f"{name}.bias", np.zeros(width, np.float32))

    def norm(x: str, name: str) -> str:
        return graph.op("LayerNormalization", x, *pair(name), epsilon=1e-5)

    x = graph.op("Transpose", _log_mel(graph, "power"), perm=[0, 2, 1])
    x = graph.gelu(graph.op("Conv", x, *pair("conv1"), pads=[1, 1]))
    x = graph.gelu(graph.op("Conv", x, *pair("conv2"), pads=[1, 1], strides=[2]))
    x = graph.op("Transpose", x, perm=[0, 2, 1])
    length = graph.op("Shape", x, start=1, end=2)
    positions = graph.op("Slice", w["embed_positions.weight"], np.zeros(1, np.int64), length)
    x = graph.op("Add", x, positions)
    layers = []
    for i in range(sum(key.endswith("fc1.bias") for key in w)):
        at = f"layers.{i}"
        h = norm(x, f"{at}.self_attn_layer_norm")
        qkv = [graph.dense(h, *pair(f"{at}.self_attn.{part}_proj")) for part in "qkv"]
        h = graph.attention(qkv, width // _HEAD_WIDTH)
        x = graph.op("Add", x, graph.dense(h, *pair(f"{at}.self_attn.out_proj")))
        h = graph.gelu(graph.dense(norm(x, f"{at}.final_layer_norm"), *pair(f"{at}.fc1")))
        x = graph.op("Add", x, graph.dense(h, *pair(f"{at}.fc2")))
        layers.append(x)
    stacked = graph.op("Concat", *layers[:-1], norm(x, "layer_norm"), axis=0)
    return graph.model("power", [1, "frames", 201], stacked, [len(layers), "steps", width])
