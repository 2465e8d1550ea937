"""An experiment: a recipe run on a corpus, fold by fold."""

from collections.abc import Generator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import groupby
from typing import Any

import numpy as np

from tenor.core.arrays import Floats, Ints
from tenor.core.errors import Skipped, TenorError
from tenor.core.features.extraction import Resources
from tenor.core.features.sets import sets_in, sound_sets
from tenor.core.features.spec import TextSet
from tenor.core.formats.importing import SYNTHETIC_NOTE
from tenor.core.learning.checks import checked_plan, completed, obstacle
from tenor.core.learning.classifiers.table import FITTERS, MOST_RBF_ROWS
from tenor.core.learning.dataset import Dataset
from tenor.core.learning.fitting import Fitted, Fitter
from tenor.core.learning.fold import Study, Training
from tenor.core.learning.items import items_of
from tenor.core.learning.recipe import Cell, Recipe
from tenor.core.learning.results import UNSCORED, Evaluation, Result, Setup
from tenor.core.learning.splits import Fold
from tenor.core.project.records import Corpus
from tenor.core.work import blas_threads, cores, in_parallel

_PARALLEL_BYTES = 600 * 2**20

_Task = tuple[list[Cell], int]
"""Cells that share a fold's work, and that fold's number or `UNSCORED`."""


class Experiment:
    """Making one is quick, and raises `TenorError` if it could not be run."""

    def __init__(self, corpus: Corpus, recipe: Recipe, resources: Resources | None = None) -> None:
        self.corpus, self.resources = corpus, resources or Resources()
        self.recipe = recipe = completed(recipe, corpus)
        self.cells = recipe.cells()
        self.sets = sets_in(*recipe.features)
        self.skipped = [Skipped(each.file, each.reason) for each in corpus.problems]
        self.results: dict[Cell, Result] = {}
        self._cores = cores(self.resources.jobs)
        self._items = items_of(corpus, recipe.target, whose=recipe.labels, words=recipe.transcript)
        for spec in self.sets:
            if reason := obstacle(spec, self._items):
                raise TenorError(reason)
        _, y, self.plan = checked_plan(corpus, recipe, self._items, [()] * len(self._items))
        self._check_size(np.ones(len(y), np.intp), y)

    def _check_size(self, rows: Ints, y: Ints) -> None:
        if "rbf-svm" in self.recipe.classifier and rows[y >= 0].sum() > MOST_RBF_ROWS:
            raise TenorError(f"rbf-svm takes at most {MOST_RBF_ROWS:,} rows. Use lda or logistic.")

    @cached_property
    def study(self) -> Study:
        """Extract the features, then split the items that could be read."""
        recipe = self.recipe
        dataset, unread = Dataset.extract(
            self.corpus,
            self._items,
            sound_sets(self.sets),
            recipe.preparation,
            self.resources,
            recipe.speaker_norm,
        )
        self.skipped += unread
        try:
            classes, y, plan = checked_plan(self.corpus, recipe, dataset.items, dataset.sounds)
        except TenorError as error:
            if not unread:
                raise
            first = f"{unread[0].file}: {unread[0].reason}"
            raise TenorError(f"{error} {len(unread)} could not be read, such as {first}.") from None
        for aggregate in recipe.aggregate:
            self._check_size(dataset.counts(aggregate), y)
        return Study(dataset, y, classes, plan, recipe)

    @cached_property
    def setup(self) -> Setup:
        study, plan = self.study, self.study.plan
        notes = [SYNTHETIC_NOTE] * self.corpus.synthetic + plan.notes
        if any(isinstance(spec, TextSet) for spec in self.sets) and "" in study.dataset.texts:
            notes.append(f"{study.dataset.texts.count('')} items have no transcript.")
        return Setup(
            recipe=self.recipe,
            items=study.dataset.items,
            classes=study.classes,
            truth=study.y,
            units=plan.units,
            folds=len(plan.folds),
            description=plan.description,
            notes=notes,
        )

    def run(self) -> Generator[Result]:
        """Yield a cell's result each time that it grows by a fold. Cheap cells come first."""
        setup, progress = self.setup, self.resources.progress
        numbers = [*range(setup.folds), *[UNSCORED] * bool((self.study.y < 0).any())]
        waiting = [c for c in self.cells if not (c in self.results and self.results[c].finished)]
        waiting.sort(key=lambda cell: FITTERS[cell.classifier].cost)
        done, total = 0, len(waiting) * len(numbers)

        def check() -> None:
            progress("Cross-validating", done, total)

        for cost, group in groupby(waiting, lambda cell: FITTERS[cell.classifier].cost):
            cells = list(group)
            self.results |= {cell: Result.empty(setup, cell) for cell in cells}
            batches = [[cell] for cell in cells] if cost else [cells]
            tasks = [(batch, number) for batch in batches for number in numbers]
            workers = min(self._workers(cells), len(tasks))

            def work(task: _Task, workers: int = workers) -> list[tuple[Floats, dict[str, Any]]]:
                fold = self._fold(task[1])
                fitter = Fitter(Training(self.study, fold, check, self._cores // workers))
                fitted = (fitter.fit(cell) for cell in task[0])
                return [(fitter.scores(each, fold.test), _choices(each)) for each in fitted]

            with blas_threads(self._cores // workers):
                for (batch, number), found in zip(
                    tasks, in_parallel(work, tasks, workers), strict=True
                ):
                    for cell, (scores, choices) in zip(batch, found, strict=True):
                        done += 1
                        yield self._grown(cell, number, scores, choices)
        check()

    def _workers(self, cells: Sequence[Cell]) -> int:
        """Run folds side by side while they are small. A forest spreads its trees instead."""
        if cells[0].classifier == "forest":
            return 1
        rows = max(int(self.study.dataset.counts(cell.aggregate).sum()) for cell in cells)
        width = sum(getattr(spec, "size", 5000) + 3 * min(rows, 8000) for spec in self.sets)
        return max(min(self._cores, _PARALLEL_BYTES // (8 * rows * width)), 1)

    def _fold(self, number: int) -> Fold:
        y = self.study.y
        if number == UNSCORED:
            return Fold(np.flatnonzero(y >= 0), np.flatnonzero(y < 0))
        return self.study.plan.folds[number]

    def _grown(self, cell: Cell, number: int, scores: Floats, choices: dict[str, Any]) -> Result:
        old, test = self.results[cell], self._fold(number).test
        new = replace(
            old,
            scores=old.scores.copy(),
            fold_of=old.fold_of.copy(),
            choices=old.choices if number == UNSCORED else (*old.choices, choices),
        )
        new.scores[test], new.fold_of[test] = scores, number
        self.results[cell] = new
        return new

    def evaluate(self) -> Evaluation:
        """Run every cell that has not finished."""
        for _ in self.run():
            pass
        return Evaluation([self.results[cell] for cell in self.cells], self.skipped)

    def fit_all(self, cell: Cell) -> Fitted:
        """Fit a cell on every labelled item."""
        fold = Fold(np.flatnonzero(self.study.y >= 0), np.zeros(0, np.intp))

        def check() -> None:
            self.resources.progress("Training on all items", 0, 0)

        with blas_threads(self._cores):
            return Fitter(Training(self.study, fold, check, self._cores)).fit(cell)


def _choices(fitted: Fitted) -> dict[str, Any]:
    choices: dict[str, Any] = {}
    if len(FITTERS[fitted.cell.classifier].grid) > 1:
        cs = [member.c for member in fitted.members]
        choices["c"] = cs if cs[1:] else cs[0]
    if fitted.cell.fusion == "weighted":
        choices["weights"] = dict(fitted.members[0].prepared.inputs.sets)
    return choices
