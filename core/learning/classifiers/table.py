"""How each classifier named in `choices.CLASSIFIERS` is fitted."""

from collections.abc import Callable, Sequence
from importlib import import_module
from typing import NamedTuple

import numpy as np

from tenor.core.learning.classifiers.machines import Machine, Settings
from tenor.core.learning.space import Block, Sample, Space
from tenor.core.runtime.work import unchecked


class Classifier(NamedTuple):
    """Attributes:
    grid: the values of C to choose from, rising. With no inner folds, the middle one is used.
    cost: cheap classifiers run first, and those of one cost share each fold's work.
    """

    module: str
    function: str
    grid: tuple[float, ...] = (1.0,)
    cost: int = 0

    def fit(self, sample: Sample, cs: Sequence[float], settings: Settings) -> list[Machine]:
        """Return a machine for each C. The module, and its libraries, load on first use."""
        module = import_module(f"tenor.core.learning.classifiers.{self.module}")
        fit: Callable[..., list[Machine]] = getattr(module, self.function)
        return fit(sample, cs, settings)

    def warm(self) -> None:
        """Load and compile all that a fit needs, so that the first real fold does not wait."""
        values = np.arange(24, dtype=np.float32).reshape(4, 6) % 5
        sample = Sample(Space([Block(values, 4)], [1]), np.arange(4), np.arange(4) % 2, unchecked)
        machine = self.fit(sample, [1.0], Settings(trees=1))[0]
        machine.scores(sample.view(sample.rows, machine.reads))


FITTERS = {
    "lda": Classifier("linear", "lda"),
    "svm": Classifier("svm", "linear_svm", tuple(10.0**power for power in range(-6, 2))),
    "blend": Classifier("linear", "blend"),
    "logistic": Classifier("logistic", "logistic"),
    "rbf-svm": Classifier("svm", "rbf_svm", (0.1, 1.0, 10.0, 100.0)),
    "1nn": Classifier("linear", "nearest"),
    "bayes": Classifier("bayes", "naive_bayes", cost=1),
    "tree": Classifier("trees", "tree", cost=2),
    "forest": Classifier("trees", "forest", cost=3),
}

MOST_RBF_ROWS = 20_000
