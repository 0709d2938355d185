"""Files that earlier versions wrote must open for ever. The samples are of simulated people."""

import json
import shutil
import time
from pathlib import Path

import pytest

from depthface.gallery import Gallery, keys, restore, schema
from depthface.recognition import Engine
from gallery.formats.make_samples import summary
from gallery.samples import PASSPHRASE, enroll


@pytest.fixture(params=range(1, schema.VERSION + 1))
def sample(request, tmp_path):
    return shutil.copytree(Path(__file__).with_name("formats") / f"v{request.param}", tmp_path / "sample")


@pytest.fixture
def expected(sample, monkeypatch):
    expected = json.loads((sample / "expected.json").read_text())
    # Go back to when the sample was made, before its history expired.
    monkeypatch.setattr(time, "time", lambda: expected["visits"][0][2])
    return expected


def test_a_gallery_of_each_version_opens(sample, expected):
    (key,) = sample.glob("*.key")
    keys.key_file(key.stem).parent.mkdir(parents=True)
    key.rename(keys.key_file(key.stem))
    with Gallery.open(sample / "gallery.db") as gallery:
        assert summary(gallery, expected["model"]) == expected
        assert gallery.pin.matches("2468")
        assert gallery.find("SIMULATED ZOE\u0308").view_count == 2
        assert enroll(gallery, "Newcomer").id == 3


def test_a_backup_of_each_version_restores_and_serves_todays_weights(sample, expected, gallery):
    restore(gallery, sample / "people.dfbackup", PASSPHRASE)
    assert summary(gallery, expected["model"]) == expected
    engine = Engine(gallery, stills=True)
    for person in gallery.people():
        face, *_ = engine.process(gallery.view(gallery.view_ids(person.id)[0]).frame).faces
        assert face.candidates[0].name == person.name
