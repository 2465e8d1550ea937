"""A linear support vector machine with too many rows for a Gram matrix.

The solver is liblinear's (Hsieh and others 2008), written here so that it reads the rows where they
lie, starts each C from the last one's solution, and can be cancelled.
"""

from collections.abc import Iterator, Sequence
from itertools import combinations

import numpy as np

from tenor.core.learning.classifiers.machines import Linear, Machine
from tenor.core.learning.space import Sample
from tenor.core.runtime.arrays import Floats, Ints, kernel

_TOLERANCE = 0.1
_MOST_PASSES = 200
"""Counted in whole passes, though most visit only the members near the margin."""


@kernel
def _visit(
    values: Floats,
    members: Ints,
    centre: Floats,
    constant: float,
    weights: Floats,
    limits: Floats,
    beta: Floats,
) -> Floats:
    """Improve each member's `beta` in turn, between 0 and its signed limit, and `weights` with it.

    The last weight is the bias, on a column that holds `constant`. Returns how far each member
    was from its target.
    """
    gaps = np.empty(len(members))
    for k in range(len(members)):
        row = values[members[k]]
        output = norm = np.float32(0)
        for c in range(len(row)):
            output += (row[c] - centre[c]) * weights[c]
            norm += (row[c] - centre[c]) ** 2
        gaps[k] = np.sign(limits[k]) - output - constant * weights[-1]
        low, high = min(limits[k], 0.0), max(limits[k], 0.0)
        new = min(max(beta[k] + gaps[k] / (norm + constant * constant), low), high)
        move = np.float32(new - beta[k])
        if move != 0:
            beta[k] = new
            weights[-1] += move * constant
            for c in range(len(row)):
                weights[c] += move * (row[c] - centre[c])
    return gaps


def _separate(
    sample: Sample, members: Ints, signs: Floats, cs: Sequence[float], seed: int
) -> Iterator[tuple[Floats, float]]:
    """Yield the columns' weights and the bias, for each C."""
    values, random = sample.values, np.random.default_rng(seed)
    shares = np.bincount(members, sample.weights[members], len(values))
    # The bias is penalised like a weight, which does little harm once the pair is centred.
    centre = (shares / shares.sum()).astype(np.float32) @ values
    constant = float(np.sqrt(sample.space.size))
    weights, beta = np.zeros(len(centre) + 1, np.float32), np.zeros(len(members))
    for c in cs:
        limits = c * signs * sample.weights[members]
        active, visits = np.arange(len(members)), 0
        while visits < _MOST_PASSES * len(members):
            sample.check()
            active = random.permutation(active)
            own, bounds = beta[active], limits[active]
            can_rise, can_fall = own < np.maximum(bounds, 0), own > np.minimum(bounds, 0)
            gaps = _visit(values, members[active], centre, constant, weights, bounds, own)
            beta[active], visits = own, visits + len(active)
            top, bottom = gaps[can_rise].max(initial=0), gaps[can_fall].min(initial=0)
            if top - bottom > _TOLERANCE:
                active = active[(can_rise & (gaps >= bottom)) | (can_fall & (gaps <= top))]
            elif len(active) < len(members):
                active = np.arange(len(members))
            else:
                break
        yield weights[:-1].copy(), float(constant * weights[-1] - weights[:-1] @ centre)


def primal_svm(sample: Sample, cs: Sequence[float], seed: int) -> list[Machine]:
    classes = [np.flatnonzero(sample.y == label) for label in range(len(sample.counts))]
    solved = [
        list(
            _separate(
                sample, np.concatenate(pair), np.repeat([1.0, -1.0], [*map(len, pair)]), cs, seed
            )
        )
        for pair in combinations(classes, 2)
    ]
    return [
        Linear(np.column_stack([w for w, _ in own]), np.array([b for _, b in own]), pairs=True)
        for own in zip(*solved, strict=True)
    ]
