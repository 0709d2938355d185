"""A NumPy array of frames, mapped into memory."""

from pathlib import Path
from tokenize import TokenError

import numpy as np

from depthface.errors import DepthfaceError
from depthface.frame import KINECT_V1_SHAPE, KINECT_V2_SHAPE
from depthface.sources.calibration import Image
from depthface.sources.formats.description import describe_folder
from depthface.sources.formats.stored import StoredRecording, reading
from depthface.sources.options import ReadOptions

_SENSOR_SHAPES = (KINECT_V1_SHAPE, KINECT_V2_SHAPE)
_SAVE = "Save an N x H x W array of uint16 millimeters."


class Stack(StoredRecording):
    def __init__(self, path: Path, options: ReadOptions) -> None:
        with reading(path, ValueError, OverflowError, SyntaxError, TokenError):
            stack: Image = np.asarray(np.lib.format.open_memmap(path, mode="r"))
        if stack.dtype.kind not in "uif":
            raise DepthfaceError(f"{path} holds {stack.dtype} values, not distances. {_SAVE}")
        if stack.dtype.itemsize == 1:
            raise DepthfaceError(f"{path} holds 8-bit values, which are not distances. {_SAVE}")
        given = stack.shape
        if stack.ndim > 2 and given[-1] == 1:
            stack = stack[..., 0]
        if stack.ndim == 2:
            stack = stack[np.newaxis]
        if stack.ndim != 3 or stack.shape[2] in (3, 4):
            raise DepthfaceError(f"{path} has the shape {given}, which is color or not images. {_SAVE}")
        if stack.shape[:2] in _SENSOR_SHAPES and stack.shape[1:] not in _SENSOR_SHAPES:
            raise DepthfaceError(f"{path} has the shape {given}, with its frames on the last axis. {_SAVE}")
        self._stack = stack
        count, rows, columns = stack.shape
        super().__init__(path, count, (rows, columns), describe_folder(path.parent), options)

    def _read(self, index: int) -> Image:
        # A copy, so that the frame is writable and does not keep the file mapped.
        return np.array(self._stack[index], order="C")

    def close(self) -> None:
        self._stack = np.empty((0, 0, 0))
