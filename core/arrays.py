"""Array types, and the one way that Tenor compiles a loop."""

from collections.abc import Callable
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
