import unicodedata
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from depthface.errors import DepthfaceError
from depthface.gallery import Gallery, clean_name, name_key
from gallery.samples import enroll


@pytest.mark.parametrize(
    "name",
    ["李小龙", "محمد", "Ιώ", "प्रिया", "می\u200cشل", "O'Neil", "<b>A</b>", "007", "=1+1", "👩\u200d🔬"],
)
def test_names_in_any_script_are_kept_as_they_are(gallery, name):
    enroll(gallery, name)
    assert gallery.find(name).name == name


@pytest.mark.parametrize(
    "typed", [" Zoë  Li\r\n", "Zoe\u0308 Li", "\ufeffZoë\u00a0Li", "\u200eZoë\u3000Li\u200b"]
)
def test_what_typing_and_pasting_add_is_dropped(typed):
    assert clean_name(typed) == "Zoë Li"


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Ada", "ADA"),
        ("Strauß", "STRAUSS"),
        ("Ada", "\uff21\uff44\uff41"),
        ("Ada", "A\u200dda"),
        ("ΐς", "Ϊ́Σ"),
    ],
)
def test_case_and_form_make_no_other_name(one, other):
    assert name_key(one) == name_key(other)


def test_accents_do():
    assert name_key("Zoe") != name_key("Zoë")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        *[(blank, "blank") for blank in ("", " \t", "\u200b", "\u200d \u200d", "\u3164", "\u0301")],
        *[(f"A{each}B", "cannot be printed") for each in "\n\x00\x1b\x9b\u202e\u2028\udc80"],
        ("A" * 101, "at most 100"),
    ],
)
def test_what_is_no_name(text, cause):
    with pytest.raises(DepthfaceError, match=cause):
        clean_name(text)


@settings(max_examples=150)
@given(st.text(max_size=8))
def test_any_text_is_refused_or_found_again_in_any_form(text):
    with suppress(DepthfaceError), Gallery.temporary() as gallery:
        person = enroll(gallery, text, 1, side=2)
        assert clean_name(person.name) == person.name
        for form in (text, unicodedata.normalize("NFD", text), text.lower()):
            assert gallery.find(form) == person
