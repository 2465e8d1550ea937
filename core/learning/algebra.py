"""Large matrix jobs, done a block at a time so that they can be cancelled.

SciPy's factorisations hold the interpreter lock, which would freeze the window, and NumPy's work in
double precision and cannot use a triangle. So these are built from matrix products.
"""

import numpy as np

from tenor.core.runtime.arrays import Floats
from tenor.core.runtime.work import Check

_ROWS = 512


def blocks(count: int, size: int) -> list[slice]:
    return [slice(start, min(start + size, count)) for start in range(0, count, size)]


def add_gram(total: Floats, rows: Floats, check: Check) -> None:
    """Add each row's dot products with the others to the lower triangle of `total`."""
    for part in blocks(len(rows), _ROWS):
        check()
        total[part, part] += rows[part] @ rows[part].T
        total[part, : part.start] += rows[part] @ rows[: part.start].T


def gram_of(rows: Floats, check: Check) -> Floats:
    """Return every row's dot product with every other."""
    gram = np.zeros((len(rows), len(rows)), rows.dtype)
    add_gram(gram, rows, check)
    for part in blocks(len(rows), _ROWS):
        gram[: part.start, part] = gram[part, : part.start].T
    return gram


def solved(system: Floats, wanted: Floats, check: Check) -> Floats:
    """Solve a positive definite system by Cholesky's method, in place of its lower triangle."""
    parts, inverses = blocks(len(system), 96), []
    found = wanted.astype(system.dtype)
    for part in parts:
        check()
        before, below = slice(part.start), slice(part.start, None)
        panel = system[below, part] - system[below, before] @ system[part, before].T
        inverses.append(np.linalg.inv(np.linalg.cholesky(panel[: panel.shape[1]])))
        system[below, part] = panel @ inverses[-1].T
        found[part] = inverses[-1] @ (found[part] - system[part, before] @ found[before])
    for part, inverse in zip(parts[::-1], inverses[::-1], strict=True):
        found[part] = inverse.T @ (found[part] - system[part.stop :, part].T @ found[part.stop :])
    return found
