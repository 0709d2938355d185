"""Run depthface from a checkout: the same as the installed `depthface` command."""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent / "app"))

from depthface.cli import main

if __name__ == "__main__":
    sys.exit(main())
