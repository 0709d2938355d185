"""The arithmetic, on observations whose right answers are known."""

from statistics import NormalDist

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from depthface.evaluation.observing import Observed
from depthface.evaluation.rates import rate
from depthface.evaluation.single_frames import score_single_frames
from depthface.recognition.traits import Traits


@given(st.lists(st.lists(st.booleans(), max_size=5), max_size=8))
def test_an_interval_holds_its_share(outcomes):
    trials = [trial for person in outcomes for trial in person]
    if figure := rate(outcomes):
        assert (figure.count, figure.total) == (sum(trials), len(trials))
        assert 0 <= figure.low <= figure.share <= figure.high <= 1
    assert (figure is None) == (not trials)


def test_more_frames_of_the_same_people_do_not_narrow_an_interval():
    # Jeffreys' interval for 0 of 10 ends at 0.217.
    assert rate([[False]] * 10).high == pytest.approx(0.217, abs=0.01)
    assert rate([[False] * 500] * 10).high == pytest.approx(0.217, abs=0.01)


def test_with_many_people_the_interval_is_the_normal_one():
    figure = rate([[True]] * 300 + [[False]] * 700)
    spread = NormalDist(0.3, (0.3 * 0.7 / 1000) ** 0.5)
    assert (figure.low, figure.high) == pytest.approx(
        (spread.inv_cdf(0.025), spread.inv_cdf(0.975)), abs=0.002
    )


def face_at(place):
    """An embedding of one trait, so that nearer on a line is more alike."""
    return None if place is None else np.array([place, 0.1], np.float32)


def person(name, portrait, probes):
    enrolled = None if portrait is None else face_at(portrait)[None]
    return Observed(name, True, enrolled, [], [], enrolled, list(map(face_at, probes)), [], "", True)


def test_misses_count_and_the_bar_lets_one_stranger_in_a_hundred_by():
    figures = score_single_frames(
        [
            # At 1.9 and 1.6 she is more like Bo. At -0.6 she is first, but less sure than those two were.
            person("Ada", 0, [0.0] * 95 + [1.9, 1.6, -0.6, None]),
            person("Bo", 2, [2.0, 2.3]),
            person("Cy", None, [4.0]),
        ],
        Traits(),
    )
    assert (figures.gallery_size, figures.not_enrolled) == (2, ["Cy"])
    assert (figures.usable.count, figures.rank_1.count, figures.rank_1.total) == (101, 98, 102)
    assert figures.cmc == [98 / 102, 100 / 102]
    assert figures.named_at_1_percent_strangers.count == 97
    assert [(point.strangers_named, point.members_missed) for point in figures.det[:2]] == [
        (0, 6 / 102),
        (1 / 101, 5 / 102),
    ]
