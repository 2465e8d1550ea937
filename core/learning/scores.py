"""Scores of held-out predictions."""

from dataclasses import dataclass

import numpy as np

from tenor.core.runtime.arrays import Floats, Ints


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
