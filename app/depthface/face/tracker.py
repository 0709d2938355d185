"""Following faces from frame to frame, and looking for newcomers in each."""

import itertools
import math
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from depthface.face.aligner import Aligner, Alignment
from depthface.face.heads import OUTLINE_ONLY_MM, find_heads
from depthface.frame import Frame, Vector
from depthface.pose import Pose

_SKULL_MM = np.array([0.0, -15.0, 90.0])
# Two skulls' centers cannot be closer than this, and a rough nose within it of a skull belongs to that head.
_HEAD_MM = 140.0
# A face that is found again this near and this soon keeps its track number.
_RETURN_MM, _RETURN_FRAMES = 250.0, 15
# Something that was no face is not looked at again until it moves this far, or for this many frames.
_STILL_MM, _STILL_FRAMES = 20.0, 15


@dataclass(frozen=True, eq=False)
class _Memory:
    pose: Pose
    frame_number: int


class Tracker:
    def __init__(self, aligner: Aligner) -> None:
        self._aligner = aligner
        self._numbers = itertools.count(1)
        self._frame_number = 0
        self._tracks: dict[int, _Memory] = {}
        self._decoys: list[_Memory] = []

    def reset(self) -> None:
        """Forget all that was seen. Track numbers are never used twice."""
        self._tracks, self._decoys = {}, []

    def follow(self, frame: Frame) -> dict[int, Alignment]:
        """The faces in this frame, by track number."""
        self._frame_number += 1
        self._tracks = {n: track for n, track in self._tracks.items() if self._age(track) <= _RETURN_FRAMES}
        self._decoys = [decoy for decoy in self._decoys if self._age(decoy) <= _STILL_FRAMES]
        faces: dict[int, Alignment] = {}
        for number, track in self._tracks.items():
            if self._age(track) == 1 and not _is_far(track.pose):
                face = self._aligner.align(frame, track.pose, expected=True)
                if face and not _is_taken(face.pose.to_camera(_SKULL_MM), faces):
                    faces[number] = face
        for nose_mm in find_heads(frame):
            face = None if _is_taken(nose_mm, faces) else self._newcomer(frame, nose_mm)
            if face and not _is_taken(face.pose.to_camera(_SKULL_MM), faces):
                faces[self._number_for(face.pose, faces)] = face
        self._tracks |= {number: _Memory(face.pose, self._frame_number) for number, face in faces.items()}
        return faces

    def _age(self, memory: _Memory) -> int:
        return self._frame_number - memory.frame_number

    def _newcomer(self, frame: Frame, nose_mm: Vector) -> Alignment | None:
        if _is_near(nose_mm, self._decoys, _STILL_MM):
            return None
        guess = Pose.facing_sensor(nose_mm)
        face = self._aligner.glance(frame, guess) if _is_far(guess) else self._aligner.align(frame, guess)
        # Where a face has just been lost, it is looked for in every frame.
        if face is None and not _is_near(nose_mm, self._tracks.values(), _HEAD_MM):
            self._decoys.append(_Memory(guess, self._frame_number))
        return face

    def _number_for(self, pose: Pose, faces: dict[int, Alignment]) -> int:
        lost = [(_apart(pose.nose_mm, t.pose.nose_mm), n) for n, t in self._tracks.items() if n not in faces]
        distance_mm, number = min(lost, default=(np.inf, 0))
        return number if distance_mm < _RETURN_MM else next(self._numbers)


def _is_far(pose: Pose) -> bool:
    return bool(pose.nose_mm[2] > OUTLINE_ONLY_MM)


def _is_near(nose_mm: Vector, memories: Iterable[_Memory], reach_mm: float) -> bool:
    return any(_apart(nose_mm, memory.pose.nose_mm) < reach_mm for memory in memories)


def _is_taken(point_mm: Vector, faces: dict[int, Alignment]) -> bool:
    return any(_apart(point_mm, face.pose.to_camera(_SKULL_MM)) < _HEAD_MM for face in faces.values())


def _apart(a_mm: Vector, b_mm: Vector) -> float:
    return math.dist(a_mm.tolist(), b_mm.tolist())
