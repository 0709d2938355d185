"""Enrolling and identifying scans."""

import pytest

from depthface.recognition.model import SHIPPED
from scan_files import AHEAD_MM, head_mesh, strewn, write_scan


@pytest.mark.parametrize("model", SHIPPED)
def test_a_scan_enrolls_and_other_scans_are_told_apart(depthface, simulator, tmp_path, model):
    ada, stranger = head_mesh(simulator, 1), head_mesh(simulator, 2)
    write_scan(tmp_path / "ada.binary.ply", ada[0] * (1, -1, -1) / 1000, ada[1])
    write_scan(tmp_path / "scans" / "1.compressed.pcd", strewn(*ada, 80_000) + AHEAD_MM)
    write_scan(tmp_path / "scans" / "2.text.obj", stranger[0] / 10, stranger[1])
    write_scan(tmp_path / "scans" / "3.text.obj", ada[0] / 10, ada[1])

    enrolled = depthface("enroll", "Ada", "ada.binary.ply", "--consent", "--model", model)
    assert enrolled.lines == ["Enrolled Ada with 1 view."]
    results = depthface("identify", "scans", "--json", "--model", model).json
    verdicts = [(face["state"], face["name"]) for result in results for face in result["faces"]]
    assert verdicts == [("known", "Ada"), ("unknown", None), ("known", "Ada")]


def test_a_scan_with_no_face_fails_in_one_line(depthface, tmp_path):
    write_scan(tmp_path / "few.ascii.ply", [[1, 2, 3]] * 10)
    failure = depthface("enroll", "Ada", "few.ascii.ply", "--consent").failure
    assert "few.ascii.ply: The scan has 10 valid points" in failure
