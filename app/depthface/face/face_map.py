"""The face map: a face's surface, turned to the front and drawn at a fixed scale."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from depthface.face.cleaning import drop_strays, mend
from depthface.face.compiled import compiled
from depthface.face.raster import EMPTY, corner, draw_triangle
from depthface.frame import Floats, Frame, Vector
from depthface.pose import Pose

SIZE = 64
WIDTH_MM = 185.6
CENTER_ABOVE_NOSE_MM = 8.0
# The slab of face z that is drawn: from a hand held at the nose back to the ears.
NEAREST_MM, DEEPEST_MM = -45.0, 105.0
# A sphere, in face axes, that holds all that a map can show of a head.
HEAD_CENTER_MM = np.array([0.0, -CENTER_ABOVE_NOSE_MM, 45.0])
HEAD_RADIUS_MM = 125.0

_CANVAS = 128
# Stored heights are centered and scaled to about ±2, for the networks.
MEAN_DEPTH_MM, HEIGHT_UNIT_MM, _NORMAL_GAIN = 35.0, 25.0, 2.0


@dataclass(frozen=True, eq=False)
class FaceMap:
    """`channels` is the networks' input, (4, size, size): height, normal x, normal y, mask. Row 0 is up."""

    channels: Floats

    @property
    def pixel_mm(self) -> float:
        return WIDTH_MM / len(self.channels[0])

    @property
    def mask(self) -> NDArray[np.bool_]:
        return np.asarray(self.channels[3], np.bool_)

    @property
    def height_mm(self) -> Floats:
        """Toward the viewer: 0 at the nose tip, and also outside the mask."""
        height: Floats = (self.channels[0] * HEIGHT_UNIT_MM - MEAN_DEPTH_MM) * self.channels[3]
        return height

    @property
    def normals(self) -> Floats:
        """(size, size, 3) unit vectors as normal maps are colored: x right, y up, z toward the viewer."""
        x, y = self.channels[1:3] / _NORMAL_GAIN
        return np.dstack([x, y, np.sqrt(np.maximum(1 - x * x - y * y, 0))])

    def mirrored(self) -> "FaceMap":
        channels = self.channels[:, :, ::-1].copy()
        channels[1] *= -1
        return FaceMap(channels)


def draw_face_map(frame: Frame, pose: Pose, size: int = SIZE) -> FaceMap:
    """Draw what the frame holds of the head at `pose`. `size` divides 128."""
    center_mm = pose.to_camera(HEAD_CENTER_MM)
    canvas = np.full((_CANVAS, _CANVAS), EMPTY)
    if center_mm[2] > HEAD_RADIUS_MM:
        window = frame.crop(frame.box_around(center_mm, HEAD_RADIUS_MM))
        camera = window.camera
        # Neighbors further apart than this lie on different surfaces. Far readings are coarser.
        edge_mm = 16.0 * max(1.0, center_mm[2] / 1250) ** 1.5
        intrinsics = np.array([camera.fx, camera.fy, camera.cx, camera.cy])
        depth_mm = drop_strays(mend(window.depth_mm, edge_mm), edge_mm / 2)
        vertices = _to_canvas(depth_mm, intrinsics, pose.turn, pose.nose_mm)
        _draw_surface(canvas, vertices, window.depth_mm.shape[1], edge_mm)
    return FaceMap(_channels(*_shrink_and_fill(canvas, size)))


@compiled
def _to_canvas(depth_mm: Floats, intrinsics: Vector, turn: Vector, nose_mm: Vector) -> Floats:
    """Each reading as (canvas column, canvas row, face z), row by row."""
    fx, fy, cx, cy = intrinsics
    rows, columns = depth_mm.shape
    vertices = np.empty((rows * columns, 3), np.float32)
    scale, middle = _CANVAS / WIDTH_MM, (_CANVAS - 1) / 2
    for row in range(rows):
        for column in range(columns):
            depth = depth_mm[row, column]
            x = (column - cx) * depth / fx - nose_mm[0]
            y = (row - cy) * depth / fy - nose_mm[1]
            z = depth - nose_mm[2]
            across = x * turn[0, 0] + y * turn[1, 0] + z * turn[2, 0]
            down = x * turn[0, 1] + y * turn[1, 1] + z * turn[2, 1]
            inward = x * turn[0, 2] + y * turn[1, 2] + z * turn[2, 2]
            index = row * columns + column
            vertices[index, 0] = across * scale + middle
            vertices[index, 1] = (down + CENTER_ABOVE_NOSE_MM) * scale + middle
            vertices[index, 2] = inward if depth > 0 and NEAREST_MM < inward < DEEPEST_MM else EMPTY
    return vertices


@compiled
def _draw_surface(canvas: Floats, vertices: Floats, columns: int, edge_mm: float) -> None:
    """Join neighboring readings into triangles, except across an edge."""
    for start in range(0, len(vertices) - columns, max(columns, 1)):
        for index in range(start, start + columns - 1):
            right, below = corner(vertices, index + 1), corner(vertices, index + columns)
            near, far = min(right[2], below[2]), max(right[2], below[2])
            if far == EMPTY:
                continue
            first, last = corner(vertices, index), corner(vertices, index + columns + 1)
            if max(far, first[2]) - min(near, first[2]) < edge_mm:
                draw_triangle(canvas, first, right, below)
            if max(far, last[2]) - min(near, last[2]) < edge_mm:
                draw_triangle(canvas, right, last, below)


@compiled
def _shrink_and_fill(canvas: Floats, size: int) -> tuple[Floats, Floats]:
    """Face z and mask at `size`, each with an empty border. Averaging takes out some of the noise."""
    step = _CANVAS // size
    depth, seen = np.zeros((size + 2, size + 2), np.float32), np.zeros((size + 2, size + 2), np.float32)
    for row in range(size):
        for column in range(size):
            total, count = 0.0, 0
            for down in range(step):
                for across in range(step):
                    value = canvas[row * step + down, column * step + across]
                    if value < EMPTY:
                        total, count = total + value, count + 1
            if 2 * count >= step * step:
                depth[row + 1, column + 1], seen[row + 1, column + 1] = total / count, 1
    filled, mask = depth.copy(), seen.copy()
    for row in range(1, size + 1):
        for column in range(1, size + 1):
            if not seen[row, column]:
                total, neighbors = 0.0, 0.0
                for near_row in range(row - 1, row + 2):
                    for near_column in range(column - 1, column + 2):
                        total += depth[near_row, near_column]
                        neighbors += seen[near_row, near_column]
                # Mostly surrounded: a hole, where fewer neighbors would mean the face's outline.
                if neighbors >= 6:
                    filled[row, column], mask[row, column] = total / neighbors, 1
    return filled, mask


@compiled
def _channels(depth: Floats, mask: Floats) -> Floats:
    size = len(depth) - 2
    channels = np.zeros((4, size, size), np.float32)
    run_mm = 2 * WIDTH_MM / size
    for row in range(1, size + 1):
        for column in range(1, size + 1):
            if not mask[row, column]:
                continue
            channels[0, row - 1, column - 1] = (MEAN_DEPTH_MM - depth[row, column]) / HEIGHT_UNIT_MM
            channels[3, row - 1, column - 1] = 1
            inner = 1.0
            for near_row in range(row - 1, row + 2):
                for near_column in range(column - 1, column + 2):
                    inner *= mask[near_row, near_column]
            right = (depth[row, column + 1] - depth[row, column - 1]) / run_mm
            up = (depth[row - 1, column] - depth[row + 1, column]) / run_mm
            gain = inner * _NORMAL_GAIN / np.sqrt(1 + right * right + up * up)
            channels[1, row - 1, column - 1] = right * gain
            channels[2, row - 1, column - 1] = up * gain
    return channels
