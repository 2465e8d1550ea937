"""The classifiers with a closed form or a smooth loss: LDA, ridge, logistic regression, 1-NN."""

from collections.abc import Sequence

import numpy as np

from tenor.core.arrays import Floats
from tenor.core.learning.classifiers.machines import Linear, Machine, Nearest, Settings
from tenor.core.learning.space import Sample

_BATCH = 2048
_BLEND_PENALTY = 0.3


def lda(sample: Sample, cs: Sequence[float], settings: Settings) -> list[Machine]:
    """Discriminate on the pooled within-class scatter plus d times the identity."""
    return [_discriminant(sample, sample.space.size)]


def _discriminant(sample: Sample, ridge: float) -> Linear:
    y = sample.y
    averaging = (y[:, None] == np.arange(len(sample.counts))) / sample.counts
    if sample.dual:
        # By Woodbury's identity, each class's direction is a blend of the members.
        to_means = sample.gram @ averaging
        residual = to_means - (averaging.T @ to_means)[y]
        scatter = sample.gram - to_means.T[y] - residual[:, y]
        scatter[np.diag_indices(len(y))] += ridge
        weights = (averaging - np.linalg.solve(scatter, residual)) / ridge
        heights = (weights * to_means).sum(axis=0)
    else:
        means: Floats = averaging.T.astype(np.float32) @ sample.values
        scatter = ridge * np.eye(sample.space.columns)
        for start in range(0, len(y), _BATCH):
            sample.check()
            residual = sample.values[start : start + _BATCH] - means[y[start : start + _BATCH]]
            scatter += residual.T @ residual
        weights = np.linalg.solve(scatter, means.T)
        heights = (weights * means.T).sum(axis=0)
    return Linear(len(y) * weights, np.log(sample.priors) - len(y) * heights / 2, sample.dual)


def ridge_regression(sample: Sample, penalty: float) -> Linear:
    """Regress each class's indicator on the columns by weighted least squares."""
    shares = sample.weights / sample.weights.sum()
    targets = np.eye(len(sample.counts))[sample.y]
    level = shares @ targets
    if sample.dual:
        to_centre = sample.gram @ shares
        system = sample.gram - to_centre - (to_centre - shares @ to_centre)[:, None]
        system[np.diag_indices(len(shares))] += penalty / sample.weights
        weights = np.linalg.solve(system, targets - level)
        return Linear(weights, level - to_centre @ weights, dual=True)
    centre = shares.astype(np.float32) @ sample.values
    system = penalty * np.eye(len(centre))
    pull = np.zeros((len(centre), len(level)))
    for start in range(0, len(shares), _BATCH):
        sample.check()
        part = slice(start, start + _BATCH)
        roots = np.sqrt(sample.weights[part, None], dtype=np.float32)
        rows = (sample.values[part] - centre) * roots
        system += rows.T @ rows
        pull += rows.T @ (targets[part] * roots)
    weights = np.linalg.solve(system, pull)
    return Linear(weights, level - centre @ weights)


def blend(sample: Sample, cs: Sequence[float], settings: Settings) -> list[Machine]:
    """Add LDA and ridge regression, both lightly penalised, each scaled to one spread of scores."""
    penalty = _BLEND_PENALTY * sample.space.size
    pair = _discriminant(sample, penalty), ridge_regression(sample, penalty)
    rows = sample.gram if sample.dual else sample.values
    gains = [1 / max(np.sqrt(each.scores(rows).var(axis=1).mean()), 1e-6) for each in pair]
    weights = gains[0] * pair[0].weights + gains[1] * pair[1].weights
    return [Linear(weights, gains[0] * pair[0].bias + gains[1] * pair[1].bias, sample.dual)]


def logistic(sample: Sample, cs: Sequence[float], settings: Settings) -> list[Machine]:
    """Fit scikit-learn's model. With a Gram matrix, its Cholesky factor stands in for the rows."""
    from scipy.linalg import lapack, solve_triangular
    from sklearn.linear_model import LogisticRegression

    if dual := sample.dual and sample.gram.any():
        tolerance = 1e-5 * float(sample.gram.diagonal().mean())
        factor, pivots, rank, _ = lapack.dpstrf(sample.gram, tol=tolerance, lower=True)
        factor, pivots = np.tril(factor)[:, :rank], pivots - 1
        rows = factor[np.argsort(pivots)]
    else:
        rows = sample.values
    machines: list[Machine] = []
    for c in cs:
        model = LogisticRegression(C=c, max_iter=2000).fit(rows, sample.y, sample.weights)
        weights, bias = model.coef_.T, model.intercept_
        if len(bias) == 1:
            weights, bias = weights * [-0.5, 0.5], bias * [-0.5, 0.5]
        if dual:
            blend = np.zeros((len(rows), len(bias)))
            blend[pivots[:rank]] = solve_triangular(factor[:rank], weights, lower=True, trans="T")
            weights = blend
        machines.append(Linear(weights, bias, bool(dual)))
    return machines


def nearest(sample: Sample, cs: Sequence[float], settings: Settings) -> list[Machine]:
    return [Nearest(sample.y)]
