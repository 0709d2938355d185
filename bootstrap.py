"""Set depthface up in .venv, then open it or test it.

python bootstrap.py [ARGUMENTS FOR depthface]
python bootstrap.py test [ARGUMENTS FOR pytest]
"""

import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
PYTHON = ROOT / ".venv" / ("Scripts/python.exe" if os.name == "nt" else "bin/python")

# What PyQt6's wheel needs of a Debian or Ubuntu system.
QT_PACKAGES = [
    *("fonts-dejavu-core", "libdbus-1-3", "libegl1", "libfontconfig1", "libgl1", "libglib2.0-0"),
    *("libxcb-cursor0", "libxcb-icccm4", "libxcb-image0", "libxcb-keysyms1", "libxcb-render-util0"),
    *("libxcb-shape0", "libxcb-xkb1", "libxkbcommon-x11-0"),
]
# The sensor tests run the real driver bindings against stand-in libraries.
TEST_PACKAGES = ["g++", "gcc", "libfreenect-bin", "libfreenect-dev", "pkg-config"]
# A real broker, and the systems' own judges of the service and the desktop entry.
TEST_PACKAGES += ["desktop-file-utils", "mosquitto", "openssl", "systemd"]


def install_system_packages(packages: list[str]) -> None:
    if sys.platform != "linux" or not shutil.which("apt-get"):
        return
    install = ["apt-get", "install", "--no-install-recommends", "--no-upgrade", *packages]
    plan = subprocess.run([*install, "--simulate"], capture_output=True, text=True)
    if plan.returncode == 0 and "\nInst " not in plan.stdout:
        return
    print("Installing system packages:", *packages, flush=True)
    as_root = [] if os.geteuid() == 0 else ["sudo"]
    subprocess.run([*as_root, "apt-get", "update", "-qq"], check=True)
    plan = subprocess.run([*install, "--simulate"], capture_output=True, text=True)
    subprocess.run([*as_root, *install, "-qq"], check=True)
    # Debian makes it a service. The tests start their own, and a broker that was there before is left alone.
    if "\nInst mosquitto (" in plan.stdout:
        for verb in ("disable", "stop"):
            # Stopping fails where systemd is not running, and nothing was started there.
            subprocess.run([*as_root, "systemctl", "--quiet", verb, "mosquitto"], stderr=subprocess.DEVNULL)


def install_project(extras: str) -> None:
    """Runs pip only when the project's requirements have changed, so that later starts are quick."""
    stamp, wanted = ROOT / ".venv" / f"installed{extras}", (ROOT / "pyproject.toml").read_bytes()
    if stamp.exists() and stamp.read_bytes() == wanted:
        return
    if not PYTHON.exists():
        venv.create(ROOT / ".venv", with_pip=True, symlinks=os.name != "nt")
    subprocess.run([PYTHON, "-m", "pip", "install", "--editable", f".{extras}"], cwd=ROOT, check=True)
    stamp.write_bytes(wanted)


def main(arguments: list[str]) -> int:
    testing = arguments[:1] == ["test"]
    try:
        install_system_packages(QT_PACKAGES + TEST_PACKAGES * testing)
        install_project("[dev]" * testing)
        if testing and shutil.which("apt-get"):
            subprocess.run([PYTHON, ROOT / "tests/sources/standins/prepare.py", "freenect2"], check=True)
    except (subprocess.CalledProcessError, OSError) as error:
        print(f"Setting up failed, for the reason above: {error}", file=sys.stderr)
        return 1
    if testing:
        return subprocess.call([PYTHON, "-m", "pytest", *arguments[1:]], cwd=ROOT)
    return subprocess.call([PYTHON, ROOT / "main.py", *arguments])


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
