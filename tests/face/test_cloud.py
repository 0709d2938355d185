"""The paper's preprocessing, on shapes whose normals are known."""

import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from depthface.face.cloud import cloud_of, face_cloud, nearest
from depthface.pose import View
from staging import person, pose_at, shoot

NOSE_MM, CENTER_MM = np.array([40.0, -20, 700]), np.array([40.0, -20, 820])


def ball(count):
    directions = np.random.default_rng(0).normal(size=(count, 3))
    return CENTER_MM + 120 * directions / np.linalg.norm(directions, axis=1, keepdims=True)


def test_the_sphere_is_cut_out_and_normals_point_outward():
    cloud = face_cloud(ball(60_000), NOSE_MM, 2000)
    assert (cloud.shape, cloud.dtype) == ((2000, 6), np.float32)
    assert 89 < np.linalg.norm(cloud[:, :3], axis=1).max() <= 90
    assert np.abs(cloud[:, 3:] - (cloud[:, :3] + NOSE_MM - CENTER_MM) / 120).max() < 0.05
    assert len(np.unique(cloud, axis=0)) == 2000


def test_outliers_and_missing_readings_are_dropped():
    strays = NOSE_MM + np.random.default_rng(1).uniform((-50, -50, -50), (50, 50, -20), (60, 3))
    cloud = face_cloud(np.vstack([strays, np.full((9, 3), np.nan), ball(30_000)]), NOSE_MM, 5000)
    assert np.linalg.norm(cloud[:, :3] + NOSE_MM - CENTER_MM, axis=1) == pytest.approx(120, abs=0.01)


def test_any_prefix_is_a_fair_sample_and_the_same_each_time():
    points = ball(30_000)
    cloud = face_cloud(points[points[:, 0].argsort()], NOSE_MM, 3000)
    assert cloud[:300, :3].mean(axis=0) == pytest.approx(cloud[:, :3].mean(axis=0), abs=6)
    assert np.array_equal(face_cloud(points, NOSE_MM, 100), face_cloud(points, NOSE_MM, 100))


@given(points=st.integers(0, 900), count=st.integers(1, 300), alike=st.booleans())
def test_there_are_always_as_many_points_as_were_asked_for(points, count, alike):
    cloud = face_cloud(np.tile(NOSE_MM, (points, 1)) if alike else ball(points), NOSE_MM, count)
    assert cloud.shape == (count, 6)
    assert not cloud.any() or np.linalg.norm(cloud[:, 3:], axis=1) == pytest.approx(1, abs=1e-4)


def test_neighbors_are_exact():
    points = ball(500).astype(np.float32)
    distances = np.linalg.norm(points[:50, None] - points, axis=2)
    numbers, found = nearest(points, points[:50], 5)
    assert np.array_equal(numbers, distances.argsort()[:, :5])
    assert found == pytest.approx(np.sort(distances)[:, :5], abs=1e-3)


def test_a_turned_face_is_left_turned(simulator):
    poses = pose_at((0, 0, 700)), pose_at((200, -80, 800), 25, 10)
    front, turned = (View(shoot(simulator, [person(simulator, 1, pose)]), pose) for pose in poses)

    def apart_mm(cloud):
        return np.median(nearest(cloud_of(front, 4000)[:, :3], cloud[:, :3], 1)[1])

    points_mm = cloud_of(turned, 500)[:, :3]
    assert apart_mm(points_mm @ turned.pose.turn) < 2 < 5 < apart_mm(points_mm)


def test_importing_it_loads_no_other_library():
    code = "import sys, depthface.face.cloud; sys.exit(bool({'cv2', 'scipy', 'numba'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
