"""A small head made in code, laid out as ICT-FaceKit's is: y up, z toward the viewer, millimeters."""

import json

import numpy as np

ROWS, COLUMNS = 72, 80
EXPRESSIONS = ("jawOpen", "mouthSmile_L", "mouthSmile_R", "browInnerUp_L", "browInnerUp_R")
# Where ICT-FaceKit keeps its nose tip.
NOSE_TIP = 4841


def toy_head():
    """The arrays of a head model's .npz."""
    tilt, around = np.meshgrid(
        np.linspace(0.02, 3.12, ROWS),
        np.pi * np.sinh(np.linspace(-1.8, 1.8, COLUMNS)) / np.sinh(1.8),
        indexing="ij",
    )
    tilt, around = tilt.ravel(), around.ravel()
    y = 115 * np.cos(tilt)
    girth = np.sin(tilt) ** 0.6
    x, z = 76 * girth * np.sin(around) * (1 + 0.0012 * y), 96 * girth * np.cos(around)

    def bump(at_x, at_y, width, height):
        return np.exp(-(((x - at_x) / width) ** 2) - ((y - at_y) / height) ** 2) * (np.cos(around) > 0)

    nose = 20 * bump(0, -18, 14, 12) + 12 * bump(0, 2, 10, 20)
    sockets = 12 * (bump(-27, 16, 19, 12) + bump(27, 16, 19, 12))
    mouth = 9 * bump(0, -50, 24, 13) - 5 * bump(0, -50, 22, 3) + 14 * bump(0, -85, 24, 14)
    mean = np.column_stack([x, y, z + nose - sockets + mouth])

    rng = np.random.default_rng(0)
    places = rng.uniform((0, -90, 12, 12), (60, 60, 35, 35), (100, 4))
    identity = [np.outer(bump(*p) + bump(-p[0], *p[1:]), rng.normal(0, (0.1, 0.3, 0.9))) for p in places]
    expression = [
        np.outer(bump(0, -85, 45, 30), (0, -18, -6)),
        *(np.outer(bump(side * 28, -46, 16, 14), (side * 4, 5, -2)) for side in (1, -1)),
        *(np.outer(bump(side * 22, 36, 18, 12), (0, 5, 0)) for side in (1, -1)),
    ]
    first = np.arange(ROWS * COLUMNS).reshape(ROWS, COLUMNS)[:-1, :-1].reshape(-1, 1)
    faces = np.vstack([first + np.array(half) for half in ((0, 1, COLUMNS + 1), (0, COLUMNS + 1, COLUMNS))])
    order = np.arange(len(mean))
    tip = mean[:, 2].argmax()
    order[[tip, NOSE_TIP]] = NOSE_TIP, tip
    return {
        "mean": mean[order].astype(np.float32),
        "faces": order[faces].astype(np.int32),
        "identity": np.array(identity, np.float32)[:, order],
        "expression": np.array(expression, np.float32)[:, order],
        "expression_names": np.array(EXPRESSIONS),
        "nose_tip": NOSE_TIP,
        "skin_mask": np.ones(len(mean), bool),
    }


def write_upstream_folder(folder, head):
    """The same head as OBJ files in centimeters, with quads, as in ICT-FaceKit's FaceXModel."""

    def write(name, vertices, faces=""):
        lines = "v %.5f %.5f %.5f\n" * len(vertices) % tuple((vertices / 10).ravel().tolist())
        (folder / f"{name}.obj").write_text(f"# a head\n{lines}vt 0 0\nvn 0 0 1\n{faces}")

    upper, lower = np.split(head["faces"] + 1, 2)
    quads = "".join(f"f {a}/1 {b}/1 {c}/1 {d}/1\n" for (a, b, c), d in zip(upper, lower[:, 2], strict=True))
    write("generic_neutral_mesh", head["mean"], quads)
    for number, offset in enumerate(head["identity"]):
        write(f"identity{number:03}", head["mean"] + offset)
    for name, offset in zip(EXPRESSIONS, head["expression"], strict=True):
        write(name, head["mean"] + offset)
    (folder / "vertex_indices.json").write_text(json.dumps({"expressions": EXPRESSIONS}))
