"""Even out the classes of a training sample, with imbalanced-learn.

Its samplers are given row numbers in place of features, so that what they choose can be applied
to a Gram matrix.
"""

from dataclasses import replace
from typing import Any

import numpy as np

from tenor.core.learning.space import Sample
from tenor.core.runtime.arrays import Ints

_NEIGHBOURS = 5


def balanced(sample: Sample, method: str, seed: int) -> Sample:
    if method in ("none", "weights"):
        return replace(sample, weighted=method == "weights")
    if method == "smote":
        return _smote(sample, seed)
    from imblearn.over_sampling import RandomOverSampler
    from imblearn.under_sampling import RandomUnderSampler

    sampler = RandomOverSampler if method == "oversample" else RandomUnderSampler
    rows, y = sampler(random_state=seed).fit_resample(sample.rows[:, None], sample.y)
    return replace(sample, rows=rows.ravel(), y=y)


def _nearest(sample: Sample, label: int, count: int) -> Ints:
    """Return each member of a class, followed by its nearest others, numbered within the class."""
    own = replace(sample, rows=sample.rows[sample.y == label])
    found = []
    for start in range(0, len(own.rows), 512):
        sample.check()
        distances = own.view(own.rows[start : start + 512], "distances")
        np.fill_diagonal(distances[:, start:], -1)
        found.append(np.argsort(distances, axis=1)[:, : count + 1])
    return np.vstack(found)


def _smote(sample: Sample, seed: int) -> Sample:
    """Run SMOTE on an identity matrix, which gives each new member's blend of the old ones.

    A class of under six has fewer neighbours to use, and a class of one is repeated.
    """
    from imblearn.over_sampling import SMOTE
    from scipy import sparse
    from sklearn.base import BaseEstimator

    class Known(BaseEstimator):  # type: ignore[misc]
        def __init__(self, table: Ints) -> None:
            self.table, self.n_neighbors = table, table.shape[1]

        def fit(self, rows: Any) -> "Known":
            return self

        def kneighbors(self, rows: Any, return_distance: bool) -> Ints:
            return self.table

        kneighbors_graph = kneighbors

    identity = sparse.identity(len(sample.y), np.float32, "csr")
    mixes, labels = [identity], [sample.y]
    most = int(sample.counts.max())
    for label in np.flatnonzero(sample.counts < most).tolist():
        table = _nearest(sample, label, _NEIGHBOURS)
        known = Known(table if len(table) > 1 else np.zeros((1, 2), np.intp))
        smote = SMOTE(sampling_strategy={label: most}, k_neighbors=known, random_state=seed)
        mix, y = smote.fit_resample(identity, sample.y)
        mixes.append(mix[len(sample.y) :])
        labels.append(y[len(sample.y) :])
    return replace(sample, mix=sparse.vstack(mixes, "csr"), y=np.concatenate(labels))
