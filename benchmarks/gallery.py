"""Time and memory of everything that is done with a gallery: by the library, the command line and the window.

Each size is a number of people with ten views each, and a year of a hundred visits for each person. On Linux.
"""

import argparse
import os
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path

from stage import VIEWS, apart, fill_gallery, own_home, status, wait

VISITS_EACH = 100
PASSPHRASE = "benchmark"
# Embedding again takes the same time for each view, so it is stopped after this many.
EMBEDDED_AGAIN = 400


def report(title, elapsed_s, cpu_s, memory):
    print(f"  {title:<46}{1000 * elapsed_s:>9,.0f} ms{1000 * cpu_s:>9,.0f} ms of CPU   {memory}", flush=True)


@contextmanager
def timed(title):
    Path("/proc/self/clear_refs").write_text("5")
    before_mb, start_s, cpu_s = status("VmRSS"), time.perf_counter(), time.process_time()
    yield
    elapsed_s, cpu_s = time.perf_counter() - start_s, time.process_time() - cpu_s
    report(title, elapsed_s, cpu_s, f"+{max(status('VmHWM') - before_mb, 0):.0f} MB")


def library(home):
    from depthface.gallery import Gallery, VisitFilter, backup, restore
    from depthface.recognition import Engine

    Engine(Gallery.temporary())
    with timed("Open"):
        gallery = Gallery.open()
    with timed("Start the engine"):
        engine = Engine(gallery)
    with timed("List the people"):
        *_, third, second, first = gallery.people()
    views = [gallery.view(view_id) for view_id in gallery.view_ids(first.id)]
    vectors = [engine.model.embed_stored(view) for view in views]
    changes = {
        "Enroll": lambda: gallery.enroll("Newcomer", views, engine.model.id, vectors),
        "Rename": lambda: gallery.rename(first.id, "Renamed"),
        "Merge": lambda: gallery.merge(first.id, second.id),
        "Forget": lambda: gallery.forget(third.id),
    }
    for title, change in changes.items():
        with timed(title):
            change()
        with timed("  the engine follows"):
            assert len(engine.judge.roster)
    history, ada = gallery.history, gallery.find("Ada")
    for title, filters in {
        "all": VisitFilter(),
        "one person's": VisitFilter(person_id=ada.id),
        "searched": VisitFilter(text="ada"),
    }.items():
        with timed(f"Count the visits and read 200: {title}"):
            assert history.count(filters) >= len(history.visits(filters, limit=200)) > 0
    with timed("Export the visits"):
        history.export_csv(home / "library.csv")
    with timed("Back up"):
        backup(gallery, home / "everyone", PASSPHRASE)
    with timed("Restore into an empty gallery"), Gallery.open(home / "restored.db") as restored:
        restore(restored, home / "everyone", PASSPHRASE)
    embed_again(home / "restored.db")


def embed_again(path):
    from depthface.gallery import Gallery
    from depthface.recognition import Engine

    def stop(done, _total):
        if done >= EMBEDDED_AGAIN:
            raise KeyboardInterrupt

    with Gallery.open(path) as gallery:
        with gallery.store.writing() as db:
            stale = db.execute("DELETE FROM embeddings; SELECT count(*) FROM views").get
        with (
            timed(f"Embed {min(stale, EMBEDDED_AGAIN)} of {stale:,} views again"),
            suppress(KeyboardInterrupt),
        ):
            Engine(gallery, progress=stop)


def commands(home):
    apart(write_still, home / "still")
    for command in (
        "people",
        "enroll Another still --consent",
        "identify still",
        "rename Another Other",
        "merge Other Newcomer --yes",
        "forget Other --yes",
        "history",
        "history --json",
        "history --name Ada",
        "history --csv command.csv",
        "backup bob --only Bob",
        "restore bob",
    ):
        start_s, line = time.perf_counter(), [sys.executable, "-m", "depthface", *command.split()]
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        with subprocess.Popen(line, cwd=home, stdin=subprocess.PIPE, text=True, **quiet) as process:
            print(PASSPHRASE, file=process.stdin, flush=True)
            _, code, used = os.wait4(process.pid, 0)
        assert code == 0, command
        memory = f"{used.ru_maxrss * 1024 / 1e6:.0f} MB in all"
        report(f"depthface {command}", time.perf_counter() - start_s, used.ru_utime + used.ru_stime, memory)


def write_still(path):
    import demo_cast as cast
    from depthface.sources import open_recording, write_folder

    with open_recording("demo") as demo:
        write_folder(path, [demo[cast.THIRD[5]]])


def window(home):
    from PyQt6.QtWidgets import QApplication

    from depthface.assets import RESOURCES
    from depthface.gallery import Gallery
    from depthface.gui.app import App
    from depthface.sources import ReadOptions

    qt = QApplication([])
    with timed("Window: start to the first picture"):
        app = App(gallery := Gallery.open(), str(RESOURCES / "demo.mkv"), ReadOptions())
        app.session.steer(held=True)
        while app.session.scene is None:
            wait(0.005)
    session, people, history = app.session, app.window.people, app.window.history

    def step(title, act, done=lambda: True):
        with timed(f"Window: {title}"):
            act()
            qt.processEvents()
            wait(0.002)
            while not (app.library.disk.idle and session.recognition.idle and done()):
                wait(0.002)

    session.steer(playing=False)
    step("seek", lambda: session.replay.seek(270), lambda: session.scene.shot.index == 270)
    bob = gallery.find("Bob")
    step(
        "rename, until the picture says so",
        lambda: app.library.change(lambda: gallery.rename(bob.id, "Robert")),
        lambda: session.scene.faces[0].candidates[0].name == "Robert",
    )
    step("open People", app.window.commands.people.trigger)
    step("scroll to the last", people.list.scrollToBottom)
    step("search", lambda: people.search.setText("ada"))
    step("open History", app.window.commands.history.trigger)
    step("scroll to the oldest", history.table.scrollToBottom)
    step("search", lambda: history.search.setText("ada"))
    app.close()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--people", type=int, nargs="+", default=[10, 1000, 10_000])
    args = parser.parse_args()
    print(f"{os.cpu_count()} cores, load {os.getloadavg()[0]:.1f}")
    for people in args.people:
        with own_home() as home:
            apart(fill_gallery, people, VISITS_EACH * people)
            size_mb = (home / "depthface" / "gallery.db").stat().st_size / 1e6
            print(
                f"{people:,} people, {VIEWS * people:,} views, {VISITS_EACH * people:,} visits: {size_mb:,.0f} MB"
            )
            sys.stdout.flush()
            apart(library, home)
            commands(home)
            apart(window, home)


if __name__ == "__main__":
    main()
