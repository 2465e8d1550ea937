"""A recipe file: the choices of one or more experiments, and the tables that show them."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, fields, replace
from difflib import get_close_matches
from importlib.resources import files
from pathlib import Path
from typing import Any

from tenor.core.errors import FileError, TenorError
from tenor.core.experiments.recipe_text import parsed
from tenor.core.features.sets import TABLE_PREFIX, sets_in
from tenor.core.formats.text import read_text
from tenor.core.learning.metrics import HEADLINE, RANKING
from tenor.core.learning.recipe import GRID, Recipe, listed
from tenor.core.runtime.places import home_folder, replacing

FORMAT_VERSION = 1
AXES = ("target", "split", *GRID)
"""What a table can have along its rows or its columns."""

MOST_CELLS = 5000
_LARGEST_BYTES = 10**6
_KINDS = {str: "text, in quotes", bool: "true or false", list: "a list", dict: "a table"}


@dataclass(frozen=True)
class Table:
    """`choices` override the design's. What is not among the `columns` goes down the rows."""

    title: str = ""
    choices: dict[str, Any] = field(default_factory=dict)
    columns: tuple[str, ...] = ("classifier",)


@dataclass(frozen=True, kw_only=True)
class Design:
    """Checked as it is made.

    Attributes:
        choices: the fields of a `Recipe`. Here `target` and `split` may be lists too.
        metric: the score that the tables show, and that decides the leader.
        venn: the command prints which items the best three feature sets got right.
        usual_targets: predicted where the corpus has them and no target is given.
        test_on: another corpus to test on, by its `test_target`.
        classes: new names for classes. One that gets an empty name is left out.
    """

    choices: dict[str, Any] = field(default_factory=dict)
    tables: tuple[Table, ...] = (Table(),)
    title: str = ""
    about: str = ""
    metric: str = HEADLINE
    venn: bool = False
    usual_targets: Sequence[str] = ()
    test_on: str = ""
    test_target: str = ""
    classes: dict[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        object.__setattr__(self, "metric", self.metric.strip().lower())
        if self.metric not in RANKING:
            known = ", ".join(RANKING)
            raise TenorError(f"There is no metric {self.metric!r}. Choose from: {known}.")
        names = [*self.usual_targets, *self.classes, *self.classes.values()]
        if not all(isinstance(name, str) for name in names):
            raise TenorError(
                "Targets and classes are named in quotes, and other keys go above [classes]."
            )
        cells = 0
        for table in self.tables:
            _check_keys(self.choices | table.choices)
            if unknown := [name for name in table.columns if name not in AXES]:
                known = ", ".join(AXES)
                raise TenorError(f"{unknown[0]!r} cannot be a column. Choose from: {known}.")
            for recipe in self.recipes(table):
                size = 1
                for name in GRID:
                    size *= len(getattr(recipe, name)) or 1
                if (cells := cells + size) > MOST_CELLS:
                    raise TenorError(f"A recipe holds at most {MOST_CELLS:,} cells.")

    def recipes(self, table: Table, targets: Sequence[str] = ()) -> list[Recipe]:
        """Return a recipe for each target and split. `targets` serve where none is chosen."""
        choices = self.choices | table.choices
        if isinstance(choices.get("pick"), bool):
            choices["pick"] = "best" if choices["pick"] else "none"
        splits = ["corpora"] if self.test_on else _several(choices.get("split")) or ["speakers"]
        wanted = _several(choices.get("target")) or list(targets) or [""]
        if len(wanted) * len(splits) > MOST_CELLS:
            raise TenorError(f"A recipe holds at most {MOST_CELLS:,} cells.")
        return [
            Recipe.from_dict(choices | {"target": t, "split": s}) for t in wanted for s in splits
        ]

    def changed(self, **changes: Any) -> "Design":
        """Override choices in every table, and any of the design's own fields."""
        own = {name: changes.pop(name) for name in _OWN if name in changes}
        tables: list[Table] = []
        for table in self.tables:
            kept = {name: value for name, value in table.choices.items() if name not in changes}
            # Tables that differed only in what is overridden would repeat each other.
            if kept == table.choices or all(kept != other.choices for other in tables):
                tables.append(replace(table, choices=kept))
        return replace(self, choices=self.choices | changes, tables=tuple(tables), **own)

    def feature_names(self) -> list[str]:
        """List the sets and fusions that are named. The default for the data is not."""
        recipes = (recipe for table in self.tables for recipe in self.recipes(table))
        return list(dict.fromkeys(name for recipe in recipes for name in recipe.features))

    def to_dict(self) -> dict[str, Any]:
        plain = Design()
        own = {n: getattr(self, n) for n in _OWN if getattr(self, n) not in (getattr(plain, n), [])}
        content = {"version": FORMAT_VERSION, **own, **self.choices}
        if self.tables != plain.tables:
            content["table"] = [
                {"title": each.title, "columns": each.columns, **each.choices}
                for each in self.tables
            ]
        return _plain(content)

    @classmethod
    def from_dict(cls, content: dict[str, Any]) -> "Design":
        content = dict(content)
        version = str(content.pop("version", FORMAT_VERSION))
        if not version.isdecimal():
            raise TenorError(f"The version must be a whole number, such as {FORMAT_VERSION}.")
        if int(version[:9]) > FORMAT_VERSION:
            raise TenorError("A newer Tenor made this recipe; update Tenor to open it.")
        own = {name: _taken(content, name, kind) for name, kind in _OWN.items() if name in content}
        tables = []
        given = content.pop("table", [])
        if not (isinstance(given, list) and all(isinstance(each, dict) for each in given)):
            raise TenorError("Each table starts with [[table]].")
        for each in given:
            each = {"title": "", "columns": ["classifier"]} | each
            title, columns = _taken(each, "title", str), _taken(each, "columns", list)
            tables.append(Table(title, each, tuple(str(name).lower() for name in columns)))
        return cls(choices=content, tables=tuple(tables) or (Table(),), **own)

    def to_toml(self) -> str:
        import tomli_w

        return tomli_w.dumps(self.to_dict())


_OWN = {
    "title": str, "about": str, "metric": str, "venn": bool, "usual_targets": list,
    "test_on": str, "test_target": str, "classes": dict,
}  # fmt: skip


def _check_keys(choices: dict[str, Any]) -> None:
    known = [each.name for each in fields(Recipe)]
    for key in choices:
        if key in _OWN:
            raise TenorError(f"{key} holds for the whole recipe: put it above the first [[table]].")
        if key not in known and (near := get_close_matches(key, [*known, *_OWN, "table"], 1)):
            raise TenorError(f"There is no choice {key!r}. Did you mean {near[0]!r}?")


def _several(value: Any) -> list[Any]:
    values = value if isinstance(value, list | tuple) else [] if value in (None, "") else [value]
    return [each for i, each in enumerate(values[: MOST_CELLS + 1]) if each not in values[:i]]


def _taken(content: dict[str, Any], name: str, kind: type) -> Any:
    value = content.pop(name)
    if kind is list and isinstance(value, str):
        return [value]
    if not isinstance(value, kind):
        raise TenorError(f"{name} must be {_KINDS[kind]}, not {value!r}.")
    return value


def _plain(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _plain(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(each) for each in value]
    return value.item() if hasattr(value, "item") else value


def built_in() -> dict[str, Path]:
    folder = Path(str(files("tenor.resources") / "recipes"))
    return {path.stem: path for path in sorted(folder.glob("*.toml"))}


def recipe_folder() -> Path:
    """The folder whose recipes are known by name, like the built-in ones."""
    folder = home_folder() / "recipes"
    folder.mkdir(exist_ok=True)
    return folder


def known_recipes() -> dict[str, Path]:
    known = built_in()
    return known | {
        p.stem: p for p in sorted(recipe_folder().glob("*.toml")) if p.stem not in known
    }


def load_design(name: str | os.PathLike[str]) -> Design:
    """Open a recipe file or, where there is no such file, the recipe of that name."""
    path = Path(name)
    if not path.is_file():
        known = known_recipes()
        if not (found := known.get(str(name)) or known.get(str(name).lower())):
            raise FileError(name, f"there is no such recipe or file. Try: {', '.join(known)}")
        path = found
    if path.stat().st_size > _LARGEST_BYTES:
        raise FileError(path, "larger than a recipe's limit of 1 MB")
    text = read_text(path, rewritable=True)
    try:
        design = Design.from_dict(parsed(text))
    except TenorError as error:
        raise FileError(path, str(error)) from error
    return moved(design, lambda place: str(path.absolute().parent / Path(place).expanduser()))


def save_design(design: Design, path: Path) -> None:
    """Paths inside the recipe's folder are written relative to it, so the folder can be shared."""
    folder = path.absolute().parent

    def relative(place: str) -> str:
        whole = Path(place).expanduser().absolute()
        return (whole.relative_to(folder) if whole.is_relative_to(folder) else whole).as_posix()

    with replacing(path) as scratch:
        scratch.write_text(moved(design, relative).to_toml(), encoding="utf-8")


def moved(design: Design, move: Callable[[str], str]) -> Design:
    """Change each path that a design names."""

    def name(spec: str) -> str:
        table = spec.startswith(TABLE_PREFIX)
        return TABLE_PREFIX + move(spec.removeprefix(TABLE_PREFIX)) if table else spec

    def choices(old: dict[str, Any]) -> dict[str, Any]:
        if TABLE_PREFIX not in str(old.get("features")).lower():
            return old
        fusions = ([name(spec.name) for spec in sets_in(each)] for each in listed(old["features"]))
        return old | {"features": ["+".join(names) for names in fusions]}

    return replace(
        design,
        choices=choices(design.choices),
        tables=tuple(replace(each, choices=choices(each.choices)) for each in design.tables),
        test_on=design.test_on if design.test_on in ("", "demo") else move(design.test_on),
    )
