"""Gathering one person's views from the engine's results."""

import math
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from depthface.errors import DepthfaceError
from depthface.face.face_map import HEAD_CENTER_MM
from depthface.face.hints import Hint
from depthface.frame import Floats, Frame
from depthface.gallery import Person
from depthface.pose import Pose, View
from depthface.recognition.embedding import fuse, likeness
from depthface.recognition.engine import Engine
from depthface.recognition.judge import SOMEONE_ELSE
from depthface.recognition.results import Candidate, Face, Result

SECTORS = 8
_FRONT = SECTORS
# A head that is turned further than this fills a sector of the ring, and not its middle.
_TURNED_DEG = 10.0
_MOST_VIEWS = 12
_TIME_LIMIT_S = 8.0
# How long a guided enrollment waits for a first view, when nobody is there to cancel it.
_PATIENCE_S = 15.0
# One odd look is passed over. This many in a row are another person.
_STRANGE_LOOKS = 3
_KEPT_RADIUS_MM = 160.0

_NO_FACE = "look at the sensor"
_SECOND_FACE = "one person at a time, please"


@dataclass(frozen=True)
class Progress:
    # Clockwise from the top, as the sensor sees the nose move.
    sectors: tuple[bool, ...]
    front: bool
    views: int
    fraction: float
    hint: str
    done: bool


@dataclass(frozen=True, eq=False)
class _Kept:
    view: View
    embedding: Floats
    quality: float
    slot: int


class Enrollment:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._kept: list[_Kept] = []
        self._obstacles: Counter[str] = Counter()
        self._strange_looks = 0
        self._last_time_s: float | None = None
        self._elapsed_s = 0.0

    def feed(self, result: Result) -> Progress:
        """Raises if another person has taken the first one's place, and then holds no views."""
        near = [face for face in result.faces if face.hint is not Hint.TOO_FAR] or result.faces[:1]
        obstacle = _SECOND_FACE if len(near) > 1 else near[0].hint if near else _NO_FACE
        if obstacle:
            self._obstacles[obstacle] += 1
        else:
            self._consider(result.frame, near[0])
        if self._kept:
            self._count_time(result.frame.time_s)
        return self._progress(obstacle)

    def likeness(self) -> Candidate | None:
        """The enrolled person who is so like these views that the two could be confused."""
        judge = self._engine.judge
        candidates = judge.roster.candidates(self._fused()) if self._kept else ()
        return candidates[0] if candidates and judge.could_confuse(candidates[0].score) else None

    def save(self, name: str, add: bool = False) -> Person:
        if not self._kept:
            raise DepthfaceError(f"No usable face was found{self._why_none()}")
        views, embeddings = [kept.view for kept in self._kept], [kept.embedding for kept in self._kept]
        return self._engine.gallery.enroll(name, views, self._engine.model.id, np.stack(embeddings), add=add)

    def _consider(self, frame: Frame, face: Face) -> None:
        assert face.embedding is not None
        if self._kept and likeness(face.embedding, self._fused()) < SOMEONE_ELSE:
            self._strange_looks += 1
            if self._strange_looks >= _STRANGE_LOOKS:
                self._kept = []
                raise DepthfaceError(
                    "A different person came into view, so nothing was saved. Enroll one person at a time."
                )
            return
        self._strange_looks = 0
        view = View(_head_alone(frame, face.pose), face.pose)
        if any(np.array_equal(view.frame.depth_mm, kept.view.frame.depth_mm) for kept in self._kept):
            return
        self._kept.append(_Kept(view, face.embedding, face.quality, _slot(face.pose)))
        if len(self._kept) > _MOST_VIEWS:
            crowding = Counter(kept.slot for kept in self._kept)
            self._kept.remove(min(self._kept, key=lambda kept: (-crowding[kept.slot], kept.quality)))

    def _count_time(self, time_s: float) -> None:
        """Summed step by step, since a recording may loop or be sought."""
        if self._last_time_s is not None:
            self._elapsed_s += min(max(time_s - self._last_time_s, 0), 1)
        self._last_time_s = time_s

    def _progress(self, obstacle: str | None) -> Progress:
        slots = {kept.slot for kept in self._kept}
        done = len(slots) > SECTORS or (bool(slots) and self._elapsed_s >= _TIME_LIMIT_S)
        next_step = "turn your head slowly in a circle" if _FRONT in slots else "look straight at the sensor"
        return Progress(
            sectors=tuple(sector in slots for sector in range(SECTORS)),
            front=_FRONT in slots,
            views=len(self._kept),
            fraction=len(slots) / (SECTORS + 1),
            hint="done" if done else obstacle or next_step,
            done=done,
        )

    def _fused(self) -> Floats:
        return fuse(np.stack([kept.embedding for kept in self._kept]))

    def _why_none(self) -> str:
        with_a_face = [obstacle for obstacle, _ in self._obstacles.most_common() if obstacle != _NO_FACE]
        if not with_a_face:
            return ". Face the sensor from 0.6 to 1.0 m away, and try again."
        if with_a_face[0] == _SECOND_FACE:
            return ": there was more than one person in view. Enroll one person at a time."
        return f". The person needs to hear: {with_a_face[0]}."


def enroll_from(engine: Engine, frames: Iterable[Frame], *, guided: bool) -> Enrollment:
    """Take the best views of all the frames or, if `guided`, stop when the ring is full or time is up."""
    enrollment, start_s = Enrollment(engine), None
    engine.reset()
    for frame in frames:
        progress = enrollment.feed(engine.process(frame))
        start_s = frame.time_s if start_s is None else start_s
        if guided and (progress.done or (not progress.views and frame.time_s - start_s > _PATIENCE_S)):
            break
    return enrollment


def _slot(pose: Pose) -> int:
    yaw_deg, pitch_deg, _ = pose.view_deg
    if math.hypot(yaw_deg, pitch_deg) < _TURNED_DEG:
        return _FRONT
    return round(math.atan2(-yaw_deg, -pitch_deg) / math.tau * SECTORS) % SECTORS


def _head_alone(frame: Frame, pose: Pose) -> Frame:
    """A crop with nothing in it from in front of the head or behind it, so that no bystander is stored."""
    center_mm = pose.to_camera(HEAD_CENTER_MM)
    crop = frame.crop(frame.box_around(center_mm, _KEPT_RADIUS_MM))
    crop.depth_mm[np.abs(crop.depth_mm - center_mm[2]) > _KEPT_RADIUS_MM] = 0
    return crop
