"""What embeddings mean, and how they are merged and compared.

An embedding is a row of traits, then the variance of each trait's error in that look. An open mouth, a
hand or coarse depth makes some traits noisy, and these then count for less.
"""

import numpy as np
from numpy.typing import NDArray

from depthface.frame import Floats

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


def fuse_groups(embeddings: Floats, starts: NDArray[np.intp]) -> Floats:
    """One embedding for each run of rows, with each trait weighed by its precision."""
    traits, variances = split(embeddings)
    precision = np.add.reduceat(1 / variances, starts)
    counts = np.diff(starts, append=len(embeddings)).astype(np.float32)[:, None]
    means = np.add.reduceat(traits / variances, starts) / precision
    return np.hstack([means, (1 + _SHARED_ERROR * (counts - 1)) / precision])


def fuse(embeddings: Floats) -> Floats:
    """One embedding from several (N, D) of one person."""
    fused: Floats = fuse_groups(embeddings, np.zeros(1, np.intp))[0]
    return fused


def likeness(embedding: Floats, others: Floats) -> Floats:
    """From 0 to 1, and over 0.5 where "the same person" is likelier than "two people".

    It rests on differences alone, so a population that shares some traits is not pushed together.
    """
    (traits, variances), (other_traits, other_variances) = split(embedding), split(others)
    gains, costs = trait_terms(variances + other_variances)
    nats = (gains - np.square(traits - other_traits) * costs).sum(-1) / 2
    scores: Floats = (1 + np.tanh(nats / (2 * _NATS_A_UNIT))) / 2
    return scores


def quality(embedding: Floats) -> float:
    """How much a look tells, from 0 to 1: the share of the traits' variance that it explains."""
    return float(np.mean(1 / (1 + split(embedding)[1])))


def trait_terms(variances: Floats) -> tuple[Floats, Floats]:
    """For two looks with these summed variances: what agreeing in each trait adds to twice the nats of
    `likeness`, and what each unit of its squared difference takes away.
    """
    # The variance of the difference, between looks of one person and of two.
    same = np.float32(_ERROR_SCALE) * variances + np.float32(_ERROR_FLOOR)
    apart = same + np.float32(_STRANGER_VARIANCE)
    return np.log(apart / same), np.reciprocal(same) - np.reciprocal(apart)
