"""Array types, numbering, and the one way that Tenor compiles a loop."""

from collections.abc import Callable, Hashable, Iterable
from typing import Any, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]

F = TypeVar("F", bound=Callable[..., Any])


def kernel(function: F) -> F:
    """Compile a function with numba: cached on disk, vectorised, free of the interpreter lock."""
    from numba import njit

    return cast(F, njit(cache=True, nogil=True, fastmath=True, error_model="numpy")(function))


def runs(starts: Ints, lengths: Ints) -> Ints:
    """Join runs of consecutive numbers: starts (5, 0) and lengths (2, 3) give 5 6 0 1 2."""
    offsets = starts - (np.cumsum(lengths) - lengths)
    return np.asarray(np.repeat(offsets, lengths) + np.arange(lengths.sum()))


def linked_groups(keys: Iterable[Iterable[Hashable]]) -> Ints:
    """Give one number to all items that share a key, directly or through other items.

    The numbers rise in the order of each group's first item.
    """
    parents: list[int] = []
    first: dict[Hashable, int] = {}

    def root(i: int) -> int:
        while parents[i] != i:
            parents[i] = parents[parents[i]]
            i = parents[i]
        return i

    for i, own in enumerate(keys):
        parents.append(i)
        for key in own:
            a, b = root(first.setdefault(key, i)), root(i)
            parents[max(a, b)] = min(a, b)
    return np.unique([root(i) for i in range(len(parents))], return_inverse=True)[1]
