"""Go back to a result, of this run or an old one: to probe it, or to make it a model."""

from dataclasses import replace
from typing import Any

from tenor.core.errors import TenorError
from tenor.core.experiments.crossing import crossed
from tenor.core.experiments.experiment import Experiment
from tenor.core.experiments.layout import Key
from tenor.core.experiments.outcome import Outcome
from tenor.core.experiments.results import library_versions
from tenor.core.experiments.run import other_corpus, with_cells
from tenor.core.experiments.stored_items import stored
from tenor.core.features.extraction import Resources
from tenor.core.learning.calibration import fit_threshold
from tenor.core.learning.items import Item
from tenor.core.learning.model import Model, parts_of
from tenor.core.learning.recipe import PICK, Cell
from tenor.core.project.records import SPEAKER, Corpus, folded
from tenor.core.project.schemes import classes_of


def experiment_for(
    outcome: Outcome, key: Key, corpus: Corpus, resources: Resources | None = None
) -> Experiment:
    """Set one cell's experiment up again. It holds the old results if the data are unchanged."""
    resources, design, part = resources or Resources(), outcome.design, outcome.parts[key.part]
    other = other_corpus(design, resources)
    corpus, notes = crossed(corpus, part.target, design.classes, other, design.test_target)
    cells = [key.cell]
    if key.cell == PICK:
        usable = (k for k in outcome.keys if k.part == key.part and k not in outcome.blocked)
        cells = [k.cell for k in usable if k.cell != PICK]
    else:
        part = replace(part, pick="none")
    experiment = Experiment(corpus, with_cells(part, cells), resources, cells, notes)

    def facts(items: list[Item]) -> list[list[Any]]:
        return stored([replace(each, spans=()) for each in items])

    now = facts(experiment.setup.items)
    setups = {id(r.setup): r.setup for k, r in outcome.done.items() if k.part == key.part}
    same = {number for number, setup in setups.items() if facts(setup.items) == now}
    for cell in experiment.cells:
        old = outcome.done.get(Key(key.part, cell))
        if old and id(old.setup) in same:
            experiment.results[cell] = replace(old, setup=experiment.setup)
    return experiment


def model_of(
    outcome: Outcome, key: Key, corpus: Corpus, resources: Resources | None = None
) -> Model:
    """Train any result's method on the labels as they are now. If they changed, it is rescored."""
    return model_in(experiment_for(outcome, key, corpus, resources), key.cell)


def model_in(experiment: Experiment, cell: Cell) -> Model:
    """A model that normalises by speaker also gets a twin that needs no sample of the voice."""
    model = _fitted(experiment, cell)
    if not experiment.recipe.speaker_norm:
        return model
    recipe = replace(experiment.recipe, speaker_norm=False)
    twin = Experiment(experiment.corpus, recipe, experiment.resources, experiment.candidates)
    return replace(model, plain=_fitted(twin, cell))


def _fitted(experiment: Experiment, cell: Cell) -> Model:
    """Train a cell on every labelled item, and calibrate it on its held-out predictions.

    The model of a pick is the winner on all the items. It carries the pick's honest score.
    """
    list(experiment.run([cell]))
    if cell in experiment.failed:
        raise TenorError(experiment.failed[cell])
    result = experiment.results[cell]
    if cell == PICK:
        return replace(_fitted(experiment, experiment.winner()), score=result.summary())
    corpus, setup = experiment.corpus, result.setup
    colours = {folded(each.name): each.colour for each in classes_of(corpus, setup.recipe.target)}
    items = [setup.items[i] for i in experiment.final().train.tolist()]
    return Model(
        classes=setup.classes,
        colours=[colours[folded(name)] for name in setup.classes],
        recipe=with_cells(replace(experiment.recipe, pick="none"), [cell]),
        cell=cell,
        parts=parts_of(experiment.fit_all(cell), experiment.study.dataset),
        temperature=result.temperature,
        threshold=fit_threshold(result.probabilities[result.tested], setup.truth[result.tested]),
        score=result.summary(),
        trained_on={
            "name": corpus.name,
            "items": len(items),
            "speakers": len({folded(item.value(SPEAKER)) for item in items} - {""}),
            "synthetic": corpus.synthetic,
        },
        versions=library_versions(),
    )
