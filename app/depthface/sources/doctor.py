"""Checks what a live sensor and the window need, and says how to fix it on this system."""

import ctypes
import sys
import time

from depthface.errors import DepthfaceError
from depthface.sources.calibration import size_text
from depthface.sources.live import fixes
from depthface.sources.live.inspection import Finding, usb_faults
from depthface.sources.live.process import driver_problem
from depthface.sources.live.sensor import Sensor, SensorStatus
from depthface.sources.live.turns import is_watched
from depthface.sources.live.usb import SENSOR_NAMES, attached_sensors

__all__ = ["Finding", "diagnose"]

# What PyQt6's wheel links to and does not bring, with Debian's and Ubuntu's package.
QT_LIBRARIES = {
    "libEGL.so.1": "libegl1",
    "libGL.so.1": "libgl1",
    "libdbus-1.so.3": "libdbus-1-3",
    "libfontconfig.so.1": "libfontconfig1",
    "libglib-2.0.so.0": "libglib2.0-0",
    "libxkbcommon-x11.so.0": "libxkbcommon-x11-0",
    "libxcb-cursor.so.0": "libxcb-cursor0",
    "libxcb-icccm.so.4": "libxcb-icccm4",
    "libxcb-image.so.0": "libxcb-image0",
    "libxcb-keysyms.so.1": "libxcb-keysyms1",
    "libxcb-render-util.so.0": "libxcb-render-util0",
    "libxcb-shape.so.0": "libxcb-shape0",
    "libxcb-xkb.so.1": "libxcb-xkb1",
}
_TRIAL_S = 1.0
_SLOWEST_FPS = 10


def diagnose() -> list[Finding]:
    """Takes seconds, since it tries each attached sensor, unless this process has it open already."""
    findings = [check_qt()] if sys.platform == "linux" else []
    attached = attached_sensors()
    for kind in attached or SENSOR_NAMES:
        findings.append(driver := _check_driver(kind))
        if kind in attached:
            findings += _check_sensor(kind, driver.ok)
    if not attached:
        unpowered = [fault for kind in SENSOR_NAMES for fault in usb_faults(kind)]
        findings += unpowered or [Finding("Sensor", False, "no Kinect is attached", fixes.PLUG_IN)]
    return findings


def check_qt() -> Finding:
    """For Linux, where Qt aborts the process if one of its libraries is missing."""
    missing = {name: package for name, package in QT_LIBRARIES.items() if not _loads(name)}
    if not missing:
        return Finding("Qt libraries", True, "installed")
    fix = f"On Debian and Ubuntu, run: sudo apt install {' '.join(missing.values())}"
    return Finding("Qt libraries", False, f"the window cannot open without {', '.join(missing)}", fix)


def _loads(name: str) -> bool:
    try:
        ctypes.CDLL(name)
    except OSError:
        return False
    return True


def _check_driver(kind: str) -> Finding:
    subject = f"{SENSOR_NAMES[kind]} driver"
    if problem := driver_problem(kind):
        return Finding(subject, False, problem, fixes.install_driver(kind))
    return Finding(subject, True, "installed")


def _check_sensor(kind: str, has_driver: bool) -> list[Finding]:
    name = SENSOR_NAMES[kind]
    ours = next((sensor for sensor in list(Sensor.open_now) if kind in sensor.kinds), None)
    # `watch` lends the sensor for the trial.
    if faults := usb_faults(kind, may_be_claimed=ours is not None or is_watched(kind)):
        return faults
    if has_driver and ours is None:
        return [_try_streaming(kind)]
    if has_driver and ours and ours.problem:
        return [Finding(name, False, "it does not stream", ours.problem)]
    streaming = ours and ours.kind == kind and ours.status is SensorStatus.STREAMING
    return [Finding(name, True, "streaming" if streaming else "attached")]


def _try_streaming(kind: str) -> Finding:
    name = SENSOR_NAMES[kind]
    with Sensor(kind) as sensor:
        try:
            frame = next(iter(sensor))
        except DepthfaceError as error:
            return Finding(name, False, "it does not stream", str(error))
        frames, end = 0, time.monotonic() + _TRIAL_S
        while (left_s := end - time.monotonic()) > 0:
            frames += sensor.read(left_s) is not None
    detail = f"it streams {size_text(frame.depth_mm.shape)} at {frames / _TRIAL_S:.0f} fps"
    if frames / _TRIAL_S < _SLOWEST_FPS:
        hint = (
            " Build libfreenect2 with OpenGL or OpenCL."
            if kind == "kinect2" and sys.platform != "win32"
            else ""
        )
        return Finding(name, False, f"{detail}, not 30", fixes.REPLUG + hint)
    return Finding(name, True, detail)
