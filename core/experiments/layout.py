"""Lay a design out on a corpus: its parts, and which cell goes where in its tables."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from tenor.core.experiments.checks import completed
from tenor.core.experiments.design import Design, Table
from tenor.core.features.sets import fusion_title
from tenor.core.learning.choices import AGGREGATES, FUSIONS, LAYERS
from tenor.core.learning.classifiers.table import CLASSIFIERS
from tenor.core.learning.recipe import GRID, PICK, Cell, Recipe
from tenor.core.learning.splits import Split
from tenor.core.project.records import Corpus

_NAMES: dict[str, Mapping[str, Any]] = {
    "classifier": CLASSIFIERS,
    "aggregate": AGGREGATES,
    "fusion": FUSIONS,
    "layers": LAYERS,
}


class Key(NamedTuple):
    """A cell of one part. A part is one target and split: its cells share their folds."""

    part: int
    cell: Cell


@dataclass(frozen=True)
class Grid:
    """Attributes:
    groups: for each column, the heading that it shares with its neighbours.
    keys: a list for each row, with None where a combination was not asked for.
    means: each group of columns is followed by its mean.
    """

    title: str
    rows: list[str]
    groups: list[str]
    columns: list[str]
    keys: list[list[Key | None]]
    means: bool = False


def _title(axis: str, value: str) -> str:
    if axis in _NAMES:
        return str(_NAMES[axis][value].title)
    if axis == "split":
        return Split.parse(value).title()
    return fusion_title(value) if axis == "features" else value


def part_title(parts: list[Recipe], part: int) -> str:
    """Name a part by what sets it apart from the others."""
    own = vars(parts[part])
    axes = [axis for axis in own if any(vars(each)[axis] != own[axis] for each in parts)]
    named = ("target", "split")
    return ", ".join(_title(a, own[a]) if a in named else f"{a} {own[a]}" for a in axes)


def lay_out(design: Design, corpus: Corpus) -> tuple[list[Recipe], list[Grid]]:
    """Return each part's recipe, less its grid of choices, and the tables."""
    usual = [name for name in design.usual_targets if corpus.tier(name)]
    blank = {name: getattr(Recipe(), name) for name in GRID}
    parts: dict[Recipe, int] = {}
    grids = []
    for table in design.tables:
        placed = []
        for recipe in design.recipes(table, usual):
            recipe = completed(recipe, corpus)
            part = parts.setdefault(replace(recipe, **blank), len(parts))
            fixed = {"target": recipe.target, "split": recipe.split}
            placed += [(fixed | asked, Key(part, cell)) for asked, cell in recipe.combinations()]
        grids.append(_grid(table, placed))
    if picking := [part for recipe, part in parts.items() if recipe.pick != "none"]:
        columns = [part_title(list(parts), part) or "Held out" for part in picking]
        keys: list[Key | None] = [Key(part, PICK) for part in picking]
        grids.insert(0, Grid("The honest score", [PICK.title()], [""] * len(keys), columns, [keys]))
    return list(parts), grids


def _grid(table: Table, placed: list[tuple[dict[str, str], Key]]) -> Grid:
    varying = [a for a in ("target", "split") if len({asked[a] for asked, _ in placed}) > 1]
    axes = [*(axis for axis in varying if axis not in table.columns), *table.columns]
    axes = axes or ["classifier"]
    several = len({key.cell.classifier for _, key in placed}) > 1
    rows: dict[Cell, str] = {}
    columns: dict[tuple[str, ...], None] = {}
    keys = {}
    for asked, key in placed:
        # A row is its cell, with a default in place of whatever goes along the columns.
        plain = Cell("mrcg")._asdict()
        row = key.cell._replace(**{axis: plain[axis] for axis in axes if axis in GRID})
        if "features" in axes:
            rows[row] = row.title().removeprefix(fusion_title(row.features)).strip(", ")
        else:
            rows[row] = row.title() if several and "classifier" not in axes else row.row_title()
        column = tuple(asked[axis] for axis in axes)
        columns[column] = None
        keys[row, column] = key
    firsts = [list(dict.fromkeys(column[i] for column in columns)) for i in range(len(axes))]
    order = sorted(columns, key=lambda column: [*map(list.index, firsts, column)])
    titles = [[*map(_title, axes, column)] for column in order]
    *shown, last = [i for i, values in enumerate(firsts) if len(values) > 1] or [len(axes) - 1]
    return Grid(
        title=table.title,
        rows=list(rows.values()),
        groups=[", ".join(each[i] for i in shown) for each in titles],
        columns=[each[last] for each in titles],
        keys=[[keys.get((row, column)) for column in order] for row in rows],
        means=axes[-1] == "classifier" and several,
    )
