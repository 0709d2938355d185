"""Why a sensor that the system sees cannot work, as far as USB tells."""

import os
from dataclasses import dataclass

from depthface.sources.live import fixes, usb

_USB_3_MBPS = 5000


@dataclass(frozen=True)
class Finding:
    subject: str
    ok: bool
    detail: str
    fix: str | None = None

    def __str__(self) -> str:
        return f"{self.subject}: {self.detail}." + (f" {self.fix}" if self.fix else "")


def usb_faults(kind: str, *, may_be_claimed: bool = False) -> list[Finding]:
    devices = usb.microsoft_devices()
    cameras = [device for device in devices if usb.CAMERAS.get(device.product) == kind]
    faults = []
    if not cameras and any(usb.OTHER_PARTS.get(device.product) == kind for device in devices):
        faults.append(("it is plugged in, but its camera has no power or is not connected", fixes.PLUG_IN))
    for camera in cameras[:1]:
        if kind == "kinect2" and camera.speed_mbps and camera.speed_mbps < _USB_3_MBPS:
            faults.append(("it is on a USB 2 port", "Move it to a USB 3 port (blue, or marked SS)."))
        if camera.node and not os.access(camera.node, os.R_OK | os.W_OK):
            faults.append((f"no udev rule lets you open {camera.node}", fixes.install_udev_rules()))
        if camera.claimed and not may_be_claimed:
            faults.append(("it is busy", fixes.CLOSE_OTHERS))
    return [Finding(usb.SENSOR_NAMES[kind], False, detail, fix) for detail, fix in faults]
