"""The result to publish: its sentence, its list, and the folds behind them."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from gbfs.export.result import Result
from gbfs.export.tables import predictions, selected_features
from gbfs.studies import final_result, iter_final_result, nested, recipe_for
from gbfs.studies.directions import directions
from gbfs.studies.verdict import with_all_features
from gbfs.words import FREE_RIDER

QUICK = {"n_estimators": 10, "learning_rate": 0.5, "max_depth": 2, "find_pairs": False}


def normal(n_rows, names, seed=0):
    return pd.DataFrame(np.random.default_rng(seed).normal(size=(n_rows, len(names))), columns=list(names))


def test_the_list_comes_first_then_its_score_and_then_the_rest(table):
    X, y = (part[:150] for part in table)
    steps = iter_final_result(recipe_for(X, y, max_features=2, **QUICK), n_folds=2)
    results = list(dict.fromkeys(step.result for step in steps if step.result))
    stages = [(result.n_repeats, result.support is not None) for result in results]
    assert list(dict.fromkeys(stages)) == [(0, False), (1, False), (1, True), (2, True), (3, True)]
    final = results[-1]
    assert len({tuple(repeat.held_out.rows) for repeat in final.repeats}) == 3
    assert final.nested.value == pytest.approx(final.folds["score"].mean())
    assert "repeated 3 times" in final.basis and "of 6 folds" in final.listing.html()
    assert str(final.finding).startswith("2 of 8 features give ")
    assert "where guessing gives" in final.finding.detail and "all features give" in final.finding.detail


def test_a_size_is_kept_in_every_fold_and_a_price_only_on_request(recipe):
    assert set(final_result(recipe.with_settings(max_features=4), n_folds=2).folds["n_features"]) == {4}
    by_hand = recipe.with_settings(mu=77.0, **QUICK)
    kept, tuned = final_result(by_hand, n_folds=2, keep_mu=True), final_result(by_hand, 3, 2)
    assert set(kept.folds["mu"]) == {77} and "μ = 77, which was set by hand" in kept.basis
    assert tuned.model.mu_ != 77 and "the recommended size" in tuned.basis


def test_noise_gives_no_evidence_and_no_methods_whatever_size_is_asked_for():
    final = final_result(recipe_for(normal(260, "abcdef"), np.arange(260) % 2, max_features=2, **QUICK))
    assert (final.has_evidence, final.method, len(final.table)) == (False, "", 2)
    assert final.finding.headline == 'These rows give no evidence that the selection predicts "y".'
    assert "exploratory" in next(iter(final.tables))


def test_bags_lead_with_their_q_and_their_cost(priced):
    final = final_result(priced.with_settings(max_bags=2), n_folds=2, keep_mu=True)
    assert final.finding.headline.startswith("2 of 4 bags (") and "costing 40 of 145)" in str(final.finding)
    assert final.listing.bags.set_index("bag")["cost"].to_dict() == {"swab": 10, "blood": 30}
    assert '"blood" (q < 0.001)' in " ".join(final.remarks)
    html = final.listing.html()
    assert html.index("swab") < html.index("a copy")


def test_free_riders_are_marked_and_explained(table):
    recipe = recipe_for(*table, {"all": list(table[0])}, mu=20.0, min_split_gain=0.0, **QUICK)
    final = final_result(recipe, n_folds=1, keep_mu=True)
    assert final.listing.html().count("free rider in") == final.table["free_rider"].sum() > 0
    assert FREE_RIDER in " ".join(final.notes)


@pytest.mark.parametrize(("weight", "is_said"), [(5, True), (1, False)])
def test_it_says_when_most_of_the_score_rests_on_one_column(weight, is_said):
    X = normal(400, "abc")
    final = final_result(recipe_for(X, weight * X["a"] + X["b"], max_features=2, **QUICK), n_folds=2)
    assert ('Most of the score rests on "a": alone it gives 0.9' in " ".join(final.remarks)) == is_said


def test_each_shape_has_its_words_and_the_shares_follow_the_effects():
    X = normal(1500, ["up", "down", "hump", "valley", "gone", "left", "right"])
    X["kind"] = np.random.default_rng(1).choice(["x", "y", "z"], len(X))
    X.loc[::3, "gone"] = np.nan
    y = 3 * X["up"] - X["down"] - 2 * X["hump"].abs() + 2 * X["valley"].abs() + 2 * X["gone"].isna()
    y += 2 * (X["kind"] == "y") + 2 * np.sign(X["left"] * X["right"])
    recipe = recipe_for(X, y.rename("price"), mu=1.0, learning_rate=0.3, n_estimators=80)
    found = directions(recipe.dataset, recipe.new_model().fit(X, y))
    assert {name: one.text.removesuffix(' "price"') for name, one in found.items()} == {
        "up": "High values raise",
        "down": "Low values raise",
        "hump": "Middle values raise",
        "valley": "Low and high values raise",
        "gone": "Missing values raise",
        "kind": '"y" raises',
        **dict.fromkeys(["left", "right"], "Depends on other features"),
    }
    assert found["up"].share / found["down"].share == pytest.approx(3, rel=0.2)
    assert sum(one.share for one in found.values()) == pytest.approx(1)


def test_a_direction_names_the_class_that_a_feature_speaks_for():
    X = normal(300, "abc")
    recipe = recipe_for(X, y := X.idxmax(axis="columns").str.upper(), **QUICK)
    found = directions(recipe.dataset, recipe.new_model().fit(X, y))
    assert {name: one.text for name, one in found.items()} == {
        name: f'High values favour "{name.upper()}"' for name in X
    }


def test_a_large_table_gets_one_split_and_is_tuned_on_a_sample(monkeypatch, recipe):
    monkeypatch.setattr(nested, "ONE_SPLIT_ROWS", 800)
    monkeypatch.setattr(nested, "TUNING_ROWS", 400)
    final = final_result(recipe.with_settings(**QUICK), 3)
    assert final.held_out.rows.tolist() == recipe.dataset.valid.tolist()
    assert (final.model.record_.n_rows, final.model.mu_) == (
        800,
        pytest.approx(2 * final.tuning.mu, rel=0.01),
    )
    assert "one split, which held out a random 200 of 800 rows" in final.basis and "sample" in final.basis
    assert final.table.set_index("feature")["share"]["b"] == 1
    made = predictions(Result.of_final(final))
    assert (made["row"] - 1).tolist() == sorted(final.held_out.rows)
    assert (made["predicted"] == made["sick"]).mean() == pytest.approx(final.nested.value)
    assert selected_features(Result.of_final(final))["direction"].equals(final.table["direction"])


def test_covariates_alone_are_the_rival_and_are_never_counted():
    X = normal(400, ["batch", "mirror", "gene"])
    X["mirror"] = X["batch"] + 0.3 * X["mirror"]
    noise = normal(400, "e", 1)["e"]
    options = {"adjust_for": ["batch"], "max_features": 1, **QUICK}
    idle, real = (
        final_result(recipe_for(X, 2 * X["batch"] + effect * X["gene"] + noise, **options), n_folds=3)
        for effect in (0, 1)
    )
    assert idle.nested.value > 0.7 and not idle.has_evidence
    assert "adds to the covariates" in idle.finding.headline
    assert real.finding.headline.startswith("1 of 2 features, with 1 covariate, gives")
    assert set(idle.listing.stand_ins.features) <= {"mirror", "gene"}
    assert real.headline.added.interval[0] < 1 / 6 < real.headline.added.interval[1]
    assert real.headline.mean("nothing") == pytest.approx(4 / 6, abs=0.1)
    assert 'The covariates alone ("batch") give' in real.method


def test_survival_is_worded_as_risk_and_its_export_has_the_time_and_the_event():
    X, random = normal(300, "ab"), np.random.default_rng(1)
    y = pd.DataFrame({"days": random.exponential(np.exp(-X["a"])), "died": random.random(300) < 0.7})
    recipe = recipe_for(X, y, task="survival", max_features=1, **QUICK)
    weighted = replace(recipe.dataset, weights=np.tile([0.5, 1.5], 150), weighted_by="w")
    final = final_result(replace(recipe, dataset=weighted), n_folds=2)
    assert final.table["direction"].tolist() == ["High values raise the risk"]
    assert all(word in final.method for word in ("Cox", "censored", "concordance", 'weighted by "w"'))
    assert predictions(Result.of_final(final))[recipe.dataset.y.name].tolist() == y["days"].tolist()


def test_all_features_get_coarser_bins_only_on_few_rows_of_many_columns(recipe):
    wide = recipe_for(np.random.default_rng(0).normal(size=(50, 600)), np.arange(50) % 2)
    assert [with_all_features(one).settings.max_bins for one in (wide, recipe)] == [7, 63]
