"""Embeddings that are matched by the angle between them."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from depthface.frame import Floats
from depthface.recognition.metric import Metric

# The log odds between LMFNet's mean likeness of one person and of two. The rules for a name suit that scale.
_GAP = 3.4
_MOST_FITTED = 2000


@dataclass(frozen=True)
class Cosine(Metric):
    """The likeness rises with the cosine alone, and is 0.5 where that is `even`."""

    even: float = 0.5
    slope: float = 3.0

    @classmethod
    def fitted(cls, embeddings: Floats, people: ArrayLike) -> "Cosine":
        """For looks (N, D) of these people. Without looks of one person and of two, the defaults."""
        units, people = _unit(embeddings[:_MOST_FITTED]), np.asarray(people)[:_MOST_FITTED]
        first, second = np.triu_indices(len(units), 1)
        stretched, is_one = _stretch(units @ units.T)[first, second], people[first] == people[second]
        one, two = stretched[is_one], stretched[~is_one]
        if not len(one) or not len(two) or not one.mean() > two.mean():
            return cls()
        share = (two.std() + 1e-6) / (one.std() + two.std() + 2e-6)
        gap = float(one.mean() - two.mean())
        return cls(float(np.tanh(two.mean() + share * gap)), _GAP / gap)

    def fuse_groups(self, embeddings: Floats, starts: NDArray[np.intp]) -> Floats:
        """The mean, in which the longer and surer embeddings count for more."""
        counts = np.diff(starts, append=len(embeddings)).astype(np.float32)
        means: Floats = np.add.reduceat(embeddings, starts) / counts[:, None]
        return means

    def likeness(self, embedding: Floats, others: Floats) -> Floats:
        odds = self.slope * (_stretch(_unit(others) @ _unit(embedding)) - _stretch(np.float32(self.even)))
        scores: Floats = (1 + np.tanh(odds / 2)) / 2
        return scores

    def quality(self, embedding: Floats) -> float:
        """A cosine knows nothing of it."""
        return 0.5

    def ranker(self, templates: Floats) -> Callable[[Floats], Floats]:
        units = _unit(templates)
        return lambda embedding: units @ embedding

    def sought(self, template: Floats) -> Floats:
        return _unit(template)


def _unit(vectors: Floats) -> Floats:
    units: Floats = vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + np.float32(1e-12))
    return units


def _stretch(cosines: Floats | np.float32) -> Floats:
    """Fisher's transformation, after which a step means as much near 1 as it does near 0."""
    stretched: Floats = np.arctanh(np.clip(cosines, -0.9999, 0.9999))
    return stretched
