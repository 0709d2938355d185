"""What the window, `watch`, `identify` and the Python API share: from a source to visits and events."""

from depthface.first_start import while_compiling
from depthface.mqtt import Broker, Publisher, check_broker, set_broker, stored_broker
from depthface.station.enrolling import enroll_person
from depthface.station.events import Event, EventKind
from depthface.station.reading import Outage, SensorReader, results_of
from depthface.station.visits import LoggedVisit, VisitLog
from depthface.station.watching import events_of

__all__ = [
    "Broker",
    "Event",
    "EventKind",
    "LoggedVisit",
    "Outage",
    "Publisher",
    "SensorReader",
    "VisitLog",
    "check_broker",
    "enroll_person",
    "events_of",
    "results_of",
    "set_broker",
    "stored_broker",
    "while_compiling",
]
