"""From results, frame by frame, to arrivals and departures."""

import itertools
from dataclasses import dataclass, field, replace
from typing import Literal

from depthface.recognition.results import Face, Result, State

# Someone who is out of sight for less than this has not left.
_GONE_S = 3.0
# A face is a stranger's once it has been unknown for this long without a name.
_STRANGER_S = 1.0


@dataclass(frozen=True)
class Event:
    """`person_id` and `name` are None for a stranger. A visit's two events have the same `visit`."""

    kind: Literal["arrived", "left"]
    visit: int
    person_id: int | None
    name: str | None
    time_s: float


@dataclass
class _Visit:
    arrival: Event
    track: int | None
    seen_s: float = field(init=False)


class Presence:
    def __init__(self) -> None:
        self._numbers = itertools.count(1)
        self._visits: list[_Visit] = []
        self._unknown_since_s: dict[int, float] = {}

    def update(self, result: Result) -> list[Event]:
        now_s = result.frame.time_s
        self._unknown_since_s = {
            face.track: self._unknown_since_s.get(face.track, now_s)
            for face in result.faces
            if face.state is State.UNKNOWN
        }
        arrivals = [arrival for face in result.faces if (arrival := self._see(face, now_s))]
        return self._end([visit for visit in self._visits if abs(now_s - visit.seen_s) > _GONE_S]) + arrivals

    def clear(self) -> list[Event]:
        """End every visit, as when the sensor is lost."""
        self._unknown_since_s = {}
        return self._end(self._visits)

    def _see(self, face: Face, now_s: float) -> Event | None:
        visit = next((visit for visit in self._visits if visit.track == face.track), None)
        is_stranger = now_s - self._unknown_since_s.get(face.track, now_s) >= _STRANGER_S
        is_settled = face.state is State.KNOWN or is_stranger
        if visit and is_settled and visit.arrival.person_id != face.person_id:
            visit.track, visit = None, None
        if visit is None and is_settled:
            # A stranger who is found again takes up a stranger's visit that has just lost its face.
            same = (v for v in self._visits if v.arrival.person_id == face.person_id)
            visit = next((v for v in same if not is_stranger or now_s - v.seen_s >= _STRANGER_S), None)
        arrival = None
        if visit is None and is_settled:
            arrival = Event("arrived", next(self._numbers), face.person_id, face.name, now_s)
            visit = _Visit(arrival, face.track)
            self._visits.append(visit)
        if visit:
            visit.track, visit.seen_s = face.track, now_s
        return arrival

    def _end(self, visits: list[_Visit]) -> list[Event]:
        departures = [replace(visit.arrival, kind="left", time_s=visit.seen_s) for visit in visits]
        self._visits = [visit for visit in self._visits if visit not in visits]
        return departures
