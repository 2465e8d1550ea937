"""The one table of scores. Code that compares or reports results asks for a score by its name."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from tenor.core.learning.scores import Confusion
from tenor.core.runtime.arrays import Ints


class Metric(NamedTuple):
    """Attributes:
    chance: what is scored without listening.
    strata: from the true classes, shape (items,), the groups whose mean recall it is. Only a
        metric with strata has an interval, and can rank results.
    """

    title: str
    of: Callable[[Confusion], float]
    chance: Callable[[Confusion], float] = lambda _: 0.0
    strata: Callable[[Ints], Ints] | None = None
    form: str = ".1%"


HEADLINE = "uar"
METRICS = {
    HEADLINE: Metric("UAR", lambda c: c.uar, lambda c: c.chance, lambda truth: truth),
    "accuracy": Metric("Accuracy", lambda c: c.accuracy, lambda c: c.majority, np.zeros_like),
    "kappa": Metric("Kappa", lambda c: c.kappa, form=".3f"),
    "f1": Metric("Macro F1", lambda c: c.f1),
}
RANKING = [name for name, each in METRICS.items() if each.strata]
