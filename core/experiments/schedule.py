"""What cells cost, the order in which they run, and which of them share a fold's work."""

from collections.abc import Sequence
from typing import NamedTuple

from tenor.core.features.sets import sets_in
from tenor.core.features.spec import FrameSet
from tenor.core.learning.choices import LATE
from tenor.core.learning.classifiers.machines import Settings
from tenor.core.learning.classifiers.table import CLASSIFIERS
from tenor.core.learning.recipe import PICK, Cell, Recipe
from tenor.core.learning.space import GRAM_ROWS

_USUAL_COLUMNS = 2000
"""Stands in for the size of a set that the data decide."""


class Stage(NamedTuple):
    """Attributes:
    sets: 0 for plain sets, 1 for those that are fitted on frames, 2 for networks to train.
    """

    sets: int
    classifier: int


def stage_of(cell: Cell) -> Stage:
    specs = sets_in(cell.features)
    sets = (2 if spec.extra == "deep" else int(isinstance(spec, FrameSet)) for spec in specs)
    return Stage(max(sets), CLASSIFIERS[cell.classifier].stage)


def scaling_seconds(name: str, rows: float) -> float:
    """One core's seconds to scale a set for one fold, and to take its Gram matrix."""
    columns = sets_in(name)[0].size or _USUAL_COLUMNS
    return 3e-9 * rows * columns + 1e-11 * rows**2 * columns * (rows <= min(GRAM_ROWS, 3 * columns))


def fit_seconds(cell: Cell, recipe: Recipe, rows: float, inner: Sequence[float]) -> float:
    """One core's seconds for a cell's classifiers on one fold.

    Args:
        inner: the share of the rows that each inner fold trains on.
    """
    kind, settings = CLASSIFIERS[cell.classifier], Settings(0, recipe.trees, recipe.leaf)
    widths = [spec.size or _USUAL_COLUMNS for spec in sets_in(cell.features)]
    cs = 1 if recipe.c else len(kind.grid)

    def fit(columns: float, share: float = 1) -> float:
        return kind.seconds(max(rows * share, 2), columns, settings)

    def trial(columns: float) -> float:
        return cs * sum(fit(columns, share) for share in inner)

    if cell.fusion in LATE:
        return sum(fit(each) + trial(each) for each in widths)
    if cell.fusion == "weighted":
        return fit(sum(widths)) + 2 * trial(sum(widths))
    return fit(sum(widths)) + trial(sum(widths)) * (cs > 1 or recipe.pick != "none")


def batches(cells: Sequence[Cell]) -> list[list[Cell]]:
    """Group the cells that have a set in common. A threaded one does not wait for another."""
    if PICK in cells:
        return [list(cells)]
    groups: list[tuple[set[str], list[Cell]]] = []
    for cell in cells:
        shares = not CLASSIFIERS[cell.classifier].threaded
        names = {spec.name for spec in sets_in(cell.features) if shares}
        merged: tuple[set[str], list[Cell]] = names, [cell]
        for group in [each for each in groups if each[0] & names]:
            merged = merged[0] | group[0], group[1] + merged[1]
            groups.remove(group)
        groups.append(merged)
    return [[cell for cell in cells if cell in own] for _, own in groups]
