"""Measure recognition on any set of people. `evaluate` is the slow `observe`, then the quick `score`."""

from depthface.evaluation.folders import PeopleFolder
from depthface.evaluation.observing import observe
from depthface.evaluation.report import Report, evaluate, score
from depthface.evaluation.subjects import Probe, Subject
from depthface.evaluation.text import as_text

__all__ = ["PeopleFolder", "Probe", "Report", "Subject", "as_text", "evaluate", "observe", "score"]
