"""The one setting, and the likeness that a name needs under it."""

import math
from enum import StrEnum


class Strictness(StrEnum):
    STRICT = "strict"
    BALANCED = "balanced"
    RELAXED = "relaxed"

    @property
    def summary(self) -> str:
        return _SUMMARIES[self]

    def threshold(self, model_threshold: float, people: int, looks: int) -> float:
        """Each enrolled person is another chance for a stranger, and few looks are more often lucky."""
        odds = math.log(model_threshold / (1 - model_threshold))
        odds += _SHIFT[self] + _A_TENFOLD_GALLERY * math.log10(max(people, 10) / 10) + _ONE_LOOK / looks
        return 1 / (1 + math.exp(-odds))


# In log odds of the likeness. docs/accuracy.md has the measurements behind them.
_SHIFT = {Strictness.STRICT: 0.2, Strictness.BALANCED: 0.0, Strictness.RELAXED: -0.15}
_A_TENFOLD_GALLERY = 0.15
_ONE_LOOK = 0.1

_SUMMARIES = {
    Strictness.STRICT: "Asks for the closest match.",
    Strictness.BALANCED: "The default.",
    Strictness.RELAXED: "Names people soonest.",
}
