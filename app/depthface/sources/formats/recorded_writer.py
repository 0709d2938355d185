"""Compresses frames into the recorder's format."""

import os
from contextlib import suppress
from fractions import Fraction
from typing import BinaryIO

import av

from depthface.frame import Frame
from depthface.sources.formats import recorded
from depthface.sources.formats.clusters import MAX_CLUSTER_BYTES, stamp

_FPS = 30
_MILLISECOND = Fraction(1, 1000)
# One cluster for each frame, with a checksum, handed to the system as soon as the next one starts.
_MUXER_OPTIONS = {
    "cluster_time_limit": "0",
    "cluster_size_limit": str(MAX_CLUSTER_BYTES),
    "write_crc32": "1",
    "flush_packets": "1",
}
# Each frame stands alone, so small contexts learn fastest. The clusters make version 3's checksums needless.
_ENCODER_OPTIONS = {"level": "1", "coder": "range_def", "context": "0", "g": "1"}


class Writer:
    """After a failure it writes nothing more, so that the file has no gap."""

    def __init__(self, file: BinaryIO, first: Frame, simulated: bool) -> None:
        self._file = file
        self._failed = False
        self._time_ms = -1
        self._container = av.open(file, "w", "matroska", container_options=_MUXER_OPTIONS)
        self._container.metadata[recorded.TAG] = recorded.tag_text(first.camera, simulated)
        video = self._container.add_stream(recorded.CODEC, _FPS, _ENCODER_OPTIONS)
        assert isinstance(video, av.VideoStream)
        video.height, video.width = first.depth_mm.shape
        video.pix_fmt = recorded.PIXEL_FORMAT
        video.codec_context.time_base = _MILLISECOND
        video.codec_context.thread_count = 1
        self._video = video
        self._stamps = self._container.add_mux_stream("subrip")
        self._stamps.metadata["title"] = "frame number and seconds"

    def write(self, number: int, frame: Frame) -> None:
        if self._failed:
            return
        self._failed = True
        self._time_ms = max(round(frame.time_s * 1000), self._time_ms + 1)
        picture = av.VideoFrame.from_ndarray(frame.depth_mm, recorded.PIXEL_FORMAT)
        text = av.Packet(stamp(number, frame.time_s))
        text.stream = self._stamps
        picture.pts = text.pts = text.dts = self._time_ms
        picture.time_base = text.time_base = _MILLISECOND
        text.duration = 1000 // _FPS
        self._container.mux([*self._video.encode(picture), text])
        self._file.flush()
        if number % _FPS == 0:
            os.fsync(self._file.fileno())
        self._failed = False

    def close(self) -> None:
        if self._failed:
            with suppress(OSError, av.FFmpegError):
                self._container.close()
        else:
            self._container.close()
            self._file.flush()
            os.fsync(self._file.fileno())
