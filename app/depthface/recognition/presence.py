"""From results, frame by frame, to arrivals and departures."""

import itertools
from dataclasses import dataclass, replace
from typing import Literal

from depthface.recognition.results import Face, Result, State

# Someone who is out of sight for less than this has not left.
_GONE_S = 3.0
# A member may take a moment to be named, so a face is a stranger's only after this much time as unknown.
_STRANGER_S = 2.0


@dataclass(frozen=True)
class Event:
    """`person_id` and `name` are None for a stranger. A visit's two events have the same `visit`."""

    kind: Literal["arrived", "left"]
    visit: int
    person_id: int | None
    name: str | None
    time_s: float


@dataclass(eq=False)
class _Visit:
    arrival: Event
    seen_s: float


@dataclass
class _Track:
    seen_s: float
    visit: _Visit | None = None
    # Since it last had a name: when it was first unknown, and for how long in all.
    first_unknown_s: float | None = None
    unknown_s: float = 0.0


class Presence:
    def __init__(self) -> None:
        self._numbers = itertools.count(1)
        self._visits: list[_Visit] = []
        self._tracks: dict[int, _Track] = {}

    def update(self, result: Result) -> list[Event]:
        now_s = result.frame.time_s
        events = self._end_the_unseen(now_s)
        return events + [arrival for face in result.faces if (arrival := self._see(face, now_s))]

    def clear(self) -> list[Event]:
        """End every visit, as when the sensor is lost."""
        return self._end_the_unseen(float("inf"))

    def _see(self, face: Face, now_s: float) -> Event | None:
        track = self._tracks.setdefault(face.track, _Track(now_s))
        elapsed_s, track.seen_s, arrival = now_s - track.seen_s, now_s, None
        if face.state is State.KNOWN:
            track.first_unknown_s, track.unknown_s = None, 0.0
            track.visit = next((v for v in self._visits if v.arrival.person_id == face.person_id), None)
            if track.visit is None:
                arrival = self._arrive(track, face.person_id, face.name, now_s)
        elif face.state is State.UNKNOWN and not (track.visit and track.visit.arrival.person_id is None):
            track.first_unknown_s = now_s if track.first_unknown_s is None else track.first_unknown_s
            track.unknown_s += elapsed_s
            if track.unknown_s >= _STRANGER_S:
                arrival = self._arrive(track, None, None, track.first_unknown_s)
        if track.visit:
            track.visit.seen_s = now_s
        return arrival

    def _arrive(self, track: _Track, person_id: int | None, name: str | None, time_s: float) -> Event:
        track.visit = _Visit(Event("arrived", next(self._numbers), person_id, name, time_s), track.seen_s)
        self._visits.append(track.visit)
        return track.visit.arrival

    def _end_the_unseen(self, now_s: float) -> list[Event]:
        """End the tracks and visits that were not seen shortly before `now_s`."""
        events = []
        for number, track in list(self._tracks.items()):
            if abs(now_s - track.seen_s) > _GONE_S:
                del self._tracks[number]
                # A stranger who only passed by has a visit too.
                if track.visit is None and track.first_unknown_s is not None:
                    events.append(self._arrive(track, None, None, track.first_unknown_s))
        for visit in [visit for visit in self._visits if abs(now_s - visit.seen_s) > _GONE_S]:
            self._visits.remove(visit)
            events.append(replace(visit.arrival, kind="left", time_s=visit.seen_s))
        return events
