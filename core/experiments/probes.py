"""Questions about a result that take more training: would more data help, and which bands do?"""

from copy import copy
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from tenor.core.errors import TenorError
from tenor.core.experiments.experiment import Experiment
from tenor.core.features.sets import sets_in
from tenor.core.learning.classifiers.linear import lda
from tenor.core.learning.classifiers.machines import Settings
from tenor.core.learning.fold import Training
from tenor.core.learning.recipe import Cell
from tenor.core.learning.scores import Confusion
from tenor.core.learning.space import Block, Sample, Space
from tenor.core.learning.splits import Fold
from tenor.core.runtime.arrays import Floats, Ints
from tenor.core.runtime.work import blas_threads

SHARES = (0.1, 0.2, 0.35, 0.5, 0.75, 1.0)
RESOLUTIONS = ("20 ms", "200 ms", "11 x 11 mean", "23 x 23 mean")
_BANDS = 16


class Point(NamedTuple):
    """`items` is the mean size of a training fold."""

    items: float
    uar: float
    interval: tuple[float, float] | None


def _thinned(fold: Fold, y: Ints, luck: Floats, share: float) -> Fold:
    """Keep a share of each class. What a smaller share keeps, a larger one keeps too."""
    kept = []
    for label in np.unique(y[fold.train]):
        own = fold.train[y[fold.train] == label]
        kept.append(own[np.argsort(luck[own])][: int(np.ceil(share * len(own)))])
    train = np.sort(np.concatenate(kept))
    inner = (
        Fold(np.intersect1d(f.train, train), np.intersect1d(f.test, train)) for f in fold.inner
    )
    return Fold(train, fold.test, tuple(f for f in inner if f.train.size and f.test.size))


def learning_curve(experiment: Experiment, cell: Cell) -> list[Point]:
    """Score a cell on the same held-out items, with shares of each training fold."""
    study, _ = experiment.study, experiment.setup
    luck = np.random.default_rng(study.recipe.seed).random(len(study.y))
    points = []
    for step, share in enumerate(SHARES):
        folds = [_thinned(fold, study.y, luck, share) for fold in study.plan.folds]
        smaller = copy(experiment)
        smaller.study = replace(study, plan=replace(study.plan, folds=folds))
        smaller.results, smaller.failed = dict(experiment.results) if share == 1 else {}, {}

        def report(step: int = step) -> None:
            experiment.resources.progress("Drawing the learning curve", step, len(SHARES))

        list(smaller.run([cell], report))
        if result := smaller.results.get(cell):
            size = float(np.mean([len(fold.train) for fold in folds]))
            points.append(Point(size, result.uar, result.interval))
    return points


class Bands(NamedTuple):
    """Attributes:
    uars: shape (resolutions, bands): the held-out UAR of LDA on that patch of MRCG alone.
    hertz: the middle frequency of each band.
    """

    uars: Floats
    hertz: Floats
    chance: float


def has_bands(cell: Cell) -> bool:
    return "mrcg" in cell.features.split("+")


def mrcg_bands(experiment: Experiment) -> Bands:
    """Score each resolution of each four channels, with all its deltas and functionals."""
    from tenor.core.features.gammatone import CENTRES, CHANNELS

    if "mrcg" not in [spec.name for spec in experiment.sets]:
        raise TenorError("The picture of bands needs a result that uses mrcg.")
    study, shape = experiment.study, (len(RESOLUTIONS), _BANDS)
    columns = np.arange(sets_in("mrcg")[0].size).reshape(-1, *shape, CHANNELS // _BANDS)
    predicted = np.zeros((*shape, len(study.y)), np.intp)
    for done, fold in enumerate(study.plan.folds):

        def check(done: int = done) -> None:
            experiment.resources.progress("Scoring each band", done, len(study.plan.folds))

        values = Training(study, fold, check).encoded("mrcg", "mean").block.values
        labels, y = np.unique(study.y[fold.train], return_inverse=True)
        with blas_threads(1):
            for row, band in np.ndindex(shape):
                check()
                space = Space([Block(values[:, columns[:, row, band].ravel()], len(y))], [1])
                sample = Sample(space, np.arange(len(y)), y, check, weighted=True)
                machine = lda(sample, [1], Settings())[0]
                view = sample.view(np.arange(len(y), len(values)), machine.reads)
                predicted[row, band, fold.test] = labels[machine.scores(view).argmax(axis=1)]
    at = np.concatenate([fold.test for fold in study.plan.folds])
    each = [
        Confusion.of(study.y[at], own[at], len(study.classes))
        for own in predicted.reshape(-1, len(study.y))
    ]
    uars = np.reshape([confusion.uar for confusion in each], shape)
    return Bands(uars, np.reshape(CENTRES, (_BANDS, -1)).mean(axis=1), each[0].chance)
