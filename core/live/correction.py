"""Refit a linear model whose training data is not at hand, on a few labelled examples."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from tenor.core.learning.choices import BY_CHUNK
from tenor.core.learning.classifiers.machines import Linear, Machine
from tenor.core.learning.model import Model
from tenor.core.learning.prediction import Heard
from tenor.core.runtime.arrays import Floats

_PASSES = 30
_ODDS = 4.0
_NOTE = "The score is from before it was adjusted to your examples."


class _Rows(Machine):
    """Hands back what a classifier would be given."""

    def scores(self, rows: Floats) -> Floats:
        return rows


def can_correct(model: Model) -> bool:
    (part, *others) = model.parts
    linear = isinstance(part.machine, Linear) and not part.machine.pairs
    return linear and not others and not model.recipe.speaker_norm


def corrected(model: Model, examples: Sequence[tuple[Heard, int]]) -> Model:
    """Move the weights as little as will give each example its class, by four to one.

    These are passive-aggressive updates: an example that is already right changes nothing.
    """
    (part,), machine = model.parts, model.parts[0].machine
    assert isinstance(machine, Linear)
    aggregate = "mean" if model.cell.aggregate in BY_CHUNK else model.cell.aggregate
    rows = [replace(part, machine=_Rows()).scores(*heard, aggregate)[0] for heard, _ in examples]
    weights, margin = machine.weights.astype(np.float32), model.temperature * np.log(_ODDS)
    for _ in range(_PASSES):
        for row, (_, label) in zip(rows, examples, strict=True):
            scores = row @ weights + machine.bias
            rival = np.where(np.arange(len(scores)) == label, -np.inf, scores).argmax()
            if (lack := margin - scores[label] + scores[rival]) > 0 and row.any():
                step = lack / (2 * row @ row) * row
                weights[:, label] += step
                weights[:, rival] -= step
    notes = list(dict.fromkeys([*model.score.get("notes", ()), _NOTE]))
    added = model.trained_on.get("added", 0) + len(examples)
    return replace(
        model,
        parts=[replace(part, machine=replace(machine, weights=weights))],
        score=model.score | {"notes": notes},
        trained_on=model.trained_on | {"added": added},
    )
