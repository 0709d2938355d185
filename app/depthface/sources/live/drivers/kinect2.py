"""What both Kinect V2 drivers share."""

from depthface.frame import KINECT_V2, Camera
from depthface.sources.calibration import Calibration

NOMINAL = Calibration(KINECT_V2, mirrored=True, distortion=(0.0905, -0.2682, 0.0, 0.0, 0.0951))


def own_calibration(camera: Camera, distortion: tuple[float, ...]) -> Calibration | None:
    """None while the device has not told its intrinsics, which are zero until then."""
    return (
        Calibration(camera, mirrored=True, distortion=distortion) if camera.fx > 0 and camera.fy > 0 else None
    )
