"""A dump made by libfreenect's `fakenect-record`."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np

from depthface.errors import DepthfaceError
from depthface.frame import KINECT_V1_SHAPE
from depthface.sources.calibration import Image
from depthface.sources.disparity import NO_READING, ZeroPlane
from depthface.sources.formats.description import describe_folder
from depthface.sources.formats.stored import StoredRecording, reading
from depthface.sources.options import ReadOptions

_HEADER = b"P5 640 480 65535\n"
_PLANE_KEYS = ("dcmos_emitter_distance", "reference_distance", "reference_pixel_size")
_FILE_BYTES = len(_HEADER) + 2 * KINECT_V1_SHAPE[0] * KINECT_V1_SHAPE[1]


class FakenectDump(StoredRecording):
    def __init__(self, path: Path, files: list[Path], options: ReadOptions) -> None:
        """`files` are named d-<seconds>-<stamp>.pgm. INDEX.txt is not needed: a kill leaves it short."""
        folder = files[0].parent
        self._files = sorted(files, key=_seconds)
        own = _own_zero_plane(folder / "device.json")
        self._zero_plane = own or ZeroPlane()
        description = replace(describe_folder(folder), mm_per_unit=1.0)
        if own and not description.camera:
            description = replace(description, camera=own.camera)
        super().__init__(path, len(files), KINECT_V1_SHAPE, description, options)
        self.files = self._files

    def _read(self, index: int) -> Image:
        file = self._files[index]
        with file.open("rb") as stream:
            data = stream.read(_FILE_BYTES + 1)
        if len(data) != _FILE_BYTES or not data.startswith(_HEADER):
            raise DepthfaceError(
                f"{file} is not a whole frame of a fakenect dump. Copy it again, or remove it."
            )
        # Little-endian, unlike every other PGM.
        raw = np.frombuffer(data, "<u2", offset=len(_HEADER)).reshape(KINECT_V1_SHAPE)
        if raw.max() > NO_READING:
            raise DepthfaceError(
                f"{file} is named like a fakenect dump, but does not hold 11-bit values. "
                "If it is an ordinary PGM, give it another name."
            )
        return self._zero_plane.to_millimeters(raw)

    def _time_s(self, index: int) -> float:
        return _seconds(self._files[index]) - _seconds(self._files[0])


def _seconds(file: Path) -> float:
    return float(file.name.split("-")[1])


def _own_zero_plane(path: Path) -> ZeroPlane | None:
    """libfreenect 0.6 and later save the device's constants with the dump."""
    if not path.is_file():
        return None
    with reading(path, ValueError, LookupError, TypeError):
        device = json.loads(path.read_bytes())
        plane = device["reg_info"]["zero_plane_info"]
        emitter, distance, pixel = (float(plane[key]) for key in _PLANE_KEYS)
        if not min(emitter, distance, pixel) > 0:
            raise ValueError("its zero plane is empty")
        return ZeroPlane(emitter, distance, pixel, float(device["const_shift"]))
