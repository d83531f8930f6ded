from itertools import islice

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gbfs.studies import recipe_for, selection_stability
from gbfs.studies.fit import fit
from gbfs.studies.stability import _halves, stability_index
from gbfs.studies.stand_ins import stand_ins


def test_exact_copies_share_the_halves_and_are_the_fits_own_stand_ins(table):
    X, y = table
    recipe = recipe_for(X.assign(**{"a copy": X["a"]}), y, n_estimators=20)
    found = selection_stability(recipe, 30)
    shares = found.table.set_index("name")["share"]
    assert shares["b"] == 1 and 0.2 < shares["a"] < 0.8
    assert (
        found.stand_ins["feature"].tolist()
        == ["a", *stand_ins(recipe, fit(recipe)).other_features]
        == ["a", "a copy"]
    )
    assert found.stand_ins["group_share"].tolist() == [1, 1]
    assert 0.3 < found.index < 0.8


def test_bags_are_counted_too(priced):
    found = selection_stability(priced.with_settings(mu=30), 6)
    assert found.table.query("kind == 'bag'").set_index("name")["share"].to_dict() == {"swab": 1, "blood": 1}
    assert found.bag_index == 1


def test_random_lists_have_an_index_of_zero():
    random = np.random.default_rng(0)
    assert stability_index([random.choice(50, 5, False) for _ in range(500)], 50) == pytest.approx(
        0, abs=0.01
    )


@given(st.integers(1, 7), st.data())
def test_for_lists_of_one_length_the_index_is_kunchevas(size, data):
    lists = data.draw(
        st.lists(st.sets(st.integers(0, 7), min_size=size, max_size=size), min_size=2, max_size=6)
    )
    common = np.mean([len(one & other) for place, one in enumerate(lists) for other in lists[:place]])
    assert stability_index(lists, 8) == pytest.approx((common * 8 - size**2) / (size * (8 - size)), abs=1e-9)


@pytest.mark.parametrize("kind", ["groups", "times"])
def test_halves_differ_and_keep_groups_and_moments_whole(table, kind):
    labels = np.arange(800) // 8
    halves = list(islice(_halves(recipe_for(*table, **{kind: labels}).dataset), 4))
    assert len({half.tobytes() for half in halves}) == 4
    assert all(len(half) == 8 * len(set(labels[half])) == pytest.approx(400, abs=50) for half in halves)
