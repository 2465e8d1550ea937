"""Frozen BERT models, MiniLM among them. They need no torch."""

import json
import unicodedata
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import safe_open
from tokenizers import Encoding, Tokenizer

from tenor.core.arrays import Floats
from tenor.core.graphs import Graph
from tenor.core.hub import HubFile
from tenor.core.sessions import session
from tenor.core.work import Progress

_GRAPH_VERSION = 1
_WORDS = "embeddings.word_embeddings.weight"


def build(weights: Path, out: Path) -> None:
    """Write the graph, from `words`, shape (1, tokens, width), to the last layer."""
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
    out.write_bytes(graph.model("words", shape, x, shape))


@cache
def _tokenizer(weights: Path) -> Tokenizer:
    tokenizer = Tokenizer.from_file(str(weights.with_name("tokenizer.json")))
    tokenizer.no_truncation()
    tokenizer.no_padding()
    return tokenizer


def tokens(weights: Path, text: str) -> Encoding:
    """Return all of a text's tokens, between the model's opening and closing marks."""
    return _tokenizer(weights).encode(unicodedata.normalize("NFC", text))


class Bert:
    """A text of over `window` tokens is read in equal pieces, so nothing is cut off."""

    def __init__(self, weights: HubFile, window: int, progress: Progress) -> None:
        self._session = session(weights, build, _GRAPH_VERSION, progress)
        self._path, self._window = weights.fetch(progress), window
        _tokenizer(self._path)
        # Most of a multilingual model is its vocabulary, so that stays on disk.
        self._file = safe_open(self._path, "numpy")
        key = next(key for key in self._file.keys() if key.endswith(_WORDS))  # noqa: SIM118
        self._words: Any = self._file.get_slice(key)

    def _run(self, ids: Sequence[int]) -> Floats:
        words = np.vstack([self._words[i : i + 1] for i in ids])
        return self._session.run(None, {"words": words[None]})[0][0]

    def states(self, text: str) -> Floats:
        """Return the last layer, with a row for each of `tokens`."""
        first, *ids, last = tokens(self._path, text).ids
        pieces = np.array_split(np.array(ids, int), max(-(-len(ids) // (self._window - 2)), 1))
        runs = [self._run([first, *piece.tolist(), last]) for piece in pieces]
        return np.vstack([runs[0][:1], *(run[1:-1] for run in runs), runs[-1][-1:]])

    def sentence(self, text: str) -> Floats:
        """Return the mean over the tokens at unit length, shape (1, width)."""
        mean = self.states(text).mean(axis=0, keepdims=True)
        return mean / np.linalg.norm(mean)


_loaded: dict[HubFile, Bert] = {}


def load(weights: HubFile, window: int, progress: Progress) -> Bert:
    if weights not in _loaded:
        _loaded[weights] = Bert(weights, window, progress)
    return _loaded[weights]
