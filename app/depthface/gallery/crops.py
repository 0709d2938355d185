"""A view as it is stored: its depth as a 16-bit PNG, and its camera and pose as 16 numbers."""

from dataclasses import astuple

import numpy as np

from depthface.frame import Camera, Frame
from depthface.pose import Pose, View


def pack(view: View) -> tuple[bytes, bytes]:
    """The `geometry` and `depth_png` columns."""
    import cv2

    geometry = np.array([*astuple(view.frame.camera), *view.pose.turn.flat, *view.pose.nose_mm], "<f8")
    _, png = cv2.imencode(".png", view.frame.depth_mm, [cv2.IMWRITE_PNG_COMPRESSION, 6])
    return geometry.tobytes(), png.tobytes()


def unpack(geometry: bytes, depth_png: bytes) -> View:
    import cv2

    camera, turn, nose_mm = np.split(np.frombuffer(geometry, "<f8").astype(np.float64), [4, 13])
    depth_mm = np.asarray(cv2.imdecode(np.frombuffer(depth_png, np.uint8), cv2.IMREAD_UNCHANGED), np.uint16)
    return View(Frame(depth_mm, Camera(*camera.tolist())), Pose(turn.reshape(3, 3), nose_mm))
