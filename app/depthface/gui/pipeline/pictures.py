"""Depth, drawn so that a person can read it."""

from functools import cache
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray
from PyQt6.QtGui import QImage

from depthface.face.face_map import FaceMap, draw_face_map
from depthface.face.surface import HEAD_CENTER_MM
from depthface.frame import KINECT_V2, KINECT_V2_SHAPE, Floats, Frame
from depthface.gui.pipeline.scene import Picture, Scene
from depthface.pose import Pose, View, rotation

_FARTHEST_MM = 5000
# Faces are at their brightest where they can be recognized, and the room falls away into blue.
_TONES = {
    0: (255, 214, 180),
    650: (255, 226, 200),
    950: (206, 226, 248),
    1500: (110, 166, 232),
    2500: (54, 90, 160),
    _FARTHEST_MM: (28, 40, 80),
}
_NO_READING = (11, 14, 19)
_CLAY = np.array([255, 236, 220], np.float32)
# Toward the lamp: from the left and above, in a picture's axes.
_LAMP = (-0.3, -0.45, 0.84)
_AMBIENT = 0.3
_HOLE = np.ones((9, 9), np.uint8)
_FINE = 128
_CLOSE_UP_MM = 165.0

# Something to try the code on, before there is a face.
WALL = View(
    Frame(np.full(KINECT_V2_SHAPE, 810, np.uint16), KINECT_V2),
    Pose.facing_sensor(np.array([0.0, 0.0, 800.0])),
)


def _tone_table() -> NDArray[np.uint8]:
    steps_mm = np.linspace(0, _FARTHEST_MM, 256)
    table = np.array(
        [np.interp(steps_mm, list(_TONES), tone) for tone in zip(*_TONES.values(), strict=True)]
    ).T
    table[0] = _NO_READING
    return table.astype(np.uint8)[:, None]


_TONE_TABLE = _tone_table()


def _light(depth_mm: NDArray[Any], pixel_mm: NDArray[Any] | float) -> NDArray[Any]:
    """How brightly a lamp lights the surface, from 0 to 1."""
    across, down = cv2.Sobel(depth_mm, -1, 1, 0, scale=1 / 8), cv2.Sobel(depth_mm, -1, 0, 1, scale=1 / 8)
    facing = cv2.addWeighted(across, _LAMP[0], down, _LAMP[1], 0) + _LAMP[2] * pixel_mm
    cosine = facing / np.sqrt(across * across + down * down + pixel_mm * pixel_mm)
    return np.asarray(np.maximum(cosine, 0) * (1 - _AMBIENT) + _AMBIENT)


def depth_picture(frame: Frame) -> Picture:
    """Color tells distance, and shading brings out shape."""
    # Small holes are closed, or the shadow of a nose would make a skull of the face.
    mended = cv2.medianBlur(frame.depth_mm, 3)
    mended = np.where(mended > 0, mended, cv2.morphologyEx(mended, cv2.MORPH_CLOSE, _HOLE))
    tones = cv2.applyColorMap(cv2.convertScaleAbs(mended, alpha=255 / _FARTHEST_MM), _TONE_TABLE)
    # Carried on past each outline, so that the blur does not make a cliff of it.
    padded = np.where(mended > 0, mended, cv2.dilate(mended, _HOLE))
    depth_mm = cv2.blur(padded.astype(np.float32), (3, 3))
    # Far readings are noisy, so their relief is flattened, as if their pixels were wider.
    pixel_mm = depth_mm * depth_mm * (1 / (700 * frame.camera.fx)) + 0.1
    light = cv2.convertScaleAbs(_light(depth_mm, pixel_mm), alpha=255)
    lit = cv2.multiply(tones, cv2.cvtColor(light, cv2.COLOR_GRAY2RGB), scale=1 / 255)
    return np.asarray(cv2.cvtColor(cv2.max(lit, (*_NO_READING, 0)), cv2.COLOR_RGB2RGBA), np.uint8)


def _image(picture: Picture, mirrored: bool) -> QImage:
    picture = np.ascontiguousarray(picture[:, ::-1] if mirrored else picture)
    rows, columns = picture.shape[:2]
    borrowed = QImage(picture.tobytes(), columns, rows, 4 * columns, QImage.Format.Format_RGBA8888)
    return borrowed.convertToFormat(QImage.Format.Format_ARGB32_Premultiplied)


def _cut_out(colors: NDArray[np.generic], opacity: NDArray[np.generic], mirrored: bool) -> QImage:
    return _image(np.dstack([colors, np.multiply(opacity, 255)]).astype(np.uint8), mirrored)


@cache
def _oval(size: int) -> NDArray[Any]:
    """Opaque where a face lies in its map, and fading toward the hair, ears and neck."""
    down, across = np.mgrid[-1 : 1 : size * 1j, -1 : 1 : size * 1j]
    return np.asarray(np.clip((1 - np.hypot(across / 0.88, down / 1.04)) * 7, 0, 1), np.float32)


def _surface(face_map: FaceMap) -> tuple[NDArray[Any], NDArray[Any]]:
    """Smooth depth behind the nose tip with its holes bridged, and the opacity to draw it with."""
    mask, height_mm = face_map.mask.astype(np.float32), face_map.height_mm
    fine_px, wide_px = 2.7 / face_map.pixel_mm, 2 * round(12 / face_map.pixel_mm) + 1
    # Means over the readings alone. The wide one has a say only where the fine one has no readings.
    total, weight = (
        cv2.GaussianBlur(values, (0, 0), fine_px) + 0.05 * cv2.blur(values, (wide_px, wide_px))
        for values in (height_mm, mask)
    )
    whole = cv2.morphologyEx(mask, cv2.MORPH_CLOSE, np.ones((wide_px, wide_px), np.uint8))
    opacity = np.clip(cv2.blur(whole, (wide_px // 2 | 1,) * 2) * 2.5 - 1.25, 0, 1) * _oval(len(mask))
    return -total / np.maximum(weight, 1e-6), opacity


def normal_map(face_map: FaceMap, mirrored: bool) -> QImage:
    """As the network gets it, holes and all."""
    return _cut_out((face_map.normals + 1) * 127.5, face_map.mask, mirrored)


def heat_map(heat: Floats, face_map: FaceMap, mirrored: bool) -> QImage:
    colors = cv2.applyColorMap(cv2.convertScaleAbs(heat, alpha=255), cv2.COLORMAP_INFERNO)
    return _cut_out(colors[..., ::-1], _surface(face_map)[1], mirrored)


def relief(face_map: FaceMap, mirrored: bool = False) -> QImage:
    """The face as a clay cast."""
    depth_mm, opacity = _surface(face_map)
    light = _light(depth_mm, face_map.pixel_mm) * np.clip(1.15 - depth_mm / 200, 0, 1)
    return _cut_out(light[..., None] * _CLAY, opacity, mirrored)


def portrait(view: View) -> QImage:
    return relief(draw_face_map(view.frame, view.pose, _FINE))


def warm_up() -> None:
    """Compiles the drawing of faces now, or the picture would freeze when the first person walks in."""
    portrait(WALL)


def turned_face(view: View, yaw_deg: float, pitch_deg: float, mirrored: bool) -> QImage:
    """The head turned about its middle. Drawing it at a pose turned the other way does that."""
    back = rotation(-yaw_deg if mirrored else yaw_deg, pitch_deg, 0).T
    pose = Pose(view.pose.turn @ back, view.pose.to_camera(HEAD_CENTER_MM - back @ HEAD_CENTER_MM))
    return relief(draw_face_map(view.frame, pose, _FINE), mirrored)


def close_up(scene: Scene | None) -> QImage | None:
    """A square of the depth picture around the nearest head."""
    if scene is None or not scene.faces:
        return None
    camera, center_mm = scene.shot.frame.camera, scene.faces[0].pose.to_camera(HEAD_CENTER_MM)
    column, row = camera.project(center_mm)
    size = 256
    zoom = size * center_mm[2] / (2 * _CLOSE_UP_MM * camera.fx)
    placing = np.array([[zoom, 0, size / 2 - zoom * column], [0, zoom, size / 2 - zoom * row]])
    square = cv2.warpAffine(scene.picture, placing, (size, size), borderValue=(*_NO_READING, 255))
    return _image(np.asarray(square, np.uint8), scene.mirrored)
