"""How far a score would move with other test speakers. docs/methods.md gives the reasons."""

from typing import NamedTuple

import numpy as np

from tenor.core.runtime.arrays import Floats, Ints

LEVEL = 0.05


class Jackknife(NamedTuple):
    """A score, and that score without each unit in turn. A unit is usually a speaker.

    Attributes:
        left_out: shape (units,), in the order of the units' numbers.
        freedom: Student's degrees of freedom: units less one, or fewer where some outweigh others.
        trials: how many independent items would give the score the same binomial variance.
    """

    score: float
    left_out: Floats
    freedom: float
    trials: float

    @property
    def error(self) -> float:
        return float(np.sqrt((len(self.left_out) - 1) * self.left_out.var()))

    @property
    def quantile(self) -> float:
        """The standard errors that a 95% interval reaches each way."""
        from scipy.special import stdtrit

        return float(stdtrit(self.freedom, 1 - LEVEL / 2))

    def interval(self) -> tuple[float, float]:
        """Return Wilson's interval, for the number of trials that has the jackknife's variance."""
        p, error = self.score, self.error
        # Where all units score alike, as when all are perfect, only the items give a measure.
        pull = self.quantile**2 / (p * (1 - p) / error**2 if error > 1e-9 else self.trials)
        middle, reach = p + pull / 2, np.sqrt(pull * p * (1 - p) + pull**2 / 4)
        low, high = (float(middle + sign * reach) / (1 + pull) for sign in (-1, 1))
        return max(min(low, p), 0.0), min(max(high, p), 1.0)


def mean_recall(right: Ints, classes: Ints, units: Ints) -> Jackknife | None:
    """Jackknife the UAR or, where `classes` are all alike, the accuracy. One unit gives None.

    Args:
        right, classes, units: shape (items,): 1 for a right answer, the true class, the unit.
    """
    units, classes = (np.unique(each, return_inverse=True)[1] for each in (units, classes))
    if (count := int(units.max(initial=0)) + 1) < 2:
        return None
    seen, hits = np.zeros((2, count, classes.max() + 1))
    np.add.at(seen, (units, classes), 1)
    np.add.at(hits, (units, classes), right)
    totals = seen.sum(axis=0)
    rest = totals - seen
    recalls = (hits.sum(axis=0) - hits) / np.maximum(rest, 1)
    weights = (seen / totals).mean(axis=1)
    return Jackknife(
        score=float((hits.sum(axis=0) / totals).mean()),
        left_out=recalls.sum(axis=1) / (rest > 0).sum(axis=1),
        freedom=float((count - 1) / count / (weights @ weights)),
        trials=float(len(totals) ** 2 / (1 / totals).sum()),
    )
