"""What all file formats share: settling the calibration, and naming the cause of a failure."""

from abc import abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from depthface.errors import DepthfaceError
from depthface.frame import KINECT_V1, KINECT_V1_SHAPE, KINECT_V2, KINECT_V2_SHAPE, Camera, Frame
from depthface.sources.base import Recording
from depthface.sources.calibration import (
    Calibration,
    FrameMaker,
    Image,
    Shape,
    check_camera,
    check_positive,
    check_shape,
    size_text,
)
from depthface.sources.formats.description import CAMERA_FILE, Description
from depthface.sources.options import ReadOptions

_NOMINAL = {KINECT_V1_SHAPE: ("Kinect V1", KINECT_V1), KINECT_V2_SHAPE: ("Kinect V2", KINECT_V2)}
# No depth sensor sees a whole scene this near, in millimeters.
_TOO_NEAR = 255


class NoDepthImage(DepthfaceError):
    """There are images, and none of them is depth."""


@contextmanager
def reading(subject: object, *damage: type[Exception]) -> Iterator[None]:
    """Turns a failure of the disk, or one of a library's `damage` errors, into a message."""
    try:
        yield
    except damage as error:
        cause = getattr(error, "strerror", None) or error
        raise DepthfaceError(f"{subject} is damaged ({cause}). Copy or record it again.") from error
    except OSError as error:
        raise DepthfaceError(
            f"Cannot read {error.filename or subject}: {error.strerror or error}. "
            "Check that it is there and that you may read it."
        ) from error


class StoredRecording(Recording):
    """A subclass reads raw images, and calls `__init__` once it can."""

    def __init__(
        self, path: Path, count: int, shape: Shape, description: Description, options: ReadOptions
    ) -> None:
        if count < 1:
            raise DepthfaceError(f"{path} holds no depth frames. Record it again.")
        check_shape(shape, path)
        self.path = path
        self.name = path.resolve().name
        self.simulated = description.simulated
        self.notes = description.notes
        self._count = count
        self._shape = shape
        self._fps = description.fps
        calibration = Calibration(
            self._choose_camera(description, options),
            self._choose_scale(description, options),
            options.mirrored or description.mirrored,
            description.distortion,
        )
        self._make_frame = FrameMaker(calibration, shape)

    @abstractmethod
    def _read(self, index: int) -> Image:
        """The raw image, which the caller may keep."""

    def _time_s(self, index: int) -> float:
        return index / self._fps

    def __len__(self) -> int:
        return self._count

    def __getitem__(self, index: int) -> Frame:
        index = range(self._count)[index]
        with reading(self.path):
            raw = self._read(index)
            time_s = self._time_s(index)
        if raw.shape != self._shape:
            raise DepthfaceError(
                f"Frame {index} of {self.path} is not a {size_text(self._shape)} depth image like the first. "
                "Keep each recording apart."
            )
        return self._make_frame(raw, time_s)

    @property
    def duration_s(self) -> float:
        return self._time_s(self._count - 1)

    def close(self) -> None:
        """Formats that hold a file open release it here."""

    def _choose_camera(self, description: Description, options: ReadOptions) -> Camera:
        if options.camera:
            check_camera(options.camera, "The camera")
            return options.camera
        size = size_text(self._shape)
        if description.camera:
            check_camera(description.camera, self.path)
            if description.shape not in (None, self._shape):
                rows, columns = description.shape or self._shape
                raise DepthfaceError(
                    f"{self.path} has frames of {size}, but its camera is for {columns:g} x {rows:g}. "
                    "Give the depth camera's intrinsics at the size of the frames."
                )
            return description.camera
        if self._shape not in _NOMINAL:
            raise DepthfaceError(
                f"{self.path} has no camera data, and {size} is not a Kinect's size. "
                f"Put a {CAMERA_FILE} with fx, fy, cx and cy beside the frames, or use --camera."
            )
        sensor, camera = _NOMINAL[self._shape]
        self.notes += (
            f"No camera data: assuming a {sensor}'s nominal intrinsics, since the frames are {size}. "
            f"A {CAMERA_FILE} or --camera sets them.",
        )
        return camera

    def _choose_scale(self, description: Description, options: ReadOptions) -> float:
        stated = description.mm_per_unit if options.mm_per_unit is None else options.mm_per_unit
        if stated is not None:
            check_positive(stated, f"The depth scale of {self.path}")
            return stated
        for index in sorted({0, self._count // 2, self._count - 1}):
            raw = self._read(index)
            farthest = float(raw.max(initial=0, where=np.isfinite(raw)))
            if farthest > _TOO_NEAR:
                break
            if farthest > 0:
                raise DepthfaceError(
                    f"{self.path} does not seem to be in millimeters: frame {index} goes up to {farthest:g}. "
                    f"Give the unit with --mm-per-unit (1000 for meters), or mm_per_unit in {CAMERA_FILE}."
                )
        return 1.0
