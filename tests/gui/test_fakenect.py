from pathlib import Path

import cv2
import numpy as np

import demo_cast as cast
from depthface.frame import KINECT_V1, KINECT_V1_SHAPE
from depthface.recognition import Engine, enroll_from
from depthface.sources import open_recording
from depthface.sources.disparity import NO_READING, ZeroPlane
from sources.rigs import need
from sources.samples import fakenect_dump


def as_v1_raw(frame):
    """The same surface in the V1's pixels and 11-bit steps."""
    camera, zoom = frame.camera, KINECT_V1.fx / frame.camera.fx
    placing = np.array(
        [[zoom, 0, KINECT_V1.cx - zoom * camera.cx], [0, zoom, KINECT_V1.cy - zoom * camera.cy]]
    )
    depth_mm = cv2.warpAffine(frame.depth_mm, placing, KINECT_V1_SHAPE[::-1], flags=cv2.INTER_NEAREST)
    steps_mm = ZeroPlane().to_millimeters(np.arange(1000))
    return np.where(depth_mm > 0, np.searchsorted(steps_mm, depth_mm), NO_READING)


def test_from_a_dump_through_the_makers_library_to_a_name(
    start_with_real_drivers, gallery, frames_of, tmp_path, monkeypatch
):
    libraries = [*Path("/usr/lib").glob("*/fakenect"), *Path("/usr/lib").glob("fakenect")]
    need(libraries, "libfreenect-bin")
    earlier = fakenect_dump(tmp_path / "earlier", map(as_v1_raw, frames_of(cast.FIRST[::6])))
    with open_recording(earlier) as recording:
        enroll_from(Engine(gallery), recording, guided=False).save("Ada")
    now = fakenect_dump(tmp_path / "now", [as_v1_raw(frame) for frame in frames_of(cast.FIRST_AGAIN)] * 4)
    monkeypatch.setenv("LD_LIBRARY_PATH", str(libraries[0]))
    monkeypatch.setenv("FAKENECT_PATH", str(now))

    user = start_with_real_drivers()

    user.until(lambda: user.headline() == ["Ada"])
    assert user.window.windowTitle().startswith("Kinect V1")
