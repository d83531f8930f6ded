import math
import pydoc
from dataclasses import FrozenInstanceError

import numpy as np
import pytest

from gbfs import GBFSClassifier, GBFSClassifierCV, GBFSRegressor, GBFSRegressorCV
from gbfs.core.edges import MAX_BINS
from gbfs.core.prices import NoiseFloor
from gbfs.core.tree import MAX_DEPTH
from gbfs.model.parameters import SETTINGS, Settings

TINY = [[0], [1]] * 10, [0, 1] * 10


def test_the_defaults_are_the_estimators():
    assert Settings().parameters().items() <= GBFSClassifier().get_params().items()


def test_epsilon_is_counted_in_step_sizes():
    assert Settings(epsilon=1.5, learning_rate=0.5).times_paid == 3
    assert Settings(epsilon=math.inf).times_paid == math.inf
    assert Settings(epsilon=0.5, learning_rate=0.5) == Settings(learning_rate=0.5)


def test_numpy_scalars_become_pythons_and_a_noise_floor_stays_one():
    settings = Settings(NoiseFloor(3), max_depth=np.int64(3), lam=np.float32(1), find_pairs=np.False_)
    values = settings.mu, settings.max_depth, settings.lam, settings.find_pairs
    assert list(map(type, values)) == [NoiseFloor, int, float, bool]


def test_settings_cannot_change_under_the_results_that_they_name():
    with pytest.raises(FrozenInstanceError):
        Settings().mu = 3


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("mu", -1),
        ("mu", math.nan),
        ("mu", np.array([1, 2])),
        ("lam", None),
        ("lam", math.inf),
        ("max_features", 2.5),
        ("learning_rate", 0),
        ("step", "x"),
    ],
)
def test_settings_and_estimators_refuse_the_same_values_by_name(name, value):
    with pytest.raises(ValueError, match=SETTINGS[name].label):
        Settings(**{name: value})
    with pytest.raises(ValueError, match=name):
        GBFSClassifier(**{name: value}).fit(*TINY)


def test_the_limits_are_the_engines():
    assert (SETTINGS["max_depth"].high, SETTINGS["max_bins"].high) == (MAX_DEPTH, MAX_BINS)


@pytest.mark.parametrize("name", [name for name in SETTINGS if SETTINGS[name].for_app().high < 1e99])
def test_the_estimator_takes_both_ends_of_each_control(name):
    declared = SETTINGS[name].for_app()
    for value in (declared.low, declared.high):
        assert GBFSClassifier(**Settings(**{name: value}).parameters()).fit(*TINY).get_params()[name] == value


@pytest.mark.parametrize("estimator", [GBFSClassifier, GBFSRegressor, GBFSClassifierCV, GBFSRegressorCV])
def test_help_explains_every_parameter(estimator):
    shown = pydoc.render_doc(estimator)
    assert [name for name in estimator().get_params() if f" {name} : " not in shown] == []


@pytest.mark.parametrize("output", ["default", "pandas", "polars"])
def test_a_polars_frame_keeps_its_types_through_transform(output):
    pl = pytest.importorskip("polars")
    count = np.arange(200) % 20
    X = pl.DataFrame({"count": count, "word": ["a"] * 200}, {"count": pl.Int16, "word": pl.String})
    model = GBFSClassifier().set_output(transform=output).fit(X, count > 9)
    kept = model.transform(X)
    assert (kept.shape, np.asarray(kept).dtype) == ((200, 1), np.int16)
    if output == "polars":
        gaps = X.with_columns(pl.col("count").replace(3, None))
        assert model.transform(gaps).equals(gaps.select("count"))
        assert model.transform(gaps).dtypes == [pl.Int16]
