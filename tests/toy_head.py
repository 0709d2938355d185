"""A small head made in code, laid out as ICT-FaceKit's is: y up, z toward the viewer, millimeters."""

import json

import numpy as np

ROWS, COLUMNS = 90, 64
# Level slices from the neck to the crown: y, half the width, and z of the front and of the back.
SLICES = np.array(
    [
        (-170, 75, -70, -190),
        (-110, 55, -75, -165),
        (-88, 52, -66, -160),
        (-78, 52, -25, -160),
        (-60, 58, -19, -160),
        (-35, 67, -17, -175),
        (0, 75, -20, -195),
        (40, 77, -19, -208),
        (70, 74, -21, -205),
        (100, 58, -38, -185),
        (120, 32, -62, -150),
        (128, 5, -100, -110),
    ]
)
EXPRESSIONS = ("jawOpen", "mouthSmile_L", "mouthSmile_R", "browInnerUp_L", "browInnerUp_R")
# Where ICT-FaceKit keeps its nose tip.
NOSE_TIP = 4841


def toy_head():
    """The arrays of a head model's .npz."""
    y, spacing = (
        each.ravel()
        for each in np.meshgrid(np.linspace(128, -170, ROWS), np.linspace(-2, 2, COLUMNS), indexing="ij")
    )
    around = np.pi * np.sinh(spacing) / np.sinh(2)
    half_width, front, back = (np.interp(y, SLICES[:, 0], column) for column in SLICES.T[1:])
    x = half_width * np.sin(around)
    z = (front + back) / 2 + (front - back) / 2 * np.cos(around)

    def bump(at_x, at_y, width, height):
        pair = np.exp(-(((np.abs(x) - at_x) / width) ** 2) - ((y - at_y) / height) ** 2)
        return pair * (np.cos(around) > 0)

    nose = 17 * bump(0, 0, 12, 11) + 8 * bump(0, 20, 9, 16) + 5 * bump(14, -6, 7, 6)
    eyes = (
        5 * bump(32, 34, 12, 6)
        - 13 * bump(26, 33, 18, 13)
        + 3 * bump(28, 52, 22, 7)
        + 5 * bump(45, 8, 16, 16)
    )
    mouth = 8 * bump(0, -33, 22, 12) - 4 * bump(0, -34, 24, 3) - 3 * bump(0, -52, 20, 6)
    mean = np.column_stack([x, y, z + nose + eyes + mouth])

    rng = np.random.default_rng(0)
    places = rng.uniform((0, -75, 12, 12), (60, 75, 35, 35), (100, 4))
    identity = [np.outer(bump(*place), rng.normal(0, (0.1, 0.3, 0.9))) for place in places]
    expression = [
        np.outer(bump(0, -70, 45, 30), (0, -18, -6)),
        *(np.outer(bump(28, -32, 16, 14) * (side * x > 0), (side * 4, 5, -2)) for side in (1, -1)),
        *(np.outer(bump(25, 52, 14, 12) * (side * x > 0), (0, 5, 0)) for side in (1, -1)),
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
