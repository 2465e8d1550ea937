"""Fewer columns: the best by F score, or principal components."""

from dataclasses import dataclass

import numpy as np

from tenor.core.learning.space import Sample
from tenor.core.runtime.arrays import Floats


@dataclass(frozen=True)
class Reduction:
    """`keep` holds column numbers or, with a `centre`, components of shape (columns, kept)."""

    keep: np.ndarray
    centre: Floats | None = None

    @classmethod
    def fit(cls, sample: Sample, how: str) -> "Reduction":
        kind, _, wanted = how.partition(":")
        centre = sample.values.mean(axis=0)
        centred = sample.values - centre
        if kind == "best":
            return cls(
                np.sort(np.argsort(-f_scores(centred, sample.y), kind="stable")[: int(wanted)])
            )
        wide = len(centred) < centred.shape[1]
        spread, axes = np.linalg.eigh(centred @ centred.T if wide else centred.T @ centred)
        count = max(min(int(wanted), int((spread > 1e-6 * spread[-1]).sum())), 1)
        axes = axes[:, ::-1][:, :count]
        if wide:
            axes = centred.T @ axes / np.sqrt(np.maximum(spread[::-1][:count], 1e-20))
        return cls(np.ascontiguousarray(axes), centre)

    def apply(self, values: Floats) -> Floats:
        return values[:, self.keep] if self.centre is None else (values - self.centre) @ self.keep


def f_scores(centred: Floats, y: np.ndarray) -> Floats:
    """Return each centred column's variance between classes over its variance within them."""
    members = (y == np.unique(y)[:, None]).astype(np.float32)
    between = (np.square(members @ centred) / members.sum(axis=1, keepdims=True)).sum(axis=0)
    within = np.maximum(np.einsum("ij,ij->j", centred, centred) - between, 1e-6)
    return np.asarray(between / within * (len(y) - len(members)) / max(len(members) - 1, 1))
