import functools

import pytest

from depthface.gallery import Gallery, cipher


@pytest.fixture
def path(tmp_path):
    return tmp_path / "people.db"


@pytest.fixture
def gallery(path):
    with Gallery.open(path) as gallery:
        yield gallery


_stretch_once = functools.cache(cipher.stretch)


@pytest.fixture(autouse=True)
def _stretch_each_passphrase_once(monkeypatch):
    monkeypatch.setattr(cipher, "stretch", _stretch_once)
