"""How high real strangers score, and what that calls for in galleries larger than could be measured.

python benchmarks/threshold.py FOLDER_OF_PEOPLE [--model NAME]
"""

import argparse
import math
from itertools import permutations
from pathlib import Path
from statistics import NormalDist

import numpy as np

from depthface.evaluation import PeopleFolder, observe
from depthface.evaluation.observing import roster_of
from depthface.evaluation.replay import Replay
from depthface.recognition import Strictness
from depthface.recognition.judge import Judge
from depthface.recognition.model import DEFAULT_MODEL, load_model

STRANGERS_NAMED = 0.01


def log_odds(score: float) -> float:
    return math.log(score / (1 - score))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--model", default=DEFAULT_MODEL)
    args = parser.parse_args()
    people = [each for each in observe(PeopleFolder(args.folder), args.model) if each.enrolled is not None]
    metric = load_model(args.model).metric
    rosters = [roster_of({0: person.enrolled}, metric) for person in people]
    # The most that a stranger reaches in any frame of any clip, against each member alone.
    highest = np.full((len(people),) * 2, np.nan)
    for stranger, member in permutations(range(len(people)), 2):
        judge = Judge(rosters[member], Strictness.BALANCED, args.model)
        clips = [*people[stranger].visits, *people[stranger].long_clips]
        highest[stranger, member] = max(Replay(judge, clip).highest_evidence or 0 for clip in clips)
    # Log odds are a ceiling less a squared distance, and the logarithm of that distance is about normal.
    ceiling = np.mean(
        [log_odds(metric.likeness(roster.template(0), roster.template(0))) for roster in rosters]
    )

    def called_for(scores: np.ndarray, gallery_size: int) -> float:
        """Fitted to the more alike half of the pairs, since only that tail matters."""
        logs = sorted(math.log(ceiling - log_odds(score)) for score in scores[scores > 0])
        quantiles = [NormalDist().inv_cdf((rank + 0.5) / len(logs)) for rank in range(len(logs) // 2)]
        spread, middle = np.polyfit(quantiles, logs[: len(quantiles)], 1)
        nearest = math.exp(middle + spread * NormalDist().inv_cdf(STRANGERS_NAMED / gallery_size))
        return 1 / (1 + math.exp(nearest - ceiling))

    print(f"{len(people)} people. The highest stranger: {np.nanmax(highest):.3f}")
    for size in (10, 100, 1000, 10_000):
        in_use = Strictness.BALANCED.threshold(judge.model_threshold or 0.5, size)
        print(f"gallery of {size}: {called_for(highest, size):.3f} is called for, {in_use:.3f} is in use")
    margins = []
    for left_out in range(len(people)):
        rest = np.delete(np.delete(highest, left_out, 0), left_out, 1)
        margins.append(called_for(rest, 10) - np.nanmax([highest[left_out], highest[:, left_out]]))
    print(f"A threshold from the others clears each person who is left out by at least {min(margins):.3f}")


if __name__ == "__main__":
    main()
