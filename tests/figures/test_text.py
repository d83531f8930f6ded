import html
import re
import string

from hypothesis import given
from hypothesis import strategies as st

from gbfs.figures.text import escape_markdown, escape_plotly
from gbfs.words import shorten

names = st.text(string.printable + "λ中", max_size=40)


@given(names)
def test_markdown_gets_no_bare_punctuation_and_loses_no_character(name):
    escaped = escape_markdown(name)
    assert not set(re.sub(r"\\.", "", escaped)) & set(string.punctuation + "\n")
    assert re.sub(r"\\(.)", r"\1", escaped).replace("\u2060", "") == " ".join(name.split())


@given(names)
def test_plotly_gets_no_tag_or_placeholder_and_loses_no_character(name):
    escaped = escape_plotly(name + "%{x}")
    assert "<" not in escaped
    assert "%{" not in escaped
    assert html.unescape(escaped) == name + "%{x}"


@given(names, st.integers(5, 30))
def test_a_shortened_name_keeps_both_ends(name, length):
    short = shorten(name, length)
    assert len(short) == min(length, len(name))
    assert (short[:2], short[-2:]) == (name[:2], name[-2:])
