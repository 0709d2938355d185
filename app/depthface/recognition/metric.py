"""How a model's embeddings are merged and compared."""

from abc import ABC, abstractmethod
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from depthface.frame import Floats


class Metric(ABC):
    @abstractmethod
    def fuse_groups(self, embeddings: Floats, starts: NDArray[np.intp]) -> Floats:
        """One embedding for each run of rows."""

    def fuse(self, embeddings: Floats) -> Floats:
        """One embedding from several (N, D) of one person."""
        fused: Floats = self.fuse_groups(embeddings, np.zeros(1, np.intp))[0]
        return fused

    @abstractmethod
    def likeness(self, embedding: Floats, others: Floats) -> Floats:
        """With (D,) or each of (N, D): from 0 to 1, and over 0.5 where one person is likelier than two."""

    @abstractmethod
    def ranker(self, templates: Floats) -> Callable[[Floats], Floats]:
        """A quick stand-in for `likeness` with all the templates, which puts them in about the same order."""

    @abstractmethod
    def sought(self, template: Floats) -> Floats:
        """What a network's overlay is to look for."""
