import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from gbfs.data import DEMOS
from gbfs.validation import splits as splitting

numbered = st.lists(st.integers(0, 9), min_size=4, max_size=200).map(
    lambda v: np.unique(v, return_inverse=True)[1]
)


@given(numbered)
def test_a_random_holdout_takes_a_quarter_of_each_class_and_trains_on_all_classes(strata):
    train, valid = splitting.random_holdout(strata)
    assert sorted([*train, *valid]) == list(range(len(strata)))
    assert set(strata[train]) == set(strata)
    assert (
        np.abs(np.bincount(strata[valid], minlength=strata.max() + 1) - np.bincount(strata) / 4) <= 1
    ).all()


@given(numbered, st.integers(0, 5))
def test_groups_stay_whole_and_every_row_is_tested_once(groups, seed):
    assume(groups.max() > 0)
    strata = np.arange(len(groups)) % 2
    folds = splitting.make_folds(strata, groups, None, 5, seed)
    assert sorted(np.concatenate([test for _, test in folds])) == list(range(len(groups)))
    for train, test in [*folds, splitting.group_holdout(strata, groups, seed=seed)]:
        assert len(train) and len(test)
        assert set(groups[train]).isdisjoint(groups[test])


def test_a_group_holdout_is_stratified():
    groups = np.arange(400) // 5
    strata = (groups < 8).astype(int)
    assert np.bincount(strata[splitting.group_holdout(strata, groups)[1]]).tolist() == [90, 10]


@given(numbered)
def test_time_never_trains_on_the_future(times):
    assume(times.max() > 0)
    for train, test in [*splitting.time_folds(times, 5), splitting.time_holdout(times)]:
        assert times[train].max() < times[test].min()


@pytest.mark.parametrize("name", DEMOS)
def test_a_demo_names_only_its_own_columns_and_says_when_it_is_generated(name):
    dataset = DEMOS[name].load()
    assert set(dataset.X) >= {*dataset.truth, *(member for bag in dataset.bags.values() for member in bag)}
    assert dataset.generated == ("(generated)" in dataset.name) == bool(dataset.truth)
