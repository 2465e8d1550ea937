"""The nine statistics that Haider and Luz take of each frame value."""

import numpy as np

from tenor.core.runtime.arrays import Floats, kernel

FUNCTIONALS = ("mean", "std", "min", "max", "range", "mode", "median", "skewness", "kurtosis")


@kernel
def _statistics(ordered: Floats) -> Floats:
    n = ordered.shape[1]
    out = np.zeros((len(FUNCTIONALS), len(ordered)), np.float32)
    half = (n + 1) // 2
    widths = np.empty(n - half + 1, np.float32)
    # Floats that are not negative order as their bits do, and integer minima vectorise.
    bits = widths.view(np.int32)
    for column in range(len(ordered)):
        x = ordered[column]
        median = (x[(n - 1) // 2] + x[n // 2]) * np.float32(0.5)
        offset = m2 = m3 = m4 = np.float32(0)
        for t in range(n):
            offset += x[t] - median
        mean = median + offset / np.float32(n)
        for t in range(n):
            d = x[t] - mean
            m2 += d * d
            m3 += d * d * d
            m4 += d * d * d * d
        upper = x[half - 1 :]
        for t in range(len(widths)):
            widths[t] = abs(upper[t] - x[t])
        least = bits[0]
        for t in range(len(bits)):
            least = min(least, bits[t])
        at = 0
        while bits[at] != least:
            at += 1
        variance = m2 / n
        out[0, column] = mean
        out[1, column] = np.sqrt(variance)
        out[2, column] = x[0]
        out[3, column] = x[n - 1]
        out[4, column] = x[n - 1] - x[0]
        out[5, column] = (x[at] + upper[at]) / 2
        out[6, column] = median
        if variance > 1e-10:
            out[7, column] = m3 / n / (variance * np.sqrt(variance))
            out[8, column] = m4 / n / (variance * variance) - 3
    return out


def functionals(frames: Floats) -> Floats:
    """Summarise frames, shape (frames, values), as shape (9, values).

    The mode is the midpoint of the shortest interval that holds half the frames. Kurtosis is
    the excess over a normal distribution's; it and skewness are 0 for a constant value.
    """
    ordered = np.array(frames.T, np.float32, order="C")
    ordered.sort(axis=1)
    return _statistics(ordered)
