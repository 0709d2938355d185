"""The ways of dividing a set that several of them share."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from depthface.datasets.capture import Capture, Protocol, grouped


def protocol(
    name: str,
    gallery: Iterable[Capture],
    subsets: Mapping[str, Iterable[Capture]],
    train: Iterable[Capture] = (),
) -> Protocol:
    """Probes leave out the gallery itself and people who are not in it. Empty subsets are dropped."""
    enrolled = dict.fromkeys(gallery)
    people = {capture.person for capture in enrolled}
    probes = {
        subset: [each for each in captures if each.person in people and each not in enrolled]
        for subset, captures in subsets.items()
    }
    return Protocol(name, list(train), list(enrolled), {key: each for key, each in probes.items() if each})


def by_name(*protocols: Protocol) -> dict[str, Protocol]:
    return {each.name: each for each in protocols}


def first_of_each(captures: Iterable[Capture]) -> list[Capture]:
    return [own[0] for own in grouped(captures, lambda capture: capture.person).values()]


def divide_people(captures: Sequence[Capture], share: float) -> tuple[list[Capture], list[Capture]]:
    """The captures of this share of the people, drawn alike on every run, and those of the others."""
    people = sorted({capture.person for capture in captures})
    # Unlike a Generator's, a RandomState's numbers are the same in every version of NumPy.
    drawn = set(np.random.RandomState(0).permutation(people)[: round(share * len(people))].tolist())
    return [c for c in captures if c.person in drawn], [c for c in captures if c.person not in drawn]
