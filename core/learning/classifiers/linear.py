"""The classifiers with a closed form or a smooth loss: LDA, logistic regression and 1-NN."""

from collections.abc import Sequence

import numpy as np

from tenor.core.arrays import Floats
from tenor.core.learning.classifiers.machines import Linear, Machine, Nearest, Settings
from tenor.core.learning.space import Sample

_BATCH = 2048


def lda(sample: Sample, cs: Sequence[float], settings: Settings) -> list[Machine]:
    """Discriminate on the pooled within-class scatter plus d times the identity."""
    y, ridge = sample.y, sample.space.size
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
    return [Linear(len(y) * weights, np.log(sample.priors) - len(y) * heights / 2, sample.dual)]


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
