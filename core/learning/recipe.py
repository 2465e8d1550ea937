"""A recipe: every choice of an experiment."""

import math
import re
from collections.abc import Collection, Sequence
from dataclasses import asdict, dataclass, fields
from itertools import product
from typing import Any, NamedTuple

from tenor.core.audio.chunks import LONGEST_CHUNK_SECONDS, Preparation
from tenor.core.errors import TenorError
from tenor.core.features.sets import fusion_title, sets_in, sound_sets
from tenor.core.learning.choices import AGGREGATES, BALANCES, CLASSIFIERS, FUSIONS
from tenor.core.learning.splits import Split
from tenor.core.project.consensus import MAJORITY
from tenor.core.project.records import TRANSCRIPT

DEFAULT_FEATURES = "whisper-base"
DEMO_FEATURES = "mrcg+words"


class Cell(NamedTuple):
    """One method to score. `features` names its sets, as in `mrcg+words`."""

    features: str
    classifier: str = "lda"
    aggregate: str = "mean"
    fusion: str = "concat"

    @property
    def row(self) -> tuple[str, str, str]:
        """The cell's row in a table whose columns are classifiers."""
        return self.features, self.aggregate, self.fusion

    def row_title(self) -> str:
        details = [self.aggregate] * (self.aggregate != "mean")
        details += [self.fusion] * (self.fusion != "concat")
        return fusion_title(self.features) + (f" ({', '.join(details)})" if details else "")

    def title(self) -> str:
        return f"{self.row_title()}, {CLASSIFIERS[self.classifier]}"


def _names(value: str | Sequence[str]) -> tuple[str, ...]:
    listed = [value] if isinstance(value, str) else value
    return tuple(dict.fromkeys(str(each).strip().lower() for each in listed))


def _check(what: str, names: Sequence[str], known: Collection[str]) -> None:
    if not names:
        raise TenorError(f"Choose at least one {what}.")
    for name in names:
        if name not in known:
            raise TenorError(f"There is no {what} {name!r}. Choose from: {', '.join(known)}.")


@dataclass(frozen=True, kw_only=True)
class Recipe:
    """The choices of an experiment, checked as it is made.

    `features`, `classifier`, `aggregate` and `fusion` each take one name or several. Every
    combination is scored, on the same folds.

    Attributes:
        target: the column or tier to predict; empty picks the likeliest.
        features: sets, or fusions such as `mrcg+words`; none picks the default for the data.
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
        fusions = ("+".join(spec.name for spec in sets_in(each)) for each in _names(self.features))
        tidy: dict[str, Any] = {
            "features": tuple(dict.fromkeys(fusions)),
            "balance": self.balance.strip().lower(),
            "reduce": self.reduce.strip().lower(),
            "chunk": float(self.chunk),
        }
        tidy |= {key: _names(getattr(self, key)) for key in ("classifier", "aggregate", "fusion")}
        for key, value in tidy.items():
            object.__setattr__(self, key, value)
        _check("classifier", self.classifier, CLASSIFIERS)
        _check("aggregation", self.aggregate, AGGREGATES)
        _check("fusion", self.fusion, FUSIONS)
        _check("balancing method", [self.balance], BALANCES)
        Split.parse(self.split)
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
        cells = []
        for features, aggregate, fusion, classifier in product(
            self.features, self.aggregate, self.fusion, self.classifier
        ):
            sets = sets_in(features)
            aggregate = aggregate if sound_sets(sets) else "mean"
            cells.append(Cell(features, classifier, aggregate, fusion if sets[1:] else "concat"))
        return list(dict.fromkeys(cells))
