"""Which Kinects the system sees. This needs no driver, and opens no device."""

import ctypes
import os
import re
import subprocess
import sys
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

SENSOR_NAMES = {"kinect2": "Kinect V2", "kinect1": "Kinect V1"}
MICROSOFT = 0x045E
CAMERAS = {0x02AE: "kinect1", 0x02BF: "kinect1", 0x02C4: "kinect2", 0x02D8: "kinect2"}
# Motors, microphones and hubs. Some run on USB power, so they show when the camera has no supply.
OTHER_PARTS = {
    **dict.fromkeys((0x02B0, 0x02AD, 0x02BE, 0x02C2, 0x02C3, 0x02BB), "kinect1"),
    0x02D9: "kinect2",
}

SYSFS = Path("/sys/bus/usb/devices")
DEVICE_NODES = Path("/dev/bus/usb")
_CM_GETIDLIST_FILTER_ENUMERATOR, _CM_GETIDLIST_FILTER_PRESENT = 0x1, 0x100
_IOKIT_SPEEDS_MBPS = {0: 1.5, 1: 12, 2: 480, 3: 5000, 4: 10000}


@dataclass(frozen=True)
class UsbDevice:
    """One of Microsoft's. What a system does not tell is None."""

    product: int
    speed_mbps: float | None = None
    node: Path | None = None
    claimed: bool | None = None


def attached_sensors() -> list[str]:
    """Those of "kinect2" and "kinect1" that are plugged in and powered, the better one first."""
    kinds = {CAMERAS.get(device.product) for device in microsoft_devices()}
    # libfreenect's replay library stands in for a device when this names a dump.
    if os.environ.get("FAKENECT_PATH"):
        kinds.add("kinect1")
    return [kind for kind in SENSOR_NAMES if kind in kinds]


def microsoft_devices() -> list[UsbDevice]:
    if sys.platform == "win32":
        return list(_windows_devices())
    elif sys.platform == "darwin":  # noqa: RET505 (mypy follows only this form)
        return list(_macos_devices())
    else:
        return list(_linux_devices())


def _linux_devices() -> Iterator[UsbDevice]:
    for vendor in sorted(SYSFS.glob("*/idVendor")):
        folder = vendor.parent
        # A device may be unplugged between two reads.
        with suppress(OSError, ValueError):
            if int(vendor.read_text(), 16) == MICROSOFT:
                product, speed, bus, number = (
                    (folder / name).read_text() for name in ("idProduct", "speed", "busnum", "devnum")
                )
                # An interface that a program holds through libusb is bound to "usbfs".
                claimed = any(driver.resolve().name == "usbfs" for driver in folder.glob("*:*/driver"))
                node = DEVICE_NODES / f"{int(bus):03}" / f"{int(number):03}"
                yield UsbDevice(int(product, 16), float(speed), node, claimed)


def _macos_devices() -> Iterator[UsbDevice]:
    import plistlib

    with suppress(OSError, ValueError, subprocess.SubprocessError):
        command = ["ioreg", "-a", "-r", "-c", "IOUSBHostDevice"]
        entries = list(plistlib.loads(subprocess.run(command, capture_output=True, timeout=5).stdout))
        for entry in entries:
            # Devices behind a hub are its children.
            entries += entry.get("IORegistryEntryChildren", [])
            if entry.get("idVendor") == MICROSOFT and "Device Speed" in entry:
                yield UsbDevice(entry["idProduct"], _IOKIT_SPEEDS_MBPS.get(entry["Device Speed"]))


if sys.platform == "win32":

    def _windows_devices() -> Iterator[UsbDevice]:
        manager = ctypes.windll.cfgmgr32
        flags = _CM_GETIDLIST_FILTER_ENUMERATOR | _CM_GETIDLIST_FILTER_PRESENT
        size = ctypes.c_ulong()
        if manager.CM_Get_Device_ID_List_SizeW(ctypes.byref(size), "USB", flags):
            return
        ids = ctypes.create_unicode_buffer(size.value)
        if manager.CM_Get_Device_ID_ListW("USB", ids, size, flags):
            return
        for product in sorted(set(re.findall(rf"VID_{MICROSOFT:04X}&PID_(\w{{4}})", "".join(ids).upper()))):
            yield UsbDevice(int(product, 16))
