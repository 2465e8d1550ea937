"""Fitted classifiers. A score is higher for a likelier class, and the highest one wins."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from tenor.core.learning.space import Reads, Sample
from tenor.core.runtime.arrays import Floats, Ints


class Settings(NamedTuple):
    seed: int = 0
    trees: int = 100
    leaf: int = 1
    cores: int = 1


class Machine(ABC):
    @property
    def reads(self) -> Reads:
        return "values"

    @abstractmethod
    def scores(self, rows: Floats) -> Floats:
        """Take rows in the form that `reads` names, and return shape (rows, classes)."""

    def portable(self, sample: Sample) -> "Machine":
        """Return a form that does not read dot products."""
        return self


def _from_pairs(margins: Floats) -> Floats:
    """Turn one-against-one margins into scores: each class's worst margin, the vote's winner first.

    Tied votes go to the class with the larger sum of margins.
    """
    classes = round((1 + np.sqrt(1 + 8 * margins.shape[1])) / 2)
    first, second = np.triu_indices(classes, 1)
    table = np.zeros((len(margins), classes, classes))
    table[:, first, second], table[:, second, first] = margins, -margins
    sums = table.sum(axis=2)
    winners = ((table > 0).sum(axis=2) + sums / (3 * (np.abs(sums) + 1))).argmax(axis=1)
    table[:, range(classes), range(classes)] = np.inf
    scores: Floats = table.min(axis=2)
    scores[np.arange(len(scores)), winners] = scores.max(axis=1) + 1e-9
    return scores


@dataclass(frozen=True)
class Linear(Machine):
    """`weights` has a row for each column or, if `dual`, for each member of the sample."""

    weights: Floats
    bias: Floats
    dual: bool = False
    pairs: bool = False

    @property
    def reads(self) -> Reads:
        return "dots" if self.dual else "values"

    def scores(self, rows: Floats) -> Floats:
        scores = rows @ self.weights + self.bias
        return _from_pairs(scores) if self.pairs else scores

    def portable(self, sample: Sample) -> Machine:
        if not self.dual:
            return self
        return replace(self, weights=(sample.values.T @ self.weights).astype("f"), dual=False)


@dataclass(frozen=True)
class Radial(Machine):
    weights: Floats
    bias: Floats
    gamma: float

    @property
    def reads(self) -> Reads:
        return "distances"

    def scores(self, rows: Floats) -> Floats:
        return _from_pairs(np.exp(-self.gamma * rows) @ self.weights + self.bias)


@dataclass(frozen=True)
class Nearest(Machine):
    y: Ints

    @property
    def reads(self) -> Reads:
        return "distances"

    def scores(self, rows: Floats) -> Floats:
        least = [rows[:, self.y == label].min(axis=1) for label in range(self.y.max() + 1)]
        return -np.sqrt(np.column_stack(least))


@dataclass(frozen=True)
class Densities(Machine):
    """A kernel density for each class and column. `widths` has shape (classes, columns)."""

    values: Floats
    y: Ints
    widths: Floats
    priors: Floats

    def scores(self, rows: Floats) -> Floats:
        from tenor.core.learning.classifiers.bayes import log_likelihoods

        return np.asarray(log_likelihoods(rows, self) + np.log(self.priors))


@dataclass(frozen=True)
class Trees(Machine):
    """The nodes of all trees, end to end. A leaf has children of -1."""

    roots: Ints
    left: Ints
    right: Ints
    column: Ints
    threshold: Floats
    shares: Floats

    def scores(self, rows: Floats) -> Floats:
        nodes = np.tile(self.roots, (len(rows), 1))
        # Children come after their parents, so no file can make this loop for ever.
        while (moving := np.nonzero((self.left[nodes] > nodes) & (self.right[nodes] > nodes)))[
            0
        ].size:
            at = nodes[moving]
            goes_left = rows[moving[0], self.column[at]] <= self.threshold[at]
            nodes[moving] = np.where(goes_left, self.left[at], self.right[at])
        return np.asarray(self.shares[nodes].mean(axis=1))


MACHINES: dict[str, type[Machine]] = {
    "linear": Linear,
    "radial": Radial,
    "nearest": Nearest,
    "densities": Densities,
    "trees": Trees,
}
"""By their names in a model file."""
