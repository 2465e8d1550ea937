"""A recipe: every choice of an experiment."""

import math
import re
from collections.abc import Collection, Sequence
from dataclasses import asdict, dataclass, field, fields
from itertools import product
from numbers import Integral, Real
from typing import Any, NamedTuple

from tenor.core.audio.chunks import LONGEST_CHUNK_SECONDS, Preparation
from tenor.core.errors import TenorError
from tenor.core.features.sets import FEATURE_SETS, fusion_title, sets_in, sound_sets
from tenor.core.learning.choices import AGGREGATES, BALANCES, FUSIONS, LAYERS, PICKS
from tenor.core.learning.classifiers.table import CLASSIFIERS
from tenor.core.learning.splits import FORMS, Split
from tenor.core.project.consensus import MAJORITY
from tenor.core.project.records import TRANSCRIPT

DEFAULT_FEATURES = "whisper-base"
DEMO_FEATURES = "mrcg+words"
GRID = ("features", "aggregate", "fusion", "layers", "classifier")
"""The choices that take several values, all of which are scored on the same folds."""


class Cell(NamedTuple):
    """One method to score. `features` names its sets, as in `mrcg+words`."""

    features: str
    classifier: str = "lda"
    aggregate: str = "mean"
    fusion: str = "concat"
    layers: str = "all"

    @property
    def row(self) -> tuple[str, str, str]:
        """The cell's row in a table whose columns are classifiers."""
        return self.features, self.aggregate, self.fusion

    def row_title(self) -> str:
        if self == PICK:
            return "Winner picked in each fold"
        details = ["upper layers"] * (self.layers != "all")
        details += [self.aggregate] * (self.aggregate != "mean")
        details += [self.fusion] * (self.fusion != "concat")
        return fusion_title(self.features) + (f" ({', '.join(details)})" if details else "")

    def title(self) -> str:
        return self.row_title() + (
            f", {CLASSIFIERS[self.classifier].title}" if self != PICK else ""
        )


PICK = Cell("auto", "auto", "auto", "auto", "auto")
"""The method "pick the winner": the other cells compete again inside each training fold."""


def listed(value: str | Sequence[str]) -> list[str]:
    return [value] if isinstance(value, str) else list(value)


def _names(value: str | Sequence[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(each.strip().lower() for each in listed(value)))


def _check_type(name: str, value: Any, default: Any) -> None:
    if isinstance(default, tuple):
        many = isinstance(value, list | tuple) and all(isinstance(each, str) for each in value)
        fits, wanted = many or isinstance(value, str), "a name or a list of names"
    elif isinstance(default, bool):
        fits, wanted = isinstance(value, bool), "true or false"
    elif isinstance(default, str):
        fits, wanted = isinstance(value, str), "one name, in quotes"
    else:
        kind, wanted = (
            (Real, "a number") if type(default) is float else (Integral, "a whole number")
        )
        fits = isinstance(value, kind) and not isinstance(value, bool) and not abs(value) > 1e18  # type: ignore[operator]
    if not fits:
        raise TenorError(f"{name} must be {wanted}, not {value!r}.")


def _check(what: str, names: Sequence[str], known: Collection[str]) -> None:
    if not names:
        raise TenorError(f"Choose at least one {what}.")
    for name in names:
        if name not in known:
            raise TenorError(f"There is no {what} {name!r}. Choose from: {', '.join(known)}.")


class Option(NamedTuple):
    """How a recipe's choice is offered. The commands, the window and the report read this.

    Attributes:
        help: what it does, for `--help`.
        metavar: what stands for its value there.
        title: its name among the window's further options, for a switch or a whole number.
        bounds: the least and the greatest whole number that it takes.
        described: a switch's sentence in a methods paragraph.
        classifier: the one classifier that it bears on.
        extracts: it also bears on `tenor features`.
    """

    help: str
    metavar: str = "NAME"
    title: str = ""
    bounds: tuple[int, int] | None = None
    described: str = ""
    extracts: bool = False
    classifier: str = ""


def _option(default: Any, *arguments: Any, **about: Any) -> Any:
    return field(default=default, metadata={"option": Option(*arguments, **about)})


@dataclass(frozen=True, kw_only=True)
class Recipe:
    """The choices of an experiment, checked as it is made.

    The choices in `GRID` each take one name or several. Every combination is scored.
    An empty `target` or `features` is left to the data. A `pick` also scores `PICK`.
    """

    target: str = _option("", "default: the likeliest", "COLUMN_OR_TIER", extracts=True)
    features: Sequence[str] = _option(
        (),
        f"from: {', '.join(FEATURE_SETS)}, or table:FILE for a CSV or ARFF table of your own",
        "A+B",
        extracts=True,
    )
    classifier: Sequence[str] = _option(("lda",), ", ".join(CLASSIFIERS))
    aggregate: Sequence[str] = _option(("mean",), ", ".join(AGGREGATES), extracts=True)
    fusion: Sequence[str] = _option(("concat",), ", ".join(FUSIONS))
    layers: Sequence[str] = _option(("all",), "of Whisper: all or upper", "WHICH")
    pick: str = _option("none", "also score picking the winner, inside each training fold")
    split: str = _option("speakers", FORMS, "S")
    balance: str = _option("weights", ", ".join(BALANCES))
    reduce: str = _option("none", "none, best:K or pca:K", "HOW")
    chunk: float = _option(5.0, "default 5; 0 keeps clips whole", "SECONDS", extracts=True)
    trim: bool = _option(
        False,
        "drop silence at the edges of each item",
        title="Trim silence at the edges",
        described="Silence at the edges of each item was trimmed.",
        extracts=True,
    )
    level: bool = _option(
        False,
        "bring each item to one level",
        title="Even out the level",
        described="Each item was brought to one level.",
        extracts=True,
    )
    speaker_norm: bool = _option(
        False,
        "z-score features within each speaker",
        title="Normalise by speaker",
        described="Features were z-scored within each speaker, test speakers included.",
    )
    c: float = _option(0.0, "fix C for svm, rbf-svm and logistic", "C")
    trees: int = _option(
        100, "trees in a forest (default 100)", "N", "Trees", (1, 10_000), classifier="forest"
    )
    leaf: int = _option(
        1, "fewest items in a leaf (default 1)", "N", "Leaf size", (1, 10**9), classifier="forest"
    )
    labels: str = _option(MAJORITY, "majority, settled, imported, or an annotator", "WHOSE")
    transcript: str = _option(TRANSCRIPT, "the tier that linguistic sets read", "TIER")
    score_suggested: bool = _option(
        False, "score labels accepted from a model too", title="Score accepted suggestions"
    )
    seed: int = _option(0, "default 0", "N", "Seed", (0, 2**32 - 1))

    def __post_init__(self) -> None:
        for each in fields(self):
            _check_type(each.name, getattr(self, each.name), each.default)
        fusions = ("+".join(spec.name for spec in sets_in(each)) for each in listed(self.features))
        tidy: dict[str, Any] = {
            "features": tuple(dict.fromkeys(fusions)),
            "balance": self.balance.strip().lower(),
            "reduce": self.reduce.strip().lower(),
            "chunk": float(self.chunk),
        }
        tidy |= {key: _names(getattr(self, key)) for key in GRID[1:]}
        for key, value in tidy.items():
            object.__setattr__(self, key, value)
        _check("classifier", self.classifier, CLASSIFIERS)
        _check("aggregation", self.aggregate, AGGREGATES)
        _check("fusion", self.fusion, FUSIONS)
        _check("balancing method", [self.balance], BALANCES)
        _check("choice of layers", self.layers, LAYERS)
        _check("way to pick", [self.pick], PICKS)
        Split.parse(self.split)
        if "upper" in self.layers and self.reduce != "none":
            raise TenorError("Upper layers are a reduction already: use them or another, not both.")
        if not re.fullmatch(r"none|(best|pca):[1-9]\d{0,8}", self.reduce):
            raise TenorError(f"{self.reduce!r} is not a reduction. Use none, best:K or pca:K.")
        if self.chunk and not 0.25 <= self.chunk <= LONGEST_CHUNK_SECONDS:
            raise TenorError(
                f"A chunk lasts from 0.25 to {LONGEST_CHUNK_SECONDS} s, or 0 for whole clips."
            )
        if not (math.isfinite(self.c) and self.c >= 0):
            raise TenorError("C must be above 0, or 0 to have it chosen.")
        for name, option in OPTIONS.items():
            if option.bounds and not option.bounds[0] <= getattr(self, name) <= option.bounds[1]:
                least, most = option.bounds
                raise TenorError(f"{name} is a whole number from {least:,} to {most:,}.")

    @classmethod
    def from_dict(cls, choices: dict[str, Any]) -> "Recipe":
        _check("choice", [*choices, "target"], [each.name for each in fields(cls)])
        return cls(**choices)

    def to_dict(self) -> dict[str, Any]:
        return {k: list(v) if isinstance(v, tuple) else v for k, v in asdict(self).items()}

    @property
    def preparation(self) -> Preparation:
        return Preparation(self.chunk, self.trim, self.level)

    def cells(self) -> list[Cell]:
        """List the combinations, less those that would repeat another."""
        return list(dict.fromkeys(cell for _, cell in self.combinations()))

    def combinations(self) -> list[tuple[dict[str, str], Cell]]:
        """Pair each combination of choices with its cell, which drops those that have no effect."""
        found = []
        for values in product(*(getattr(self, name) for name in GRID)):
            asked = dict(zip(GRID, values, strict=True))
            sets, cell = sets_in(asked["features"]), Cell(**asked)
            if not sound_sets(sets):
                cell = cell._replace(aggregate="mean")
            if not sets[1:]:
                cell = cell._replace(fusion="concat")
            if not any(spec.lower_columns for spec in sets):
                cell = cell._replace(layers="all")
            found.append((asked, cell))
        return found


OPTIONS: dict[str, Option] = {each.name: each.metadata["option"] for each in fields(Recipe)}
