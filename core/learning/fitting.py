"""Fit one cell on one fold. Every choice that it needs is made on the fold's inner folds."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from tenor.core.errors import TenorError
from tenor.core.features.sets import set_named, sets_in
from tenor.core.learning.calibration import fit_temperature, softmax
from tenor.core.learning.choices import BY_CHUNK, LATE
from tenor.core.learning.classifiers.machines import Machine, Settings
from tenor.core.learning.classifiers.table import CLASSIFIERS
from tenor.core.learning.fold import Inputs, Prepared, Training
from tenor.core.learning.fusion import earned_shares, joined, weights_for
from tenor.core.learning.metrics import HEADLINE, METRICS
from tenor.core.learning.recipe import Cell
from tenor.core.learning.reduction import Reduction
from tenor.core.learning.scores import Confusion
from tenor.core.learning.space import Block, Space
from tenor.core.runtime.arrays import Floats, Ints

Tested = tuple[Floats, dict[str, Any]]
"""The scores of a fold's test items, and what was chosen on the way to them."""


class Trial(NamedTuple):
    """A classifier on the inner folds, at its best C: the held-out scores and their truth."""

    c: float
    scores: Floats
    truth: Ints

    @property
    def score(self) -> float:
        predicted, classes = self.scores.argmax(axis=1), self.scores.shape[1]
        return METRICS[HEADLINE].of(Confusion.of(self.truth, predicted, classes))

    @property
    def temperature(self) -> float:
        return fit_temperature(self.scores, self.truth)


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

    def choices(self) -> dict[str, Any]:
        choices: dict[str, Any] = {}
        if len(CLASSIFIERS[self.cell.classifier].grid) > 1:
            cs = [member.c for member in self.members]
            choices["c"] = cs if cs[1:] else cs[0]
        if self.cell.fusion == "weighted":
            choices["weights"] = dict(self.members[0].prepared.inputs.sets)
        return choices


class Fitter:
    def __init__(self, training: Training) -> None:
        self.training = training
        self._recipe = recipe = training.study.recipe
        self._settings = Settings(recipe.seed, recipe.trees, recipe.leaf, training.cores)
        self._trials: dict[tuple[Inputs, str, str], Trial] = {}
        self._tested: dict[Cell, Tested] = {}

    def fit(self, cell: Cell) -> Fitted:
        late = cell.fusion in LATE
        members = []
        for inputs in self._singles(cell) if late else [self._early(cell)]:
            grid = self._grid(cell.classifier)
            c = self.trial(inputs, cell).c if grid[1:] else grid[0]
            prepared = self._prepare(inputs, cell, self.training.fold.train)
            machine = CLASSIFIERS[cell.classifier].fit(prepared.sample, [c], self._settings)[0]
            heat = self.trial(inputs, cell).temperature if late else 1.0
            members.append(Member(prepared, machine, c, heat))
        return Fitted(cell, members)

    def scores(self, fitted: Fitted, items: Ints) -> Floats:
        each = [self.training.scores(m.prepared, [m.machine], items)[0] for m in fitted.members]
        if fitted.cell.fusion not in LATE:
            return each[0]
        chances = [softmax(s, m.temperature) for s, m in zip(each, fitted.members, strict=True)]
        return joined(chances, fitted.cell.fusion)

    def test(self, cell: Cell) -> Tested:
        """Fit a cell, and score the fold's test items."""
        if cell not in self._tested:
            if self._adds_up(cell):
                self._tested[cell] = self._added(cell), {}
            else:
                fitted = self.fit(cell)
                self._tested[cell] = self.scores(fitted, self.training.fold.test), fitted.choices()
        return self._tested[cell]

    def _adds_up(self, cell: Cell) -> bool:
        """Naive Bayes on concatenated sets is the sum of their log-likelihoods."""
        plain = self._recipe.reduce == "none" and self._recipe.balance != "smote"
        fused = cell.fusion == "concat" and len(sets_in(cell.features)) > 1
        return cell.classifier == "bayes" and plain and fused and cell.aggregate not in BY_CHUNK

    def _added(self, cell: Cell) -> Floats:
        singles = self._singles(cell)
        prepared = self.training.prepare(singles[0], self.training.fold.train)
        alone = [cell._replace(features=inputs.sets[0][0]) for inputs in singles]
        scores: Floats = np.sum([self.test(each)[0] for each in alone], axis=0)
        scores[:, prepared.labels] -= (len(alone) - 1) * np.log(prepared.sample.priors)
        return scores

    def winner(self, cells: Sequence[Cell]) -> tuple[Cell, Trial]:
        """Choose the best inner score. A cautious pick needs a clear lead over the first cell."""
        trials = {}
        for cell in cells:
            with suppress(TenorError):
                trials[cell] = self._inner(cell)
        if not trials:
            raise TenorError("None of the methods to choose from could run.")
        first, best = next(iter(trials)), max(trials, key=lambda cell: trials[cell].score)
        if self._recipe.pick == "cautious" and not clearly_beats(trials[best], trials[first]):
            best = first
        return best, trials[best]

    def test_winner(self, cells: Sequence[Cell]) -> Tested:
        """The scores are log probabilities, as each fold's winner has a scale of its own."""
        cell, trial = self.winner(cells)
        scores, choices = self.test(cell)
        gaps = (scores - scores.max(axis=1, keepdims=True)) / trial.temperature
        logs = gaps - np.log(np.exp(gaps).sum(axis=1, keepdims=True))
        return logs, {"chosen": cell._asdict(), **choices}

    def _inner(self, cell: Cell) -> Trial:
        if cell.fusion not in LATE:
            return self.trial(self._early(cell), cell)
        trials = [self.trial(inputs, cell) for inputs in self._singles(cell)]
        chances = [softmax(each.scores, each.temperature) for each in trials]
        return trials[0]._replace(scores=joined(chances, cell.fusion))

    def _grid(self, classifier: str) -> tuple[float, ...]:
        return (self._recipe.c,) if self._recipe.c else CLASSIFIERS[classifier].grid

    def _prepare(self, inputs: Inputs, cell: Cell, items: Ints) -> Prepared:
        prepared = self.training.prepare(inputs, items)
        if cell.layers == "all":
            return prepared
        blocks: list[Block] = []
        kept = []
        for (name, _), each in zip(inputs.sets, prepared.encoded, strict=True):
            columns = np.arange(each.block.values.shape[1])
            spec = set_named(name)
            kept.append(columns % (spec.size or 1) >= spec.lower_columns)
            blocks.append(each.block.narrowed(kept[-1]))
        sample = replace(prepared.sample, space=Space(blocks, [w for _, w in inputs.sets]))
        keep = Reduction(np.flatnonzero(np.concatenate(kept)))
        return replace(prepared, reduction=keep, sample=sample)

    def trial(self, inputs: Inputs, cell: Cell) -> Trial:
        """Run a cell's classifier on these inputs, over the inner folds."""
        if not any(set_named(name).lower_columns for name, _ in inputs.sets):
            cell = cell._replace(layers="all")
        key = inputs, cell.classifier, cell.layers
        if key not in self._trials:
            training, grid = self.training, self._grid(cell.classifier)
            held_out = []
            for fold in training.inner:
                prepared = self._prepare(inputs, cell, fold.train)
                machines = CLASSIFIERS[cell.classifier].fit(prepared.sample, grid, self._settings)
                held_out.append(training.scores(prepared, machines, fold.test))
            if held_out:
                truth = np.concatenate([training.study.y[fold.test] for fold in training.inner])
                each = zip(grid, np.concatenate(held_out, axis=1), strict=True)
                best = max((Trial(c, scores, truth) for c, scores in each), key=lambda t: t.score)
            else:
                nothing = np.zeros((0, len(training.study.classes)))
                best = Trial(grid[len(grid) // 2], nothing, np.zeros(0, np.intp))
            self._trials[key] = best
        return self._trials[key]

    def _singles(self, cell: Cell) -> list[Inputs]:
        return [Inputs(((spec.name, 1.0),), cell.aggregate) for spec in sets_in(cell.features)]

    def _early(self, cell: Cell) -> Inputs:
        names = [spec.name for spec in sets_in(cell.features)]
        if cell.fusion == "concat":
            return Inputs(tuple((name, 1.0) for name in names), cell.aggregate)
        blocks = (self.training.encoded(name, cell.aggregate).block for name in names)
        widths = [block.values.shape[1] for block in blocks]

        def shared(shares: Sequence[float]) -> Inputs:
            weights = zip(names, weights_for(shares, widths), strict=True)
            return Inputs(tuple((name, w) for name, w in weights if w), cell.aggregate)

        equal = shared([1 / len(names)] * len(names))
        if cell.fusion == "balanced":
            return equal
        # Searching for the best weights would mostly find noise, so they follow from each set's
        # own score. They stand unless the best set alone is better, or equal shares clearly are.
        singles = self._singles(cell)
        alone = [self.trial(each, cell).score for each in singles]
        best = shared(earned_shares(alone, chance=1 / len(self.training.study.classes)))
        for rival, errors in ((singles[int(np.argmax(alone))], 0), (equal, 2)):
            if clearly_beats(self.trial(rival, cell), self.trial(best, cell), errors):
                best = rival
        return best


def clearly_beats(challenger: Trial, holder: Trial, errors: float = 1) -> bool:
    """Say whether a gain in UAR is over so many standard errors, from the items that differ."""
    truth = holder.truth
    differ = (challenger.scores.argmax(axis=1) == truth) != (holder.scores.argmax(axis=1) == truth)
    counts = np.bincount(truth)
    error = np.sqrt(np.sum(1 / counts[truth[differ]] ** 2)) / max(np.count_nonzero(counts), 1)
    return bool(challenger.score - holder.score > errors * error)
