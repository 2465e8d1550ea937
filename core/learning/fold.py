"""One training fold: all that is fitted on its items, and shared by the cells that run on it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from tenor.core.arrays import Floats, Ints, runs
from tenor.core.features.sets import FEATURE_SETS
from tenor.core.features.spec import Encoder, Job, TextSet
from tenor.core.learning.balancing import balanced
from tenor.core.learning.choices import BY_CHUNK
from tenor.core.learning.classifiers.machines import Machine
from tenor.core.learning.dataset import Dataset, pooled
from tenor.core.learning.recipe import Recipe
from tenor.core.learning.reduction import Reduction
from tenor.core.learning.space import Block, Sample, Scaler, Space
from tenor.core.learning.splits import Fold, Plan

_BATCH = 256


@dataclass(frozen=True)
class Study:
    """What every fold of an experiment has in common. `y` is -1 for an unlabelled item."""

    dataset: Dataset
    y: Ints
    classes: list[str]
    plan: Plan
    recipe: Recipe


class Inputs(NamedTuple):
    """What one classifier reads: sets by name, each with its weight, at one aggregation."""

    sets: tuple[tuple[str, float], ...]
    aggregate: str


class Encoded(NamedTuple):
    block: Block
    scaler: Scaler
    encoder: Encoder | None


@dataclass(frozen=True)
class Prepared:
    """A sample ready to train on, with all that was fitted on the way to it.

    Attributes:
        labels: the study's class number for each of the sample's.
    """

    inputs: Inputs
    encoded: list[Encoded]
    reduction: Reduction | None
    sample: Sample
    labels: Ints


class Training:
    """Nothing here reads the label of an item outside `fold.train`, or fits on its features."""

    def __init__(self, study: Study, fold: Fold, check: Callable[[], None], cores: int = 1) -> None:
        self.study, self.fold, self.check, self.cores = study, fold, check, cores
        self._order = np.concatenate([fold.train, fold.test])
        self._place = np.full(len(study.y), -1)
        self._place[self._order] = np.arange(len(self._order))
        self._encoded: dict[tuple[str, str], Encoded] = {}
        self._space: tuple[Inputs, Space] | None = None

    @cached_property
    def inner(self) -> Sequence[Fold]:
        """The folds that choices are made on."""
        study = self.study
        folds = self.fold.inner or study.plan.inner(self.fold.train, study.y, study.recipe.seed)
        usable = (f for f in folds if len(np.unique(study.y[f.train])) > 1)
        return list(usable)

    def _rows(self, items: Ints, aggregate: str) -> Ints:
        counts = self.study.dataset.counts(aggregate)[self._order]
        at = self._place[items]
        return runs((np.cumsum(counts) - counts)[at], counts[at])

    def encoded(self, name: str, aggregate: str) -> Encoded:
        """Fit a set and its scaler on the training items, and apply them to the fold's."""
        spec, data = FEATURE_SETS[name], self.study.dataset
        if aggregate in BY_CHUNK or isinstance(spec, TextSet):
            aggregate = BY_CHUNK[0] if aggregate in BY_CHUNK else "mean"
        if (name, aggregate) not in self._encoded:
            self.check()
            counts, encoder = data.counts(aggregate), None
            if isinstance(spec, TextSet):
                encoder = spec.fit([data.texts[i] for i in self.fold.train], Job())
                values = encoder.encode([data.texts[i] for i in self._order])
                values = np.repeat(values, counts[self._order], axis=0)
            else:
                rows = runs((np.cumsum(counts) - counts)[self._order], counts[self._order])
                values = data.rows(name, aggregate)[rows]
            train = int(counts[self.fold.train].sum())
            scaler = Scaler.standardise(values, train)
            self._encoded[name, aggregate] = Encoded(Block(values, train), scaler, encoder)
        return self._encoded[name, aggregate]

    def prepare(self, inputs: Inputs, items: Ints) -> Prepared:
        """Reduce and balance on `items`: the fold's training items, or an inner fold's."""
        self.check()
        recipe = self.study.recipe
        encoded = [self.encoded(name, inputs.aggregate) for name, _ in inputs.sets]
        if not self._space or self._space[0] != inputs:
            self._space = inputs, Space([e.block for e in encoded], [w for _, w in inputs.sets])
        space = self._space[1]
        labels, y = np.unique(self.study.y[items], return_inverse=True)
        y = np.repeat(y, self.study.dataset.counts(inputs.aggregate)[items])
        sample = Sample(space, self._rows(items, inputs.aggregate), y, self.check)
        reduction = None
        if recipe.reduce != "none":
            reduction = Reduction.fit(sample, recipe.reduce)
            reduced = Space([Block(reduction.apply(space.values()), space.train)], [1])
            sample = Sample(reduced, sample.rows, y, self.check)
        sample = balanced(sample, recipe.balance, recipe.seed)
        return Prepared(inputs, encoded, reduction, sample, labels)

    def scores(self, prepared: Prepared, machines: Sequence[Machine], items: Ints) -> list[Floats]:
        """Return each machine's scores, shape (items, classes). An unseen class gets -inf."""
        aggregate = prepared.inputs.aggregate
        rows = self._rows(items, aggregate)
        scores = np.full((len(machines), len(rows), len(self.study.classes)), -np.inf)
        for start in range(0, len(rows), _BATCH):
            self.check()
            view = prepared.sample.view(rows[start : start + _BATCH], machines[0].reads)
            for machine, own in zip(machines, scores, strict=True):
                own[start : start + _BATCH, prepared.labels] = machine.scores(view)
        counts = self.study.dataset.counts(aggregate)[items]
        return [pooled(own, counts, aggregate) for own in scores]
