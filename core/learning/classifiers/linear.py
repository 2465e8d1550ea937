"""The classifiers with a closed form: LDA, ridge regression and 1-NN."""

from collections.abc import Callable, Sequence

import numpy as np

from tenor.core.learning.algebra import add_gram, blocks, solved
from tenor.core.learning.classifiers.machines import Linear, Machine, Nearest, Settings
from tenor.core.learning.space import Sample
from tenor.core.runtime.arrays import Floats

_BATCH = 4096
_BLEND_PENALTY = 0.3


def lda(sample: Sample, cs: Sequence[float], settings: Settings) -> list[Machine]:
    """Discriminate on the pooled within-class scatter plus d times the identity."""
    return [_discriminant(sample, sample.space.size)]


def _discriminant(sample: Sample, ridge: float) -> Linear:
    y = sample.y
    averaging = ((y[:, None] == np.arange(len(sample.counts))) / sample.counts).astype(np.float32)
    if sample.dual:
        # By Woodbury's identity, each class's direction is a blend of the members.
        to_means = sample.gram @ averaging
        residual = to_means - (averaging.T @ to_means)[y]
        scatter = sample.gram - to_means.T[y]
        scatter -= residual.take(y, axis=1)
        scatter[np.diag_indices(len(y))] += ridge
        weights = (averaging - solved(scatter, residual, sample.check)) / ridge
        heights = (weights * to_means).sum(axis=0, dtype=np.float64)
    else:
        means: Floats = averaging.T @ sample.values
        scatter = scatter_of(sample, lambda part: sample.values[part] - means[y[part]], ridge)
        weights = solved(scatter, means.T, sample.check)
        heights = (weights * means.T).sum(axis=0, dtype=np.float64)
    return Linear(len(y) * weights, np.log(sample.priors) - len(y) * heights / 2, sample.dual)


def scatter_of(sample: Sample, rows_in: Callable[[slice], Floats], ridge: float) -> Floats:
    """Sum the outer products of the members' rows, with `ridge` added to the diagonal."""
    total = np.zeros((sample.space.columns,) * 2, np.float32)
    for part in blocks(len(sample.y), _BATCH):
        add_gram(total, rows_in(part).T, sample.check)
    total[np.diag_indices(len(total))] += ridge
    return total


def ridge_regression(sample: Sample, penalty: float) -> Linear:
    """Regress each class's indicator on the columns by weighted least squares."""
    shares = (sample.weights / sample.weights.sum()).astype(np.float32)
    targets = np.eye(len(sample.counts), dtype=np.float32)[sample.y]
    level = np.average(targets, axis=0, weights=sample.weights).astype(np.float32)
    if sample.dual:
        to_centre = sample.gram @ shares
        system = sample.gram - to_centre
        system -= (to_centre - shares @ to_centre)[:, None]
        system[np.diag_indices(len(shares))] += penalty / sample.weights
        weights = solved(system, targets - level, sample.check)
        # Centred members need weights that sum to 0, which rounding does not quite leave them.
        weights -= np.outer(shares, weights.sum(axis=0))
        return Linear(weights, level - to_centre @ weights, dual=True)
    centre, roots = shares @ sample.values, np.sqrt(sample.weights[:, None], dtype=np.float32)
    system = scatter_of(sample, lambda part: (sample.values[part] - centre) * roots[part], penalty)
    pull = ((targets - level) * roots**2).T @ sample.values
    weights = solved(system, pull.T, sample.check)
    return Linear(weights, level - centre @ weights)


def blend(sample: Sample, cs: Sequence[float], settings: Settings) -> list[Machine]:
    """Add LDA and ridge regression, both lightly penalised, each scaled to one spread of scores."""
    penalty = _BLEND_PENALTY * sample.space.size
    pair = _discriminant(sample, penalty), ridge_regression(sample, penalty)
    rows = sample.gram if sample.dual else sample.values
    gains = [1 / max(np.sqrt(each.scores(rows).var(axis=1).mean()), 1e-6) for each in pair]
    weights = gains[0] * pair[0].weights + gains[1] * pair[1].weights
    return [Linear(weights, gains[0] * pair[0].bias + gains[1] * pair[1].bias, sample.dual)]


def nearest(sample: Sample, cs: Sequence[float], settings: Settings) -> list[Machine]:
    return [Nearest(sample.y)]
