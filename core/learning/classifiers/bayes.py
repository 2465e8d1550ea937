"""Naive Bayes with a Gaussian kernel density for each class and column, as in Haider's MATLAB."""

from collections.abc import Sequence

import numpy as np

from tenor.core.arrays import Floats, kernel
from tenor.core.learning.classifiers.machines import Densities, Machine, Settings
from tenor.core.learning.space import Sample

LEAST_WIDTH = 0.01
LEAST_DENSITY = 1e-9
"""Relative to a kernel's peak. It keeps one odd column from ruling a class out."""

_LANES = 256


def bandwidths(values: Floats) -> Floats:
    """Apply Silverman's rule to a robust spread, or to the deviation where that is 0."""

    def medians(columns: Floats) -> Floats:
        ordered = np.sort(columns, axis=1)
        return (ordered[:, (len(values) - 1) // 2] + ordered[:, len(values) // 2]) / 2

    columns = np.ascontiguousarray(values.T)
    spread = medians(np.abs(columns - medians(columns)[:, None])) / 0.6745
    flat = spread < 1e-6
    spread[flat] = columns[flat].std(axis=1)
    return np.maximum(spread * (4 / (3 * len(values))) ** 0.2, LEAST_WIDTH).astype(np.float32)


@kernel
def _kernel_sums(rows: Floats, members: Floats) -> Floats:
    """Sum exp(-(row - member)^2) over the members, for each row and column.

    The exponential is a short series raised to the 64th power, which vectorises.
    """
    sums = np.zeros(rows.shape, np.float32)
    one = np.float32(1)
    for start in range(0, rows.shape[1], _LANES):
        for r in range(len(rows)):
            row, total = rows[r, start : start + _LANES], sums[r, start : start + _LANES]
            for m in range(len(members)):
                member = members[m, start : start + _LANES]
                for c in range(len(row)):
                    gap = row[c] - member[c]
                    u = min(gap * gap, np.float32(32)) * np.float32(-1 / 64)
                    e = np.float32(1 / 6) + u * (np.float32(1 / 24) + u * np.float32(1 / 120))
                    e = one + u * (one + u * (np.float32(0.5) + u * e))
                    e = e * e * e * e
                    e = e * e * e * e
                    total[c] += e * e * e * e
    return sums


def log_likelihoods(rows: Floats, members: Floats, widths: Floats) -> Floats:
    """Return each row's log density under one class, summed over the columns."""
    scale = (np.sqrt(0.5) / widths).astype(np.float32)
    sums = _kernel_sums(*(np.asarray(each * scale, np.float32, "C") for each in (rows, members)))
    logs = np.log(np.maximum(sums / len(members), LEAST_DENSITY)).sum(axis=1, dtype=np.float64)
    return np.asarray(logs - np.log(widths * np.sqrt(2 * np.pi)).sum(dtype=np.float64))


def naive_bayes(sample: Sample, cs: Sequence[float], settings: Settings) -> list[Machine]:
    widths = [bandwidths(sample.values[sample.y == label]) for label in range(len(sample.counts))]
    return [Densities(sample.values, sample.y, np.array(widths), sample.priors)]
