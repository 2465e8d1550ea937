"""Naive Bayes with a Gaussian kernel density for each class and column, as in Haider's MATLAB.

The members are shared out over a fine grid, so a row's cost does not grow with their number.
"""

from collections.abc import Sequence

import numpy as np

from tenor.core.learning.algebra import blocks
from tenor.core.learning.classifiers.machines import Densities, Machine, Settings
from tenor.core.learning.space import Sample
from tenor.core.runtime.arrays import Floats, Ints, kernel

LEAST_WIDTH = 0.01
LEAST_DENSITY = 1e-9
"""Relative to a kernel's peak. It keeps one odd column from ruling a class out."""

_BINS_IN_A_WIDTH = 7
_BINS_IN_REACH = 96
_BINS = 2**21
_PHASES = 32


def _bells() -> Floats:
    """Return the kernel over the bins in reach, for each place that a row can have in its bin."""
    gaps = np.arange(_BINS_IN_REACH) - _BINS_IN_REACH // 2 - (np.c_[:_PHASES] + 0.5) / _PHASES
    # Sharing a member between two bins widens its kernel by a variance of one sixth.
    spread = np.sqrt(_BINS_IN_A_WIDTH**2 - 1 / 6)
    return np.asarray(np.exp(-0.5 * (gaps / spread) ** 2) * _BINS_IN_A_WIDTH / spread, np.float32)


_BELLS = _bells()


def bandwidths(columns: Floats) -> Floats:
    """Apply Silverman's rule to a robust spread, or to the deviation where that is 0.

    Args:
        columns: shape (columns, members).
    """
    size = columns.shape[1]

    def medians(values: Floats) -> Floats:
        ordered = np.sort(values, axis=1)
        return (ordered[:, (size - 1) // 2] + ordered[:, size // 2]) / 2

    spread = medians(np.abs(columns - medians(columns)[:, None])) / 0.6745
    flat = spread < 1e-6
    spread[flat] = columns[flat].std(axis=1)
    return np.maximum(spread * (4 / (3 * size)) ** 0.2, LEAST_WIDTH).astype(np.float32)


@kernel
def _kernel_sums(
    rows: Floats, known: Floats, members: Ints, widths: Floats, bells: Floats, grid: Floats
) -> Floats:
    """Sum the members' kernels at each row. `rows` and `known` have the columns first.

    Every place is clamped to the grid, whatever a model file holds.
    """
    sums = np.empty(rows.shape, np.float32)
    bins = np.empty(len(members), np.uint64)
    for column in range(len(rows)):
        scale = _BINS_IN_A_WIDTH / np.float64(widths[column])
        for k in range(len(members)):
            place = known[column, members[k]] * scale + _BINS // 2
            bins[k] = at = np.uint64(min(max(int(place), 0), _BINS - 2))
            grid[at] += np.float32(1 + at - place)
            grid[at + np.uint64(1)] += np.float32(place - at)
        for r in range(rows.shape[1]):
            place = (rows[column, r] * scale + (_BINS - _BINS_IN_REACH) // 2) * _PHASES
            fine = min(max(int(place), 0), (_BINS - _BINS_IN_REACH) * _PHASES)
            first, phase = np.uint64(fine // _PHASES), np.uint64(fine % _PHASES)
            total = np.float32(0)
            for k in range(_BINS_IN_REACH):
                total += grid[first + np.uint64(k)] * bells[phase, k]
            sums[column, r] = total
        for at in bins:
            grid[at] = grid[at + np.uint64(1)] = 0
    return sums


def log_likelihoods(rows: Floats, densities: Densities) -> Floats:
    """Return each row's log density under each class, summed over the columns."""
    asked, known = (np.asarray(each.T, np.float32, "C") for each in (rows, densities.values))
    if known.shape != (len(asked), len(densities.y)) or densities.widths.shape[1] != len(asked):
        raise ValueError("the densities are of other columns")
    grid, found = np.zeros(_BINS, np.float32), []
    for label, widths in enumerate(densities.widths):
        members = np.flatnonzero(densities.y == label).astype(np.uint32)
        sums = _kernel_sums(asked, known, members, widths, _BELLS, grid)
        logs = np.log(np.maximum(sums, LEAST_DENSITY * len(members), out=sums), out=sums)
        areas = len(members) * np.sqrt(2 * np.pi) * widths
        found.append(logs.sum(axis=0, dtype=np.float64) - np.log(areas).sum(dtype=np.float64))
    return np.column_stack(found)


def naive_bayes(sample: Sample, cs: Sequence[float], settings: Settings) -> list[Machine]:
    """Keep the members class by class, and column by column, as they are read."""
    order = np.argsort(sample.y, kind="stable")
    columns = np.empty(sample.values.shape[::-1], np.float32)
    for part in blocks(len(order), 64):
        sample.check()
        columns[:, part] = sample.values[order[part]].T
    widths = []
    for own in np.split(columns, np.cumsum(sample.counts)[:-1], axis=1):
        sample.check()
        widths.append(bandwidths(own))
    return [Densities(columns.T, sample.y[order], np.array(widths), sample.priors)]
