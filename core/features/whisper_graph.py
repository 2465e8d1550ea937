"""Build Whisper's encoder as an ONNX graph that takes any length and gives every layer."""

from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper
from safetensors import safe_open

from tenor.core.arrays import Floats
from tenor.core.audio.media import RATE

_FUSED = "com.microsoft"
_HEAD_WIDTH = 64


class _Graph:
    def __init__(self) -> None:
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[TensorProto] = []

    def op(self, kind: str, *inputs: Any, domain: str = "", **attributes: Any) -> str:
        """Add a node. An input is a name, or an array that becomes a constant."""
        names = [each if isinstance(each, str) else self._constant(each) for each in inputs]
        output = f"n{len(self.nodes)}"
        self.nodes.append(helper.make_node(kind, names, [output], domain=domain, **attributes))
        return output

    def _constant(self, value: Any) -> str:
        name = f"c{len(self.constants)}"
        self.constants.append(numpy_helper.from_array(np.asarray(value), name))
        return name

    def dense(self, x: str, weight: Floats, bias: Floats) -> str:
        """Multiply by a weight of shape (out, in), quantised to int8 for each output channel."""
        scale = np.maximum(np.abs(weight).max(axis=1), 1e-12) / 127
        whole = np.rint(weight / scale[:, None]).astype(np.int8).T
        zero = np.zeros(len(scale), np.int8)
        return self.op("DynamicQuantizeMatMul", x, whole, scale, zero, bias, domain=_FUSED)

    def gelu(self, x: str) -> str:
        return self.op("Gelu", x, domain=_FUSED)

    def model(
        self, source: str, source_shape: list[int | str], result: str, result_shape: list[int | str]
    ) -> bytes:
        body = helper.make_graph(
            self.nodes,
            "tenor",
            [helper.make_tensor_value_info(source, TensorProto.FLOAT, source_shape)],
            [helper.make_tensor_value_info(result, TensorProto.FLOAT, result_shape)],
            self.constants,
        )
        opsets = [helper.make_opsetid("", 17), helper.make_opsetid(_FUSED, 1)]
        model = helper.make_model(body, opset_imports=opsets, ir_version=8)
        return bytes(model.SerializeToString())


def product_graph() -> bytes:
    """Return a graph that multiplies `x`, shape (8, 64), by a quantised matrix of ones."""
    graph = _Graph()
    product = graph.dense("x", np.ones((64, 64), np.float32), np.zeros(64, np.float32))
    return graph.model("x", [8, 64], product, [8, 64])


def _log_mel(graph: _Graph, power: str) -> str:
    import librosa

    bank = librosa.filters.mel(sr=RATE, n_fft=400, n_mels=80).T
    x = graph.op("Log", graph.op("Max", graph.op("MatMul", power, bank), np.float32(1e-10)))
    x = graph.op("Mul", x, np.float32(0.25 / np.log(10)))
    x = graph.op("Max", x, graph.op("Sub", graph.op("ReduceMax", x), np.float32(2)))
    return graph.op("Add", x, np.float32(1))


def build(weights: Path, out: Path) -> None:
    """Write the graph. It maps `power`, shape (1, frames, 201), to (layers, frames / 2, width)."""
    prefix = "model.encoder."
    with safe_open(weights, "numpy") as file:
        keys = [key for key in file.keys() if key.startswith(prefix)]  # noqa: SIM118
        w = {key.removeprefix(prefix): file.get_tensor(key).astype(np.float32) for key in keys}
    width = len(w["conv1.bias"])
    graph = _Graph()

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
        h = graph.op("MultiHeadAttention", *qkv, domain=_FUSED, num_heads=width // _HEAD_WIDTH)
        x = graph.op("Add", x, graph.dense(h, *pair(f"{at}.self_attn.out_proj")))
        h = graph.gelu(graph.dense(norm(x, f"{at}.final_layer_norm"), *pair(f"{at}.fc1")))
        x = graph.op("Add", x, graph.dense(h, *pair(f"{at}.fc2")))
        layers.append(x)
    stacked = graph.op("Concat", *layers[:-1], norm(x, "layer_norm"), axis=0)
    out.write_bytes(
        graph.model("power", [1, "frames", 201], stacked, [len(layers), "steps", width])
    )
