"""Recognition of many simulated people, at default settings. docs/accuracy.md has the figures.

python benchmarks/simulated_people.py [--head-model PATH] [--model NAME] [--members N] [--strangers N]
"""

import argparse
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, replace
from functools import cache, partial
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import torch
from numpy.random import Generator

from depthface.evaluation import Subject, observe, score
from depthface.evaluation.observing import Observed
from depthface.evaluation.rates import Rate
from depthface.face.surface import HEAD_CENTER_MM
from depthface.frame import Frame
from depthface.pose import Pose
from depthface.recognition.model import DEFAULT_MODEL
from depthface.simulation import props
from depthface.simulation.head_model import load_head_model
from depthface.simulation.heads import Look
from depthface.simulation.sensor import KINECTS
from depthface.simulation.simulator import Actor, Scene, Simulator
from depthface.training.samples import random_pose

VISIT_FRAMES = 6
# The middle and the ring of a guided enrollment: yaw and pitch.
RING_DEG = [(0, 0), (0, -15), (-15, -11), (-22, 0), (-15, 11), (0, 15), (15, 11), (22, 0), (15, -11)]
# Far from any seed that training uses.
SEED = 20_000


@dataclass(frozen=True)
class Condition:
    """How a visit differs from the enrollment, beyond being on another day."""

    other_sensor: bool = False
    new_glasses: bool = False
    hand: bool = False
    sheet: bool = False


HARDER = {
    "enrolled on the other sensor": Condition(other_sensor=True),
    "glasses, enrolled without": Condition(new_glasses=True),
    "a hand at the face": Condition(hand=True),
}


@cache
def simulator_for(head_model: Path | None) -> Simulator:
    torch.set_num_threads(1)
    return Simulator(load_head_model(head_model))


def film(
    simulator: Simulator, scenes: list[Scene], poses: list[Pose], sensor: str, rng: Generator
) -> list[Frame]:
    centers = [pose.to_camera(HEAD_CENTER_MM) for pose in poses]
    frames = simulator.crops(scenes, centers, 175, KINECTS[sensor], rng, unit=int(rng.integers(2**31)))
    return [replace(frame, time_s=number / 30) for number, frame in enumerate(frames)]


def subject(simulator: Simulator, number: int, is_member: bool, condition: Condition) -> Subject:
    """Even numbers use the V1 and odd ones the V2, from 0.6 to 1.0 m away."""
    heads, rng = simulator.heads, np.random.default_rng([SEED, number])
    code, wears_glasses = heads.random_code(rng), rng.random() < 0.15 and not condition.new_glasses
    enrolled_on, seen_on = (list(KINECTS)[(number + other) % 2] for other in (0, condition.other_sensor))

    def enrollment() -> Iterator[Frame]:
        look, ahead = (
            Look.random(rng, wears_glasses),
            random_pose(rng, KINECTS[enrolled_on], 750, np.zeros(3)),
        )
        poses = [ahead.moved(np.array([*turn_deg, 0, 0, 0, 0])) for turn_deg in RING_DEG]
        scenes = [Scene([Actor(code, look, heads.random_expression(rng) / 4, pose)]) for pose in poses]
        yield from film(simulator, scenes, poses, enrolled_on, rng)

    look, expression = Look.random(rng, wears_glasses or condition.new_glasses), heads.random_expression(rng)
    start = random_pose(rng, KINECTS[seen_on], rng.uniform(600, 1000), np.array([25, 15, 8]))
    drift = rng.normal(0, (1.5, 1, 0.5, 2, 2, 3))
    poses = [start.moved(drift * step) for step in range(VISIT_FRAMES)]
    held = [props.sheet(rng)] if condition.sheet else [props.hand_at_face(rng)] if condition.hand else []
    scenes = [
        Scene(
            [] if condition.sheet else [Actor(code, look, expression, pose)], [t.placed(pose) for t in held]
        )
        for pose in poses
    ]
    visit = film(simulator, scenes, poses, seen_on, rng)
    return Subject(str(number), enrollment() if is_member else (), [visit], simulated=True)


def observe_some(
    head_model: Path | None, model: str, are_members: bool, condition: Condition, numbers: range
) -> list[Observed]:
    simulator = simulator_for(head_model)
    return list(observe((subject(simulator, n, are_members, condition) for n in numbers), model))


def share(rate: Rate | None) -> str:
    return f"{rate.count} of {rate.total} ({100 * rate.count / rate.total:.2f}%)" if rate else "none"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--head-model", type=Path)
    parser.add_argument("--model", default=DEFAULT_MODEL)
    parser.add_argument("--members", type=int, default=1000)
    parser.add_argument("--strangers", type=int, default=10_000)
    parser.add_argument("--sheets", type=int, default=1000)
    parser.add_argument(
        "--harder", type=int, default=200, help="members who visit under each harder condition"
    )
    args = parser.parse_args()

    with ProcessPoolExecutor(mp_context=get_context("spawn")) as pool:

        def observed(first: int, count: int, are_members: bool, condition: Condition) -> list[Observed]:
            parts = [range(first, first + count)[start : start + 50] for start in range(0, count, 50)]
            work = partial(observe_some, args.head_model, args.model, are_members, condition)
            return [person for part in pool.map(work, parts) for person in part]

        members = observed(0, args.members, True, Condition())
        strangers = observed(args.members, args.strangers, False, Condition())
        sheets = observed(0, args.sheets, False, Condition(sheet=True))
        harder = {name: observed(0, args.harder, True, condition) for name, condition in HARDER.items()}
    report(args.model, members, strangers, sheets, harder)


def report(
    model: str,
    members: list[Observed],
    strangers: list[Observed],
    sheets: list[Observed],
    harder: dict[str, list[Observed]],
) -> None:
    def visits_of(visitors: list[Observed]) -> str:
        """The whole gallery is enrolled, and only these visit."""
        chosen = {person.name: person for person in visitors}
        people = [chosen.get(person.name, replace(person, visits=[])) for person in members]
        visits = score(people, model=model, most_alone=0, sizes=[]).visits
        return f"{share(visits.end_with_right_name)}; a wrong name {share(visits.wrong_name_in_any_frame)}"

    print(f"All simulated. {len(members)} members.")
    for name, visitors in {
        "both sensors": members,
        "V1": members[::2],
        "V2": members[1::2],
        **harder,
    }.items():
        print(f"members named, {name}: {visits_of(visitors)}")
    at_home = [replace(person, visits=[]) for person in members]
    named = score(at_home + strangers, model=model, most_alone=0, sizes=[]).strangers
    print(f"strangers named: {share(named.visits_against_everyone_else)}")
    print(f"strangers' highest evidence: {named.highest_evidence:.3f}")
    for point in score(members, model=model, most_alone=0, sizes=[10]).by_gallery_size:
        print(f"gallery of 10, {point.strictness}: members missed {share(point.members_missed)}")
    usable = sum(any(s.embedding is not None for _, seen in each.visits[0] for s in seen) for each in sheets)
    print(
        f"sheets with a usable face in any frame, which naming or enrolling needs: {usable} of {len(sheets)}"
    )


if __name__ == "__main__":
    main()
