"""Feature vectors as one training fold sees them, and the Gram matrices that classifiers share."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Generic, Literal, TypeVar

import numpy as np

from tenor.core.learning.algebra import gram_of
from tenor.core.runtime.arrays import Floats, Ints
from tenor.core.runtime.work import Check, unchecked

GRAM_ROWS = 8000
"""Up to this many training rows, their Gram matrix is kept."""

Reads = Literal["values", "dots", "distances"]
T = TypeVar("T")


class lazy(Generic[T]):
    """`cached_property` without Python 3.11's lock, which makes all folds' threads take turns."""

    def __init__(self, compute: Callable[[Any], T]) -> None:
        self._compute = compute

    def __get__(self, holder: Any, kind: type | None = None) -> T:
        value = vars(holder)[self._compute.__name__] = self._compute(holder)
        return value


def ranks_of(values: Floats, check: Check = unchecked) -> Ints:
    """Return shape (columns, 2, rows): each row's place in a column's order, and its level.

    Places are all different. Equal values share a level.
    """
    size = len(values)
    ranks = np.empty((values.shape[1], 2, size), np.uint16 if size < 2**16 else np.uint32)
    step = max(2**17 // size, 16)
    for start in range(0, len(ranks), step):
        check()
        columns = np.ascontiguousarray(values[:, start : start + step].T)
        order = columns.argsort(axis=1) + size * np.arange(len(columns))[:, None]
        ordered, places = columns.ravel()[order], np.empty(columns.shape, ranks.dtype)
        places.ravel()[order] = np.arange(size, dtype=ranks.dtype)
        ranks[start : start + step] = places[:, None]
        if (tied := np.flatnonzero((ordered[:, 1:] == ordered[:, :-1]).any(axis=1))).size:
            levels = (np.diff(ordered[tied], prepend=ordered[tied, :1]) > 0).cumsum(axis=1)
            ranks[start + tied, 1] = np.take_along_axis(levels, places[tied], axis=1)
    return ranks


@dataclass(frozen=True)
class Scaler:
    """Z-scores columns. One that was constant in training is set to 0."""

    mean: Floats
    gain: Floats

    @classmethod
    def standardise(cls, values: Floats, train: int) -> "Scaler":
        """Fit on the first `train` rows of float32 `values`, and scale all rows in place."""
        mean = values[:train].mean(axis=0, dtype=np.float64).astype(np.float32)
        values -= mean
        spread = np.sqrt(np.einsum("ij,ij->j", values[:train], values[:train]) / train)
        varies = spread > 1e-6 * np.abs(mean) + 1e-20
        gain = np.divide(1, spread, out=np.zeros_like(spread), where=varies)
        values *= gain
        return cls(mean, gain)

    def apply(self, values: Floats) -> Floats:
        return (values - self.mean) * self.gain


class Block:
    """One feature set's scaled rows. The first `train` of them are the fold's training rows."""

    def __init__(self, values: Floats, train: int, check: Check = unchecked) -> None:
        self.values, self.train, self._check = values, train, check
        self._narrowed: dict[bytes, Block] = {}
        self._dots: dict[bytes, Floats] = {}

    def narrowed(self, kept: np.ndarray) -> "Block":
        """Return the columns that a mask keeps. The same mask gives the same block."""
        if kept.all():
            return self
        if (key := kept.tobytes()) not in self._narrowed:
            self._narrowed[key] = Block(self.values.compress(kept, axis=1), self.train, self._check)
        return self._narrowed[key]

    @lazy
    def gram(self) -> Floats:
        """The training rows' dot products with each other."""
        return gram_of(self.values[: self.train], self._check)

    def dots(self, rows: Ints) -> Floats:
        """Return held-out rows' dot products with the training rows. The first few are kept."""
        if (key := rows.tobytes()) in self._dots:
            return self._dots[key]
        dots = self.values[rows] @ self.values[: self.train].T
        if rows[0] < self.train + GRAM_ROWS:
            self._dots[key] = dots
        return dots

    @lazy
    def norms(self) -> Floats:
        return np.asarray(np.einsum("ij,ij->i", self.values, self.values))

    @lazy
    def ranks(self) -> Ints:
        return ranks_of(self.values[: self.train], self._check)


class Space:
    """Blocks side by side. Concatenating sets adds their Gram matrices.

    Args:
        weights: what each block's squared distances are multiplied by.
    """

    def __init__(self, blocks: Sequence[Block], weights: Sequence[float]) -> None:
        self._parts = [(block, np.float32(w)) for block, w in zip(blocks, weights, strict=True)]
        self.train = blocks[0].train
        self.columns = sum(block.values.shape[1] for block in blocks)
        self.size = float(sum(block.values.shape[1] * w for block, w in self._parts))
        """The number of z-scored columns that it is worth."""
        self.has_gram = self.train <= GRAM_ROWS

    def values(self, rows: Ints | slice = slice(None)) -> Floats:
        parts = [b.values[rows] if w == 1 else b.values[rows] * np.sqrt(w) for b, w in self._parts]
        return np.hstack(parts) if parts[1:] else parts[0]

    def _summed(self, of: Callable[[Block], Floats]) -> Floats:
        terms = (of(block) if w == 1 else of(block) * w for block, w in self._parts)
        return sum(terms, next(terms))

    @lazy
    def gram(self) -> Floats:
        return self._summed(lambda block: block.gram)

    def dots(self, rows: Ints) -> Floats:
        """Return some rows' dot products with the training rows."""
        known = rows.max() < self.train
        return self.gram[rows] if known else self._summed(lambda block: block.dots(rows))

    @lazy
    def norms(self) -> Floats:
        return self._summed(lambda block: block.norms)

    def ranks(self) -> Ints:
        ranks = [block.ranks for block, _ in self._parts]
        return np.concatenate(ranks) if ranks[1:] else ranks[0]


def squared_distances(dots: Floats, norms: Floats, others: Floats) -> Floats:
    return np.asarray(np.maximum(norms[:, None] + others - 2 * dots, 0))


@dataclass(eq=False)
class Sample:
    """What a classifier trains on.

    Attributes:
        rows: training rows of the space; oversampling repeats some.
        y: a class number for each member of the sample. They run from 0 with no gap.
        mix: under SMOTE, a sparse matrix that blends the rows into the members.
        weighted: each class should count equally.
    """

    space: Space
    rows: Ints
    y: Ints
    check: Check
    mix: Any = None
    weighted: bool = False

    @lazy
    def counts(self) -> Ints:
        return np.bincount(self.y)

    @lazy
    def priors(self) -> Floats:
        classes = len(self.counts)
        return np.full(classes, 1 / classes) if self.weighted else self.counts / len(self.y)

    @lazy
    def weights(self) -> Floats:
        """Each member's weight. They average 1."""
        if not self.weighted:
            return np.ones(len(self.y))
        return (len(self.y) / (len(self.counts) * self.counts))[self.y]

    @property
    def dual(self) -> bool:
        """Whether a linear problem is smaller over the members than over the columns."""
        return self.space.has_gram and len(self.y) < self.space.columns

    def _blend(self, per_row: Floats) -> Floats:
        return per_row if self.mix is None else np.asarray(self.mix @ per_row)

    @lazy
    def _whole(self) -> bool:
        return self.mix is None and np.array_equal(self.rows, np.arange(self.space.train))

    @lazy
    def values(self) -> Floats:
        return self._blend(self.space.values(slice(self.space.train) if self._whole else self.rows))

    @lazy
    def ranks(self) -> Ints:
        return self.space.ranks() if self._whole else ranks_of(self.values, self.check)

    @lazy
    def gram(self) -> Floats:
        if self._whole and self.space.has_gram:
            return self.space.gram
        return np.ascontiguousarray(self._blend(self.view(self.rows, "dots")))

    @lazy
    def norms(self) -> Floats:
        if self.mix is None:
            return self.space.norms[self.rows]
        return self.gram.diagonal() if self.space.has_gram else np.square(self.values).sum(axis=1)

    def view(self, rows: Ints, reads: Reads) -> Floats:
        """Return rows of the space: as they are, or as dots with or distances to the members."""
        if reads == "values":
            return self.space.values(rows)
        if self.space.has_gram:
            dots = self._blend(self.space.dots(rows).take(self.rows, axis=1).T).T
        else:
            dots = self.space.values(rows) @ self.values.T
        if reads == "dots":
            return dots
        return squared_distances(dots, self.space.norms[rows], self.norms)
