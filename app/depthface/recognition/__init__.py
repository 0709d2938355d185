"""From face maps to names."""

from depthface.recognition.engine import Engine
from depthface.recognition.enrollment import Enrollment, Progress, enroll_from
from depthface.recognition.presence import Event, Presence
from depthface.recognition.results import Candidate, Face, Result, State
from depthface.recognition.strictness import Strictness

__all__ = [
    "Candidate",
    "Engine",
    "Enrollment",
    "Event",
    "Face",
    "Presence",
    "Progress",
    "Result",
    "State",
    "Strictness",
    "enroll_from",
]
