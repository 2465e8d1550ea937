"""What the networks that Tenor trains have in common.

A fit uses one core and its own random numbers, so its result does not depend on what else runs.
"""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from typing import Any, Self

import numpy as np
import torch
from torch import Tensor, nn

from tenor.core.features.spec import FitContext, State
from tenor.core.runtime.arrays import Floats, Ints

_apple_gpu = threading.RLock()


def device() -> torch.device:
    """Return the GPU if there is one. Also keep this thread's arithmetic on one core."""
    torch.set_num_threads(1)
    if torch.cuda.is_available():
        return torch.device("cuda")
    return torch.device("mps" if torch.backends.mps.is_available() else "cpu")


@contextmanager
def own_turn() -> Iterator[None]:
    """Keep Apple's GPU to one thread at a time. A second aborts the process (PyTorch 197805)."""
    with _apple_gpu if _is_apple_gpu() else nullcontext():
        yield


def _is_apple_gpu() -> bool:
    return device().type == "mps"


def tensor(values: Floats | Ints) -> Tensor:
    return torch.tensor(values, device=device())


def padded(sequences: Sequence[Floats]) -> tuple[Tensor, Tensor]:
    """Return shape (sequences, longest, values), filled out with zeros, and the lengths."""
    lengths = np.array([len(each) for each in sequences])
    batch = np.zeros((len(sequences), lengths.max(), sequences[0].shape[1]), np.float32)
    for row, each in zip(batch, sequences, strict=True):
        row[: len(each)] = each
    return torch.from_numpy(batch).to(device()), tensor(lengths)


def real_steps(lengths: Tensor) -> Tensor:
    """Mark the steps of a padded batch that are not padding."""
    return torch.arange(int(lengths.max()), device=lengths.device) < lengths[:, None]


def reversed_in_time(x: Tensor, lengths: Tensor) -> Tensor:
    """Reverse each sequence of a padded batch. The padding stays at the end."""
    steps = (lengths[:, None] - 1 - torch.arange(x.shape[1], device=x.device)) % x.shape[1]
    rows = steps + x.shape[1] * torch.arange(len(x), device=x.device)[:, None]
    return x.flatten(0, 1).index_select(0, rows.ravel()).view(x.shape)


def batches(
    lengths: Ints, size: int, steps: int, rng: np.random.Generator | None = None
) -> list[Ints]:
    """Group sequences of like length: at most `size`, with at most `steps` in all once padded.

    With `rng`, both the groups and their order vary.
    """
    jitter = rng.uniform(0.8, 1.25, len(lengths)) if rng else 1
    groups: list[list[int]] = [[]]
    longest = 0
    for i in np.argsort(lengths * jitter, kind="stable"):
        longest = max(longest, lengths[i])
        if groups[-1] and (len(groups[-1]) == size or longest * (len(groups[-1]) + 1) > steps):
            groups.append([])
            longest = lengths[i]
        groups[-1].append(i)
    order = rng.permutation(len(groups)) if rng else range(len(groups))
    return [np.array(groups[i]) for i in order]


class Network(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self._rng: np.random.Generator | None = None

    def dropped(self, x: Tensor, share: float) -> Tensor:
        """Drop values while training; a sequence loses the same ones at every step."""
        if self._rng is None:
            return x
        shape = (len(x), *[1] * (x.ndim - 2), x.shape[-1])
        return x * tensor((self._rng.random(shape) >= share) / np.float32(1 - share))

    def learn(
        self,
        name: str,
        job: FitContext,
        plan: Callable[[np.random.Generator], Sequence[Ints]],
        loss: Callable[[Ints], Tensor],
    ) -> None:
        """Train from random weights, by Adam, with a step for each batch that `plan` lists."""
        self._rng = rng = np.random.default_rng(job.seed)
        with torch.no_grad():
            for each in self.parameters():
                limit = np.sqrt(3 / each.shape[1]) if each.ndim > 1 else 0
                each.copy_(torch.from_numpy(rng.uniform(-limit, limit, each.shape)))
        self.to(device())
        optimiser = torch.optim.Adam(self.parameters())
        steps, step = plan(rng), 0

        def report(*_: object) -> None:
            job.progress(f"Training {name}", step, len(steps))

        # A step can take a second, so each recurrent layer reports too, on the way in and back.
        recurrent = [each for each in self.modules() if isinstance(each, nn.RNNBase)]
        hooks = [each.register_forward_hook(report) for each in recurrent]
        weights: list[Any] = [next(each.parameters()) for each in recurrent]
        hooks += [each.register_hook(report) for each in weights]
        for step, batch in enumerate(steps):
            report()
            optimiser.param_groups[0]["lr"] = 1e-3 * min(2 * (1 - step / len(steps)), 1)
            optimiser.zero_grad()
            loss(batch).backward()  # type: ignore[no-untyped-call]
            nn.utils.clip_grad_norm_(self.parameters(), 2)
            optimiser.step()
        for hook in hooks:
            hook.remove()
        self._rng = None

    def arrays(self) -> State:
        return {key: value.cpu().numpy() for key, value in self.state_dict().items()}

    def restored(self, arrays: State) -> Self:
        try:
            self.load_state_dict({key: torch.tensor(value) for key, value in arrays.items()})
        except RuntimeError as error:
            raise ValueError("the weights do not fit the network") from error
        return self.to(device())
