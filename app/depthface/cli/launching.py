"""What a service and a menu entry share: starting this very depthface, with no shell to set it up."""

import os
import sys

from depthface.errors import DepthfaceError

# -P keeps the current folder's files from being imported.
PROGRAM = (sys.executable, "-P", "-m", "depthface")


def check_linux_user(command: str, elsewhere: str) -> None:
    if sys.platform != "linux":
        raise DepthfaceError(f"`depthface {command}` is for Linux. {elsewhere}")
    if os.geteuid() == 0 and os.environ.get("SUDO_USER", "root") != "root":
        raise DepthfaceError(
            f"Run `depthface {command}` without sudo, so that it is set up for your own account."
        )
