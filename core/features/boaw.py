"""Bags of audio words over ComParE's frame descriptors, and over their deltas."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tenor.core.features.spec import FitContext, State
from tenor.core.runtime.arrays import Floats, Ints, kernel
from tenor.core.runtime.work import Progress, quiet

NEAREST = 10
MOST_CANDIDATES = 32_000
"""The words are drawn from a random sample of at most this many training frames."""

_BLOCK = 256


def with_deltas(frames: Floats) -> Floats:
    """Return shape (2, frames, values): the frames, and their slope over five frames."""
    x = np.pad(frames, ((2, 2), (0, 0)), "edge")
    return np.stack([frames, (x[3:-1] - x[1:-3] + 2 * (x[4:] - x[:-4])) / 10])


@kernel
def _count_nearest(distances: Floats, counts: Ints) -> None:
    best, words = np.empty(NEAREST, np.float32), np.zeros(NEAREST, np.int64)
    for row in distances:
        best[:] = worst = np.float32(3e38)
        for word in range(len(row)):
            if row[word] < worst:
                at = NEAREST - 1
                while at and best[at - 1] > row[word]:
                    best[at], words[at] = best[at - 1], words[at - 1]
                    at -= 1
                best[at], words[at] = row[word], word
                worst = best[-1]
        for each in words:
            counts[each] += 1


@kernel
def _draw(frames: Floats, nearest: Floats, last: int, chance: float) -> int:
    """Update each frame's squared distance to its nearest word, and draw one in proportion.

    Args:
        frames: shape (values, frames).
    """
    distances = np.zeros(len(nearest), np.float32)
    for values in frames:
        word = values[last]
        for i in range(len(values)):
            distances[i] += (values[i] - word) * (values[i] - word)
    total = 0.0
    for i in range(len(nearest)):
        nearest[i] = min(nearest[i], distances[i])
        total += nearest[i]
    left = chance * total
    for i in range(len(nearest)):
        left -= nearest[i]
        if left < 0:
            return i
    return int(chance * len(nearest))  # Every frame is already a word.


@dataclass(frozen=True)
class Codebooks:
    """`mean` and `gain` have shape (2, 1, values), and `words` (2, words, values)."""

    mean: Floats
    gain: Floats
    words: Floats

    @classmethod
    def fit(cls, size: int, chunks: Sequence[Floats], job: FitContext) -> "Codebooks":
        """Sample the words as k-means++ does, with no clustering after."""
        rng, total = np.random.default_rng(job.seed), sum(map(len, chunks))
        kept = rng.permutation(total) < MOST_CANDIDATES
        sums, candidates, at = np.zeros((2, 2, 1, chunks[0].shape[1])), [], 0
        for chunk in chunks:
            job.progress(f"Fitting boaw-{size}", 0, 2 * size)
            both = with_deltas(chunk)
            sums += np.stack([both, np.square(both, dtype=np.float64)]).sum(axis=2, keepdims=True)
            candidates.append(both[:, kept[at : (at := at + len(chunk))]])
        mean, squares = sums / total
        spread = np.sqrt(np.maximum(squares - mean**2, 0))
        gain = np.divide(1, spread, np.zeros_like(spread), where=spread > 1e-6 * abs(mean) + 1e-20)
        mean, gain = mean.astype(np.float32), gain.astype(np.float32)
        books: list[Floats] = []
        for frames in (np.concatenate(candidates, axis=1) - mean) * gain:
            columns, nearest = frames.T.copy(), np.full(len(frames), 3e38, np.float32)
            drawn = [int(rng.integers(len(frames)))]
            while len(drawn) < size:
                if not len(drawn) % 50:
                    job.progress(f"Fitting boaw-{size}", len(books) * size + len(drawn), 2 * size)
                drawn.append(_draw(columns, nearest, drawn[-1], rng.random()))
            books.append(frames[drawn])
        return cls(mean, gain, np.stack(books))

    def encode(self, inputs: Sequence[Floats], progress: Progress = quiet) -> Floats:
        size = self.words.shape[1]
        counts = np.zeros((len(inputs), 2, size), np.int32)
        # A frame's own length adds the same to its distance from every word.
        halves = np.square(self.words).sum(axis=2) / 2
        for i, chunk in enumerate(inputs):
            progress(f"Applying boaw-{size}", i, len(inputs))
            for book, frames in enumerate((with_deltas(chunk) - self.mean) * self.gain):
                for at in range(0, len(frames), _BLOCK):
                    dots = frames[at : at + _BLOCK] @ self.words[book].T
                    _count_nearest(np.subtract(halves[book], dots, out=dots), counts[i, book])
        return np.log10(counts.reshape(len(inputs), -1) + 1, dtype=np.float32)

    def columns(self) -> list[str]:
        return [f"{book}_{i}" for book in ("word", "delta_word") for i in range(len(self.words[0]))]

    def state(self) -> State:
        return dict(vars(self))
