import math
from dataclasses import replace
from urllib.parse import parse_qsl

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gbfs.bags import BagSet
from gbfs.data import DEMOS
from gbfs.data.demos import scored_by
from gbfs.export.links import FitLink, LessonLink, own_part
from gbfs.lessons import LESSONS
from gbfs.model.parameters import SETTINGS, Settings
from gbfs.studies.fit import Recipe, fit

settings = st.builds(
    Settings,
    mu=st.sampled_from(["auto", "best"]) | st.floats(0, 1e6),
    max_features=st.none() | st.integers(1, 99),
    epsilon=st.sampled_from([None, 0.3, math.inf]),
    min_samples_leaf=st.just("auto") | st.integers(1, 99),
    lam=st.floats(0, 100),
    search=st.sampled_from(["fast", "exhaustive"]),
    slopes=st.booleans(),
    min_split_gain=st.sampled_from([0, 0.25, 1.5]),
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
    assert not back.is_old
    assert (back.dataset.key, back.bags, back.bags_on, back.settings) == (
        data.key,
        link.bags,
        bags_on,
        settings,
    )


def test_a_link_of_the_last_release_gives_the_features_that_it_gave():
    query = own_part(query_of("data=wine&mu=3.0&times_paid=3&learning_rate=0.2&find_pairs=False"))
    link, then = FitLink.read(query), {"slopes": False, "min_split_gain": 0, "lam": 2}
    assert link.is_old
    assert link.settings == Settings(3, epsilon=0.6, learning_rate=0.2, find_pairs=False, **then)
    features = "proline, od280/od315 of diluted wines, flavanoids, malic acid, color intensity, hue"
    assert fit(Recipe(link.dataset, settings=link.settings)).selected_ == features.split(", ")


def test_a_link_means_the_same_after_a_default_has_changed(monkeypatch):
    monkeypatch.setitem(SETTINGS, "lam", replace(SETTINGS["lam"], was=7))
    old = FitLink.read({"data": "wine"})
    assert (old.settings.lam, old.query()) == (7, "data=wine&slopes=False")
    assert FitLink.read(query_of(replace(old, settings=Settings()).query())).settings == Settings()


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
        (FitLink, "mu=lots", "Price of a feature .* not 'lots'"),
        (FitLink, "mu=-1", "0 or more"),
        (FitLink, "mu=nan", "0 or more"),
        (FitLink, "lam=inf", "0 or more, not inf"),
        (FitLink, "n_estimators=99999", "1 to 1000"),
        (FitLink, "tree=-4", "no round -4"),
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
        st.sampled_from(["data", "score", "bags", "own_bags", "tree", "times_paid", *SETTINGS]),
        st.text(),
        max_size=2,
    )
)
def test_any_text_gives_a_link_or_a_message(query):
    try:
        assert FitLink.read(query).query().startswith("data=")
    except ValueError as error:
        assert str(error).endswith(".")
