"""Live arrivals and departures, on their way to the history."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import partial

from depthface.gallery import History
from depthface.recognition import Event, Presence
from depthface.recognition.results import Result


@dataclass(eq=False)
class LoggedVisit:
    person_id: int | None
    # Its id in the history, once the disk's thread has written it.
    stored_id: int | None = None


class VisitLog:
    """Writes through `on_disk`, which runs jobs in order on another thread."""

    def __init__(self, history: History, on_disk: Callable[[Callable[[], None]], object]) -> None:
        self._history, self._on_disk = history, on_disk
        self._presence = Presence()
        self._open: dict[int, LoggedVisit] = {}
        # The time of the last frame, by the wall's clock and by the sensor's.
        self._now, self._now_s = datetime.now().astimezone(), 0.0

    @property
    def open(self) -> tuple[LoggedVisit, ...]:
        return tuple(self._open.values())

    def update(self, result: Result) -> None:
        self._now, self._now_s = datetime.now().astimezone(), result.frame.time_s
        self._log(self._presence.update(result))

    def end_all(self) -> None:
        self._log(self._presence.clear())

    def _log(self, events: Iterable[Event]) -> None:
        for event in events:
            # A departure is noticed seconds after the person was last seen.
            when = self._now - timedelta(seconds=max(self._now_s - event.time_s, 0))
            if event.kind == "arrived":
                self._open[event.visit] = visit = LoggedVisit(event.person_id)
                self._on_disk(partial(self._arrive, visit, when))
            else:
                self._on_disk(partial(self._depart, self._open.pop(event.visit), when))

    def _arrive(self, visit: LoggedVisit, when: datetime) -> None:
        visit.stored_id = self._history.arrive(visit.person_id, when)

    def _depart(self, visit: LoggedVisit, when: datetime) -> None:
        if visit.stored_id is not None:
            self._history.depart(visit.stored_id, when)
