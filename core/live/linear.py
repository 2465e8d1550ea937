"""Linear models made from vectors in hand: what the starters and taught voices have in common."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from tenor.core.experiments.results import Result, Setup, library_versions
from tenor.core.learning.calibration import fit_threshold
from tenor.core.learning.classifiers.linear import lda
from tenor.core.learning.classifiers.machines import Linear, Settings
from tenor.core.learning.model import Input, Model, Part
from tenor.core.learning.recipe import Recipe
from tenor.core.learning.space import Block, Sample, Scaler, Space
from tenor.core.runtime.arrays import Floats, Ints
from tenor.core.runtime.work import unchecked

Trained = tuple[Scaler, Linear]


def recipe_for(target: str, features: str, split: str) -> Recipe:
    """Trimming and levelling take away what differs most from one microphone to the next."""
    return Recipe(target=target, features=[features], split=split, trim=True, level=True)


def discriminant(values: Floats, y: Ints, ridge: float, rows: Ints | None = None) -> Linear:
    """Fit LDA with equal priors, on the within-class covariance plus `ridge` times the identity.

    Args:
        y: a class number for each row of `values`.
        rows: those to train on. One that is repeated weighs more.
    """
    rows = np.arange(len(y)) if rows is None else rows
    # `lda` fixes its ridge at the number of columns, so the values are scaled to suit it.
    scale = np.float32(np.sqrt(values.shape[1] / (ridge * len(rows))))
    space = Space([Block(values * scale, len(values))], [1.0])
    sample = Sample(space, rows, y[rows], unchecked, weighted=True)
    machine = lda(sample, (), Settings())[0].portable(sample)
    assert isinstance(machine, Linear)
    return Linear(np.asarray(machine.weights * scale, np.float32), machine.bias)


def scores_of(trained: Trained, vectors: Floats) -> Floats:
    return trained[1].scores(trained[0].apply(vectors))


def held_out_result(
    recipe: Recipe,
    classes: Sequence[str],
    truth: Ints,
    folds: Ints,
    scores: Floats,
    description: str,
    notes: Sequence[str] = (),
) -> Result:
    """Gather scores that each came from a model that had not seen the item's fold."""
    count = len(np.unique(folds))
    setup = Setup(recipe, [], list(classes), truth, folds, count, description, list(notes))
    return Result(setup, recipe.cells()[0], scores, folds, tuple({} for _ in range(count)))


def linear_model(
    trained: Trained, result: Result, colours: Sequence[str], trained_on: dict[str, Any]
) -> Model:
    """Make a model that is calibrated on its held-out result."""
    scaler, machine = trained
    return Model(
        classes=result.classes,
        colours=list(colours),
        recipe=result.setup.recipe,
        cell=result.cell,
        parts=[Part([Input(result.cell.features, 1.0, scaler)], None, machine, None, 1.0)],
        temperature=result.temperature,
        threshold=fit_threshold(result.probabilities, result.setup.truth),
        score=result.summary(),
        trained_on=trained_on,
        versions=library_versions(),
    )
