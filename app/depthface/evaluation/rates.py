"""Shares with intervals that count people, not frames: one person's frames succeed or fail together."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

_DRAWS = 20_000


@dataclass(frozen=True)
class Rate:
    """`count` of `total` trials by `people` people. `low` and `high` bound the share with 95% confidence."""

    count: int
    total: int
    people: int
    share: float
    low: float
    high: float


def rate(outcomes: Iterable[Sequence[bool]]) -> Rate | None:
    """From each person's trials; None if there are none.

    The interval is a Bayesian bootstrap over people, with half a person added who always succeeds and half
    who never does. So it stays wide when a few people show no error, and is Jeffreys' interval when each
    person has one trial.
    """
    tallies = Counter((int(sum(trials)), len(trials)) for trials in outcomes if len(trials))
    if not tallies:
        return None
    people = np.array(list(tallies.values()))
    counts, totals = np.array(list(tallies)).T
    count, total = int(counts @ people), int(totals @ people)
    typical = total / people.sum()
    weights = np.random.default_rng(0).gamma([*people, 0.5, 0.5], size=(_DRAWS, len(people) + 2))
    shares = (weights @ [*counts, typical, 0]) / (weights @ [*totals, typical, typical])
    low, high = np.quantile(shares, [0.025, 0.975]).tolist()
    share = count / total
    return Rate(count, total, int(people.sum()), share, min(low, share), max(high, share))
