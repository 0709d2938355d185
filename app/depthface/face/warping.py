"""Moving a drawn surface by a small step, without drawing it again."""

import numpy as np

from depthface.face.compiled import compiled, inlined
from depthface.face.raster import EMPTY
from depthface.frame import Floats

# Four neighbors that differ by more than this in all lie on two surfaces, and are not blended.
_CLIFF_MM = np.float32(20)
_HALF = np.float32(0.5)


def warp(canvas: Floats, motion: Floats, deepest_mm: float) -> Floats:
    """A point of the new square canvas lies at `motion @ (column, row, depth, 1)` in the old one."""
    # Where a pixel was depends on its new depth, so a first round improves the guess for the second.
    guess = np.full_like(canvas, deepest_mm / 2)
    _resample(canvas, motion, guess, np.float32(deepest_mm))
    return _resample(canvas, motion, guess, np.float32(deepest_mm))


@compiled
def _resample(canvas: Floats, motion: Floats, guess: Floats, deepest_mm: np.float32) -> Floats:
    """Each row takes three loops without branches, so that the first and the last can be vectorized."""
    size, old, resampled = len(canvas), canvas.ravel(), np.empty_like(canvas)
    to_column, to_row, to_depth = _terms(motion[0]), _terms(motion[1]), _terms(motion[2])
    zero, last = np.float32(0), np.float32(size - 1.001)
    places, corners = np.empty(size, np.uint32), np.empty((4, size), np.float32)
    rightward, downward = np.empty(size, np.float32), np.empty(size, np.float32)
    for row in range(size):
        y, out, guessed = np.float32(row), resampled[row], guess[row]
        for i in range(size):
            across = min(max(_applied(to_column, np.float32(i), y, guessed[i]), zero), last)
            down = min(max(_applied(to_row, np.float32(i), y, guessed[i]), zero), last)
            left, top = np.floor(across), np.floor(down)
            places[i] = np.int32(top * np.float32(size) + left)
            rightward[i], downward[i] = across - left, down - top
        for i in range(size):
            place = places[i]
            corners[0, i], corners[1, i] = old[place], old[place + 1]
            corners[2, i], corners[3, i] = old[place + size], old[place + size + 1]
        for i in range(size):
            depth = _blend(
                corners[0, i], corners[1, i], corners[2, i], corners[3, i], rightward[i], downward[i]
            )
            moved = (depth - _applied(to_depth, np.float32(i), y, zero)) / to_depth[2]
            out[i] = moved if depth < deepest_mm else EMPTY
            guessed[i] = moved if depth < deepest_mm else guessed[i]
    return resampled


_Terms = tuple[np.float32, np.float32, np.float32, np.float32]


@inlined
def _terms(row: Floats) -> _Terms:
    return row[0], row[1], row[2], row[3]


@inlined
def _applied(terms: _Terms, x: np.float32, y: np.float32, z: np.float32) -> np.float32:
    return terms[0] * x + terms[1] * y + terms[2] * z + terms[3]


@inlined
def _blend(
    a: np.float32, b: np.float32, c: np.float32, d: np.float32, right: np.float32, down: np.float32
) -> np.float32:
    """Between two pixels a and b, and the two below them."""
    upper, lower = a + (b - a) * right, c + (d - c) * right
    nearest = (a if right < _HALF else b) if down < _HALF else (c if right < _HALF else d)
    return upper + (lower - upper) * down if abs(a - b) + abs(c - d) + abs(a - c) < _CLIFF_MM else nearest
