"""Frozen BERT models, MiniLM among them. They need no torch."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from safetensors import safe_open

from tenor.core.features.tokens import tokens
from tenor.core.pretrained.hub import HubFile
from tenor.core.pretrained.sessions import Build, session
from tenor.core.runtime.arrays import Floats
from tenor.core.runtime.work import Preparing, Progress

_GRAPH = Build("tenor.core.features.bert_graph:build", version=1)
_WORDS = "embeddings.word_embeddings.weight"


class Bert:
    """A text of over `window` tokens is read in equal pieces, so nothing is cut off."""

    def __init__(self, weights: HubFile, window: int, progress: Progress) -> None:
        self._session = session(weights, _GRAPH, progress)
        self._path, self._window = weights.fetch(progress), window
        tokens(self._path, "", lambda: progress(Preparing(f"Loading {weights.repo}"), 0, 0))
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
