"""Run by test_windows.py in a Windows Python, where it uses the sources as the app does."""

import os
import sys
import time
from itertools import islice
from pathlib import Path

from depthface.errors import DepthfaceError
from depthface.sources import Recorder, Sensor, SensorStatus, attached_sensors, open_source, write_folder
from depthface.sources.doctor import diagnose

DEVICE = Path(os.environ["STANDIN_DEVICE"])


def become(state):
    (DEVICE / "state").write_text(state)


def stream(folder):
    assert attached_sensors() == []
    with open_source("kinect2") as sensor, Recorder(Path(folder) / "Zoë.mkv") as recorder:
        assert sensor.read(30), sensor.problem
        for frame in islice(sensor, 10):
            recorder.write(frame)
    with open_source(recorder.path) as recording:
        write_folder(Path(folder) / "顔", recording)
    with open_source(Path(folder) / "顔") as copy:
        assert (copy[9].depth_mm == frame.depth_mm).all()
    try:
        Recorder(recorder.path)
    except DepthfaceError as error:
        assert "exists already" in str(error)  # noqa: PT017
        print("streamed")


def recover(*faults):
    with Sensor("kinect2") as sensor:
        assert sensor.read(30), sensor.problem
        for fault in faults:
            become(fault)
            while sensor.status is not SensorStatus.LOST:
                time.sleep(0.01)
            become("ok")
            assert sensor.read(30), sensor.problem
            print(fault)


def die():
    assert Sensor("kinect2").read(30)
    become("hang")
    while "hang" not in (DEVICE / "calls").read_text():
        time.sleep(0.01)
    os._exit(0)


def keep_a_gallery(folder):
    from depthface.gallery import Gallery, backup, restore
    from gallery.samples import PASSPHRASE, contents, enroll

    folder = Path(folder)
    os.environ["WIN_PD_OVERRIDE_LOCAL_APPDATA"] = str(folder / "data")
    with Gallery.open(folder / "Zoë.db") as gallery, Gallery.open(folder / "顔.db") as other:
        enroll(gallery, "Ada")
        gallery.forget(enroll(gallery, "Bo").id)
        for _ in range(2):
            backup(gallery, folder / "people.dfbackup", PASSPHRASE)
        gallery.history.export_csv(folder / "visits.csv")
        restore(other, folder / "people.dfbackup", PASSPHRASE)
        assert contents(other) == contents(gallery)
        print(*contents(other))


def doctor():
    print(*diagnose(), sep="\n")


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
