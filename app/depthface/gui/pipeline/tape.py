"""Recording to a file, which one thread writes and another ends."""

import threading
from datetime import datetime
from pathlib import Path

from platformdirs import user_data_path

from depthface.errors import DepthfaceError
from depthface.frame import Frame
from depthface.sources import RECORDING_SUFFIX, Recorder


def recordings_folder() -> Path:
    """Not among the user's videos, which are often copied to a cloud."""
    return user_data_path("depthface", appauthor=False) / "recordings"


class Tape:
    """The file is made with the first frame."""

    def __init__(self) -> None:
        self.duration_s = 0.0
        self._lock = threading.Lock()
        self._recorder: Recorder | None = None
        self._ended = False

    def write(self, frame: Frame) -> None:
        with self._lock:
            if not self._ended:
                self._recorder = self._recorder or self._create()
                self._recorder.write(frame)
                self.duration_s = self._recorder.duration_s

    def end(self) -> Path | None:
        """The file, if there was a frame to put in it."""
        with self._lock:
            self._ended = True
        if self._recorder is None:
            return None
        self._recorder.close()
        return self._recorder.path

    def _create(self) -> Recorder:
        folder, stem = recordings_folder(), f"{datetime.now():%Y-%m-%d %H.%M.%S}"
        try:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        except OSError as error:
            raise DepthfaceError(
                f"Cannot create {folder}: {error.strerror}. Make that folder writable."
            ) from error
        while (path := folder / f"{stem}{RECORDING_SUFFIX}").exists():
            stem += "+"
        return Recorder(path)
