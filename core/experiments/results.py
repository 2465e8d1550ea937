"""Results: held-out predictions, and the scores that follow from them."""

from collections import Counter
from dataclasses import dataclass
from functools import cache, cached_property
from importlib import metadata
from typing import Any

import numpy as np

from tenor.core.learning.calibration import fit_temperature, softmax
from tenor.core.learning.items import Item
from tenor.core.learning.metrics import HEADLINE, METRICS
from tenor.core.learning.recipe import PICK, Cell, Recipe
from tenor.core.learning.scores import Confusion
from tenor.core.learning.uncertainty import Jackknife, mean_recall
from tenor.core.project.records import SPEAKER
from tenor.core.runtime.arrays import Floats, Ints

UNSCORED, WAITING = -1, -2


@cache
def library_versions() -> dict[str, str]:
    names = {"tenor", "av", "imbalanced-learn", "librosa", "numba", "numpy", "onnxruntime"}
    names |= {"opensmile", "scikit-learn", "scipy", "soxr", "torch", "transformers"}
    found = {name: next(iter(metadata.distributions(name=name)), None) for name in sorted(names)}
    return {name: each.version for name, each in found.items() if each}


@dataclass(frozen=True)
class Setup:
    """What the results of one experiment share: the items, with the labels that it saw."""

    recipe: Recipe
    items: list[Item]
    classes: list[str]
    truth: Ints
    units: Ints
    folds: int
    description: str
    notes: list[str]


@dataclass(frozen=True, eq=False)
class Result:
    """One cell's predictions so far.

    Attributes:
        scores: shape (items, classes).
        fold_of: the fold that tested each item; `UNSCORED` if it is predicted but does not
            count; `WAITING` if it has no prediction.
        choices: what was chosen inside each finished fold.
    """

    setup: Setup
    cell: Cell
    scores: Floats
    fold_of: Ints
    choices: tuple[dict[str, Any], ...] = ()

    @classmethod
    def empty(cls, setup: Setup, cell: Cell) -> "Result":
        size = len(setup.items)
        return cls(setup, cell, np.zeros((size, len(setup.classes))), np.full(size, WAITING))

    @property
    def classes(self) -> list[str]:
        return self.setup.classes

    @property
    def folds_done(self) -> int:
        return len(self.choices)

    @property
    def finished(self) -> bool:
        return self.folds_done == self.setup.folds

    @cached_property
    def tested(self) -> Ints:
        return np.flatnonzero(self.fold_of >= 0)

    @cached_property
    def answered(self) -> Ints:
        """The items that have a prediction, scored or not."""
        return np.flatnonzero(self.fold_of != WAITING)

    @cached_property
    def predicted(self) -> Ints:
        return np.asarray(self.scores.argmax(axis=1))

    @cached_property
    def confusion(self) -> Confusion:
        truth = self.setup.truth[self.tested]
        return Confusion.of(truth, self.predicted[self.tested], len(self.classes))

    def score(self, metric: str = HEADLINE) -> float:
        return METRICS[metric].of(self.confusion)

    def chance(self, metric: str = HEADLINE) -> float:
        return METRICS[metric].chance(self.confusion)

    def written(self, metric: str = HEADLINE) -> str:
        return format(self.score(metric), METRICS[metric].form)

    @property
    def uar(self) -> float:
        return self.confusion.uar

    @property
    def accuracy(self) -> float:
        return self.confusion.accuracy

    @property
    def kappa(self) -> float:
        return self.confusion.kappa

    @cached_property
    def jackknives(self) -> dict[str, Jackknife | None]:
        """Of each metric that ranks results. With one speaker there are none."""
        truth, units = self.setup.truth[self.tested], self.setup.units[self.tested]
        right = self.predicted[self.tested] == truth
        strata = {name: each.strata(truth) for name, each in METRICS.items() if each.strata}
        return {name: mean_recall(right, own, units) for name, own in strata.items()}

    def interval_of(self, metric: str) -> tuple[float, float] | None:
        """Return the 95% interval of a score, over speakers."""
        found = self.jackknives[metric]
        return found.interval() if found else None

    @property
    def interval(self) -> tuple[float, float] | None:
        return self.interval_of(HEADLINE)

    @cached_property
    def temperature(self) -> float:
        return fit_temperature(self.scores[self.tested], self.setup.truth[self.tested])

    @cached_property
    def probabilities(self) -> Floats:
        return softmax(self.scores, self.temperature)

    def items_in(self, true: int, predicted: int) -> list[int]:
        """List the items in one cell of the confusion matrix, the surest first."""
        at = self.tested
        found = at[(self.setup.truth[at] == true) & (self.predicted[at] == predicted)]
        return sorted(found.tolist(), key=lambda i: -self.probabilities[i, predicted])

    def chosen(self) -> Counter[Cell]:
        """For `PICK`, count the folds that each cell won."""
        return Counter(Cell(**each["chosen"]) for each in self.choices if self.cell == PICK)

    def summary(self) -> dict[str, Any]:
        matrix = self.confusion
        return {
            **self.cell._asdict(),
            "target": self.setup.recipe.target,
            "split": self.setup.recipe.split,
            "speaker_norm": self.setup.recipe.speaker_norm,
            **{name: self.score(name) for name in METRICS},
            "uar_interval": list(self.interval) if self.interval else None,
            "chance": matrix.chance,
            "majority": matrix.majority,
            "classes": self.classes,
            "confusion": matrix.counts.tolist(),
            "precision": matrix.precision.tolist(),
            "recall": matrix.recall.tolist(),
            "items": matrix.total,
            "folds": self.setup.folds,
            "held_out": self.setup.description,
            "choices": list(self.choices),
            "notes": self.setup.notes,
        }

    def predictions(self) -> list[dict[str, Any]]:
        """List each predicted item. `fold` counts from 1, and is None where it is not scored."""
        return [
            {
                "item": self.setup.items[i].name,
                "speaker": self.setup.items[i].value(SPEAKER) or None,
                "fold": int(self.fold_of[i]) + 1 or None,
                "label": self.setup.items[i].label or None,
                "predicted": self.classes[self.predicted[i]],
                "confidence": round(float(self.probabilities[i].max()), 4),
            }
            for i in self.answered
        ]
