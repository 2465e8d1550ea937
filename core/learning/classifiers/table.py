"""The one table of classifiers. The window, the commands, the reports and the tests all read it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import inf, log2
from pkgutil import resolve_name

import numpy as np

from tenor.core.learning.classifiers.machines import Machine, Settings
from tenor.core.learning.space import Block, Sample, Space
from tenor.core.runtime.work import unchecked

Seconds = Callable[[float, float, Settings], float]
"""One core's seconds for one fit on so many rows and columns, less their Gram matrix."""


def _solving(rows: float, columns: float, _: Settings) -> float:
    size = min(rows, columns)
    return 8e-12 * size**3 + 1e-11 * rows * size**2 * (columns < rows) + 6e-9 * size**2


def _margins(rows: float, columns: float, _: Settings) -> float:
    return 2e-3 + 2e-8 * rows**2


def _tree(rows: float, columns: float, _: Settings) -> float:
    return 6e-9 * columns * rows * log2(rows)


def _forest(rows: float, columns: float, settings: Settings) -> float:
    depth = max(log2(rows / settings.leaf / 1.5), 1)
    return 6e-9 * settings.trees * columns**0.5 * rows * depth


@dataclass(frozen=True)
class Classifier:
    """Attributes:
    function: `module:name`, in this package unless the module has a dot. It takes a sample, the
        values of C and the settings, and returns a machine for each C. It loads on first use.
    described: its name in a methods paragraph, where `{trees}` is that option's value.
    short: its title in a narrow column.
    grid: the values of C to choose from, rising. With no inner folds, the middle one is used.
    stage: lower ones run first, and those of one stage share each fold's work.
    threaded: it spreads over the cores itself, so its folds run one at a time.
    """

    title: str
    function: str
    described: str
    short: str = ""
    grid: tuple[float, ...] = (1.0,)
    seconds: Seconds = _solving
    stage: int = 0
    threaded: bool = False
    most_rows: float = inf

    def fit(self, sample: Sample, cs: Sequence[float], settings: Settings) -> list[Machine]:
        whole = self.function if "." in self.function else f"{__package__}.{self.function}"
        return list(resolve_name(whole)(sample, cs, settings))

    def warm(self) -> None:
        """Load and compile all that a fit needs, so that the first real fold does not wait."""
        values = np.arange(24, dtype=np.float32).reshape(4, 6) % 5
        sample = Sample(Space([Block(values, 4)], [1]), np.arange(4), np.arange(4) % 2, unchecked)
        machine = self.fit(sample, [1.0], Settings(trees=1))[0]
        machine.scores(sample.view(sample.rows, machine.reads))


CLASSIFIERS = {
    "lda": Classifier("LDA", "linear:lda", "linear discriminant analysis with shrinkage"),
    "svm": Classifier(
        "Linear SVM",
        "svm:linear_svm",
        "a linear one-against-one support vector machine",
        short="SVM",
        grid=tuple(10.0**power for power in range(-6, 2)),
        seconds=_margins,
    ),
    "blend": Classifier(
        "LDA + ridge",
        "linear:blend",
        "a blend of linear discriminant analysis and ridge regression",
        short="Blend",
        seconds=lambda *size: 2 * _solving(*size),
    ),
    "logistic": Classifier(
        "Logistic",
        "logistic:logistic",
        "logistic regression",
        seconds=lambda *size: 3 * _solving(*size),
    ),
    "rbf-svm": Classifier(
        "RBF SVM",
        "svm:rbf_svm",
        "a support vector machine with a radial kernel",
        short="RBF",
        grid=(0.1, 1.0, 10.0, 100.0),
        seconds=_margins,
        most_rows=20_000,
    ),
    "1nn": Classifier("1-NN", "linear:nearest", "the nearest neighbour", seconds=lambda *_: 1e-3),
    "bayes": Classifier(
        "Naive Bayes",
        "bayes:naive_bayes",
        "naive Bayes with kernel densities",
        short="Bayes",
        seconds=lambda rows, columns, _: 3e-8 * rows * columns,
        stage=1,
    ),
    "tree": Classifier("Tree", "trees:tree", "a decision tree", seconds=_tree, stage=2),
    "forest": Classifier(
        "Forest",
        "trees:forest",
        "a random forest ({trees:,} trees, leaves of at least {leaf})",
        seconds=_forest,
        stage=3,
        threaded=True,
    ),
}
