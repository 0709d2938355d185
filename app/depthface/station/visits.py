"""Arrivals and departures, on their way to the history and the broker."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import partial
from typing import NamedTuple

from depthface.gallery import History
from depthface.mqtt import Publisher, Sight
from depthface.recognition import Face, Presence, Result, State, presence
from depthface.station.events import Event, EventKind
from depthface.station.reading import Outage

# The broker hears a name for this long after the engine last gave it. A visit outlasts that for as long
# as the head is followed, but a head that is turned away proves nobody.
_NAME_HELD_S = 2.0
# In the history, someone who is named this soon after a dropout this short has stayed throughout.
_SHORT_DROPOUT, _SOON_AFTER = timedelta(seconds=30), timedelta(seconds=5)


@dataclass(eq=False)
class LoggedVisit:
    person_id: int | None
    # Its id in the history, once the disk's thread has written it.
    stored_id: int | None = None


class _Naming(NamedTuple):
    name: str
    track: int
    time_s: float


class VisitLog:
    """For one thread. It writes through `on_disk`, which runs jobs in order on another.

    Only a sensor's visits go into the history. Others are published only if the publisher takes replays.
    """

    def __init__(
        self,
        history: History,
        on_disk: Callable[[Callable[[], None]], object],
        publisher: Publisher | None = None,
    ) -> None:
        self._history, self._on_disk, self._publisher = history, on_disk, publisher
        self._presence = Presence()
        self._open: dict[int, LoggedVisit] = {}
        self._named: dict[int | None, _Naming] = {}
        self._live, self._lost = False, False
        # The members' visits that the last loss of the sensor ended, and until when they can be resumed.
        self._cut_short: dict[int | None, LoggedVisit] = {}
        self._resume_by = _now()
        # The wall's clock at the source's time 0.
        self._origin: datetime | None = None

    @property
    def open(self) -> tuple[LoggedVisit, ...]:
        """The visits that are open in the history."""
        return tuple(self._open.values()) if self._live else ()

    def update(self, result: Result, *, live: bool) -> list[Event]:
        events = self.end_all() if live != self._live else []
        self._live, now_s = live, result.frame.time_s
        # A sensor's clock drifts from the wall's. A recording's runs as it was recorded, however it is read.
        if live or self._origin is None:
            self._origin = _now() - timedelta(seconds=now_s)
        news = []
        if self._lost and live:
            news.append(Event("sensor_back", _now()))
            self._resume_by = min(self._resume_by, _now() + _SOON_AFTER)
        self._lost = False
        news += self._log(self._presence.update(result))
        self._hold_names(result.faces, now_s)
        names = tuple(sorted(naming.name for naming in self._named.values()))
        strangers = sum(visit.person_id is None for visit in self._open.values())
        return events + self._publish(Sight(names, strangers, replay=not live), news)

    def end_all(self) -> list[Event]:
        """The next frame has nothing to do with the last."""
        had_anyone = bool(self._named)
        events = self._log(self._presence.clear())
        self._named, self._origin = {}, None
        return self._publish(Sight(replay=not self._live), events) if events or had_anyone else events

    def lose(self, outage: Outage) -> list[Event]:
        if members := [visit for visit in self.open if visit.person_id is not None]:
            self._cut_short = {visit.person_id: visit for visit in members}
            self._resume_by = _now() + _SHORT_DROPOUT
        if outage.lent:
            # The other program may log the same person meanwhile.
            self._cut_short = {}
        events = self.end_all()
        news = [] if self._lost else [Event("sensor_lost", _now(), problem=outage.problem)]
        self._live = self._lost = True
        self._publish(None, news)
        if outage.lent and self._publisher:
            self._publisher.rest()
        return events + news

    def stop(self) -> list[Event]:
        """There is no source any more."""
        events, self._lost, self._cut_short = self.end_all(), False, {}
        if self._publisher:
            self._publisher.rest()
        return events

    def _hold_names(self, faces: Sequence[Face], now_s: float) -> None:
        """A name outlasts a poor view of the face, and never a verdict that it is someone else's."""
        judged = {face.track for face in faces if face.state in (State.KNOWN, State.UNKNOWN)}
        self._named = {
            person_id: naming
            for person_id, naming in self._named.items()
            if naming.track not in judged and 0 <= now_s - naming.time_s < _NAME_HELD_S
        } | {face.person_id: _Naming(face.name, face.track, now_s) for face in faces if face.name}

    def _publish(self, sight: Sight | None, events: list[Event]) -> list[Event]:
        if self._publisher and (self._live or self._publisher.replays):
            self._publisher.tell(sight, [event.as_json() | {"replay": not self._live} for event in events])
        elif self._publisher:
            self._publisher.rest()
        return events

    def _log(self, changes: Iterable[presence.Event]) -> list[Event]:
        events = []
        for change in changes:
            assert self._origin
            when = (self._origin + timedelta(seconds=change.time_s)).astimezone()
            kind: EventKind = change.kind
            if change.kind == "arrived":
                resumed = self._cut_short.pop(change.person_id, None) if when < self._resume_by else None
                self._open[change.visit] = visit = resumed or LoggedVisit(change.person_id)
                write = partial(self._arrive, visit, when)
                kind = "unknown" if change.person_id is None else kind
            else:
                write = partial(self._depart, self._open.pop(change.visit), when)
            if self._live:
                self._on_disk(write)
            events.append(Event(kind, when, change.name, change.visit))
        return events

    def _arrive(self, visit: LoggedVisit, when: datetime) -> None:
        if visit.stored_id is None:
            visit.stored_id = self._history.arrive(visit.person_id, when)
        else:
            self._history.resume(visit.stored_id)

    def _depart(self, visit: LoggedVisit, when: datetime) -> None:
        if visit.stored_id is not None:
            self._history.depart(visit.stored_id, when)


def _now() -> datetime:
    return datetime.now().astimezone()
