"""Frame in, result out. The window, the command line and other programs all drive this."""

from collections.abc import Callable, Hashable

import numpy as np

from depthface.errors import DepthfaceError
from depthface.frame import Floats, Frame
from depthface.gallery import Gallery
from depthface.recognition.judge import Judge
from depthface.recognition.model import DEFAULT_MODEL
from depthface.recognition.observer import Observer
from depthface.recognition.results import Face, Result
from depthface.recognition.roster import Roster
from depthface.recognition.strictness import Strictness

# Re-embedded views are saved this many at a time, so an interruption costs a second at most.
_SAVED_TOGETHER = 200


class Engine:
    """Synchronous, and for one thread at a time. It follows changes to the gallery, by any program.

    Views that other weights embedded are embedded again first, with calls of `progress(done, total)`.
    """

    def __init__(
        self,
        gallery: Gallery,
        *,
        model: str = DEFAULT_MODEL,
        stills: bool = False,
        progress: Callable[[int, int], None] | None = None,
    ) -> None:
        self.gallery = gallery
        self._observer = Observer(model, stills=stills)
        self.model = self._observer.model
        nobody = Roster([], {}, np.empty((0, 0), np.float32), self.model.metric)
        self._judge = Judge(nobody, Strictness.BALANCED, model, stills=stills)
        self._progress = progress or (lambda _done, _total: None)
        self._revision: Hashable = object()
        self._follow_gallery()

    @property
    def judge(self) -> Judge:
        self._follow_gallery()
        return self._judge

    def process(self, frame: Frame) -> Result:
        return Result(frame, self.judge.decide(self._observer.observe(frame), frame.time_s))

    def reset(self) -> None:
        """Drop every track and name: call it after a seek, a change of source or a lost sensor."""
        self._observer.reset()
        self._judge.reset()

    def explain(self, face: Face) -> Floats | None:
        """An overlay (64, 64) from 0 to 1: what makes the face like its best candidate, if it has one."""
        template = self._judge.roster.template(face.candidates[0].person_id) if face.candidates else None
        return None if template is None else self.model.explain(face.face_map, template)

    def closest_view(self, face: Face, person_id: int) -> int:
        """The id of the person's enrolled view that is most like the face."""
        view_ids = self.gallery.view_ids(person_id)
        if face.embedding is None or not view_ids:
            raise DepthfaceError(
                "There is no view to compare: the face is unusable, or the person was removed."
            )
        scores = self.model.metric.likeness(face.embedding, self._embed_stored(view_ids))
        return view_ids[int(scores.argmax())]

    def _follow_gallery(self) -> None:
        revision = self.gallery.revision
        if revision == self._revision:
            return
        self._embed_stale_views()
        # Read before the people are, so that a change in between is picked up by the next frame.
        revision = self.gallery.revision
        names = {person.id: person.name for person in self.gallery.people()}
        _, person_ids, vectors = self.gallery.embeddings(self.model.id)
        listed = np.isin(person_ids, list(names))
        self._judge.roster = Roster(person_ids[listed], names, vectors[listed], self.model.metric)
        self._judge.strictness = Strictness(self.gallery.strictness)
        self._revision = revision

    def _embed_stale_views(self) -> None:
        while stale := self.gallery.unembedded(self.model.id):
            for done in range(0, len(stale), _SAVED_TOGETHER):
                self._progress(done, len(stale))
                view_ids = stale[done : done + _SAVED_TOGETHER]
                self.gallery.save_embeddings(self.model.id, view_ids, self._embed_stored(view_ids))
            self._progress(len(stale), len(stale))

    def _embed_stored(self, view_ids: list[int]) -> Floats:
        return np.stack([self.model.embed_stored(self.gallery.view(view_id)) for view_id in view_ids])
