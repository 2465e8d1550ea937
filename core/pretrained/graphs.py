"""Pretrained networks as ONNX graphs, built once from their published weights.

Only a helper process imports this: onnx holds the interpreter lock as it loads, and as it writes.
"""

from collections.abc import Sequence
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from tenor.core.runtime.arrays import Floats

_FUSED = "com.microsoft"
_BLOCK = 64


class Graph:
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

    def dense_by_blocks(self, x: str, weight: Floats, bias: Floats) -> str:
        """As `dense`, with a scale for every 64 values: one outlier cannot coarsen the rest."""
        blocks = weight.reshape(len(weight), -1, _BLOCK)
        scale = np.maximum(np.abs(blocks).max(axis=2, keepdims=True), 1e-12) / 127
        whole = (np.rint(blocks / scale) + 128).astype(np.uint8)
        layout = {"N": len(weight), "K": weight.shape[1], "bits": 8, "block_size": _BLOCK}
        product = self.op(
            "MatMulNBits", x, whole, scale.ravel(), domain=_FUSED, accuracy_level=4, **layout
        )
        return self.op("Add", product, bias)

    def gelu(self, x: str) -> str:
        return self.op("Gelu", x, domain=_FUSED)

    def attention(self, qkv: Sequence[str], heads: int) -> str:
        return self.op("MultiHeadAttention", *qkv, domain=_FUSED, num_heads=heads)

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
    graph = Graph()
    product = graph.dense("x", np.ones((64, 64), np.float32), np.zeros(64, np.float32))
    return graph.model("x", [8, 64], product, [8, 64])


def write(builder: str, out: str, *sources: str) -> None:
    """Write the graph that the function `module:name` makes of some files."""
    Path(out).write_bytes(resolve_name(builder)(*map(Path, sources)))
