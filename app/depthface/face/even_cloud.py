"""A face's cloud in the order that the point networks need: each keeps the first points of the layer before.

Kept at random, the few points of the last layers lie elsewhere on every scan, which drowns what tells people
apart. Spread evenly from the nose, they lie at about the same places.
"""

import numpy as np
from numpy.typing import NDArray

from depthface.face.cloud import MOST_POINTS, cloud_of, face_cloud
from depthface.face.compiled import compiled
from depthface.frame import Floats, Vector
from depthface.pose import View

# Only a quarter of a full cloud's points ever serve as centers.
_MOST_SPREAD = MOST_POINTS // 4


def even_cloud(points_mm: Floats, nose_mm: Vector, count: int) -> Floats:
    """(count, 6), as `face_cloud` has them."""
    return _spread(face_cloud(points_mm, nose_mm, _pool(count)), count)


def even_cloud_of(view: View, count: int) -> Floats:
    return _spread(cloud_of(view, _pool(count)), count)


def _pool(count: int) -> int:
    return max(min(2 * count, MOST_POINTS), count)


def _spread(cloud: Floats, count: int) -> Floats:
    x, y, z = np.ascontiguousarray(cloud[:, :3].T)
    first = _farthest_first(x, y, z, min(count, _MOST_SPREAD))
    return cloud[np.concatenate([first, np.delete(np.arange(len(cloud)), first)])[:count]]


@compiled
def _farthest_first(x: Floats, y: Floats, z: Floats, count: int) -> NDArray[np.intp]:
    """The point nearest the nose, and then always the one that is farthest from all so far."""
    order, gaps = np.empty(count, np.intp), np.full(len(x), 1e9, np.float32)
    chosen = (x * x + y * y + z * z).argmin()
    for place in range(count):
        order[place], gaps[chosen] = chosen, -1
        at_x, at_y, at_z = x[chosen], y[chosen], z[chosen]
        for i in range(len(x)):
            gaps[i] = min(gaps[i], (x[i] - at_x) ** 2 + (y[i] - at_y) ** 2 + (z[i] - at_z) ** 2)
        chosen = gaps.argmax()
    return order
