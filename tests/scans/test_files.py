"""Scan files, as programs and people save them."""

import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from depthface.errors import DepthfaceError
from depthface.scans.files import MOST_BYTES, read_scan
from depthface.sources import ReadOptions, open_recording
from scan_files import KINDS, head_mesh, strewn, write_scan

POINTS = np.random.default_rng(0).integers(-400, 400, (40, 3)) / 4
TRIANGLES = np.arange(38)[:, None] + (0, 1, 2)
TEXT_KINDS = ("ascii.ply", "ascii.pcd", "text.obj")


def surface(points, triangles):
    return points.tolist() if triangles is None else sorted(points[triangles].tolist())


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("triangles", [(), TRIANGLES], ids=["points", "mesh"])
def test_every_kind_is_read_exactly(tmp_path, kind, triangles):
    expected = surface(POINTS, triangles if len(triangles) and "pcd" not in kind else None)
    assert surface(*read_scan(write_scan(tmp_path / kind.upper(), POINTS, triangles))) == expected


@pytest.mark.parametrize("kind", TEXT_KINDS)
@pytest.mark.parametrize(
    "change",
    [
        lambda text: text.replace(b"\n", b"\r\n"),
        lambda text: text.replace(b"\n", b" \n"),
        lambda text: text.replace(b" ", b"\t"),
        lambda text: text.replace(b" ", b"  "),
        lambda text: b"\xef\xbb\xbf" + text,
        lambda text: text + b"\n\n",
        lambda text: text.rstrip(),
        lambda text: text.replace(b"a head", b"Ren\xe9e").replace(b"file format", b"Ren\xe9e"),
    ],
    ids=["crlf", "trailing", "tabs", "spaces", "bom", "blank", "unended", "latin-1"],
)
def test_text_may_be_saved_in_other_ways(tmp_path, kind, change):
    path = write_scan(tmp_path / kind, POINTS, TRIANGLES)
    expected = surface(*read_scan(path))
    path.write_bytes(change(path.read_bytes()))
    assert surface(*read_scan(path)) == expected


def test_an_obj_may_have_quads_colors_and_materials(tmp_path):
    path = tmp_path / "textured.obj"
    path.write_text(
        "mtllib absent.mtl\nv 0 0 0 1 1 1\nv 1 0 0 1 1 1\nv 1 1 0 1 1 1\nv 0 1 0 1 1 1\nv 0 0 5 1 1 1\n"
        "vt 0 0\nvn 0 0 1\nusemtl skin\nf 1/1/1 2/1/1 3/1/1 4/1/1\nusemtl hair\nf 1/1/1 2/1/1 5/1/1\n"
    )
    points, triangles = read_scan(path)
    a, b, c = points[triangles].transpose(1, 0, 2)
    assert sorted(np.linalg.norm(np.cross(b - a, c - a), axis=1)) == [1, 1, 5]


@pytest.mark.parametrize("kind", KINDS)
@given(share=st.floats(0, 0.97))
def test_a_cut_off_file_is_refused_by_name(tmp_path_factory, kind, share):
    path = write_scan(tmp_path_factory.mktemp("cut") / kind, POINTS, TRIANGLES)
    path.write_bytes(path.read_bytes()[: int(share * path.stat().st_size)])
    # An OBJ does not say how long it is, so all that shows is that no face is left.
    with pytest.raises(DepthfaceError, match=kind if "obj" in kind else f"{kind} is (damaged|empty)"):
        open_recording(path)


@pytest.mark.parametrize("kind", KINDS)
@given(place=st.floats(0, 0.999), junk=st.binary(min_size=1, max_size=4))
def test_a_garbled_file_never_crashes(tmp_path_factory, kind, place, junk):
    path = write_scan(tmp_path_factory.mktemp("garbled") / kind, POINTS, TRIANGLES)
    data = path.read_bytes()
    at = int(place**2 * len(data))
    path.write_bytes(data[:at] + junk + data[at + len(junk) :])
    with pytest.raises(DepthfaceError, match=kind):
        open_recording(path)


def test_a_huge_file_is_refused_unread(tmp_path):
    with (tmp_path / "hall.ply").open("wb") as file:
        file.truncate(MOST_BYTES + 1)
    with pytest.raises(DepthfaceError, match="limit for a scan is 300 MB"):
        open_recording(tmp_path / "hall.ply")


@pytest.mark.parametrize(("kind", "module"), [("binary.ply", "trimesh"), ("binary.pcd", "pypcd4")])
def test_a_missing_extra_is_named(tmp_path, monkeypatch, kind, module):
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(DepthfaceError, match=r"pip install 'depthface\[scans\]'"):
        open_recording(write_scan(tmp_path / kind, POINTS))


def test_a_left_handed_scan_is_flipped_on_request(simulator, tmp_path):
    points = strewn(*head_mesh(simulator, 1), 40_000)
    right, left = (write_scan(tmp_path / f"{x}.binary.ply", points * (x, 1, 1)) for x in (1, -1))
    flipped = open_recording(left, ReadOptions(mirrored=True))
    assert np.array_equal(flipped[0].depth_mm, open_recording(right)[0].depth_mm)


def test_a_folder_holds_stills_beside_their_textures(simulator, tmp_path):
    from PIL import Image

    write_scan(tmp_path / "10.text.obj", *head_mesh(simulator, 1))
    write_scan(tmp_path / "9.binary.pcd", POINTS)
    Image.new("RGB", (64, 64)).save(tmp_path / "10.text.png")
    with open_recording(tmp_path) as scans:
        assert (scans.stills, scans.labels) == (True, ["9.binary", "10.text"])
        assert [frame.depth_mm.any() for frame in scans] == [False, True]
