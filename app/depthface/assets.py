"""Where the shipped weights and resources are."""

from pathlib import Path

_PACKAGE = Path(__file__).parent
# A wheel carries both folders inside the package. A checkout has them at its top.
_ROOT = _PACKAGE if (_PACKAGE / "weights").is_dir() else _PACKAGE.parents[1]

WEIGHTS = _ROOT / "weights"
RESOURCES = _ROOT / "resources"
