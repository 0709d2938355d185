"""LMFNet's embedding: a row of traits, then the variance of each trait's error in that look.

An open mouth, a hand or coarse depth makes some traits noisy, and these then count for less.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from depthface.face.compiled import compiled, inlined
from depthface.frame import Floats
from depthface.recognition.metric import Metric

# The share of an error that all looks of one sitting have in common, and that no averaging takes out.
_SHARED_ERROR = 0.7
# Between two real looks, errors are smaller than simulated ones, but no trait is ever quite certain.
_ERROR_SCALE, _ERROR_FLOOR = 0.55, 0.1
# Each trait has variance 1 over people, so two people's differ by twice that.
_STRANGER_VARIANCE = 2.0
_NATS_A_UNIT = 10.0


def split(embeddings: Floats) -> tuple[Floats, Floats]:
    """Traits and variances, along the last axis."""
    count = embeddings.shape[-1] // 2
    return embeddings[..., :count], embeddings[..., count:]


def expected(embeddings: Floats) -> Floats:
    """The likeliest true traits: each reading shrunk by its noise."""
    traits, variances = split(embeddings)
    return traits / (1 + variances)


def quality(embedding: Floats) -> float:
    """How much a look tells, from 0 to 1: the share of the traits' variance that it explains."""
    return float(np.mean(1 / (1 + split(embedding)[1])))


class Traits(Metric):
    def fuse_groups(self, embeddings: Floats, starts: NDArray[np.intp]) -> Floats:
        return _fuse_groups(np.ascontiguousarray(embeddings, np.float32), starts)

    def likeness(self, embedding: Floats, others: Floats) -> Floats:
        """It rests on differences alone, so a population that shares some traits is not pushed together."""
        rows = np.ascontiguousarray(others, np.float32).reshape(-1, len(embedding))
        return _likeness(np.ascontiguousarray(embedding, np.float32), rows).reshape(others.shape[:-1])

    def ranker(self, templates: Floats) -> Callable[[Floats], Floats]:
        """One matrix product, with each trait as sure as in a typical look."""
        traits, variances = split(templates)
        costs = np.array([_terms(2 * each)[1] for each in np.median(variances, axis=0).tolist()], np.float32)
        weighted = np.asfortranarray(traits * costs)
        half_norms = (weighted * traits).sum(axis=1) / 2
        return lambda embedding: weighted @ split(embedding)[0] - half_norms

    def sought(self, template: Floats) -> Floats:
        return expected(template)


@compiled
def _fuse_groups(embeddings: Floats, starts: NDArray[np.intp]) -> Floats:
    """Each trait is weighed by its precision."""
    count = embeddings.shape[1] // 2
    fused = np.zeros((len(starts), 2 * count), np.float32)
    for group in range(len(starts)):
        end = starts[group + 1] if group + 1 < len(starts) else len(embeddings)
        traits, variances = fused[group, :count], fused[group, count:]
        for row in range(starts[group], end):
            for i in range(count):
                precision = 1 / embeddings[row, count + i]
                traits[i] += embeddings[row, i] * precision
                variances[i] += precision
        for i in range(count):
            traits[i] /= variances[i]
            variances[i] = (1 + _SHARED_ERROR * (end - starts[group] - 1)) / variances[i]
    return fused


@compiled
def _likeness(embedding: Floats, others: Floats) -> Floats:
    count = len(embedding) // 2
    scores = np.empty(len(others), np.float32)
    for row in range(len(others)):
        odds, misfit = 1.0, 0.0
        for i in range(count):
            gain, cost = _terms(embedding[count + i] + others[row, count + i])
            odds *= gain
            misfit += cost * (embedding[i] - others[row, i]) ** 2
        nats = (np.log(odds) - misfit) / 2
        scores[row] = (1 + np.tanh(nats / (2 * _NATS_A_UNIT))) / 2
    return scores


@inlined
def _terms(variance: float) -> tuple[float, float]:
    """For a trait with this summed variance in two looks: the factor by which agreeing raises the squared
    odds of one person, and what each unit of its squared difference takes from their logarithm.
    """
    # The variance of the difference, between looks of one person and of two.
    same = _ERROR_SCALE * variance + _ERROR_FLOOR
    apart = same + _STRANGER_VARIANCE
    return apart / same, _STRANGER_VARIANCE / (same * apart)
