"""The order in which cells run, and which of them share a fold's work."""

from collections.abc import Sequence
from typing import NamedTuple

from tenor.core.features.sets import sets_in
from tenor.core.features.spec import FrameSet
from tenor.core.learning.classifiers.table import FITTERS
from tenor.core.learning.recipe import PICK, Cell


class Cost(NamedTuple):
    """Attributes:
    sets: 0 for plain sets, 1 for those that are slow to extract or fit, 2 for networks to train.
    """

    sets: int
    classifier: int


def cost_of(cell: Cell) -> Cost:
    sets = (
        2 if spec.extra == "deep" else int(isinstance(spec, FrameSet) or spec.name == "resnet50")
        for spec in sets_in(cell.features)
    )
    return Cost(max(sets), FITTERS[cell.classifier].cost)


def batches(cells: Sequence[Cell]) -> list[list[Cell]]:
    """Group the cells that have a set in common. A forest shares too little to wait for another."""
    if PICK in cells:
        return [list(cells)]
    groups: list[tuple[set[str], list[Cell]]] = []
    for cell in cells:
        names = {spec.name for spec in sets_in(cell.features) if cell.classifier != "forest"}
        merged: tuple[set[str], list[Cell]] = names, [cell]
        for group in [each for each in groups if each[0] & names]:
            merged = merged[0] | group[0], group[1] + merged[1]
            groups.remove(group)
        groups.append(merged)
    return [[cell for cell in cells if cell in own] for _, own in groups]
