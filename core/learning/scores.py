"""Scores of held-out predictions."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from tenor.core.arrays import Floats, Ints

RESAMPLES = 2000


@dataclass(frozen=True)
class Confusion:
    """Counts, with a row for each true class and a column for each predicted one."""

    counts: Ints

    @classmethod
    def of(cls, truth: Ints, predicted: Ints, classes: int) -> "Confusion":
        cells = np.bincount(truth * classes + predicted, minlength=classes**2)
        return cls(cells.reshape(classes, classes))

    @property
    def total(self) -> int:
        return int(self.counts.sum())

    @property
    def present(self) -> np.ndarray:
        """Which classes occur among the true labels. Only these enter the averages."""
        return np.asarray(self.counts.sum(axis=1) > 0)

    @property
    def recall(self) -> Floats:
        return np.asarray(self.counts.diagonal() / np.maximum(self.counts.sum(axis=1), 1))

    @property
    def precision(self) -> Floats:
        return np.asarray(self.counts.diagonal() / np.maximum(self.counts.sum(axis=0), 1))

    @property
    def shares(self) -> Floats:
        return np.asarray(self.counts / np.maximum(self.counts.sum(axis=1, keepdims=True), 1))

    @property
    def uar(self) -> float:
        return float(self.recall[self.present].mean()) if self.total else 0.0

    @property
    def accuracy(self) -> float:
        return float(self.counts.trace() / max(self.total, 1))

    @property
    def kappa(self) -> float:
        expected = (
            float(self.counts.sum(axis=0) @ self.counts.sum(axis=1)) / max(self.total, 1) ** 2
        )
        return (self.accuracy - expected) / (1 - expected) if expected < 1 else 0.0

    @property
    def f1(self) -> float:
        """The macro average, over the classes that are true or predicted at least once."""
        both = self.counts.sum(axis=0) + self.counts.sum(axis=1)
        return float((2 * self.counts.diagonal()[both > 0] / both[both > 0]).mean())

    @property
    def chance(self) -> float:
        """The UAR of guessing."""
        return 1 / max(int(self.present.sum()), 1)

    @property
    def majority(self) -> float:
        """The accuracy of always naming the largest class."""
        return float(self.counts.sum(axis=1).max() / max(self.total, 1))


class Draws(NamedTuple):
    """Scores on bootstrap draws of whole units, and how many units there are to draw from."""

    uar: Floats
    accuracy: Floats
    units: int


def resampled(truth: Ints, predicted: Ints, units: Ints) -> Draws | None:
    """Return None with a single unit.

    The draws depend on `units` alone, so two results on the same items are paired.
    """
    units = np.unique(units, return_inverse=True)[1]
    count = int(units.max(initial=0)) + 1
    if count < 2:
        return None
    seen, right = np.zeros((2, count, truth.max() + 1), np.float32)
    np.add.at(seen, (units, truth), 1)
    np.add.at(right, (units, truth), truth == predicted)
    random = np.random.default_rng(0)
    sums = []
    for _ in range(RESAMPLES // 100):
        draws = random.integers(count, size=(100, count)) + count * np.arange(100)[:, None]
        times = np.bincount(draws.ravel(), minlength=100 * count).reshape(100, -1).astype("f")
        sums.append([times @ seen, times @ right])
    totals, hits = np.concatenate(sums, axis=1, dtype=np.float64)
    uars = (hits / np.maximum(totals, 1)).sum(axis=1) / (totals > 0).sum(axis=1)
    return Draws(uars, hits.sum(axis=1) / totals.sum(axis=1), count)


def interval(draws: Floats | None) -> tuple[float, float] | None:
    """Return the middle 95% of bootstrap draws."""
    if draws is None:
        return None
    low, high = np.percentile(draws, [2.5, 97.5])
    return float(low), float(high)
