"""LiFE: small networks trained on the labels, over a frozen BERT's last layer."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn

from tenor.core.features.language import language_of
from tenor.core.features.networks import (
    Network,
    batches,
    own_turn,
    padded,
    real_steps,
    reversed_in_time,
    tensor,
)
from tenor.core.features.spec import FitContext, Reading, State
from tenor.core.features.tagging import token_tags
from tenor.core.runtime.arrays import Floats, Ints
from tenor.core.runtime.work import Progress, quiet

EPOCHS = 8
_SIZE, _UNITS, _TAG_WIDTH = 512, 100, 16
_DROPOUT = 0.3
_MOST_TOKENS = 4096


class Head(Network):
    def __init__(self, width: int, classes: int, attends: bool, tags: int) -> None:
        super().__init__()
        self.mean, self.gain = nn.Buffer(torch.zeros(width)), nn.Buffer(torch.ones(width))
        self.attends = attends
        self.tags = nn.Embedding(tags + 1, _TAG_WIDTH) if tags else None
        if attends:
            width += _TAG_WIDTH * bool(tags)
            self.onwards, self.backwards = (nn.LSTM(width, _UNITS, batch_first=True) for _ in "ab")
            width = 2 * _UNITS
            self.attention = nn.Sequential(
                nn.Linear(width, _UNITS), nn.Tanh(), nn.Linear(_UNITS, 1)
            )
        self.first, self.second = nn.Linear(width, _SIZE), nn.Linear(_SIZE, _SIZE)
        self.classes = nn.Linear(_SIZE, classes)

    def forward(self, sequences: Sequence[Floats]) -> Tensor:
        """Return the sigmoid layer. With tags, a token's last value is its tag's number."""
        given, lengths = padded(sequences)
        x = self.dropped((given[..., : len(self.mean)] - self.mean) * self.gain, _DROPOUT)
        if self.tags is not None:
            # Scaled so that a tag starts out with the spread of BERT's standardised values.
            x = torch.cat([x, self.tags(given[..., -1].long()) * _TAG_WIDTH**0.5], 2)
        if self.attends:
            back = reversed_in_time(self.backwards(reversed_in_time(x, lengths))[0], lengths)
            x = torch.cat([self.onwards(x)[0], back], 2)
            x = x * self.attention(x).masked_fill(~real_steps(lengths)[..., None], -1e9).softmax(1)
        x = torch.relu(self.first(x.sum(1)))
        return torch.sigmoid(self.second(self.dropped(x, _DROPOUT)))


@dataclass(frozen=True)
class Life:
    """Attributes:
    kind: `gmax`, `blatt` or `blatt-pos`.
    tags: the parts of speech that the training texts have, in their `language`.
    """

    kind: str
    language: str
    tags: list[str]
    network: Head

    @classmethod
    @own_turn()
    def fit(cls, kind: str, readings: Sequence[Reading], job: FitContext) -> "Life":
        assert job.labels is not None
        labels, counts = job.labels, np.bincount(job.labels)
        language, tags = language_of(each.text for each in readings), []
        if kind == "blatt-pos":
            tags = sorted(set().union(*_tagged(language, readings, job.progress)))
        width = readings[0].states.shape[1]
        network = Head(width, len(counts), kind != "gmax", len(tags))
        life = cls(kind, language, tags, network)
        sequences = life._sequences(readings, job.progress)
        lengths = np.array([len(each) for each in sequences])
        mean = sum(each[:, :width].sum(axis=0) for each in sequences) / lengths.sum()
        squares = sum(np.square(each[:, :width] - mean).sum(axis=0) for each in sequences)
        network.mean[:] = torch.tensor(mean)
        network.gain[:] = torch.tensor((squares / lengths.sum() + 1e-6) ** -0.5)
        weights = (len(labels) / (len(counts) * counts)).astype(np.float32)[labels]
        size = min(max(len(labels) // 8, 4), 32)

        def plan(rng: np.random.Generator) -> list[Ints]:
            return [b for _ in range(EPOCHS) for b in batches(lengths, size, _MOST_TOKENS, rng)]

        def loss(batch: Ints) -> Tensor:
            scores = network.classes(network([sequences[i] for i in batch]))
            each = nn.functional.cross_entropy(scores, tensor(labels[batch]), reduction="none")
            return each @ tensor(weights[batch]) / size

        network.learn(kind, job, plan, loss)
        return life

    @classmethod
    @own_turn()
    def restore(cls, kind: str, state: State) -> "Life":
        arrays, tags = state["network"], state["tags"]
        network = Head(len(arrays["mean"]), len(arrays["classes.bias"]), kind != "gmax", len(tags))
        return cls(kind, state["language"], tags, network.restored(arrays))

    def _sequences(self, readings: Sequence[Reading], progress: Progress) -> list[Floats]:
        if self.kind == "gmax":
            return [each.states.max(axis=0, keepdims=True) for each in readings]
        if not self.tags:
            return [each.states for each in readings]
        number = {tag: i for i, tag in enumerate(self.tags, 1)}
        tagged = _tagged(self.language, readings, progress)
        return [
            np.column_stack([each.states, np.array([number.get(t, 0) for t in tags], np.float32)])
            for each, tags in zip(readings, tagged, strict=True)
        ]

    @own_turn()
    def encode(self, inputs: Sequence[Reading], progress: Progress = quiet) -> Floats:
        sequences = self._sequences(inputs, progress)
        values = np.empty((len(inputs), _SIZE), np.float32)
        groups = batches(np.array(list(map(len, sequences))), 256, _MOST_TOKENS)
        for done, batch in enumerate(groups):
            progress(f"Applying {self.kind}", done, len(groups))
            with torch.no_grad():
                values[batch] = self.network([sequences[i] for i in batch]).cpu().numpy()
        return values

    def columns(self) -> list[str]:
        return [f"unit_{i}" for i in range(_SIZE)]

    @own_turn()
    def state(self) -> State:
        return {"language": self.language, "tags": self.tags, "network": self.network.arrays()}


def _tagged(
    language: str, readings: Sequence[Reading], progress: Progress
) -> list[tuple[str, ...]]:
    weights, tagged = readings[0].reader.weights.fetch(progress), []
    for done, each in enumerate(readings):
        progress("Tagging parts of speech", done, len(readings))
        tagged.append(token_tags(weights, language, each.text))
    return tagged
