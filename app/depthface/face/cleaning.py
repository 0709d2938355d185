"""Taking outliers out of a depth image, and filling its smallest holes."""

import numpy as np

from depthface.face.compiled import compiled
from depthface.frame import Depth, Floats

_LEAST_NEIGHBORS = 6


@compiled
def mend(depth_mm: Depth, edge_mm: float) -> Floats:
    """Replace each outlier or missing reading that lies between two neighbors that agree."""
    readings, edge, half = depth_mm.astype(np.float32), np.float32(edge_mm), np.float32(0.5)
    mended = readings.copy()
    for row in range(1, len(readings) - 1):
        out = mended[row, 1:-1]
        beside, stacked = (
            (readings[row, :-2], readings[row, 2:]),
            (readings[row - 1, 1:], readings[row + 1, 1:]),
        )
        for before, after in (beside, stacked):
            for i in range(len(out)):
                between = (before[i] + after[i]) * half
                agree = (abs(before[i] - after[i]) < edge) & (before[i] > 0)
                out[i] = between if agree & (abs(out[i] - between) > edge) else out[i]
    return mended


@compiled
def drop_strays(depth_mm: Floats, near_mm: float) -> Floats:
    """Keep the readings that most of their neighbors agree with.

    Along an outline a sensor mixes near and far. Turned to the front, such readings are spikes on the cheek.
    """
    kept = np.zeros_like(depth_mm)
    straight, diagonal = np.float32(near_mm), np.float32(near_mm * np.sqrt(2))
    for row in range(1, len(depth_mm) - 1):
        above, level, below, out = depth_mm[row - 1], depth_mm[row], depth_mm[row + 1], kept[row, 1:]
        for i in range(len(level) - 2):
            own = level[i + 1]
            agreeing = (
                np.float32(abs(above[i + 1] - own) < straight)
                + np.float32(abs(below[i + 1] - own) < straight)
                + np.float32(abs(level[i] - own) < straight)
                + np.float32(abs(level[i + 2] - own) < straight)
                + np.float32(abs(above[i] - own) < diagonal)
                + np.float32(abs(above[i + 2] - own) < diagonal)
                + np.float32(abs(below[i] - own) < diagonal)
                + np.float32(abs(below[i + 2] - own) < diagonal)
            )
            out[i] = own * np.float32(agreeing >= _LEAST_NEIGHBORS)
    return kept
