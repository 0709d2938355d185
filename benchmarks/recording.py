"""Recording beside recognition, and seeking in an hour-long file that was cut off.

python benchmarks/recording.py [FOLDER]      needs 20 GB free in FOLDER
"""

import os
import statistics
import sys
import tempfile
import threading
import time
from fractions import Fraction
from pathlib import Path

import av
import cv2
import numpy as np

from depthface.frame import KINECT_V1, KINECT_V1_SHAPE, Frame
from depthface.gallery import Gallery
from depthface.recognition import Engine
from depthface.sources import Recorder, open_recording
from depthface.sources.disparity import ZeroPlane
from depthface.sources.formats.clusters import stamp
from depthface.sources.formats.recorded_writer import MUXER_OPTIONS

FPS, SECONDS, HOUR_FRAMES = 30, 10, 108_000


def noisy_v1_images() -> list[np.ndarray]:
    """The demo's first person, in front of a wall with a V1's steps, fresh noise in each pixel, and holes."""
    random = np.random.default_rng(0)
    images = []
    with open_recording("demo") as demo:
        for index in range(60):
            frame = demo[index]
            zoom = KINECT_V1.fx / frame.camera.fx
            shift = KINECT_V1.cx - zoom * frame.camera.cx, KINECT_V1.cy - zoom * frame.camera.cy
            matrix = np.array([[zoom, 0, shift[0]], [0, zoom, shift[1]]])
            person = cv2.warpAffine(frame.depth_mm, matrix, KINECT_V1_SHAPE[::-1], flags=cv2.INTER_NEAREST)
            wall = ZeroPlane().to_millimeters(np.rint(random.normal(940, 0.6, KINECT_V1_SHAPE)).astype(int))
            images.append(np.where(person > 0, person, wall * (random.random(KINECT_V1_SHAPE) > 0.02)))
    return images


def record_beside_recognition(path: Path) -> None:
    images = noisy_v1_images()
    engine = Engine(Gallery.temporary())
    newest = Frame(images[0], KINECT_V1)
    engine.process(newest)
    arrived, recognized, late_s = threading.Event(), [], []

    def recognize() -> None:
        while arrived.wait(1):
            arrived.clear()
            recognized.append(len(engine.process(newest).faces))

    worker = threading.Thread(target=recognize)
    with Recorder(path) as recorder:
        worker.start()
        start = time.perf_counter()
        for number in range(FPS * SECONDS):
            time.sleep(max(start + number / FPS - time.perf_counter(), 0))
            newest = Frame(images[number % len(images)], KINECT_V1, number / FPS)
            arrived.set()
            recorder.write(newest)
            late_s.append(time.perf_counter() - start - number / FPS)
    elapsed_s = time.perf_counter() - start
    worker.join()
    print(f"recorded {recorder.frame_count} in {elapsed_s:.2f} s, at most {max(late_s) * 1000:.0f} ms late")
    print(f"recognized {len(recognized)} of them meanwhile, {sum(recognized)} with a face")
    print(f"{path.stat().st_size / recorder.frame_count / 1000:.0f} kB a frame")


def stretch_to_an_hour(short: Path, long: Path) -> None:
    """Repeats a compressed frame, which is faster than compressing an hour's, and drops the index."""
    with av.open(short) as source, av.open(long, "w", container_options=MUXER_OPTIONS) as target:
        target.metadata.update(source.metadata)
        video = target.add_stream_from_template(source.streams.video[0])
        stamps = target.add_mux_stream("subrip")
        picture = bytes(next(source.demux(video=0)))
        for number in range(HOUR_FRAMES + 300):
            for stream, data in ((video, picture), (stamps, stamp(number, number / FPS))):
                packet = av.Packet(data)
                packet.stream, packet.time_base, packet.is_keyframe = stream, Fraction(1, FPS), True
                packet.pts = packet.dts = number
                target.mux(packet)
    os.truncate(long, long.stat().st_size - 200 * len(picture))


def forget_cached_pages(path: Path) -> None:
    if hasattr(os, "posix_fadvise"):
        with path.open("rb") as file:
            os.fsync(file.fileno())
            os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


def seek(path: Path) -> None:
    forget_cached_pages(path)
    start = time.perf_counter()
    with open_recording(path) as recording:
        opened_ms = (time.perf_counter() - start) * 1000
        print(
            f"opened {path.stat().st_size / 1e9:.1f} GB, {recording.duration_s:.0f} s, in {opened_ms:.0f} ms"
        )
        seeks_ms = []
        for index in np.random.default_rng(0).integers(len(recording), size=50).tolist():
            start = time.perf_counter()
            recording[index]
            seeks_ms.append((time.perf_counter() - start) * 1000)
    print(f"seek and decode: median {statistics.median(seeks_ms):.0f} ms, worst {max(seeks_ms):.0f} ms")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(dir=sys.argv[1] if sys.argv[1:] else None) as folder:
        short, long = Path(folder) / "short.mkv", Path(folder) / "long.mkv"
        record_beside_recognition(short)
        stretch_to_an_hour(short, long)
        seek(long)
