import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from gbfs.studies import recipe_for
from gbfs.studies.forecast import fit_seconds, roughly, seconds_left


@given(st.floats(0, 1e6), st.floats(0, 1))
def test_a_true_forecast_counts_down_evenly(total, share):
    assert seconds_left(total, share * total, share) == pytest.approx((1 - share) * total)


def test_a_wrong_forecast_gives_way_to_the_pace():
    assert seconds_left(forecast=30, spent=25, share_done=0.25) == pytest.approx(75)


def test_zeros_are_cheap_whether_or_not_the_table_is_sparse():
    values, y = sparse.random_array((2000, 600), density=0.02, rng=0), np.arange(2000) % 2
    stored, dense, full = (
        fit_seconds(recipe_for(X, y)) for X in (values, values.toarray(), values.toarray() + 1)
    )
    assert stored == dense < full / 2


def test_text_gaps_and_dates_have_a_forecast():
    X = pd.DataFrame({"text": pd.Categorical(["a", None] * 10), "count": pd.array([0, None] * 10)})
    assert 0 < fit_seconds(recipe_for(X.assign(day=pd.date_range("2020", periods=20)), np.arange(20) % 2)) < 1


def test_a_wait_is_given_in_round_numbers():
    waits = ["a few seconds", "about 10 seconds", "about 1 minute", "about 2 hours"]
    assert list(map(roughly, [0, 8, 56, 7000])) == waits
