"""From libfreenect's own replay library, through the V1 binding, to names."""

import json
import subprocess
from itertools import islice

import cv2
import numpy as np
import pytest

import demo_cast as cast
from depthface.frame import KINECT_V1, KINECT_V1_SHAPE
from depthface.gallery import Gallery
from depthface.gui.app import App
from depthface.recognition import Engine, enroll_from
from depthface.sources import ReadOptions, Recorder, open_recording, open_source
from gui.user import User
from sources import rigs, samples


def as_v1_sees(frame):
    """The same scene as 11-bit values, through a V1's lens."""
    rows, columns = np.indices(KINECT_V1_SHAPE, np.float32)
    column = (columns - KINECT_V1.cx) * frame.camera.fx / KINECT_V1.fx + frame.camera.cx
    row = (rows - KINECT_V1.cy) * frame.camera.fy / KINECT_V1.fy + frame.camera.cy
    return samples.mm_to_raw(cv2.remap(frame.depth_mm, column, row, cv2.INTER_NEAREST))


@pytest.fixture
def dump(demo_frames, tmp_path):
    def make(name, indices):
        return samples.fakenect_dump(tmp_path / name, (as_v1_sees(demo_frames[index]) for index in indices))

    return make


@pytest.fixture
def gallery(dump, tmp_path):
    with Gallery.open(tmp_path / "gallery.db") as opened:
        for name, visit in (("Ada", cast.FIRST), ("Ben", cast.SECOND)):
            with open_recording(dump(name, visit[::4])) as frames:
                enroll_from(Engine(opened), frames, guided=False).save(name)
        yield opened


def test_a_fakenect_dump_becomes_a_name_in_the_window(qtbot, fakenect, dump, gallery):
    fakenect(dump("return", [*cast.SECOND_AGAIN] * 3))
    app = App(gallery, None, ReadOptions())
    try:
        user = User(qtbot, app)
        user.until(lambda: user.headline() == ["Ben"])
        assert user.window.windowTitle().startswith("Kinect V1")
    finally:
        app.close()


def test_a_replay_gives_the_results_of_the_live_run(fakenect, dump, gallery, tmp_path):
    def outcome(engine, frame):
        faces = engine.process(frame).faces
        return [(face.track, face.state, face.name, face.hint, face.candidates) for face in faces]

    fakenect(dump("return", [*cast.SECOND_AGAIN] * 3))
    engine, live = Engine(gallery), []
    with open_source("kinect") as sensor, Recorder(tmp_path / "live.mkv") as recorder:
        for frame in islice(sensor, 25):
            recorder.write(frame)
            live.append(outcome(engine, frame))
    engine = Engine(gallery)
    with open_recording(recorder.path) as recording:
        assert [outcome(engine, frame) for frame in recording] == live
    assert "Ben" in {name for faces in live for _, _, name, _, _ in faces}


def test_identify_tells_of_a_lost_sensor_and_keeps_no_evidence_across_it(kinect1, demo_frames):
    kinect1.see(samples.raw_to_mm(as_v1_sees(demo_frames[cast.FIRST_AGAIN[0]])))
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(rigs.command("identify", "kinect1", "--json"), **pipes) as process:
        try:
            faces = (face for line in process.stdout for face in json.loads(line)["faces"])
            before = next(face for face in faces if face["state"] == "unknown")
            kinect1.become("unplugged")
            assert any("warning: Kinect V1: sensor lost" in line for line in process.stderr)
            kinect1.become("ok")
            after = next(face for face in islice(faces, 300) if face["track"] != before["track"])
        finally:
            process.kill()
    assert after["state"] == "checking"
