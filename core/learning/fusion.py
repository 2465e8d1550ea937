"""How feature sets are weighed against each other, and how their verdicts are joined."""

from collections.abc import Sequence

import numpy as np

from tenor.core.runtime.arrays import Floats

_SHARPNESS = 3
_LEAST_SHARE = 0.1


def earned_shares(uars: Sequence[float], chance: float) -> list[float]:
    """Share out by the cube of each set's odds of knowing the class. One far behind gets 0."""
    chances = np.clip((np.array(uars) - chance) / (1 - chance), 0.005, 0.995)
    merits = (chances / (1 - chances)) ** _SHARPNESS
    merits[merits < _LEAST_SHARE * merits.max()] = 0
    return list((merits / merits.sum()).tolist())


def weights_for(shares: Sequence[float], widths: Sequence[int]) -> list[float]:
    """Return weights that give each set its share of the distances, whatever its width."""
    total = sum(width for width, share in zip(widths, shares, strict=True) if share)
    return [share * total / width for share, width in zip(shares, widths, strict=True)]


def joined(probabilities: Sequence[Floats], how: str) -> Floats:
    """Join several sets' class probabilities into scores. Their mean settles any tie."""
    mean: Floats = np.mean(probabilities, axis=0)
    if how == "scores":
        return np.log(np.maximum(mean, 1e-12))
    if how == "vote":
        points = [np.eye(mean.shape[1])[each.argmax(axis=1)] for each in probabilities]
    else:
        points = [each.argsort(axis=1, kind="stable").argsort(axis=1) for each in probabilities]
    return np.asarray(np.sum(points, axis=0) + 0.99 * mean)
