"""One-against-one support vector machines: scikit-learn's, on the fold's shared Gram matrix."""

from collections.abc import Callable, Iterator, Sequence
from itertools import combinations

import numpy as np
from sklearn import config_context
from sklearn.svm import SVC

from tenor.core.learning.algebra import blocks, gram_of
from tenor.core.learning.classifiers.machines import Linear, Machine, Radial, Settings
from tenor.core.learning.space import Sample, squared_distances
from tenor.core.runtime.arrays import Floats, Ints

_MOST_TOGETHER = 1500
"""A fit cannot be cancelled, so with more rows than this each pair of classes gets its own."""


def _fits(
    sample: Sample, members: Ints, gram: Floats, cs: Sequence[float]
) -> Iterator[tuple[Floats, Floats]]:
    """Yield, for each C, weights of shape (members, pairs of their classes), and the biases."""
    y, limits = np.unique(sample.y[members], return_inverse=True)[1], sample.weights[members]
    first, second = np.triu_indices(y.max() + 1, 1)
    gram, bounded = gram.astype(np.float64), True
    for c in cs:
        sample.check()
        # Once no member is at its bound, a larger C gives the same machine.
        if bounded:
            with config_context(assume_finite=True, skip_parameter_validation=True):
                svc = SVC(C=c, kernel="precomputed").fit(gram, y, limits)
            bounded = bool((np.abs(svc.dual_coef_) >= 0.999 * c * limits[svc.support_]).any())
            # libsvm keeps a row for each rival class. scikit-learn turns over the signs of two.
            against = np.zeros((len(y), len(svc.dual_coef_)))
            against[svc.support_] = svc.dual_coef_.T
            weights = against[:, second - 1] * (y[:, None] == first)
            weights += against[:, first] * (y[:, None] == second)
            sign = 1 if len(first) > 1 else -1
        yield sign * weights, sign * svc.intercept_


def _solve(
    sample: Sample, cs: Sequence[float], kernel_of: Callable[[Ints], Floats]
) -> list[tuple[Floats, Floats]]:
    """Return, for each C, weights of shape (members, pairs of classes), and the pairs' biases."""
    if len(sample.y) <= _MOST_TOGETHER:
        everyone = np.arange(len(sample.y))
        return list(_fits(sample, everyone, kernel_of(everyone), cs))
    pairs = list(combinations(range(len(sample.counts)), 2))
    weights = np.zeros((len(cs), len(sample.y), len(pairs)))
    biases = np.zeros((len(cs), len(pairs)))
    for pair, classes in enumerate(pairs):
        both = np.flatnonzero(np.isin(sample.y, classes))
        for k, (own, bias) in enumerate(_fits(sample, both, kernel_of(both), cs)):
            weights[k, both, pair], biases[k, pair] = own[:, 0], bias[0]
    return list(zip(weights, biases, strict=True))


def _dots(sample: Sample, members: Ints) -> Floats:
    if sample.space.has_gram:
        return sample.gram[members].take(members, axis=1)
    return gram_of(sample.values[members], sample.check)


def linear_svm(sample: Sample, cs: Sequence[float], settings: Settings) -> list[Machine]:
    if not sample.space.has_gram:
        from tenor.core.learning.classifiers.primal_svm import primal_svm

        return primal_svm(sample, cs, settings.seed)
    solved = _solve(sample, cs, lambda members: _dots(sample, members))
    return [Linear(weights, bias, dual=True, pairs=True) for weights, bias in solved]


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
