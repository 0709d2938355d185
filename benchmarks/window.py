"""Frames shown per second, delay and memory of the real window, on Linux.

The demo's frames come at 30 a second, first as a recording and then as a sensor with Record on. Two of its
people are enrolled, so Grad-CAM runs for every face. It uses the display there is, and a home of its own.
"""

import argparse
import multiprocessing
import os
import sys
import tempfile
import time
from dataclasses import replace
from datetime import datetime, timedelta
from pathlib import Path

import numpy as np
from PyQt6.QtCore import QEvent, QEventLoop, QObject, QTimer
from PyQt6.QtWidgets import QApplication

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

import demo_cast as cast
from depthface.gallery import Gallery, backup, restore
from depthface.gui.app import App
from depthface.recognition import Engine, enroll_from
from depthface.sources import ReadOptions, Recorder, open_recording
from gui.stand_in import StandInKinect

PEOPLE, VISITS = 10_000, 100_000
# The demo has no room, and a real frame costs more to draw and to compress.
WALL_MM, WALL_NOISE_MM = 2600, 3


class Paints(QObject):
    """Notes, for each new frame, the time from its release to the end of the paint that shows it."""

    def __init__(self, view):
        super().__init__(view)
        self.view, self.last, self.delays_ms = view, None, []
        view.viewport().installEventFilter(self)

    def eventFilter(self, watched, event):
        shot = self.view.shown and self.view.shown.shot
        if event.type() == QEvent.Type.Paint and shot and shot is not self.last:
            self.last = shot
            QTimer.singleShot(
                0, lambda: self.delays_ms.append(1000 * (time.perf_counter() - shot.released_s))
            )
        return False


def wait(seconds):
    loop = QEventLoop()
    QTimer.singleShot(round(1000 * seconds), loop.quit)
    loop.exec()


def measure(live, walk, seconds, fps):
    """Runs in a process of its own, so that the memory is one window's."""
    qt = QApplication([])
    if live:
        with open_recording(walk) as recording:
            # Few frames, since they stay in memory. Two people are in each.
            StandInKinect(setattr, fps).show([recording[index] for index in cast.FIRST_AND_THIRD[8:16]])
    app = App(Gallery.open(), "kinect" if live else str(walk), ReadOptions())
    app.window.resize(1280, 720)
    while app.session.scene is None:
        wait(0.1)
    app.session.steer(looping=True)
    if live:
        app.window.commands.record.trigger()
    wait(1)
    paints, start_s, cpu_s = Paints(app.window.watch.view), time.perf_counter(), time.process_time()
    wait(seconds)
    elapsed_s, cpu_s = time.perf_counter() - start_s, time.process_time() - cpu_s
    median_ms, slow_ms = np.percentile(paints.delays_ms, [50, 99])
    status = dict(line.split(":", 1) for line in Path("/proc/self/status").read_text().splitlines())
    print(
        f"{'Sensor, with Record on' if live else 'Recording'} ({qt.platformName()}): "
        f"{len(paints.delays_ms) / elapsed_s:.1f} frames shown a second, "
        f"delay {median_ms:.0f} ms (99th percentile {slow_ms:.0f} ms), "
        f"{1000 * cpu_s / len(paints.delays_ms):.0f} ms of CPU a frame, "
        f"peak memory {int(status['VmHWM'].split()[0]) * 1024 / 1e6:.0f} MB"
    )
    app.close()


def measure_lists():
    """The time until each step shows its result, and how much of it the window's own thread is busy."""
    qt = QApplication([])
    app = App(crowded_gallery(), "kinect", ReadOptions())
    window, people, history = app.window, app.window.people, app.window.history
    visits = history.table.model()
    while len(people.list.people) < PEOPLE:
        wait(0.1)
    steps = {
        f"Open {PEOPLE:,} people": window.commands.people.trigger,
        "Scroll to the last": people.list.scrollToBottom,
        "Search": lambda: people.search.setText("son 1"),
        f"Open {VISITS:,} visits": window.commands.history.trigger,
        "Scroll to the oldest": history.table.scrollToBottom,
    }
    for title, step in steps.items():
        start_s, busy_s = time.perf_counter(), time.thread_time()
        step()
        qt.processEvents()
        wait(0.005)
        while not app.library.disk.idle:
            wait(0.005)
        elapsed_ms, busy_ms = 1000 * (time.perf_counter() - start_s), 1000 * (time.thread_time() - busy_s)
        print(f"{title}: {elapsed_ms:.0f} ms, of which {busy_ms:.0f} ms on the window's thread")
    assert visits.index(VISITS - 1, 0).data()
    app.close()


def crowded_gallery():
    """Filled in memory and restored in one transaction, which spares the disk a sync for each row."""
    folder = Path(os.environ["XDG_DATA_HOME"])
    with Gallery.temporary() as draft, open_recording("demo") as demo:
        enrollment = enroll_from(Engine(draft), [demo[0]], guided=False)
        ids = [enrollment.save(f"Person {number}").id for number in range(PEOPLE)]
        draft.history.retention_days = 366
        for number in range(VISITS):
            when = datetime.now() - timedelta(days=365 * number / VISITS)
            draft.history.depart(draft.history.arrive(ids[number % PEOPLE], when), when)
        backup(draft, folder / "crowd", "benchmark")
    gallery = Gallery.open(folder / "crowd.db")
    restore(gallery, folder / "crowd", "benchmark")
    return gallery


def with_a_wall(frame, random):
    wall_mm = random.normal(WALL_MM, WALL_NOISE_MM, frame.depth_mm.shape).astype(np.uint16)
    return replace(frame, depth_mm=np.where(frame.depth_mm > 0, frame.depth_mm, wall_mm))


def prepare(walk, fps):
    random = np.random.default_rng(0)
    with (
        open_recording("demo") as demo,
        Recorder(walk, simulated=True) as recorder,
        Gallery.open() as gallery,
    ):
        for index, frame in enumerate(demo):
            recorder.write(replace(with_a_wall(frame, random), time_s=index / fps))
        for name, indices in (("Ada", cast.FIRST), ("Bob", cast.SECOND)):
            enroll_from(Engine(gallery), (demo[index] for index in indices), guided=False).save(name)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=20)
    parser.add_argument("--fps", type=float, default=30)
    parser.add_argument(
        "--lists", action="store_true", help="time a large gallery and a year of visits instead"
    )
    args = parser.parse_args()
    print(f"{os.cpu_count()} cores, load {os.getloadavg()[0]:.1f}", flush=True)
    with tempfile.TemporaryDirectory() as home:
        os.environ.update(
            XDG_CONFIG_HOME=home, XDG_DATA_HOME=home, PYTHON_KEYRING_BACKEND="keyring.backends.fail.Keyring"
        )
        if args.lists:
            measure_lists()
            return
        prepare(walk := Path(home) / "walk.mkv", args.fps)
        for live in (False, True):
            process = multiprocessing.get_context("spawn").Process(
                target=measure, args=(live, walk, args.seconds, args.fps)
            )
            process.start()
            process.join()


if __name__ == "__main__":
    main()
