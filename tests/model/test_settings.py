import math

import pytest

from gbfs import GBFSClassifier
from gbfs.model.parameters import TABLE, Settings


def test_the_defaults_are_the_estimators():
    ours, theirs = Settings().parameters(), GBFSClassifier().get_params()
    assert ours.pop("epsilon") == theirs["learning_rate"]
    assert ours == {name: theirs[name] for name in ours}


def test_epsilon_follows_the_step_size():
    assert Settings(times_paid=3, learning_rate=0.5).epsilon == 1.5
    assert Settings(times_paid=math.inf).epsilon == math.inf


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("mu", -1),
        ("mu", math.nan),
        ("lam", None),
        ("lam", math.inf),
        ("max_features", 2.5),
        ("times_paid", 0.5),
        ("step", "x"),
    ],
)
def test_a_bad_value_is_refused_by_the_settings_name(name, value):
    with pytest.raises(ValueError, match=TABLE[name].label):
        Settings(**{name: value})


@pytest.mark.parametrize("name", [name for name, setting in TABLE.items() if setting.high < 1e99])
def test_the_estimator_takes_both_ends_of_each_range(name):
    for value in (TABLE[name].low, TABLE[name].high):
        model = GBFSClassifier(**Settings(**{name: value}).parameters()).fit([[0], [1]] * 10, [0, 1] * 10)
        assert model.get_params()[name] == value
