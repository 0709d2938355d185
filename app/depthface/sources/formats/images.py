"""PNG, TIFF and PGM: one image, or a folder of them."""

import warnings
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
import PIL.Image

from depthface.errors import DepthfaceError
from depthface.sources.calibration import MAX_SIDE, Image, Shape, check_shape, size_text
from depthface.sources.formats.description import describe_folder
from depthface.sources.formats.naming import split_name
from depthface.sources.formats.stored import StoredRecording
from depthface.sources.options import ReadOptions

_DEPTH_MODES = {"I;16", "I;16L", "I;16B", "I", "F"}
_GRAY_MODES = {"1", "L", "LA"}
_EXPORT = "Export the depth as 16-bit gray, in millimeters."


class _Header(NamedTuple):
    mode: str
    shape: Shape
    has_pages: bool


class ImageFiles(StoredRecording):
    def __init__(self, path: Path, files: list[Path], options: ReadOptions) -> None:
        """`files` are the candidates, in order. Those that are not depth are left out."""
        headers = {file: _read_header(file) for file in files}
        depth = {file: header for file, header in headers.items() if header and header.mode in _DEPTH_MODES}
        if not depth:
            raise _not_depth(files[0], headers[files[0]])
        self._files = _depth_series(path, list(depth))

        series = {split_name(file)[0] for file in self._files}
        for file, header in headers.items():
            if header is None and split_name(file)[0] in series:
                raise _not_depth(file, header)
        shape = _common_shape({file: depth[file] for file in self._files})

        super().__init__(path, len(self._files), shape, describe_folder(files[0].parent), options)
        self.labels = [file.stem for file in self._files]
        if left_out := sorted(headers.keys() - set(self._files)):
            self.notes += (
                f"Left out, as not depth: {len(left_out)} of the images, such as {left_out[0].name}.",
            )

    def _read(self, index: int) -> Image:
        # Pillow would stretch a PGM's values to its full range. OpenCV cannot open every path on Windows.
        file = self._files[index]
        encoded = np.fromfile(file, np.uint8)
        image = cv2.imdecode(encoded, cv2.IMREAD_UNCHANGED) if encoded.size else None
        if image is None:
            raise _not_depth(file, None)
        return image


def _read_header(file: Path) -> _Header | None:
    with file.open("rb") as stream, warnings.catch_warnings(action="ignore"):
        try:
            with PIL.Image.open(stream) as image:
                return _Header(image.mode, (image.height, image.width), getattr(image, "is_animated", False))
        except PIL.Image.DecompressionBombError as error:
            raise DepthfaceError(
                f"{file} is far over the limit of {MAX_SIDE} x {MAX_SIDE}. Move it out of the recording."
            ) from error
        except (OSError, ValueError):
            return None


def _not_depth(file: Path, header: _Header | None) -> DepthfaceError:
    if header is None:
        return DepthfaceError(f"{file} is damaged, or is not an image. Copy it again, or remove it.")
    if header.mode in _GRAY_MODES:
        return DepthfaceError(f"{file} is an 8-bit image, which holds no distances. {_EXPORT}")
    return DepthfaceError(f"{file} is a color image, not a depth image. {_EXPORT}")


def _depth_series(folder: Path, files: list[Path]) -> list[Path]:
    """Infrared is 16-bit too: two series with the same numbers are two streams, of which one is depth."""
    series: dict[tuple[str, ...], list[Path]] = defaultdict(list)
    for file in files:
        series[split_name(file)[0]].append(file)
    owners: dict[tuple[int, ...], Path] = {}
    for words, members in series.items():
        for file in members:
            numbers = split_name(file)[1]
            twin = owners.setdefault(numbers, file)
            if not numbers or split_name(twin)[0] == words:
                continue
            named = [found for name, found in series.items() if "depth" in "".join(name)]
            if len(named) == 1:
                return named[0]
            if len(members) > 1:
                raise DepthfaceError(
                    f"{folder} has two series of 16-bit images with the same numbers: {twin.name} and "
                    f"{file.name}. Move the depth ones into a folder of their own."
                )
    return files


def _common_shape(headers: dict[Path, _Header]) -> Shape:
    first, first_header = next(iter(headers.items()))
    for file, header in headers.items():
        check_shape(header.shape, file)
        if header.has_pages:
            raise DepthfaceError(f"{file} has several pages. Save each frame as a file of its own.")
        if header.shape != first_header.shape:
            raise DepthfaceError(
                f"{file} is {size_text(header.shape)}, but {first.name} is {size_text(first_header.shape)}. "
                "Keep each recording in a folder of its own."
            )
    return first_header.shape
