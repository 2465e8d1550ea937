"""A recipe: every choice of an experiment."""

import math
import re
from collections.abc import Collection, Sequence
from dataclasses import asdict, dataclass, fields
from itertools import product
from numbers import Integral, Real
from typing import Any, NamedTuple

from tenor.core.audio.chunks import LONGEST_CHUNK_SECONDS, Preparation
from tenor.core.errors import TenorError
from tenor.core.features.sets import fusion_title, sets_in, sound_sets
from tenor.core.learning.choices import (
    AGGREGATES,
    BALANCES,
    CLASSIFIERS,
    FUSIONS,
    LAYERS,
    LOWER_COLUMNS,
    PICKS,
)
from tenor.core.learning.splits import Split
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
        return self.row_title() + (f", {CLASSIFIERS[self.classifier]}" if self != PICK else "")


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


@dataclass(frozen=True, kw_only=True)
class Recipe:
    """The choices of an experiment, checked as it is made.

    The choices in `GRID` each take one name or several. Every combination is scored.

    Attributes:
        target: the column or tier to predict; empty picks the likeliest.
        features: sets, or fusions such as `mrcg+words`; none picks the default for the data.
        layers: `upper` leaves out the lowest layers of the Whisper sets.
        pick: `best` or `cautious` also scores `PICK`.
        reduce: `none`, `best:K` by F score, or `pca:K`.
        c: fixes C for the SVMs and for logistic regression; 0 leaves it to Tenor.
        labels: whose labels count: `majority`, `settled`, `imported` or an annotator's name.
        transcript: the tier that the linguistic sets read.
        score_suggested: also score the labels that were accepted from a model.
    """

    target: str = ""
    features: Sequence[str] = ()
    classifier: Sequence[str] = ("lda",)
    aggregate: Sequence[str] = ("mean",)
    fusion: Sequence[str] = ("concat",)
    layers: Sequence[str] = ("all",)
    pick: str = "none"
    split: str = "speakers"
    balance: str = "weights"
    reduce: str = "none"
    chunk: float = 5.0
    trim: bool = False
    level: bool = False
    speaker_norm: bool = False
    c: float = 0.0
    trees: int = 100
    leaf: int = 1
    labels: str = MAJORITY
    transcript: str = TRANSCRIPT
    score_suggested: bool = False
    seed: int = 0

    def __post_init__(self) -> None:
        for field in fields(self):
            _check_type(field.name, getattr(self, field.name), field.default)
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
        if not (1 <= self.trees <= 10_000 and self.leaf >= 1):
            raise TenorError("A forest has 1 to 10,000 trees, and leaves of 1 item or more.")
        if not 0 <= self.seed < 2**32:
            raise TenorError("The seed is a whole number from 0 to 4294967295.")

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
            if not any(spec.name in LOWER_COLUMNS for spec in sets):
                cell = cell._replace(layers="all")
            found.append((asked, cell))
        return found
