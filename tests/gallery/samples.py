"""Made-up views for tests of storage, and a way to compare all that two galleries hold."""

import zlib

import numpy as np

from depthface.frame import Camera, Frame
from depthface.pose import Pose, View, rotation

MODEL = "test-model"
PASSPHRASE = "correct horse"


def views_of(name, count=2, side=48):
    """Views and their embeddings, the same each time for a name."""
    rng = np.random.default_rng(zlib.crc32(name.encode(errors="replace")))
    views = [
        View(
            Frame(
                rng.integers(700, 900, (side, side + 3), np.uint16), Camera(365.4, 365.5, *rng.normal(size=2))
            ),
            Pose(rotation(*rng.normal(0, 10, 3)), rng.normal((0, 0, 800), 30)),
        )
        for _ in range(count)
    ]
    return views, rng.normal(size=(count, 384)).astype(np.float32)


def enroll(gallery, name, count=2, *, add=False, side=48):
    views, embeddings = views_of(name, count, side)
    return gallery.enroll(name, views, MODEL, embeddings, add=add)


def names(gallery):
    return [person.name for person in gallery.people()]


def fingerprint(view):
    frame, pose = view.frame, view.pose
    return (
        frame.depth_mm.shape,
        frame.depth_mm.tobytes(),
        frame.camera,
        pose.turn.tobytes(),
        pose.nose_mm.tobytes(),
    )


def contents(gallery, model=MODEL):
    """For each name, every view with its embedding."""
    embedded = gallery.embeddings(model)
    vectors = dict(zip(embedded.view_ids.tolist(), map(bytes, embedded.vectors), strict=True))
    return {
        person.name: [
            (fingerprint(gallery.view(each)), vectors.get(each)) for each in gallery.view_ids(person.id)
        ]
        for person in gallery.people()
    }


def files_in(folder):
    return {path.name: path.is_file() and path.read_bytes() for path in folder.iterdir()}


def decrypted(gallery):
    """Every byte of the file, used or not, as someone who had the key would see it."""
    with gallery.store.reading() as db:
        return db.serialize("main")
