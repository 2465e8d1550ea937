"""One training fold: all that is fitted on its items, and shared by the cells that run on it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from tenor.core.errors import TenorError
from tenor.core.features.fits import Fit, steadied
from tenor.core.features.sets import set_named, sets_in
from tenor.core.features.spec import EncodedSet, Encoder, FitContext, FrameSet
from tenor.core.learning.algebra import blocks
from tenor.core.learning.balancing import balanced
from tenor.core.learning.choices import BY_CHUNK
from tenor.core.learning.classifiers.machines import Machine
from tenor.core.learning.dataset import Dataset, pooled
from tenor.core.learning.recipe import Recipe
from tenor.core.learning.reduction import Reduction
from tenor.core.learning.space import Block, Sample, Scaler, Space
from tenor.core.learning.splits import Fold, Plan
from tenor.core.project.records import folded
from tenor.core.runtime.arrays import Floats, Ints, runs
from tenor.core.runtime.work import Check, blas_threads, in_parallel, quiet

_BATCH = 1024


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
    fit: Fit | None

    @property
    def encoder(self) -> Encoder | None:
        return self.fit.encoder if self.fit else None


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

    def __init__(self, study: Study, fold: Fold, check: Check, cores: int = 1) -> None:
        self.study, self.fold, self.check, self.cores = study, fold, check, cores
        self._order = np.concatenate([fold.train, fold.test])
        self._place = np.full(len(study.y), -1)
        self._place[self._order] = np.arange(len(self._order))
        self._encoded: dict[tuple[str, str, bytes], Encoded] = {}
        self._space: tuple[Inputs, list[Block], Space] | None = None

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

    def _fit(self, spec: EncodedSet, items: Ints) -> Fit:
        study, fit = self.study, self.study.dataset.fit
        progress = study.dataset.resources.progress
        # Where there are many folds, their count says more than the steps of each fit.
        alone = progress is not quiet and (len(study.plan.folds) == 1 or not len(self.fold.test))
        report = steadied(progress) if alone else lambda *_: self.check()
        job = FitContext(study.y[items], study.recipe.seed, report)
        if isinstance(spec, FrameSet) and not spec.parts and self.cores > 1:
            # A fit takes one core, so the others fit the next sets that read the same frames.
            asked = (s for s in sets_in(*study.recipe.features) if isinstance(s, FrameSet))
            kin = [s for s in asked if s.source == spec.source and not s.parts]
            at = kin.index(spec) // self.cores * self.cores if spec in kin else len(kin)
            with blas_threads(1):
                together = kin[at : at + self.cores]
                list(in_parallel(lambda each: fit(each, items, job), together, self.cores))
        return fit(spec, items, job, self.cores)

    def encoded(self, name: str, aggregate: str, items: Ints | None = None) -> Encoded:
        """Fit a set and its scaler on the training items, and apply them to the fold's.

        A supervised set is fitted on `items` alone, if they are given.
        """
        spec, data = set_named(name), self.study.dataset
        if aggregate in BY_CHUNK or spec.reads == "text":
            aggregate = BY_CHUNK[0] if aggregate in BY_CHUNK else "mean"
        if items is None or not spec.supervised:
            items = self.fold.train
        if (key := (name, aggregate, items.tobytes())) not in self._encoded:
            self.check()
            self._refuse_target_in(name)
            fit = self._fit(spec, items) if isinstance(spec, EncodedSet) else None
            rows = data.fitted_rows(fit, aggregate) if fit else data.rows(name, aggregate)
            counts = data.counts(aggregate)
            values = rows[runs((np.cumsum(counts) - counts)[self._order], counts[self._order])]
            train = int(counts[self.fold.train].sum())
            scaler = Scaler.standardise(values, train)
            # Only the state is needed from here on, and the rows of `words` are large.
            fit = fit and replace(fit, values=values[:0])
            self._encoded[key] = Encoded(Block(values, train, self.check), scaler, fit)
        return self._encoded[key]

    def _refuse_target_in(self, name: str) -> None:
        target = self.study.recipe.target
        if folded(target) in map(folded, self.study.dataset.table_columns.get(name, ())):
            raise TenorError(f"{name} has the target, {target}, among its columns. Remove it.")

    def prepare(self, inputs: Inputs, items: Ints) -> Prepared:
        """Fit all that reads labels on `items`: the fold's training items, or an inner fold's."""
        self.check()
        recipe = self.study.recipe
        encoded = [self.encoded(name, inputs.aggregate, items) for name, _ in inputs.sets]
        parts = [each.block for each in encoded]
        if not self._space or self._space[:2] != (inputs, parts):
            self._space = inputs, parts, Space(parts, [weight for _, weight in inputs.sets])
        space = self._space[2]
        labels, y = np.unique(self.study.y[items], return_inverse=True)
        y = np.repeat(y, self.study.dataset.counts(inputs.aggregate)[items])
        sample = Sample(space, self._rows(items, inputs.aggregate), y, self.check)
        reduction = None
        if recipe.reduce != "none":
            reduction = Reduction.fit(sample, recipe.reduce)
            reduced = Space([Block(reduction.apply(space.values()), space.train, self.check)], [1])
            sample = Sample(reduced, sample.rows, y, self.check)
        sample = balanced(sample, recipe.balance, recipe.seed)
        return Prepared(inputs, encoded, reduction, sample, labels)

    def scores(self, prepared: Prepared, machines: Sequence[Machine], items: Ints) -> list[Floats]:
        """Return each machine's scores, shape (items, classes). An unseen class gets -inf."""
        aggregate = prepared.inputs.aggregate
        rows = self._rows(items, aggregate)
        scores = np.full((len(machines), len(rows), len(self.study.classes)), -np.inf)
        reads = machines[0].reads
        for part in blocks(len(rows), _BATCH if reads == "values" else _BATCH // 4):
            self.check()
            view = prepared.sample.view(rows[part], reads)
            for machine, own in zip(machines, scores, strict=True):
                own[part, prepared.labels] = machine.scores(view)
        counts = self.study.dataset.counts(aggregate)[items]
        return [pooled(own, counts, aggregate) for own in scores]
