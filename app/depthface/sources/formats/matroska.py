"""Tells the kinds of Matroska file apart."""

from pathlib import Path

import av

from depthface.errors import DepthfaceError
from depthface.sources.base import Recording
from depthface.sources.formats import recorded
from depthface.sources.formats.azure import AzureRecording
from depthface.sources.formats.stored import reading
from depthface.sources.options import ReadOptions


def open_matroska(path: Path, options: ReadOptions) -> Recording:
    with (
        path.open("rb") as file,
        reading(path, av.FFmpegError),
        av.open(file, "r", "matroska", metadata_errors="replace") as container,
    ):
        # PyAV gives no context, and so no size, to a track whose codec it does not know.
        tracks = [track for track in container.streams.video if track.codec_context]
        if tracks and recorded.TAG in container.metadata:
            return recorded.Recorded(path, container, tracks[0], options)
        for track in tracks:
            if track.metadata.get("title") == "DEPTH":
                return AzureRecording(path, container, track, options)
    raise DepthfaceError(
        f"{path} is a video with no depth track that can be read. "
        "Open a recording made by depthface or by an Azure Kinect."
    )
