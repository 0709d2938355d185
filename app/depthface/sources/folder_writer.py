"""Writes the simplest kind of recording."""

import json
from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path

from depthface.errors import DepthfaceError
from depthface.frame import Frame
from depthface.sources.formats.description import CAMERA_FILE


def write_folder(
    path: str | Path, frames: Iterable[Frame], *, fps: float = 30, simulated: bool = False
) -> int:
    """Writes 16-bit PNGs and a `camera.json` into a new or empty folder. Returns the number of frames."""
    import cv2

    folder = Path(path)
    first = None
    count = 0
    try:
        folder.mkdir(0o700, parents=True, exist_ok=True)
        if any(folder.iterdir()):
            raise DepthfaceError(f"{folder} is not empty. Choose a new folder.")
        for frame in frames:
            if first is None:
                first = frame
                camera = {key: float(value) for key, value in asdict(frame.camera).items()}
                fields = {**camera, "fps": fps, "mm_per_unit": 1, "simulated": simulated}
                (folder / CAMERA_FILE).write_text(json.dumps(fields) + "\n")
            if (frame.camera, frame.depth_mm.shape) != (first.camera, first.depth_mm.shape):
                raise DepthfaceError(
                    f"The camera changes at frame {count}. Write each camera's frames apart."
                )
            (folder / f"{count:06}.png").write_bytes(cv2.imencode(".png", frame.depth_mm)[1].tobytes())
            count += 1
    except OSError as error:
        raise DepthfaceError(f"Cannot write to {folder}: {error.strerror}. Choose another folder.") from error
    return count
