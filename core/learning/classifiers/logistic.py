"""Multinomial logistic regression, by conjugate gradients.

The same steps serve for weights on the columns and, through the Gram matrix, on the members. A step
takes one or two matrix products, as the search along it needs only the scores.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tenor.core.learning.algebra import solved
from tenor.core.learning.calibration import softmax
from tenor.core.learning.classifiers.linear import scatter_of
from tenor.core.learning.classifiers.machines import Linear, Machine, Settings
from tenor.core.learning.space import Sample
from tenor.core.runtime.arrays import Floats

_TOLERANCE = 5e-6
"""On the gradient of the mean loss, as a root mean square over columns and classes."""

_MOST_STEPS = 2000
_CURVATURE = 0.003
"""A guess at the loss's, for one member's score. It changes only how many steps are needed."""


class _Point(NamedTuple):
    """Weights and a bias, with the scores that the weights alone give the members."""

    weights: Floats
    bias: Floats
    scores: Floats

    def plus(self, times: float, other: "_Point") -> "_Point":
        return _Point(*(a + times * b for a, b in zip(self, other, strict=True)))


class _Problem:
    """Minimise the members' weighted log loss plus `penalty` times half the squared weights."""

    def __init__(self, sample: Sample, penalty: float) -> None:
        self._sample, self._penalty = sample, penalty
        self._rows = sample.gram if sample.dual else sample.values
        self._targets = np.eye(len(sample.counts))[sample.y]
        # The bias moves as would the weight of a tall constant column, or it would lag far behind.
        self._lever, self._evening = sample.space.size / 50, None
        if len(sample.y) > 3 * sample.space.columns:
            # Columns that go together make the loss steep in a few ways and flat in the rest. With
            # many rows, evening that out saves most of the steps.
            roots = np.sqrt(_CURVATURE * sample.weights[:, None], dtype=np.float32)
            curvature = scatter_of(sample, lambda part: sample.values[part] * roots[part], penalty)
            self._evening = solved(curvature, np.eye(len(curvature)), sample.check)
            self._lever = 1 / (_CURVATURE * len(sample.y))

    def overlap(self, a: _Point, b: _Point) -> float:
        """Return the dot product of two points' weights on the columns."""
        return float(np.vdot(a.weights, b.scores if self._sample.dual else b.weights))

    def dot(self, a: _Point, b: _Point) -> float:
        return self.overlap(a, b) + float(a.bias @ b.bias)

    def gradient(self, at: _Point) -> tuple[_Point, _Point]:
        """Return the gradient, and the way downhill that it suggests. They share their scores."""
        errors = (softmax(at.scores + at.bias, 1) - self._targets) * self._sample.weights[:, None]
        pull = errors if self._sample.dual else (errors.T.astype(np.float32) @ self._rows).T
        weights = (pull + self._penalty * at.weights).astype(np.float32)
        way = weights if self._evening is None else self._evening @ weights
        scores, bias = self._rows @ way, errors.sum(axis=0)
        return _Point(weights, bias, scores), _Point(-way, -self._lever * bias, -scores)

    def step(self, at: _Point, way: _Point) -> float:
        """Find how far to go, by Newton's method inside a shrinking bracket."""
        weights, scores, change = self._sample.weights, at.scores + at.bias, way.scores + way.bias
        level = self._penalty * self.overlap(at, way) - weights @ (change * self._targets).sum(1)
        stiffness = self._penalty * self.overlap(way, way)
        low, high, far = 0.0, np.inf, 0.0
        for _ in range(30):
            shares = softmax(scores + far * change, 1) * change
            means = shares.sum(axis=1)
            slope = weights @ means + level + far * stiffness
            curve = weights @ ((shares * change).sum(axis=1) - means**2) + stiffness
            low, high = (far, high) if slope < 0 else (low, far)
            move = -slope / max(curve, 1e-30)
            far = far + move if low <= far + move <= high else (low + high) / 2
            if abs(move) <= 0.1 * far:
                break
        return float(far)

    def solve(self) -> Linear:
        sample, classes = self._sample, self._targets.shape[1]
        at = _Point(np.zeros((self._rows.shape[1], classes)), np.zeros(classes), 0 * self._targets)
        enough = (_TOLERANCE * len(sample.y)) ** 2 * sample.space.size * classes
        way, before, fall_before = at, at, np.inf
        for _ in range(_MOST_STEPS):
            sample.check()
            gradient, down = self.gradient(at)
            if self.dot(gradient, gradient) <= enough:
                break
            # Polak and Ribiere's rule.
            fall = -self.dot(gradient, down)
            way = down.plus(max((fall + self.dot(gradient, before)) / fall_before, 0), way)
            at, before, fall_before = at.plus(self.step(at, way), way), down, fall
        return Linear(at.weights, at.bias, sample.dual)


def logistic(sample: Sample, cs: Sequence[float], settings: Settings) -> list[Machine]:
    """C means what it does in scikit-learn, where two classes share one set of weights."""
    shared = 2 if len(sample.counts) == 2 else 1
    return [_Problem(sample, shared / c).solve() for c in cs]
