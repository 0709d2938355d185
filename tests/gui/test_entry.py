import os
import signal
import subprocess
import sys
import time

import pytest

from depthface import gui
from depthface.errors import DepthfaceError
from depthface.gui.settings import Settings
from depthface.sources import ReadOptions, doctor

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="Qt brings its own libraries elsewhere")


@linux_only
def test_no_display_and_missing_libraries_are_messages(monkeypatch):
    for name in ("QT_QPA_PLATFORM", "DISPLAY", "WAYLAND_DISPLAY"):
        monkeypatch.delenv(name, raising=False)
    with pytest.raises(DepthfaceError, match="no display"):
        gui.run(None, None, ReadOptions())
    monkeypatch.setenv("DISPLAY", ":0")
    monkeypatch.setitem(doctor.QT_LIBRARIES, "libabsent.so.0", "libabsent0")
    with pytest.raises(DepthfaceError, match=r"apt install.*libabsent0"):
        gui.run(None, None, ReadOptions())


def command(*arguments, platform="offscreen"):
    environment = {**os.environ, "QT_QPA_PLATFORM": platform}
    line = [sys.executable, "-m", "depthface", *map(str, arguments)]
    return subprocess.Popen(line, env=environment, stderr=subprocess.PIPE, text=True)


def test_a_platform_that_does_not_start_is_a_message_and_no_abort():
    with command(platform="absent") as process:
        assert "The window cannot open" in process.stderr.read()
    assert process.returncode == 1


def test_a_damaged_gallery_is_reported_and_left_alone(tmp_path):
    path = tmp_path / "gallery.db"
    path.write_bytes(b"not a gallery" * 500)
    with command("--gallery", path) as process:
        assert str(path) in process.stderr.read()
    assert process.returncode == 1
    assert path.read_bytes() == b"not a gallery" * 500


@pytest.mark.skipif(sys.platform == "win32", reason="a process cannot catch this signal on Windows")
def test_the_command_opens_the_window_and_ends_cleanly_when_told_to(clip):
    with command("--source", clip(range(3))) as process:
        while not Settings().recent and process.poll() is None:
            time.sleep(0.1)
        process.send_signal(signal.SIGTERM)
        assert "Traceback" not in process.stderr.read()
    assert process.returncode == 0
    assert Settings().geometry
