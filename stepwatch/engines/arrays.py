"""Array types, and the one way in which kernels are compiled."""

from __future__ import annotations

from collections.abc import Callable
from itertools import pairwise
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Flags = NDArray[np.bool_]

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compiles with Numba. The result is cached on disk, and runs without the interpreter's lock."""
    return cast(Function, numba.njit(cache=True, nogil=True, error_model="numpy")(function))


def unit_length(vectors: Floats) -> Floats:
    """Rows scaled to length one; a row of zeros stays as it is."""
    length = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return vectors / np.maximum(length, np.finfo(length.dtype).tiny)


def stretches(labels: NDArray[Any]) -> list[tuple[Any, int, int]]:
    """(label, first index, index past the last) for each stretch of equal labels."""
    if not len(labels):
        return []
    edges = [0, *(np.flatnonzero(labels[1:] != labels[:-1]) + 1).tolist(), len(labels)]
    return [(labels[start].item(), start, stop) for start, stop in pairwise(edges)]
