import numpy as np
import pandas as pd
import pytest
from sklearn.utils.class_weight import compute_sample_weight

from gbfs import GBFSClassifier, GBFSClassifierCV, bin_table


@pytest.fixture(scope="module")
def rare():
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(400, 6)), columns=list("abcdef"))
    return X, np.where(2 * X["c"] + rng.normal(size=400) > 2.5, "ill", "well")


@pytest.mark.parametrize("class_weight", ["balanced", {"ill": 4}])
def test_class_weight_is_the_same_as_weighting_each_row(rare, class_weight):
    X, y = rare
    by_class = GBFSClassifier(class_weight=class_weight).fit(X, y).predict_proba(X)
    by_row = GBFSClassifier().fit(X, y, compute_sample_weight(class_weight, y)).predict_proba(X)
    assert by_class == pytest.approx(by_row, abs=1e-6)
    assert by_class[:, 0].mean() > 1.4 * np.mean(y == "ill")


def test_balanced_classes_have_equal_totals_with_sample_weight_too(rare):
    X, y = rare
    weights = np.where(y == "ill", 0.1, np.arange(400) % 3)
    model = GBFSClassifierCV(class_weight="balanced", mus=[1e9, 1e8]).fit(X, y, weights)
    assert model.predict_proba(X) == pytest.approx(0.5, abs=0.01)


@pytest.mark.parametrize(("given", "cause"), [({"Ill": 2}, "names 'Ill'"), ({"ill": 0}, "above 0")])
def test_a_wrong_class_weight_is_named(rare, given, cause):
    with pytest.raises(ValueError, match=cause):
        GBFSClassifier(class_weight=given).fit(*rare)


def test_whole_bags_keeps_the_unused_members_of_an_opened_bag(rare):
    X, y = rare
    model = GBFSClassifier(bags={"opened": ["e", "c"], "shut": ["a", "e"]}, max_features=1).fit(X, y)
    assert model.get_feature_names_out().tolist() == ["c"]
    model.set_params(whole_bags=True)
    assert np.array_equal(model.transform(X), X[["c", "e"]])
    assert model.selected_ == ["c"]


def test_a_binned_table_and_an_eval_set_carry_their_weights(rare):
    X, y = rare
    weights = np.where(y == "ill", 7, 1)
    model = GBFSClassifier().fit(bin_table(X).sampled(weights=weights), y, eval_set=(X, y, weights))
    assert np.array_equal(model.predict_proba(X), GBFSClassifier().fit(X, y, weights).predict_proba(X))
    assert model.history_["valid_loss"].to_numpy() == pytest.approx(model.history_["train_loss"])
