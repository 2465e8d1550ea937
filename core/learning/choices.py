"""The values that a recipe's choices can take. Classifiers and sets have their own tables."""

from collections.abc import Mapping
from typing import Any, NamedTuple


class Named(NamedTuple):
    """A value's title in the window, and its words in a methods paragraph."""

    title: str
    described: str = ""


def titles(table: Mapping[str, Any]) -> dict[str, str]:
    return {name: each.title for name, each in table.items()}


AGGREGATES = {
    "mean": Named("Mean", "the mean of their features"),
    "max": Named("Maximum", "the maximum of their features"),
    "mean+std": Named("Mean and deviation", "the mean and standard deviation of their features"),
    "vote": Named("Chunk vote", "a vote of their predictions"),
    "mean-score": Named("Mean chunk score", "the mean of their scores"),
}
BY_CHUNK = ("vote", "mean-score")
"""The aggregations that classify each chunk, and then pool the answers."""

FUSIONS = {
    "concat": Named("Concatenate", "concatenation"),
    "balanced": Named("Balanced", "concatenation with equal weight for each set"),
    "weighted": Named("Weighted", "concatenation with weights chosen on inner folds"),
    "vote": Named("Late: vote", "a vote of one classifier for each set"),
    "scores": Named("Late: scores", "the mean probability of one classifier for each set"),
    "borda": Named("Late: Borda count", "a Borda count of one classifier for each set"),
}
LATE = ("vote", "scores", "borda")

LAYERS = {"all": Named("All layers"), "upper": Named("Upper layers")}

PICKS = ("none", "best", "cautious")

_IN_TRAINING = "in the training rows alone."
BALANCES = {
    "weights": Named("Class weights", "Classes were weighted equally."),
    "oversample": Named(
        "Oversample", f"Smaller classes were oversampled at random, {_IN_TRAINING}"
    ),
    "undersample": Named(
        "Undersample", f"Larger classes were undersampled at random, {_IN_TRAINING}"
    ),
    "smote": Named("SMOTE", f"Smaller classes were enlarged by SMOTE, {_IN_TRAINING}"),
    "none": Named("None", "Classes were not balanced."),
}
