"""auDeep: what a recurrent autoencoder keeps of a mel spectrogram."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn

from tenor.core.features.mel import BANDS
from tenor.core.features.networks import (
    Network,
    batches,
    own_turn,
    padded,
    real_steps,
    reversed_in_time,
)
from tenor.core.features.spec import FitContext, State
from tenor.core.runtime.arrays import Floats, Ints
from tenor.core.runtime.work import Progress, quiet

EPOCHS = 16
_UNITS, _LAYERS = 256, 2
_SIZE = 2 * _LAYERS * _UNITS
_DROPOUT = 0.2
_BATCH = 16
_LONGEST = 151
"""Frames, or 6 s. A longer chunk is read in equal pieces, whose features are averaged."""


def _stack(inputs: int) -> nn.ModuleList:
    return nn.ModuleList(nn.GRU(size, _UNITS, batch_first=True) for size in (inputs, _UNITS))


class Encoder(Network):
    def __init__(self) -> None:
        super().__init__()
        self.reader = _stack(BANDS)
        self.bridge = nn.Linear(_LAYERS * _UNITS, _SIZE)

    def forward(self, x: Tensor, lengths: Tensor) -> Tensor:
        last: list[Tensor] = []
        for layer in self.reader:
            x = layer(self.dropped(x, _DROPOUT) if last else x)[0]
            last.append(x[torch.arange(len(x)), lengths - 1])
        return torch.tanh(self.bridge(torch.cat(last, 1)))


class Autoencoder(Encoder):
    """The decoder has no input but its first state: reading both ways, it could copy any other."""

    def __init__(self) -> None:
        super().__init__()
        self.writers = nn.ModuleList([*_stack(1), *_stack(1)])
        self.out = nn.Linear(2 * _UNITS, BANDS)

    def error(self, pieces: Sequence[Floats]) -> Tensor:
        """Return the root mean square error of rebuilding some spectrograms."""
        x, lengths = padded(pieces)
        states = self(x, lengths).view(len(x), 2 * _LAYERS, _UNITS).transpose(0, 1).contiguous()
        ways = []
        for first in (0, _LAYERS):
            h = x.new_zeros(*x.shape[:2], 1)
            for i in range(first, first + _LAYERS):
                h = self.dropped(self.writers[i](h, states[i : i + 1])[0], _DROPOUT)
            ways.append(h)
        rebuilt = torch.tanh(self.out(torch.cat([ways[0], reversed_in_time(ways[1], lengths)], 2)))
        return (rebuilt - x)[real_steps(lengths)].square().mean().sqrt()


def pieces_of(chunk: Floats, floor: int) -> list[Floats]:
    """Scale the top `floor` dB of a spectrogram to run from -1 to 1, and cut it if it is long."""
    return np.array_split(np.maximum(1 + 2 * chunk / floor, -1), -(-len(chunk) // _LONGEST))


def trained(floor: int, pieces: Sequence[Floats], job: FitContext) -> Autoencoder:
    lengths, network = np.array([len(each) for each in pieces]), Autoencoder()

    def plan(rng: np.random.Generator) -> list[Ints]:
        return [b for _ in range(EPOCHS) for b in batches(lengths, _BATCH, _BATCH * _LONGEST, rng)]

    network.learn(f"audeep-{floor}", job, plan, lambda b: network.error([pieces[i] for i in b]))
    return network


@dataclass(frozen=True)
class AuDeep:
    floor: int
    network: Encoder

    @classmethod
    @own_turn()
    def fit(cls, floor: int, chunks: Sequence[Floats], job: FitContext) -> "AuDeep":
        arrays = trained(
            floor, [p for each in chunks for p in pieces_of(each, floor)], job
        ).arrays()
        return cls.restore(floor, {key: arrays[key] for key in Encoder().state_dict()})

    @classmethod
    @own_turn()
    def restore(cls, floor: int, state: State) -> "AuDeep":
        return cls(floor, Encoder().restored(state))

    @own_turn()
    def encode(self, inputs: Sequence[Floats], progress: Progress = quiet) -> Floats:
        cut = [pieces_of(chunk, self.floor) for chunk in inputs]
        pieces, counts = [each for own in cut for each in own], np.array(list(map(len, cut)))
        values = np.empty((len(pieces), _SIZE), np.float32)
        groups = batches(np.array(list(map(len, pieces))), 64, 64 * _LONGEST)
        for done, batch in enumerate(groups):
            progress(f"Applying audeep-{self.floor}", done, len(groups))
            with torch.no_grad():
                values[batch] = self.network(*padded([pieces[i] for i in batch])).cpu().numpy()
        sums = np.add.reduceat(values, np.cumsum(counts) - counts)
        return sums / counts[:, None].astype(np.float32)

    def columns(self) -> list[str]:
        return [f"unit_{i}" for i in range(_SIZE)]

    @own_turn()
    def state(self) -> State:
        return self.network.arrays()
