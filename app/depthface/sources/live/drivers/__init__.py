"""One module for each driver. Only the driver's process imports them.

Each has `load()`, which returns the library, and `stream(library)`, which opens the device and yields a
`Capture` for each image, or None at least every tenth of a second. Both raise `DriverError`.
"""

from collections.abc import Generator
from typing import NamedTuple

from depthface.sources.calibration import Calibration, Image

POLL_S = 0.1


class Capture(NamedTuple):
    image: Image
    # The device's own clock. An image with the same tick as the one before is not new.
    tick: int
    calibration: Calibration


Captures = Generator[Capture | None, None, None]
