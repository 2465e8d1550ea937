"""One-against-one support vector machines on a Gram matrix.

The solver is libsvm's (Fan, Chen and Lin 2005), written here so that each C starts from the last
one's solution and no fit copies or checks the matrix again.
"""

from collections.abc import Callable, Sequence
from itertools import combinations

import numpy as np

from tenor.core.learning.algebra import blocks, gram_of
from tenor.core.learning.classifiers.machines import Linear, Machine, Radial, Settings
from tenor.core.learning.classifiers.primal_svm import separate
from tenor.core.learning.space import Sample, squared_distances
from tenor.core.runtime.arrays import Floats, Ints, kernel

_TOLERANCE = 1e-3
_MOST_STEPS = 1_000_000
_WORK_BETWEEN_CHECKS = 50_000_000
_FAR = 1e30


@kernel
def _descend(
    gram: Floats, low: Floats, high: Floats, beta: Floats, gaps: Floats, steps: int
) -> tuple[bool, float]:
    """Improve `beta` in place, two members at a time. Return whether it is done, and the bias.

    `gaps` holds each member's target less its output without the bias. Both searches pack a
    value's bits and its index into one integer, as integer maxima vectorise.
    """
    n = len(beta)
    diagonal = np.diag(gram).copy()
    ranks = np.empty(n, np.float64)
    bits = ranks.view(np.int64)
    mask = (1 << 20) - 1
    top = bottom = 0.0
    for _ in range(steps):
        for t in range(n):
            ranks[t] = gaps[t] + 1e4 if beta[t] < high[t] else 0.0
        best = 0
        for t in range(n):
            best = max(best, bits[t] & ~mask | t)
        i = best & mask
        top, row = gaps[i], gram[i]
        unmet = 0
        for t in range(n):
            rise = top - gaps[t] if beta[t] > low[t] else 0.0
            curve = max(diagonal[i] + diagonal[t] - 2 * row[t], 1e-12)
            ranks[t] = rise * rise / curve if rise > 0 else 0.0
            unmet += rise >= _TOLERANCE
        if not unmet:
            break
        best = 0
        for t in range(n):
            best = max(best, bits[t] & ~mask | t)
        j = best & mask
        curve = max(diagonal[i] + diagonal[j] - 2 * row[j], 1e-12)
        room_i, room_j = high[i] - beta[i], beta[j] - low[j]
        step = min((top - gaps[j]) / curve, room_i, room_j)
        beta[i] = high[i] if step == room_i else beta[i] + step
        beta[j] = low[j] if step == room_j else beta[j] - step
        other = gram[j]
        for t in range(n):
            gaps[t] -= step * (np.float64(row[t]) - other[t])
    free, total, top, bottom = 0, 0.0, -_FAR, _FAR
    for t in range(n):
        if beta[t] < high[t]:
            top = max(top, gaps[t])
        if beta[t] > low[t]:
            bottom = min(bottom, gaps[t])
            if beta[t] < high[t]:
                free, total = free + 1, total + gaps[t]
    return top - bottom < 1.1 * _TOLERANCE, total / free if free else (top + bottom) / 2


def _pairs(sample: Sample) -> list[tuple[Ints, Floats]]:
    """List the members of each pair of classes, with their targets: 1 in the first class, or -1."""
    members = [np.flatnonzero(sample.y == label) for label in range(len(sample.counts))]
    return [
        (np.concatenate([first, second]), np.repeat([1.0, -1.0], [len(first), len(second)]))
        for first, second in combinations(members, 2)
    ]


def _solve(
    sample: Sample, cs: Sequence[float], kernel_of: Callable[[Ints], Floats]
) -> list[tuple[Floats, Floats]]:
    """Return, for each C, the members' weights in every pair of classes, and the pairs' biases."""
    pairs = _pairs(sample)
    weights = np.zeros((len(cs), len(sample.y), len(pairs)))
    biases = np.zeros((len(cs), len(pairs)))
    for pair, (both, gaps) in enumerate(pairs):
        sample.check()
        gram = kernel_of(both)
        limits = gaps * sample.weights[both]
        low, high, beta = np.minimum(limits, 0), np.maximum(limits, 0), np.zeros(len(both))
        steps = _WORK_BETWEEN_CHECKS // len(both)
        for k, c in enumerate(cs):
            for _ in range(0, _MOST_STEPS, steps):
                done, biases[k, pair] = _descend(gram, c * low, c * high, beta, gaps, steps)
                if done:
                    break
                sample.check()
            weights[k, both, pair] = beta
    return list(zip(weights, biases, strict=True))


def _dots(sample: Sample, members: Ints) -> Floats:
    if sample.space.has_gram:
        return sample.gram[members].take(members, axis=1)
    return gram_of(sample.values[members], sample.check)


def linear_svm(sample: Sample, cs: Sequence[float], settings: Settings) -> list[Machine]:
    if not sample.space.has_gram:
        return _primal(sample, cs, settings.seed)
    solved = _solve(sample, cs, lambda members: _dots(sample, members))
    return [Linear(weights, bias, dual=True, pairs=True) for weights, bias in solved]


def _primal(sample: Sample, cs: Sequence[float], seed: int) -> list[Machine]:
    solved = [list(separate(sample, *pair, cs, seed)) for pair in _pairs(sample)]
    return [
        Linear(np.column_stack([w for w, _ in own]), np.array([b for _, b in own]), pairs=True)
        for own in zip(*solved, strict=True)
    ]


def rbf_svm(sample: Sample, cs: Sequence[float], settings: Settings) -> list[Machine]:
    """Gamma is one over the training rows' total variance."""
    gamma = 1 / (float(sample.norms.mean()) or 1)

    def kernel_of(members: Ints) -> Floats:
        norms, gram = sample.norms[members], _dots(sample, members)
        for part in blocks(len(gram), 256):
            sample.check()
            gram[part] = np.exp(-gamma * squared_distances(gram[part], norms[part], norms))
        return gram

    return [Radial(weights, bias, gamma) for weights, bias in _solve(sample, cs, kernel_of)]
