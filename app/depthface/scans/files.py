"""The points and triangles in a PLY, PCD or OBJ file."""

import io
import re
import warnings
from pathlib import Path

import numpy as np

from depthface.errors import DepthfaceError
from depthface.frame import Vector
from depthface.scans.drawing import Triangles

MOST_BYTES = 300_000_000

_LONGEST_HEADER = 100_000
_BINARY_HEADER = re.compile(
    rb"ply\s(?:[^\n]*\n){0,9}?format\s+binary.*?\nend_header[^\n]*\n|.*?\nDATA\s+binary[^\n]*\n", re.DOTALL
)
_TO_ASCII = bytes(range(128)) + b"?" * 128


class _Incomplete(Exception):
    """What the readers let pass."""


def read_scan(path: Path) -> tuple[Vector, Triangles | None]:
    """The points (N, 3) as they are stored, and the triangles if it is a mesh. No other file is opened."""
    if (size := path.stat().st_size) > MOST_BYTES:
        raise DepthfaceError(
            f"{path} has {size / 1e6:,.0f} MB, and the limit for a scan is {MOST_BYTES / 1e6:.0f} MB. "
            "Crop it to the head, or save it in binary."
        )
    kind, data = path.suffix[1:].lower(), path.read_bytes().removeprefix(b"\xef\xbb\xbf")
    try:
        with warnings.catch_warnings(action="ignore"):
            data = _tidied(data, kind)
            return (_read_pcd(data), None) if kind == "pcd" else _read_mesh(data, kind)
    except ImportError as error:
        raise DepthfaceError(
            f"Reading {path.name} needs the extra for scans. Install it with: pip install 'depthface[scans]'"
        ) from error
    except (
        Exception
    ) as error:  # On a broken file, these readers raise errors of every kind, few of them clear.
        cause = error if isinstance(error, _Incomplete) else "its header and its data do not fit the format"
        raise DepthfaceError(
            f"{path} is damaged, or is not {kind.upper()} ({cause}). Export or copy it again."
        ) from error


def _tidied(data: bytes, kind: str) -> bytes:
    """The readers want ASCII with single spaces. Programs write tabs, padding, and names in any encoding."""
    header = _BINARY_HEADER.match(data, 0, _LONGEST_HEADER) if kind != "obj" else None
    end = header.end() if header else len(data)
    lines = (b" ".join(line.split()) for line in data[:end].translate(_TO_ASCII).splitlines())
    return b"\n".join(filter(None, lines)) + b"\n" + data[end:]


def _read_pcd(data: bytes) -> Vector:
    from pypcd4 import PointCloud  # type: ignore[attr-defined]

    cloud = PointCloud.from_fileobj(io.BufferedReader(io.BytesIO(data)))
    _check_whole(cloud.pc_data.size, cloud.metadata.points)
    return np.stack([cloud.pc_data[axis].ravel() for axis in "xyz"], axis=1, dtype=np.float64)


def _read_mesh(data: bytes, kind: str) -> tuple[Vector, Triangles | None]:
    import trimesh

    scene = trimesh.load_scene(io.BytesIO(data), kind, process=False, skip_materials=True, fix_texture=False)
    parts = list(scene.geometry.values())
    if not parts:
        raise _Incomplete("it has no points")
    for name, element in parts[0].metadata.get("_ply_raw", {}).items():
        if name in ("vertex", "face") and element["length"]:
            rows = element["data"]
            _check_whole(
                len(next(iter(rows.values())) if isinstance(rows, dict) else rows), element["length"]
            )
    points, triangles = trimesh.util.append_faces(
        [part.vertices for part in parts], [getattr(part, "faces", np.empty((0, 3), int)) for part in parts]
    )
    return np.asarray(points, np.float64), triangles.astype(np.int32) if len(triangles) else None


def _check_whole(found: int, declared: int) -> None:
    if found != declared:
        raise _Incomplete(f"its header lists {declared:,} entries, and it has {found:,}")
