"""scikit-learn's decision tree and random forest, kept as plain arrays."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from sklearn.tree import DecisionTreeClassifier

from tenor.core.learning.classifiers.machines import Machine, Settings, Trees
from tenor.core.learning.space import Sample
from tenor.core.work import in_parallel


def _flattened(trees: Sequence[Any]) -> Trees:
    roots = np.cumsum([0, *(each.node_count for each in trees[:-1])])

    def children(side: str) -> np.ndarray:
        own = ((getattr(each, side), root) for each, root in zip(trees, roots, strict=True))
        return np.concatenate([np.where(nodes < 0, -1, nodes + root) for nodes, root in own])

    return Trees(
        roots,
        children("children_left"),
        children("children_right"),
        np.concatenate([each.feature for each in trees]),
        np.concatenate([each.threshold for each in trees]),
        np.concatenate([each.value[:, 0] for each in trees]).astype(np.float32),
    )


def tree(sample: Sample, cs: Sequence[float], settings: Settings) -> list[Machine]:
    model = DecisionTreeClassifier(random_state=settings.seed)
    model.fit(np.asfortranarray(sample.values), sample.y, sample.weights)
    return [_flattened([model.tree_])]


def forest(sample: Sample, cs: Sequence[float], settings: Settings) -> list[Machine]:
    """Grow the trees that `RandomForestClassifier` would, one by one so that Cancel can act."""
    values, size = np.asfortranarray(sample.values, np.float32), len(sample.y)
    chances = sample.weights / sample.weights.sum() if sample.weighted else None

    def grow(seed: int) -> Any:
        sample.check()
        draws = np.random.RandomState(seed)
        drawn = (
            draws.randint(0, size, size) if chances is None else draws.choice(size, size, p=chances)
        )
        model = DecisionTreeClassifier(
            max_features="sqrt", min_samples_leaf=settings.leaf, random_state=seed
        )
        times = np.bincount(drawn, minlength=size).astype(np.float64)
        return model.fit(values, sample.y, times, check_input=False).tree_

    seeds = np.random.RandomState(settings.seed).randint(2**31 - 1, size=settings.trees)
    return [_flattened(list(in_parallel(grow, seeds.tolist(), settings.cores)))]
