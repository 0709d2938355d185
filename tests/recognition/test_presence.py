"""Visits from scripted results, at 10 frames a second."""

from dataclasses import replace

import pytest

from depthface.recognition import Presence, Result, State

STATES = {"A": State.KNOWN, "?": State.UNKNOWN, "x": State.UNUSABLE}


@pytest.fixture
def visits(engine, demo_frames):
    """Each script is a track, with a letter a frame: A is Ada, ? unknown, x unusable, and a space absent."""
    (face,) = engine.process(demo_frames[0]).faces

    def as_face(track, letter):
        person_id, name = (1, "Ada") if letter == "A" else (None, None)
        return replace(face, track=track, state=STATES[letter], person_id=person_id, name=name)

    def visits(*scripts):
        presence, events = Presence(), []
        for number in range(max(map(len, scripts))):
            faces = [as_face(n, s[number]) for n, s in enumerate(scripts) if s[number : number + 1].strip()]
            events += presence.update(Result(replace(demo_frames[0], time_s=number / 10), tuple(faces)))
        events += presence.clear()
        left = {event.visit: event.time_s for event in events if event.kind == "left"}
        assert len(events) == 2 * len(left)
        return [(each.name, each.time_s, left[each.visit]) for each in events if each.kind == "arrived"]

    return visits


def test_a_member_who_is_unknown_for_a_moment_makes_no_stranger(visits):
    assert visits("?" * 15 + "A" * 10 + "?" * 15 + "A" * 10 + "???") == [("Ada", 1.5, 5.2)]


def test_a_short_absence_is_no_new_visit_and_a_long_one_is(visits):
    assert visits("AAA", " " * 20 + "AAA", " " * 60 + "AAA") == [("Ada", 0, 2.2), ("Ada", 6, 6.2)]


def test_a_stranger_who_keeps_looking_away_has_one_visit(visits):
    assert visits("?????????x" * 8) == [(None, 0, 7.9)]


def test_each_stranger_who_passes_by_has_a_visit(visits):
    assert visits("?????", " " * 10 + "?????") == [(None, 0, 0.4), (None, 1, 1.4)]


def test_a_head_that_was_never_usable_has_none(visits):
    assert visits("x" * 50) == []


def test_a_stranger_in_a_members_place_ends_the_members_visit(visits):
    (ada, stranger) = visits("A" * 10 + "?" * 80)
    assert ada[:2] == ("Ada", 0)
    assert ada[2] <= 3
    assert stranger == (None, 1, 8.9)
