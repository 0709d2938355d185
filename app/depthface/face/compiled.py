"""Loops over pixels, compiled by numba."""

from collections.abc import Callable
from typing import TypeVar, cast

from numba import njit

Function = TypeVar("Function", bound=Callable[..., object])


def compiled(function: Function) -> Function:
    try:
        return cast(Function, njit(cache=True, fastmath=True, nogil=True)(function))
    except RuntimeError:  # A service account may have no folder to cache in, and then compiles at each start.
        return cast(Function, njit(fastmath=True, nogil=True)(function))


def inlined(function: Function) -> Function:
    """For a small function that is called in such a loop."""
    return cast(Function, njit(fastmath=True, inline="always")(function))
