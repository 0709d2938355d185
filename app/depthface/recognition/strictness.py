"""The one setting, and the likeness that a name needs under it."""

import math
from enum import StrEnum

# A model's threshold is for this many looks of a face, against at least this many enrolled views.
ENOUGH_LOOKS, ENOUGH_VIEWS = 6, 5


class Strictness(StrEnum):
    STRICT = "strict"
    BALANCED = "balanced"
    RELAXED = "relaxed"

    @property
    def summary(self) -> str:
        purpose, named = _SUMMARIES[self]
        return f"{purpose} LMFNet named {named} of 44 visits and no stranger, among up to 11 real people."

    def threshold(
        self, model_threshold: float, people: int, looks: int = ENOUGH_LOOKS, views: int = ENOUGH_VIEWS
    ) -> float:
        """Each person is another chance for a stranger, and few looks or views are more often lucky."""
        log_odds = _SHIFT[self] + _A_TENFOLD_GALLERY * math.log10(max(people, 10) / 10)
        log_odds += _A_MISSING_LOOK * max(ENOUGH_LOOKS - looks, 0)
        log_odds += _A_MISSING_VIEW * max(ENOUGH_VIEWS - views, 0)
        return shifted(model_threshold, log_odds)


def shifted(likeness: float, log_odds: float) -> float:
    return 1 / (1 + (1 / likeness - 1) * math.exp(-log_odds))


# In log odds of the likeness. docs/accuracy.md has the measurements behind them.
_SHIFT = {Strictness.STRICT: 0.25, Strictness.BALANCED: 0.0, Strictness.RELAXED: -0.15}
_A_TENFOLD_GALLERY = 0.28
_A_MISSING_LOOK, _A_MISSING_VIEW = 0.08, 0.04

# A test holds these counts to what `depthface evaluate` measures.
_SUMMARIES = {
    Strictness.STRICT: ("Asks for the closest match.", 41),
    Strictness.BALANCED: ("The default.", 43),
    Strictness.RELAXED: ("Names people soonest, with the least margin against look-alikes.", 43),
}
