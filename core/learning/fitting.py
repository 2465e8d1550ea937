"""Fit one cell on one fold. Every choice that it needs is made on the fold's inner folds."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from tenor.core.arrays import Floats, Ints
from tenor.core.features.sets import sets_in
from tenor.core.learning.calibration import fit_temperature, softmax
from tenor.core.learning.choices import LATE
from tenor.core.learning.classifiers.machines import Machine, Settings
from tenor.core.learning.classifiers.table import FITTERS
from tenor.core.learning.fold import Inputs, Prepared, Training
from tenor.core.learning.fusion import joined, weights_for
from tenor.core.learning.recipe import Cell
from tenor.core.learning.scores import Confusion

_OTHERS_SHARES = (0.1, 0.25, 0.5)


class Trial(NamedTuple):
    """A classifier on the inner folds, at its best C: the held-out scores and their truth."""

    c: float
    scores: Floats
    truth: Ints

    @property
    def uar(self) -> float:
        return Confusion.of(self.truth, self.scores.argmax(axis=1), self.scores.shape[1]).uar


class Member(NamedTuple):
    """One fitted classifier. Late fusion has one for each set, each with its temperature."""

    prepared: Prepared
    machine: Machine
    c: float
    temperature: float = 1.0


@dataclass(frozen=True)
class Fitted:
    cell: Cell
    members: list[Member]


class Fitter:
    def __init__(self, training: Training) -> None:
        self.training = training
        recipe = training.study.recipe
        self._settings = Settings(recipe.seed, recipe.trees, recipe.leaf, training.cores)
        self._trials: dict[tuple[Inputs, str], Trial] = {}

    def fit(self, cell: Cell) -> Fitted:
        late = cell.fusion in LATE
        members = []
        for inputs in self._singles(cell) if late else [self._early(cell)]:
            grid = self._grid(cell.classifier)
            c = self.trial(inputs, cell.classifier).c if grid[1:] else grid[0]
            prepared = self.training.prepare(inputs, self.training.fold.train)
            machine = FITTERS[cell.classifier].fit(prepared.sample, [c], self._settings)[0]
            heat = fit_temperature(*self.trial(inputs, cell.classifier)[1:]) if late else 1.0
            members.append(Member(prepared, machine, c, heat))
        return Fitted(cell, members)

    def scores(self, fitted: Fitted, items: Ints) -> Floats:
        each = [self.training.scores(m.prepared, [m.machine], items)[0] for m in fitted.members]
        if fitted.cell.fusion not in LATE:
            return each[0]
        chances = [softmax(s, m.temperature) for s, m in zip(each, fitted.members, strict=True)]
        return joined(chances, fitted.cell.fusion)

    def _grid(self, classifier: str) -> tuple[float, ...]:
        fixed = self.training.study.recipe.c
        return (fixed,) if fixed else FITTERS[classifier].grid

    def trial(self, inputs: Inputs, classifier: str) -> Trial:
        if (inputs, classifier) not in self._trials:
            training, grid = self.training, self._grid(classifier)
            held_out = []
            for fold in training.inner:
                prepared = training.prepare(inputs, fold.train)
                machines = FITTERS[classifier].fit(prepared.sample, grid, self._settings)
                held_out.append(training.scores(prepared, machines, fold.test))
            if held_out:
                truth = np.concatenate([training.study.y[fold.test] for fold in training.inner])
                each = zip(grid, np.concatenate(held_out, axis=1), strict=True)
                best = max((Trial(c, scores, truth) for c, scores in each), key=lambda t: t.uar)
            else:
                nothing = np.zeros((0, len(training.study.classes)))
                best = Trial(grid[len(grid) // 2], nothing, np.zeros(0, np.intp))
            self._trials[inputs, classifier] = best
        return self._trials[inputs, classifier]

    def _singles(self, cell: Cell) -> list[Inputs]:
        return [Inputs(((spec.name, 1.0),), cell.aggregate) for spec in sets_in(cell.features)]

    def _early(self, cell: Cell) -> Inputs:
        names = [spec.name for spec in sets_in(cell.features)]
        if cell.fusion == "concat":
            return Inputs(tuple((name, 1.0) for name in names), cell.aggregate)
        widths = [self.training.encoded(n, cell.aggregate).block.values.shape[1] for n in names]

        def shared(shares: list[float]) -> Inputs:
            weights = zip(names, weights_for(shares, widths), strict=True)
            return Inputs(tuple(weights), cell.aggregate)

        if cell.fusion == "balanced":
            return shared([1 / len(names)] * len(names))
        # The best single set stands, unless some blend with the others clearly beats it.
        singles = self._singles(cell)
        trials = [self.trial(inputs, cell.classifier) for inputs in singles]
        lead = int(np.argmax([trial.uar for trial in trials]))
        blends = [
            shared([1 - s if i == lead else s / (len(names) - 1) for i in range(len(names))])
            for s in _OTHERS_SHARES
        ]
        best = max(blends, key=lambda inputs: self.trial(inputs, cell.classifier).uar)
        return (
            best
            if clearly_beats(self.trial(best, cell.classifier), trials[lead])
            else singles[lead]
        )


def clearly_beats(challenger: Trial, holder: Trial) -> bool:
    """Say whether a gain in UAR is over its standard error, taken from the items that differ."""
    truth = holder.truth
    differ = (challenger.scores.argmax(axis=1) == truth) != (holder.scores.argmax(axis=1) == truth)
    counts = np.bincount(truth)
    error = np.sqrt(np.sum(1 / counts[truth[differ]] ** 2)) / max(np.count_nonzero(counts), 1)
    return bool(challenger.uar - holder.uar > error)
