"""The real pykinect2 package on 64-bit Windows Python under Wine, against a stand-in Kinect20.dll."""

import os
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest

import depthface
from depthface.frame import Camera
from depthface.sources import open_recording
from sources import samples
from sources.rigs import V2_CAMERA, V2_LENS, Device, wait_for
from sources.standins import prepare

COMPILER = "x86_64-w64-mingw32-gcc"
RUNTIME = Path(prepare.WINE_ENVIRONMENT["WINEPREFIX"]) / "drive_c" / "windows" / "system32" / "Kinect20.dll"

pytestmark = pytest.mark.skipif(
    not (shutil.which("wine") and shutil.which(COMPILER) and RUNTIME.parent.is_dir()),
    reason="needs wine, gcc-mingw-w64-x86-64, and tests/sources/standins/prepare.py windows",
)


@pytest.fixture
def kinect(tmp_path):
    prepare.compile_library(COMPILER, "kinect20.c", RUNTIME)
    return Device(tmp_path / "device", "kinect2")


def on_windows(device, *arguments):
    environment = prepare.WINE_ENVIRONMENT | {
        "STANDIN_DEVICE": f"Z:{device.folder}",
        "PYTHONPATH": f"Z:{Path(depthface.__file__).parents[1]};Z:{Path(__file__).parents[1]}",
        "LC_ALL": "C.UTF-8",
    }
    command = ["wine", prepare.WINDOWS_PYTHON / "python.exe", prepare.HERE / "on_windows.py", *arguments]
    done = subprocess.run(command, env=os.environ | environment, input=b"", capture_output=True, timeout=240)
    assert done.returncode == 0, done.stderr.decode(errors="replace")
    return done.stdout.decode(errors="replace")


def test_frames_are_polled_undistorted_flipped_and_recorded(kinect, tmp_path):
    column, row = samples.distorted_pixel(V2_CAMERA, 20, 25, *V2_LENS)
    image = np.full(kinect.shape, 2000)
    image[row, column] = 800
    kinect.see(image)
    assert "streamed" in on_windows(kinect, "stream", f"Z:{tmp_path}")
    assert kinect.calls == ["open", "close"]
    # Wine turns a file's access list into a mode, and gives the user's rights to their group too.
    assert (tmp_path / "Zoë.mkv").stat().st_mode & 0o007 == 0
    with open_recording(tmp_path / "Zoë.mkv") as recording:
        assert len(recording) == 10
        assert recording[0].camera == Camera(364.5, 366.5, 511 - 259.25, 203.5)
        assert recording[0].depth_mm[25, 511 - 20] == 800


def test_the_gallery_its_key_and_its_exports_are_closed_to_other_accounts(kinect, tmp_path):
    (folder := tmp_path / "kept").mkdir()
    assert on_windows(kinect, "keep_a_gallery", f"Z:{folder}").split() == ["Ada"]
    files = [path for path in folder.rglob("*") if path.is_file()]
    assert sorted(path.suffix for path in files) == [".csv", ".db", ".db", ".dfbackup", ".key", ".key"]
    assert not [path.name for path in files if path.stat().st_mode & 0o007]


def test_it_recovers_from_each_fault(kinect):
    faults = ["unplugged", "abort", "segfault", "hang"]
    assert on_windows(kinect, "recover", *faults).split() == faults
    assert kinect.calls.count("open") >= 5


def test_a_hung_driver_ends_with_the_app(kinect):
    def drivers():
        for folder in Path("/proc").glob("[0-9]*"):
            try:
                if str(kinect.folder).encode() in (folder / "environ").read_bytes():
                    yield b"live.child" in (folder / "cmdline").read_bytes()
            except OSError:
                continue

    on_windows(kinect, "die")
    wait_for(lambda: not any(drivers()))


def test_doctor_finds_the_missing_runtime(kinect):
    assert "Kinect V2 driver: installed" in on_windows(kinect, "doctor")
    RUNTIME.unlink()
    assert "(Kinect20.dll) is not installed. Install Microsoft's Kinect" in on_windows(kinect, "doctor")
