"""Lay items out in two dimensions, so that like lies near like. No label is used."""

from typing import NamedTuple

import numpy as np

from tenor.core.errors import TenorError
from tenor.core.experiments.checks import obstacle
from tenor.core.features.extraction import Resources
from tenor.core.features.sets import FEATURE_SETS, set_named, sound_sets
from tenor.core.features.spec import FeatureSet
from tenor.core.learning.dataset import Dataset
from tenor.core.learning.items import Item, items_of, targets_of
from tenor.core.learning.recipe import Recipe
from tenor.core.learning.space import Scaler
from tenor.core.project.records import Corpus, folded
from tenor.core.project.schemes import classes_of, spellings
from tenor.core.runtime.arrays import Floats, Ints
from tenor.core.runtime.work import blas_threads

MOST_FOR_TSNE = 3000
_COMPONENTS = 30


class Atlas(NamedTuple):
    """`points` has shape (items, 2), from 0 to 1."""

    items: list[Item]
    points: Floats
    method: str


def map_sets() -> list[FeatureSet]:
    """The sets that need neither labels nor a long fit."""
    return [s for s in FEATURE_SETS.values() if not s.fitted or s.name == "words"]


def _items(corpus: Corpus) -> list[Item]:
    return items_of(corpus, next(iter(targets_of(corpus)), None))


def colouring(atlas: Atlas, corpus: Corpus, tier: str) -> tuple[list[str], dict[str, str]]:
    """Return each item's value on a tier as it is now, and the colour of each value."""
    own = tier == next(iter(targets_of(corpus)), None)
    now = {item.name: item.label if own else item.value(tier) for item in _items(corpus)}
    values = [now.get(item.name, "") for item in atlas.items]
    spelt = spellings(tier, values)
    used = {folded(name): name for name in spelt.values()}
    classes = (each for each in classes_of(corpus, tier) if folded(each.name) in used)
    return [spelt[value] for value in values], {used[folded(c.name)]: c.colour for c in classes}


def item_map(corpus: Corpus, features: str, resources: Resources) -> Atlas:
    spec, items = set_named(features), _items(corpus)
    if reason := obstacle(spec, items):
        raise TenorError(reason)
    dataset, _ = Dataset.extract(corpus, items, sound_sets([spec]), Recipe().preparation, resources)
    if len(dataset.items) < 3:
        raise TenorError("A map needs three items or more that can be read.")
    values = np.array(dataset.feature_table(spec, "mean", resources.progress)[0], np.float32)
    resources.progress("Laying out the map", 0, 0)
    # t-SNE magnifies the rounding that depends on the number of threads.
    with blas_threads(1):
        points, method = flattened(values)
    return Atlas(dataset.items, points, method)


def flattened(values: Floats) -> tuple[Floats, str]:
    """Use t-SNE on the leading components, or for very few or very many items, two of those."""
    from sklearn.manifold import TSNE
    from sklearn.utils.extmath import randomized_svd

    Scaler.standardise(values, len(values))
    axes, sizes, _ = randomized_svd(values, min(_COMPONENTS, *values.shape), random_state=0)
    points, method = np.pad(axes * sizes, ((0, 0), (0, 1))), "principal components"
    if 10 <= len(points) <= MOST_FOR_TSNE and sizes[0] > 0:
        tsne = TSNE(perplexity=min(30, len(points) / 4), max_iter=500, random_state=0)
        points, method = tsne.fit_transform(points), "t-SNE"
    points = points[:, :2] - (points[:, :2].max(axis=0) + points[:, :2].min(axis=0)) / 2
    return 0.5 + points / np.maximum(np.ptp(points, axis=0), 1e-9), method


def inside(points: Floats, outline: Floats) -> Ints:
    """Return the numbers of the points that a closed outline holds, by the even-odd rule."""
    x, y = points.T
    within = np.zeros(len(points), bool)
    for (x0, y0), (x1, y1) in zip(outline, np.roll(outline, 1, axis=0), strict=True):
        if y0 != y1:
            within ^= ((y0 > y) != (y1 > y)) & (x < x0 + (y - y0) * (x1 - x0) / (y1 - y0))
    return np.flatnonzero(within)
