"""An experiment: a recipe run on a corpus, fold by fold."""

from collections.abc import Generator, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from tenor.core.errors import Skipped, TenorError
from tenor.core.experiments.checks import checked_plan, completed, obstacle
from tenor.core.experiments.results import UNSCORED, Result, Setup
from tenor.core.experiments.schedule import Stage, batches, stage_of
from tenor.core.features.extraction import Resources
from tenor.core.features.sets import sets_in, sound_sets
from tenor.core.formats.importing import SYNTHETIC_NOTE
from tenor.core.learning.classifiers.table import CLASSIFIERS
from tenor.core.learning.dataset import Dataset
from tenor.core.learning.fitting import Fitted, Fitter, Tested
from tenor.core.learning.fold import Study, Training
from tenor.core.learning.items import items_of
from tenor.core.learning.recipe import PICK, Cell, Recipe
from tenor.core.learning.splits import Fold
from tenor.core.project.records import Corpus
from tenor.core.runtime.arrays import Ints
from tenor.core.runtime.work import Check, blas_threads, cores, in_parallel

_PARALLEL_BYTES = 600 * 2**20

_Task = tuple[list[Cell], int]
"""Cells that share a fold's work, and that fold's number or `UNSCORED`."""


def _tested(
    study: Study, fold: Fold, cells: list[Cell], candidates: list[Cell], threads: int, check: Check
) -> list[Tested | TenorError]:
    """Run cells on one fold, here or on a cluster's worker."""
    fitter = Fitter(Training(study, fold, check, threads))
    found: list[Tested | TenorError] = []
    for cell in cells:
        try:
            found.append(fitter.test_winner(candidates) if cell == PICK else fitter.test(cell))
        except TenorError as error:
            found.append(error)
    return found


class Experiment:
    """Making one is quick, and raises `TenorError` if it could not be run.

    Args:
        cells: the ones to score, where that is not all the recipe's combinations.
        notes: what a reader should know of how the corpus was made.

    Attributes:
        candidates: the cells that `PICK` chooses from.
        failed: why each cell that broke down in some fold did so.
    """

    def __init__(
        self,
        corpus: Corpus,
        recipe: Recipe,
        resources: Resources | None = None,
        cells: Sequence[Cell] = (),
        notes: Sequence[str] = (),
    ) -> None:
        self.corpus, self.resources = corpus, resources or Resources()
        self.recipe = recipe = completed(recipe, corpus)
        self.candidates = list(cells or recipe.cells())
        self.cells = [PICK] * (recipe.pick != "none") + self.candidates
        self.notes = [*[SYNTHETIC_NOTE] * corpus.synthetic, *notes]
        self.failed: dict[Cell, str] = {}
        self.sets = sets_in(*recipe.features)
        self.skipped = [Skipped(each.file, each.reason) for each in corpus.problems]
        self.results: dict[Cell, Result] = {}
        self._cores = cores(self.resources.jobs)
        self.items = items_of(corpus, recipe.target, whose=recipe.labels, words=recipe.transcript)
        for spec in self.sets:
            if reason := obstacle(spec, self.items):
                raise TenorError(reason)
        _, self.y, self.plan = checked_plan(corpus, recipe, self.items, [()] * len(self.items))
        self._check_size(np.ones(len(self.y), np.intp), self.y)

    def _check_size(self, rows: Ints, y: Ints) -> None:
        for name in self.recipe.classifier:
            if rows[y >= 0].sum() > (most := CLASSIFIERS[name].most_rows):
                raise TenorError(f"{name} takes at most {most:,} rows. Use lda or logistic.")

    @cached_property
    def study(self) -> Study:
        """Extract the features, then split the items that could be read."""
        recipe = self.recipe
        dataset, unread = Dataset.extract(
            self.corpus,
            self.items,
            sound_sets(self.sets),
            recipe.preparation,
            self.resources,
            recipe.speaker_norm,
        )
        self.skipped = list(dict.fromkeys([*self.skipped, *unread]))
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
        notes = self.notes + plan.notes
        if any(spec.reads == "text" for spec in self.sets) and "" in study.dataset.texts:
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

    def release(self) -> None:
        """Free the features. They are read again if they are needed."""
        vars(self).pop("study", None)

    def stage(self, cell: Cell) -> Stage:
        return max(map(stage_of, self.candidates)) if cell == PICK else stage_of(cell)

    def waiting(self) -> list[Cell]:
        done = {cell for cell, result in self.results.items() if result.finished}
        return [cell for cell in self.cells if cell not in done and cell not in self.failed]

    def run(self, cells: Sequence[Cell] = (), report: Check | None = None) -> Generator[Result]:
        """Yield a cell's result each time that it grows by a fold. Cheap cells come first.

        A run that was stopped carries on from the folds that it had finished.

        Args:
            cells: run only these.
            report: called now and then, in place of this experiment's own count of folds.
        """
        setup = self.setup
        waiting = [cell for cell in self.waiting() if not cells or cell in cells]
        for cell in waiting:
            self.results.setdefault(cell, Result.empty(setup, cell))

        def count() -> None:
            done = sum(self.results[cell].folds_done for cell in waiting if cell in self.results)
            self.resources.progress("Cross-validating", done, len(waiting) * setup.folds)

        check = report or count
        for stage in sorted(set(map(self.stage, waiting))):
            group = [cell for cell in waiting if self.stage(cell) == stage]
            yield from self._run(self._tasks(group), self._workers(group), check)
        check()

    def _tasks(self, cells: list[Cell]) -> list[_Task]:
        """Unlabelled items are predicted first, so that a finished cell lacks nothing."""
        numbers = [*[UNSCORED] * bool((self.study.y < 0).any()), *range(self.setup.folds)]
        tasks = []
        for batch in batches(cells):
            for number in numbers:
                done = max(number, 0)
                if left := [cell for cell in batch if self.results[cell].folds_done <= done]:
                    tasks.append((left, number))
        return tasks

    def _run(self, tasks: list[_Task], workers: int, check: Check) -> Generator[Result]:
        workers, executor = min(workers, len(tasks)), self.resources.executor
        study, each_has = executor.share(self.study), self._cores // workers

        def work(task: _Task) -> list[Tested | TenorError]:
            cells = [cell for cell in task[0] if cell not in self.failed]
            given = study, self._fold(task[1]), cells, self.candidates, each_has
            found = dict(zip(cells, executor.run(_tested, *given, check=check), strict=True))
            return [found.get(cell) or TenorError(self.failed[cell]) for cell in task[0]]

        with blas_threads(each_has):
            results = in_parallel(work, tasks, executor.slots(workers))
            for (cells, number), found in zip(tasks, results, strict=True):
                for cell, each in zip(cells, found, strict=True):
                    if isinstance(each, TenorError):
                        self.failed.setdefault(cell, str(each))
                        self.results.pop(cell, None)
                    elif cell not in self.failed:
                        yield self._grown(cell, number, each)

    def _workers(self, cells: Sequence[Cell]) -> int:
        """Run folds side by side while they are small. A forest spreads its trees instead."""
        cells = self.candidates if PICK in cells else cells
        if all(CLASSIFIERS[cell.classifier].threaded for cell in cells):
            return 1
        rows = max(int(self.study.dataset.counts(cell.aggregate).sum()) for cell in cells)
        width = max(
            sum((spec.size or 5000) + 3 * min(rows, 8000) for spec in sets_in(*features))
            for features in ([cell.features for cell in batch] for batch in batches(cells))
        )
        return max(min(self._cores, _PARALLEL_BYTES // (8 * rows * width)), 1)

    def _fold(self, number: int) -> Fold:
        if number == UNSCORED:
            return replace(self.final(), test=np.flatnonzero(self.study.y < 0))
        return self.study.plan.folds[number]

    def final(self) -> Fold:
        """The items that a saved model trains on."""
        labelled = np.flatnonzero(self.study.y >= 0)
        return replace(self.study.plan.final or Fold(labelled, labelled), test=labelled[:0])

    def _grown(self, cell: Cell, number: int, tested: Tested) -> Result:
        old, test = self.results[cell], self._fold(number).test
        new = replace(
            old,
            scores=old.scores.copy(),
            fold_of=old.fold_of.copy(),
            choices=old.choices if number == UNSCORED else (*old.choices, tested[1]),
        )
        new.scores[test], new.fold_of[test] = tested[0], number
        self.results[cell] = new
        return new

    def evaluate(self) -> list[Result]:
        """Run every cell that has not finished. Raise `TenorError` if one cannot."""
        for _ in self.run():
            pass
        for reason in self.failed.values():
            raise TenorError(reason)
        return [self.results[cell] for cell in self.cells]

    def _final_fitter(self) -> Fitter:
        def check() -> None:
            self.resources.progress("Training on all items", 0, 0)

        return Fitter(Training(self.study, self.final(), check, self._cores))

    def winner(self) -> Cell:
        """Pick the winner on every labelled item, just as each fold did on its own."""
        with blas_threads(self._cores):
            return self._final_fitter().winner(self.candidates)[0]

    def fit_all(self, cell: Cell) -> Fitted:
        """Fit a cell on every labelled item."""
        with blas_threads(self._cores):
            return self._final_fitter().fit(cell)
