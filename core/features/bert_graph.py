"""Build a BERT model as an ONNX graph that starts from the tokens' vectors."""

import json
from pathlib import Path

import numpy as np
from safetensors import safe_open

from tenor.core.pretrained.graphs import Graph
from tenor.core.runtime.arrays import Floats


def build(weights: Path) -> bytes:
    """Return the graph, from `words`, shape (1, tokens, width), to the last layer."""
    config = json.loads(weights.with_name("config.json").read_bytes())
    shape: list[int | str] = [1, "tokens", config["hidden_size"]]
    graph = Graph()
    with safe_open(weights, "numpy") as file:
        keys = {
            key.removeprefix("bert.").replace(".gamma", ".weight").replace(".beta", ".bias"): key
            for key in file.keys()  # noqa: SIM118
        }

        def tensor(name: str) -> Floats:
            return file.get_tensor(keys[name])

        def dense(x: str, name: str) -> str:
            return graph.dense_by_blocks(x, tensor(f"{name}.weight"), tensor(f"{name}.bias"))

        def added(x: str, h: str, name: str) -> str:
            pair = (tensor(f"{name}.LayerNorm.{part}") for part in ("weight", "bias"))
            total = graph.op("Add", x, h)
            return graph.op("LayerNormalization", total, *pair, epsilon=config["layer_norm_eps"])

        places = tensor("embeddings.position_embeddings.weight")
        places = places + tensor("embeddings.token_type_embeddings.weight")[0]
        length = graph.op("Shape", "words", start=1, end=2)
        x = added("words", graph.op("Slice", places, np.zeros(1, np.int64), length), "embeddings")
        for i in range(config["num_hidden_layers"]):
            at = f"encoder.layer.{i}"
            qkv = [dense(x, f"{at}.attention.self.{part}") for part in ("query", "key", "value")]
            h = graph.attention(qkv, config["num_attention_heads"])
            x = added(x, dense(h, f"{at}.attention.output.dense"), f"{at}.attention.output")
            h = graph.gelu(dense(x, f"{at}.intermediate.dense"))
            x = added(x, dense(h, f"{at}.output.dense"), f"{at}.output")
    return graph.model("words", shape, x, shape)
