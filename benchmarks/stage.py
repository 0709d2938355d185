"""What the benchmarks of the window and the gallery share: a home of their own, a crowd, and gauges."""

import multiprocessing
import os
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

VIEWS = 10
# Left, top, right and bottom of the part of the demo's frames that its heads are in.
HEADS = (126, 110, 386, 300)


@contextmanager
def own_home():
    with tempfile.TemporaryDirectory() as home:
        os.environ.update(
            XDG_CONFIG_HOME=home, XDG_DATA_HOME=home, PYTHON_KEYRING_BACKEND="keyring.backends.fail.Keyring"
        )
        yield Path(home)


def apart(job, *arguments):
    """Runs in a process of its own, so that the memory is the job's."""
    process = multiprocessing.get_context("spawn").Process(target=job, args=arguments)
    process.start()
    process.join()
    if process.exitcode:
        sys.exit(process.exitcode)


def status(field):
    """A number from Linux's account of this process, with sizes in MB."""
    fields = dict(line.split(":", 1) for line in Path("/proc/self/status").read_text().splitlines())
    number, *unit = fields[field].split()
    return int(number) * 1024 / 1e6 if unit else int(number)


def wait(seconds):
    """Lets the window work."""
    from PyQt6.QtCore import QEventLoop, QTimer

    loop = QEventLoop()
    QTimer.singleShot(round(1000 * seconds), loop.quit)
    loop.exec()


def fill_gallery(people, visits=0, model="lmfnet"):
    """Enrolls the demo's first two people as Ada and Bob, then a crowd, and adds a year of visits.

    Everyone in the crowd has Ada's stored views, under embeddings whose traits are shuffled.
    """
    import numpy as np

    import demo_cast as cast
    from depthface.gallery import Gallery
    from depthface.recognition import Engine, enroll_from
    from depthface.sources import open_recording

    random = np.random.default_rng(0)
    with open_recording("demo") as demo, Gallery.open() as gallery:
        engine = Engine(gallery, model=model)
        for name, indices in (("Ada", cast.FIRST), ("Bob", cast.SECOND)):
            enroll_from(engine, (demo[index] for index in indices[::4]), guided=False).save(name)
        gallery.history.retention_days = 366
        view_ids, _, vectors = (column[:VIEWS] for column in gallery.embeddings(engine.model.id))
        traits, now = vectors.shape[1] // 2, time.time()
        # One transaction spares the disk a sync for each row.
        with gallery.store.writing() as db:
            for person_id in range(3, people + 1):
                db.execute(
                    "INSERT INTO people (name, name_key, enrolled_at, consented_at) "
                    "VALUES (?1, lower(?1), ?2, ?2)",
                    (f"Person {person_id}", now),
                )
                vectors[:, :traits] = random.permutation(vectors[:, :traits], axis=1)
                db.executemany(
                    """
                    INSERT INTO views (person_id) VALUES (:person);
                    INSERT INTO crops SELECT last_insert_rowid(), geometry, depth_png
                        FROM crops WHERE view_id = :original;
                    INSERT INTO embeddings VALUES (last_insert_rowid(), :model, :vector)
                    """,
                    [
                        {"person": person_id, "original": view_id, "model": engine.model.id, "vector": vector}
                        for view_id, vector in zip(view_ids.tolist(), map(bytes, vectors), strict=True)
                    ],
                )
            db.execute("PRAGMA cache_size = -200000")
            db.executemany(
                "INSERT INTO visits (person_id, arrived_at, seen_at, departed) VALUES (?1, ?2, ?2 + 20, 1)",
                (
                    (1 + number % people if number % 7 else None, when)
                    for number, when in enumerate(np.linspace(now - 365 * 86_400, now - 60, visits).tolist())
                ),
            )
