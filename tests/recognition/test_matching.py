import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from depthface.recognition.cosine import Cosine
from depthface.recognition.roster import Roster
from depthface.recognition.traits import Traits, quality, split

fuse, likeness = Traits().fuse, Traits().likeness
seeds = st.integers(0, 1000)
VARIANCES = np.geomspace(0.05, 20, 80)


def looks_at(traits, rng, noise=1.0):
    variances = np.broadcast_to(noise * VARIANCES, traits.shape)
    return np.concatenate([rng.normal(traits, np.sqrt(variances)), variances], axis=-1).astype(np.float32)


@given(seeds, st.floats(-3, 3))
def test_likeness_is_symmetric_and_blind_to_what_a_population_shares(seed, shift):
    rng = np.random.default_rng(seed)
    one, other = looks_at(rng.normal(0, 0.4, (2, 80)), rng)
    offset = np.r_[np.full(80, shift), np.zeros(80)].astype(np.float32)
    assert 0 <= likeness(one, other) <= 1
    assert likeness(other + offset, one + offset) == pytest.approx(likeness(one, other), abs=1e-4)


@given(seeds)
def test_looks_that_tell_nothing_match_nobody(seed):
    rng = np.random.default_rng(seed)
    vague = looks_at(np.zeros(80), rng, noise=1e4)
    assert likeness(vague, vague) == pytest.approx(0.5, abs=0.001)
    assert quality(vague) < 0.01


@given(seeds)
def test_a_noisy_look_hardly_moves_a_good_one(seed):
    rng = np.random.default_rng(seed)
    good, poor = looks_at(np.zeros(80), rng), looks_at(np.ones(80), rng, noise=1e4)
    shift = split(fuse(np.stack([good, poor])))[0] - split(good)[0]
    assert (np.abs(shift) < 0.1 * np.sqrt(VARIANCES)).all()


@given(seeds, st.sampled_from([1, 2, 48, 49, 2000]))
def test_a_roster_of_any_size_finds_what_comparing_with_everyone_does(seed, count):
    rng = np.random.default_rng(seed)
    traits, ids = rng.normal(size=(count, 80)), rng.permutation(count) + 10
    views = looks_at(np.tile(traits, (2, 1)), rng)
    roster = Roster(np.tile(ids, 2), {each: f"person {each}" for each in ids}, views, Traits())
    probe = looks_at(traits[0], rng)
    candidates = roster.candidates(probe)
    assert len(candidates) == min(count, 3)
    assert (candidates[0].person_id, candidates[0].name) == (ids[0], f"person {ids[0]}")
    assert candidates[0].score == pytest.approx(likeness(probe, fuse(views[::count])), abs=1e-5)
    assert [each.score for each in candidates] == sorted((each.score for each in candidates), reverse=True)


@given(seeds, st.sampled_from([2, 48, 49, 2000]))
def test_a_cosine_roster_goes_by_the_angle_alone(seed, count):
    rng = np.random.default_rng(seed)
    vectors, probe = rng.normal(size=(count, 16)).astype(np.float32), rng.normal(size=16).astype(np.float32)
    cosines = vectors @ probe / np.linalg.norm(vectors, axis=1) / np.linalg.norm(probe)
    metric = Cosine(even=float(cosines.max()))
    roster = Roster(
        range(count), dict.fromkeys(range(count), ""), vectors * rng.uniform(1, 9, (count, 1)), metric
    )
    candidates = roster.candidates(7 * probe)
    assert [each.person_id for each in candidates] == np.argsort(-cosines)[:3].tolist()
    assert candidates[0].score == pytest.approx(0.5, abs=1e-4)


@pytest.mark.parametrize("width", [16, 1024])
def test_a_fitted_cosine_leaves_strangers_under_even_at_any_width(width):
    rng = np.random.default_rng(0)
    looks = (rng.normal(size=(100, width)).repeat(2, 0) + rng.normal(0, 0.2, (200, width))).astype(np.float32)
    metric = Cosine.fitted(looks, np.arange(200) // 2)
    scores = metric.likeness(looks[0], looks[1:])
    assert scores[0] > 0.5 > scores[1:].max()
    assert Cosine.fitted(looks[:2], [0, 0]) == Cosine()
