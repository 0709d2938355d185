"""One attempt at guided enrollment, fed on the recognition thread and read by the window."""

from depthface.errors import DepthfaceError
from depthface.gui.pipeline.feeds import Shot
from depthface.recognition import Engine, Enrollment, Progress
from depthface.recognition.results import Result

# In a recording, a face that has been gone for this long has left.
_GONE_S = 0.5


class Capture:
    """A recording cannot be asked to stay, so there it also ends when the person leaves, with what it has."""

    def __init__(self, engine: Engine) -> None:
        self.enrollment = Enrollment(engine)
        self.progress: Progress | None = None
        self.problem: str | None = None
        self.over = False
        # Only shots of this take count.
        self.take: int | None = None
        self._track: int | None = None
        self._seen_s = 0.0

    @property
    def views(self) -> int:
        return self.progress.views if self.progress else 0

    def feed(self, shot: Shot, result: Result) -> None:
        if self.over or shot.take != self.take:
            return
        tracks = [face.track for face in result.faces]
        if shot.live or self._track in (None, *tracks[:1]):
            self._take(result)
        elif self._track in tracks:
            # Views come from the nearest face, which for now is someone else's.
            self._seen_s = result.frame.time_s
        elif result.faces or result.frame.time_s - self._seen_s > _GONE_S:
            self.over = True
        if shot.last:
            self.over = True

    def _take(self, result: Result) -> None:
        try:
            self.progress = self.enrollment.feed(result)
        except DepthfaceError as error:
            self.problem, self.over = str(error), True
            return
        self._seen_s = result.frame.time_s
        if self._track is None and self.progress.views:
            self._track = result.faces[0].track
        if self.progress.done:
            self.over = True
