"""Gathering one person's views from the engine's results."""

import math
from collections import Counter, deque
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from depthface.errors import DepthfaceError
from depthface.face.surface import HEAD_CENTER_MM
from depthface.frame import Floats, Frame
from depthface.gallery import Person
from depthface.pose import Pose, View
from depthface.recognition.engine import Engine
from depthface.recognition.model import load_model
from depthface.recognition.results import Candidate, Face, Result
from depthface.recognition.traits import quality

SECTORS = 8
_FRONT = SECTORS
# A head that is turned further than this fills a sector of the ring, and not its middle.
_TURNED_DEG = 10.0
_MOST_VIEWS = 12
_TIME_LIMIT_S = 8.0
# How long a guided enrollment waits for a first view, when nobody is there to cancel it.
_PATIENCE_S = 15.0
# Earlier and later looks are of two people below these likenesses, where the fewer number 1, 2, 3 and so on.
# Each lies under the least that was measured between one real person's own looks.
_TWO_PEOPLE = (0.06, 0.17, 0.35, 0.38, 0.40)
_LOOKS_THAT_STAY = 3
# Low enough for views from the other sensor, or with glasses.
_NOT_THIS_PERSON = 0.38
_STRAY, _FEWEST_TO_JUDGE_STRAYS = 0.35, 4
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
    # By the model that checks, and by the engine's, which is stored.
    embedding: Floats
    stored: Floats
    slot: int
    track: int


class Enrollment:
    """The default model checks that the views are of one person, since every model will rely on them."""

    def __init__(self, engine: Engine) -> None:
        self._engine, self._checker = engine, load_model()
        self._metric = self._checker.metric
        self._kept: list[_Kept] = []
        self._obstacles: Counter[str] = Counter()
        self._recent: deque[_Kept] = deque(maxlen=len(_TWO_PEOPLE))
        self._last_time_s: float | None = None
        self._elapsed_s = 0.0

    def feed(self, result: Result) -> Progress:
        """Raises if another person has taken the first one's place, and then holds no views."""
        obstacle = _obstacle(result.faces)
        if obstacle:
            self._obstacles[obstacle] += 1
        else:
            self._consider(result.frame, result.faces[0])
        if self._kept:
            self._count_time(result.frame.time_s)
        return self._progress(obstacle)

    def likeness(self) -> Candidate | None:
        """The enrolled person who is so like these views that the two could be confused."""
        judge = self._engine.judge
        candidates = (
            judge.roster.candidates(judge.roster.metric.fuse(_stored(self._kept))) if self._kept else ()
        )
        return candidates[0] if candidates and judge.could_confuse(candidates[0].score) else None

    def save(self, name: str, add: bool = False) -> Person:
        if not self._kept:
            raise DepthfaceError(f"No usable face was found{self._why_none()}")
        chosen = self._without_strays()
        if add and (person := self._engine.gallery.find(name)):
            self._refuse_if_unlike(person, chosen)
        views = [kept.view for kept in chosen]
        return self._engine.gallery.enroll(name, views, self._engine.model.id, _stored(chosen), add=add)

    def _consider(self, frame: Frame, face: Face) -> None:
        assert face.embedding is not None
        view = View(_head_alone(frame, face.pose), face.pose)
        if any(_is_repeat(view, kept.view) for kept in self._kept):
            return
        is_checker = self._engine.model.id == self._checker.id
        embedding = face.embedding if is_checker else self._checker.embed(view, face.face_map)
        self._kept.append(_Kept(view, embedding, face.embedding, _slot(face.pose), face.track))
        self._recent.append(self._kept[-1])
        if self._person_changed():
            self._kept.clear()
            self._recent.clear()
            raise DepthfaceError(
                "A different person came into view, so nothing was saved. Enroll one person at a time."
            )
        if len(self._kept) > _MOST_VIEWS:
            crowding = Counter(kept.slot for kept in self._kept)
            self._kept.remove(
                min(self._kept, key=lambda kept: (-crowding[kept.slot], quality(kept.embedding)))
            )

    def _person_changed(self) -> bool:
        """Whether the last look, or the last few together, are unlike all that came before."""
        looks = [*(kept for kept in self._kept if kept not in self._recent), *self._recent]
        return any(
            self._are_two_people(looks[:-n], looks[-n:])
            for n in range(1, min(len(self._recent) + 1, len(looks)))
        )

    def _are_two_people(self, earlier: list[_Kept], later: list[_Kept]) -> bool:
        fewer = min(len(earlier), len(later))
        # When one face goes and another stays, less proof is needed than within one unbroken track.
        if len(later) >= _LOOKS_THAT_STAY and earlier[-1].track != later[0].track == later[-1].track:
            fewer = max(fewer, _LOOKS_THAT_STAY)
        return bool(self._metric.likeness(self._fuse(earlier), self._fuse(later)) < _TWO_PEOPLE[fewer - 1])

    def _fuse(self, looks: list[_Kept]) -> Floats:
        return self._metric.fuse(np.stack([kept.embedding for kept in looks]))

    def _refuse_if_unlike(self, person: Person, views: list[_Kept]) -> None:
        gallery = self._engine.gallery
        earlier = gallery.views(gallery.view_ids(person.id)).values()
        if not earlier:
            return
        template = self._metric.fuse(np.stack([self._checker.embed_stored(view) for view in earlier]))
        if self._metric.likeness(self._fuse(views), template) < _NOT_THIS_PERSON:
            raise DepthfaceError(
                f"This is not the face that is enrolled as {person.name}, so nothing was added. "
                "Enroll them under another name. If it is the same person after all, merge the two."
            )

    def _without_strays(self) -> list[_Kept]:
        """One odd view is too little to refuse an enrollment for, but it should not be kept."""
        if len(self._kept) < _FEWEST_TO_JUDGE_STRAYS:
            return self._kept
        others = (self._fuse([other for other in self._kept if other is not kept]) for kept in self._kept)
        fitting = [
            kept
            for kept, rest in zip(self._kept, others, strict=True)
            if self._metric.likeness(kept.embedding, rest) > _STRAY
        ]
        return fitting or self._kept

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

    def _why_none(self) -> str:
        with_a_face = [obstacle for obstacle, _ in self._obstacles.most_common() if obstacle != _NO_FACE]
        if not with_a_face:
            return ". Face the sensor from 0.6 to 1.0 m away, and try again."
        if with_a_face[0] == _SECOND_FACE:
            return ": there was more than one person in view. Enroll one person at a time."
        return f". Try again, and {with_a_face[0]}."


def enroll_from(
    engine: Engine, frames: Iterable[Frame], *, guided: bool, coach: Callable[[str], None] | None = None
) -> Enrollment:
    """Take the best views of all the frames or, if `guided`, stop when the ring is full or time is up.

    `coach` is told each hint for the person, when it changes.
    """
    enrollment, start_s, hint = Enrollment(engine), None, None
    engine.reset()
    for frame in frames:
        progress = enrollment.feed(engine.process(frame))
        if coach and progress.hint != hint:
            coach(hint := progress.hint)
        start_s = frame.time_s if start_s is None else start_s
        if guided and (progress.done or (not progress.views and frame.time_s - start_s > _PATIENCE_S)):
            break
    return enrollment


def _stored(looks: list[_Kept]) -> Floats:
    return np.stack([kept.stored for kept in looks])


def _obstacle(faces: Sequence[Face]) -> str | None:
    """Views come from the nearest face, and only while no other could be mistaken for it."""
    if any(face.hint is None for face in faces[1:]):
        return _SECOND_FACE
    return faces[0].hint if faces else _NO_FACE


def _is_repeat(view: View, other: View) -> bool:
    """A recording that is paused or loops shows a frame again, which tells nothing new."""
    return view.frame.time_s == other.frame.time_s and math.dist(view.pose.nose_mm, other.pose.nose_mm) < 2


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
