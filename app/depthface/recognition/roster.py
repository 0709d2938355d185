"""The enrolled people, ready to be searched."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from depthface.frame import Floats
from depthface.recognition.metric import Metric
from depthface.recognition.results import Candidate

CANDIDATES = 3
_SHORTLIST = 48


class Roster:
    """Row i of `vectors` is a view of person `person_ids[i]`. A person's views make one template."""

    def __init__(
        self,
        person_ids: Sequence[int] | NDArray[np.int64],
        names: Mapping[int, str],
        vectors: Floats,
        metric: Metric,
    ) -> None:
        self.metric = metric
        order = np.argsort(person_ids, kind="stable")
        people, starts, self._view_counts = np.unique(
            np.asarray(person_ids)[order], return_index=True, return_counts=True
        )
        self._ids: list[int] = people.tolist()
        self._rows = {person_id: row for row, person_id in enumerate(self._ids)}
        self._names = names
        self._templates = metric.fuse_groups(vectors[order], starts) if self._ids else vectors
        self._rank = metric.ranker(self._templates) if len(self) > _SHORTLIST else None

    def __len__(self) -> int:
        return len(self._ids)

    def template(self, person_id: int) -> Floats | None:
        return self._templates[self._rows[person_id]] if person_id in self._rows else None

    def view_count(self, person_id: int) -> int:
        return int(self._view_counts[self._rows[person_id]])

    def candidates(self, embedding: Floats) -> tuple[Candidate, ...]:
        """The people most like an embedding, best first."""
        if not self._ids:
            return ()
        rows = (
            self._rank(embedding).argpartition(-_SHORTLIST)[-_SHORTLIST:]
            if self._rank
            else np.arange(len(self))
        )
        scores = self.metric.likeness(embedding, self._templates[rows])
        best = [(self._ids[rows[place]], float(scores[place])) for place in np.argsort(-scores)[:CANDIDATES]]
        return tuple(Candidate(person_id, self._names[person_id], score) for person_id, score in best)
