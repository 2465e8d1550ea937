"""Gini decision trees and random forests, grown on ranks.

Each column is sorted once for a fold. A node then orders its members by setting one bit for each
rank and reading the bits back, so no tree sorts anything.
"""

from collections.abc import Sequence

import numpy as np

from tenor.core.learning.classifiers.machines import Machine, Settings, Trees
from tenor.core.learning.space import Sample
from tenor.core.runtime.arrays import Floats, Ints, kernel
from tenor.core.runtime.work import in_parallel

_DE_BRUIJN = np.uint64(0x03F79D71B4CB0A89)
"""Multiplied by a lone bit, its top six bits are different for each place of that bit."""
_PLACES = np.argsort(_DE_BRUIJN << np.arange(64, dtype=np.uint64) >> np.uint64(58)).astype(
    np.uint64
)
_MEMBERS_IN_A_BATCH = 20_000
_WORK_BETWEEN_CHECKS = 20_000_000
_LEFT, _COLUMN, _BELOW, _ABOVE, _ROOT, _START, _STOP = range(7)
"""What is kept of a node. The right child follows the left. The cut falls between the members
`_BELOW` and `_ABOVE`."""


@kernel
def _best_cut(
    ranks: Ints,
    members: Ints,
    y: Ints,
    weights: Floats,
    totals: Floats,
    columns: Ints,
    tried: int,
    leaf: int,
    random: np.random.Generator,
) -> tuple[int, int, int]:
    """Return the best of `tried` random columns, or -1, and the members on each side of its cut.

    The least Gini impurity is the greatest sum, over both sides, of the squared class weights
    divided by the side's weight.
    """
    one, six = np.uint64(1), np.uint64(6)
    bits = np.zeros(ranks.shape[2] // 64 + 1, np.uint64)
    member_at = np.empty(ranks.shape[2], np.uint32)
    order = np.empty(len(members), np.uint32)
    passed = np.empty_like(totals)
    whole, squares = totals.sum(), np.square(totals).sum()
    best, found = 0.0, (-1, 0, 0)
    for turn in range(len(columns)):
        if turn >= tried and found[0] >= 0:
            break
        drawn = turn + int(random.random() * (len(columns) - turn))
        columns[turn], columns[drawn] = columns[drawn], columns[turn]
        column = columns[turn]
        for member in members:
            place = np.uint64(ranks[column, 0, member])
            member_at[place] = member
            bits[place >> six] |= one << (place & np.uint64(63))
        count = np.uint64(0)
        for word in range(len(bits)):
            held, bits[word] = bits[word], 0
            while held:
                lowest = _PLACES[(held & (~held + one)) * _DE_BRUIJN >> np.uint64(58)]
                order[count] = member_at[np.uint64(64 * word) + lowest]
                held &= held - one
                count += one
        passed[:] = 0
        weight = left = overlap = 0.0
        for k in range(len(members) - leaf):
            member = order[k]
            label, own = y[member], weights[member]
            left += own * (2 * passed[label] + own)
            overlap += own * totals[label]
            passed[label] += own
            weight += own
            rest = whole - weight
            purity = left * rest + (squares - 2 * overlap + left) * weight
            if purity > best * weight * rest and k + 1 >= leaf:  # noqa: SIM102
                if ranks[column, 1, member] != ranks[column, 1, order[k + 1]]:
                    best = purity / (weight * rest) * (1 + 1e-12)
                    found = column, int(member), int(order[k + 1])
    return found


@kernel
def _split(
    ranks: Ints,
    y: Ints,
    weights: Floats,
    tried: int,
    leaf: int,
    random: np.random.Generator,
    growth: tuple[Ints, Floats, Ints, Ints, Ints],
    height: int,
    count: int,
) -> tuple[int, int]:
    """Split waiting nodes for a while. Return how many wait then, and how many there are."""
    nodes, shares, members, columns, waiting = growth
    work = 0
    while height and work < _WORK_BETWEEN_CHECKS:
        height -= 1
        node = waiting[height]
        root, start, stop = nodes[node, _ROOT], nodes[node, _START], nodes[node, _STOP]
        inside, totals, own = members[root, start:stop], shares[node], weights[root]
        for member in inside:
            totals[y[member]] += own[member]
        if len(inside) < 2 * leaf or np.count_nonzero(totals) < 2:
            continue
        work += len(inside) * tried
        column, below, above = _best_cut(
            ranks, inside, y, own, totals, columns, tried, leaf, random
        )
        if column < 0:
            continue
        middle = 0
        for k in range(len(inside)):
            if ranks[column, 0, inside[k]] <= ranks[column, 0, below]:
                inside[k], inside[middle] = inside[middle], inside[k]
                middle += 1
        nodes[node, _LEFT], nodes[node, _COLUMN] = count, column
        nodes[node, _BELOW], nodes[node, _ABOVE] = below, above
        nodes[count, _START], nodes[count, _STOP] = start, start + middle
        nodes[count + 1, _START], nodes[count + 1, _STOP] = start + middle, stop
        nodes[count, _ROOT] = nodes[count + 1, _ROOT] = root
        waiting[height], waiting[height + 1] = count, count + 1
        height, count = height + 2, count + 2
    return height, count


def _grow(
    sample: Sample, weights: Floats, tried: int, leaf: int, random: np.random.Generator
) -> tuple[Ints, Floats]:
    """Grow a tree for each row of `weights`. Return the nodes, roots first, and their classes."""
    ranks, y, (trees, size) = sample.ranks, sample.y.astype(np.uint32), weights.shape
    nodes = np.full((trees * (2 * (size // leaf) + 1), 7), -1)
    nodes[:trees, _ROOT], nodes[:trees, _START] = range(trees), 0
    nodes[:trees, _STOP] = np.count_nonzero(weights, axis=1)
    shares, waiting = np.zeros((len(nodes), len(sample.counts))), np.empty(len(nodes), np.intp)
    waiting[:trees] = range(trees)[::-1]
    members = np.argsort(weights == 0, axis=1, kind="stable").astype(np.uint32)
    growth = nodes, shares, members, np.arange(len(ranks)), waiting
    height = count = trees
    while height:
        sample.check()
        height, count = _split(ranks, y, weights, tried, leaf, random, growth, height, count)
    return nodes[:count].copy(), shares[:count].copy()


def _joined(values: Floats, grown: Sequence[tuple[Ints, Floats]]) -> Trees:
    sizes = [len(nodes) for nodes, _ in grown]
    nodes, shares = (np.concatenate(each) for each in zip(*grown, strict=True))
    inner = nodes[:, _LEFT] >= 0
    left = np.where(inner, nodes[:, _LEFT] + np.repeat(np.cumsum(sizes) - sizes, sizes), -1)
    right, column = np.where(inner, left + 1, -1), nodes[:, _COLUMN].copy()
    below, above = (values[nodes[:, side], column].astype(float) for side in (_BELOW, _ABOVE))
    roots = np.setdiff1d(np.arange(len(nodes)), [left, right])
    shares = (shares / shares.sum(axis=1, keepdims=True)).astype(np.float32)
    return Trees(roots, left, right, column, (below + above) / 2, shares)


def tree(sample: Sample, cs: Sequence[float], settings: Settings) -> list[Machine]:
    """Grow one tree until its leaves are pure."""
    random = np.random.default_rng(settings.seed)
    grown = _grow(sample, sample.weights[None], sample.space.columns, 1, random)
    return [_joined(sample.values, [grown])]


def forest(sample: Sample, cs: Sequence[float], settings: Settings) -> list[Machine]:
    """Grow trees on bootstrap samples, trying the square root of the columns at each node.

    Each batch of trees has its own seed, so the number of cores does not change the forest.
    """
    # The ranks are taken here, once, before the threads share them.
    size, tried = len(sample.y), int(len(sample.ranks) ** 0.5)
    batch = max(_MEMBERS_IN_A_BATCH // size, 1)
    chances = sample.weights / sample.weights.sum() if sample.weighted else None

    def grow(first: int) -> tuple[Ints, Floats]:
        random = np.random.default_rng([settings.seed, first])
        count = min(batch, settings.trees - first)
        drawn = random.choice(size, (count, size), p=chances) + size * np.arange(count)[:, None]
        times = np.bincount(drawn.ravel(), minlength=count * size).reshape(count, size)
        return _grow(sample, times.astype(float), tried, settings.leaf, random)

    grown = list(in_parallel(grow, range(0, settings.trees, batch), settings.cores))
    return [_joined(sample.values, grown)]
