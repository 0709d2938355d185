"""From a rough pose to an exact one, and whether there is a face at all."""

import math
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from depthface.face.face_map import draw_face_map
from depthface.face.network import Network
from depthface.frame import Frame
from depthface.pose import Pose

_MOST_PASSES = 5
# After a step within these degrees and millimeters, another pass gains nothing.
_SETTLED = np.array([3.0, 3.0, 3.0, 2.5, 2.5, 2.5])
# Logits of "a face": below the first a guess is dropped at once, and the last pass must reach the second.
_HOPELESS, _CONVINCED = -3.0, 2.0


@dataclass(frozen=True, eq=False)
class Alignment:
    pose: Pose
    # The share of the brows, eyes, nose and mouth that something hides.
    covered: float


class Aligner:
    def __init__(self, path: Path) -> None:
        self.network = Network(path)

    def align(self, frame: Frame, guess: Pose) -> Alignment | None:
        """The face near `guess`, or None if there is none."""
        pose = guess
        for _ in range(_MOST_PASSES):
            step, face_logit, cover_logit = self.network.run(face_map=draw_face_map(frame, pose).channels)
            if face_logit < _HOPELESS:
                return None
            pose = pose.moved(step)
            if (np.abs(step) < _SETTLED).all():
                break
        # A step that is still large means that the passes have found nothing to agree on.
        if face_logit < _CONVINCED or (np.abs(step) > 4 * _SETTLED).any():
            return None
        return Alignment(pose, 1 / (1 + math.exp(-cover_logit)))
