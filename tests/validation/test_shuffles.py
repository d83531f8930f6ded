from itertools import islice

import numpy as np
import pandas as pd
import pytest

from gbfs.validation.shuffles import iter_donors, rank_of, rejoined


def drawn(n, covariates=None, groups=None, times=None, count=20):
    return list(islice(iter_donors(pd.DataFrame(covariates, range(n)), groups, times, 0), count))


def test_unrelated_rows_are_permuted_freely():
    orders = drawn(30, count=300)
    assert all(sorted(order) == list(range(30)) for order in orders)
    assert len({order[0] for order in orders}) == 30


def test_rows_swap_within_a_batch_and_with_rows_of_about_their_age():
    random = np.random.default_rng(0)
    batch, age = random.choice(["a", "b", None], 300), random.normal(size=300)
    for order in drawn(300, {"batch": batch, "age": age}):
        assert (batch[order] == batch).all() and np.corrcoef(age, age[order])[0, 1] > 0.9
        assert np.mean(order == np.arange(300)) < 0.25


def test_a_group_takes_all_its_rows_from_one_other_of_like_size():
    groups = np.random.default_rng(0).permutation(np.repeat(np.arange(20), [2] * 10 + [7] * 10))
    for order in drawn(90, groups=groups):
        assert sorted(order) == list(range(90))
        assert (pd.Series(groups[order]).groupby(groups).nunique() == 1).all()


def test_the_rows_of_a_pair_swap_sides_half_of_the_time():
    sides = np.array(drawn(200, groups=np.arange(200) // 2)) % 2
    assert (sides[:, ::2] != sides[:, 1::2]).all() and sides[:, ::2].mean() == pytest.approx(0.5, abs=0.05)


def test_a_series_is_cut_once():
    times = np.random.default_rng(0).permutation(50)
    steps = [np.diff(times[order][np.argsort(times)]) for order in drawn(50, times=times)]
    assert all(np.count_nonzero(step != 1) <= 1 for step in steps) and len(set(map(np.argmin, steps))) > 10


def test_a_wandering_column_has_no_leap_at_the_cut_and_others_keep_their_values():
    steps, times = np.random.default_rng(0).normal(size=200), np.arange(200)
    table = pd.DataFrame({"walk": np.cumsum(steps + 1), "noise": steps, "word": "a"})
    for order in drawn(200, times=times, count=5):
        moved = rejoined(table.iloc[order], times, order)
        assert moved["walk"].diff().abs().max() < 5 and (moved["noise"] == steps[order]).all()


def test_the_p_value_of_an_exchangeable_loss_is_below_a_level_that_often():
    p = np.array([rank_of(losses, 39).p_value for losses in np.random.default_rng(0).random((4000, 40))])
    assert [np.mean(p <= level) for level in (0.05, 0.3)] == pytest.approx([0.05, 0.3], abs=0.02)


def test_a_tie_counts_against_the_real_table():
    assert rank_of(np.ones(20), 19).p_value == 1
