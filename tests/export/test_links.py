import math
from urllib.parse import parse_qsl

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gbfs.bags import BagSet
from gbfs.data import DEMOS
from gbfs.data.demos import scored_by
from gbfs.export.links import FitLink, LessonLink, own_part
from gbfs.lessons import LESSONS
from gbfs.model.parameters import TABLE, Settings

settings = st.builds(
    Settings,
    mu=st.none() | st.floats(0, 1e6),
    max_features=st.none() | st.integers(1, 99),
    times_paid=st.sampled_from([1, 3.0, math.inf]),
    lam=st.floats(0, 100),
    search=st.sampled_from(["fast", "exhaustive"]),
    find_pairs=st.booleans(),
)
names = st.text(min_size=1).filter(str.strip)


def query_of(text):
    return dict(parse_qsl(text))


@given(st.sampled_from(["square", "disc-100-3-1-5-7"]), settings, names, st.booleans(), st.booleans())
def test_a_link_gives_back_the_data_bags_and_knobs(demo, settings, bag, bags_on, rescored):
    data = DEMOS[demo].load()
    data = scored_by(data, "roc_auc", str(data.positive)) if rescored else data
    link = FitLink(data, BagSet({bag: ("x", "z")}, {bag: 2}, {"y": 3}), bags_on, settings)
    back = FitLink.read(query_of(link.query()))
    assert (back.dataset.key, back.bags, back.bags_on, back.settings) == (
        data.key,
        link.bags,
        bags_on,
        settings,
    )


@pytest.mark.parametrize("lesson", LESSONS.values(), ids=list(LESSONS))
def test_a_link_gives_back_every_stop_of_a_lesson(lesson):
    for control in lesson.controls:
        for stop in control.stops:
            link = LessonLink(lesson.id, lesson.start | {control.name: stop})
            assert LessonLink.read(query_of(link.query())) == link


@pytest.mark.parametrize(
    ("kind", "query", "cause"),
    [
        (FitLink, "data=sensor", 'no demo "sensor"'),
        (FitLink, "data=ring-100-0-0-0-0", 'no shape "ring"'),
        (FitLink, "data=disc-99999999-0-0-0-0", "rows must be 50 to 5,000"),
        (FitLink, "data=disc-5000-2000-0-0-0", "1,000,000 at most"),
        (FitLink, "mu=lots", '"mu" cannot be read'),
        (FitLink, "mu=-1", "0 or more"),
        (FitLink, "mu=nan", "0 or more"),
        (FitLink, "lam=inf", "0 or more, not inf"),
        (FitLink, "n_estimators=99999", "1 to 1000"),
        (FitLink, "tree=-4", "no tree -4"),
        (FitLink, "own_bags=eJyrVspNzU", "damaged or cut short"),
        (LessonLink, "lesson=magic", 'no lesson "magic"'),
        (LessonLink, "lesson=generator&rows=99999999", '"rows" cannot be'),
    ],
)
def test_a_garbled_link_names_the_cause(kind, query, cause):
    with pytest.raises(ValueError, match=cause):
        kind.read(query_of(query))


@pytest.mark.parametrize("added", ["&fbclid=IwAR0x", "?utm_source=mail&utm_medium=x", "&gclid=1&si=2&ref="])
@pytest.mark.parametrize("link", ["data=wine&mu=3", "lesson=generator&rows=500"])
def test_what_other_programs_add_to_a_link_is_left_out(link, added):
    assert own_part(query_of(link + added)) == query_of(link)
    assert not own_part(query_of(added[1:]))


@given(
    st.dictionaries(
        st.sampled_from(["data", "score", "bags", "own_bags", "tree", *TABLE]), st.text(), max_size=2
    )
)
def test_any_text_gives_a_link_or_a_message(query):
    try:
        assert FitLink.read(query).query().startswith("data=")
    except ValueError as error:
        assert str(error).endswith(".")
