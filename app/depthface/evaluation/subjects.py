"""The people of an evaluation."""

from collections.abc import Iterable
from dataclasses import dataclass

from depthface.frame import Frame


@dataclass(frozen=True)
class Probe:
    """A frame to be taken alone. Its labelled nose (column, row) is never shown to the engine."""

    frame: Frame
    nose_px: tuple[float, float] | None = None


@dataclass(frozen=True)
class Subject:
    """Each iterable is read once, before the next subject is asked for, so frames can be made on demand.

    Someone with no `enrollment` is only ever a stranger. Any part may be left out.
    """

    name: str
    # The visit protocol: one clip to enroll from, and short clips that should end with the name.
    enrollment: Iterable[Frame] = ()
    visits: Iterable[Iterable[Frame]] = ()
    # Long clips, which are only used to see whether a stranger is ever named.
    long_clips: Iterable[Iterable[Frame]] = ()
    # The single-frame protocol: the first of `portraits` that can be enrolled is.
    portraits: Iterable[Frame] = ()
    probes: Iterable[Probe] = ()
    # How the frames were divided, for the report.
    split: str = ""
    simulated: bool = False
