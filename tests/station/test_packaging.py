import os
import re
import runpy
import sys
import tomllib
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
EXTRAS = PROJECT["optional-dependencies"]
TERMS = (ROOT / "docs" / "third-party.md").read_text(encoding="utf-8")


def test_all_has_every_extra_that_pip_alone_can_install():
    wanted = {f"depthface[{extra}]" for extra in EXTRAS if extra not in ("all", "dev", "kinect2")}
    # freenect2 compiles against a library that the user builds.
    wanted |= {each for each in EXTRAS["kinect2"] if not each.startswith("freenect2")}
    assert set(EXTRAS["all"]) == wanted


def test_the_terms_name_every_dependency_and_give_the_head_models_notice():
    needed = PROJECT["dependencies"] + [each for extra in EXTRAS if extra != "dev" for each in EXTRAS[extra]]
    names = {re.match(r"[\w-]+", each)[0].lower() for each in needed} - {"depthface"}
    assert names - set(re.findall(r"[\w-]+", TERMS.lower())) == set()
    assert (ROOT / "resources" / "notices" / "ICT-FaceKit.txt").read_text(encoding="utf-8").strip() in TERMS


@pytest.mark.skipif(sys.platform != "linux", reason="apt is Linux's")
@pytest.mark.parametrize(("missing", "asked"), [("mosquitto", ["disable", "stop"]), ("gcc", [])])
def test_bootstrap_leaves_no_broker_of_its_own_running(tmp_path, monkeypatch, missing, asked):
    log = tmp_path / "log"
    log.touch()
    programs = {
        "apt-get": f"printf 'Reading\\nInst {missing} (1.0 Debian [amd64])\\n'",
        "systemctl": f'[ "$3" = mosquitto ] && echo "$2" >> "{log}"',
        "sudo": '"$@"',
    }
    for name, script in programs.items():
        (tmp_path / name).write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / name).chmod(0o700)
    monkeypatch.setenv("PATH", os.fspath(tmp_path))
    runpy.run_path(os.fspath(ROOT / "bootstrap.py"))["install_system_packages"](["gcc", "mosquitto"])
    assert log.read_text().split() == asked
