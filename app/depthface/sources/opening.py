"""From what a user typed or picked to the source that it means."""

from pathlib import Path

from depthface.assets import RESOURCES
from depthface.errors import DepthfaceError
from depthface.sources.base import Recording, Source
from depthface.sources.formats.naming import files_in_order
from depthface.sources.formats.stored import reading
from depthface.sources.live.sensor import SENSOR_SPECS, Sensor
from depthface.sources.options import NO_OPTIONS, ReadOptions

RECORDING_SUFFIX = ".mkv"
DEMO = RESOURCES / f"demo{RECORDING_SUFFIX}"

_IMAGE_SUFFIXES = (".png", ".tif", ".tiff", ".pgm")
_PHOTO_SUFFIXES = (".jpg", ".jpeg", ".bmp", ".ppm", ".gif", ".webp")
_MATROSKA_MAGIC = bytes.fromhex("1a45dfa3")


def open_source(spec: str | Path, options: ReadOptions = NO_OPTIONS) -> Source:
    """`spec` is "kinect", "kinect1", "kinect2", "demo" or a path. A `Path` is always a path."""
    if isinstance(spec, str) and spec in SENSOR_SPECS:
        return Sensor(spec, options)
    return open_recording(spec, options)


def open_recording(path: str | Path, options: ReadOptions = NO_OPTIONS) -> Recording:
    """`path` is a file, a folder or "demo"."""
    if path == "":
        raise DepthfaceError("The source is blank. Give a path, or kinect or demo.")
    path = DEMO if path == "demo" else Path(path)
    with reading(path):
        if path.is_dir():
            return _open_folder(path, options)
        if not path.exists():
            raise DepthfaceError(f"{path} does not exist. Check the path.")
        return _open_file(path, options)


def _open_folder(folder: Path, options: ReadOptions) -> Recording:
    if files := files_in_order(folder, _IMAGE_SUFFIXES) or files_in_order(folder, _PHOTO_SUFFIXES):
        from depthface.sources.formats.images import ImageFiles

        return ImageFiles(folder, files, options)
    raise DepthfaceError(
        f"{folder} holds no depth frames. Choose a folder of 16-bit PNG, TIFF or PGM images."
    )


def _open_file(path: Path, options: ReadOptions) -> Recording:
    suffix = path.suffix.lower()
    with path.open("rb") as file:
        magic = file.read(16)
    if not magic:
        raise DepthfaceError(f"{path} is empty. Copy or record it again.")
    if magic.startswith(_MATROSKA_MAGIC) or suffix == RECORDING_SUFFIX:
        from depthface.sources.formats.matroska import open_matroska

        return open_matroska(path, options)
    if suffix in _IMAGE_SUFFIXES + _PHOTO_SUFFIXES:
        from depthface.sources.formats.images import ImageFiles

        return ImageFiles(path, [path], options)
    if suffix == ".npy":
        from depthface.sources.formats.stack import Stack

        return Stack(path, options)
    raise DepthfaceError(f"{path} is not a kind of depth file that depthface opens.")
