import os
from pathlib import Path

import pytest
from hypothesis import settings

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared_data():
    """Real recordings and the head model, which may not be distributed with the project."""
    folder = Path(os.environ.get("DEPTHFACE_TEST_DATA", Path(__file__).parents[2] / "shared" / "data"))
    if not (folder / "people").is_dir():
        pytest.skip("the real recordings are absent: set DEPTHFACE_TEST_DATA (see docs/accuracy.md)")
    return folder


@pytest.fixture(scope="session", autouse=True)
def _no_real_keyring():
    os.environ["PYTHON_KEYRING_BACKEND"] = "keyring.backends.fail.Keyring"


@pytest.fixture(autouse=True)
def user_home(tmp_path_factory, monkeypatch):
    """Each test has a home of its own, so that none touches the user's gallery or settings."""
    home = tmp_path_factory.mktemp("home")
    for kind in ("DATA", "CONFIG", "STATE"):
        monkeypatch.setenv(f"XDG_{kind}_HOME", str(home / kind.lower()))
    for name in ("WIN_PD_OVERRIDE_LOCAL_APPDATA", "WIN_PD_OVERRIDE_APPDATA", "HOME"):
        monkeypatch.setenv(name, str(home))
    return home
