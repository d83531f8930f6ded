import json
import re
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from joblib import parallel_config
from scipy import sparse

from gbfs.bags import BagSet, by_correlation, relearn
from gbfs.commands import compare as command
from gbfs.commands.main import main
from gbfs.data import DEMOS
from gbfs.studies import judges
from gbfs.studies.baselines.methods import Method, methods_for
from gbfs.studies.compare import Comparison, compare, fewest_bags, forecast, iter_compare
from gbfs.studies.comparison import OWN, Plan, Selection
from gbfs.studies.fit import Recipe, fit
from gbfs.studies.standings import findings, standings
from gbfs.validation.progress import finish


def method_that(choose, name="Other"):
    return Method(name, "", choose, lambda _: 0)


def features_of(result):
    return result.features.groupby("method")["feature"].agg(set).to_dict()


@pytest.fixture(scope="module")
def wine():
    return Plan.of(Recipe(DEMOS["wine"].load()), [2, 4], n_folds=3)


@pytest.mark.parametrize("kind", ["two classes", "three classes", "regression"])
def test_every_method_finds_what_matters_in_an_untidy_table(recipe_of, untidy, kind):
    X, signal = untidy
    y = {"two classes": signal > 0.5, "three classes": np.digitize(signal, [0, 1.5])}.get(kind, signal)
    recipe = recipe_of(X, y, "regression" if kind == "regression" else "classification")
    recipe = replace(recipe, bags=BagSet({"noise": ("loud", "word", "constant")}))
    result = compare(Plan.of(recipe, [3], n_folds=1))
    assert not result.failures
    assert len(result.finished) == 10
    assert features_of(result) == dict.fromkeys(result.methods, frozenset({"huge", "gappy", "colour"}))
    assert result.scores["score"].nunique() == 1
    assert all(own >= {"huge", "gappy", "colour"} for own in features_of(result.at_own_size).values())


@pytest.mark.parametrize("judge", ["trees", "svm", "own"])
@pytest.mark.parametrize("scoring", ["accuracy", "roc_auc", "r2"])
def test_every_judge_scores_the_true_features_well(recipe_of, untidy, judge, scoring, monkeypatch):
    monkeypatch.setattr(judges, "SVM_ROWS", 200)
    X, signal = untidy
    recipe = (
        recipe_of(X, 1e4 * signal, "regression")
        if scoring == "r2"
        else recipe_of(X, np.where(signal > 0.5, "a", "b"), scoring=scoring, positive="a")
    )
    result = compare(Plan.of(recipe, [3], judge, n_folds=1), ["LARS", "LightGBM"])
    for table in (result.scores, result.own_size):
        assert table["score"].between(0.78, 1).tolist() == [True] * 3


def test_every_method_gives_exactly_k_features_even_past_those_that_vary(recipe_of, untidy):
    result = compare(Plan.of(recipe_of(untidy[0], untidy[1] > 0), [1, 5, 6, 99], n_folds=1, own_size=False))
    scores = result.scores
    assert result.plan.ks == (1, 5, 6, 8)
    assert not result.failures
    # GBFS never takes a constant column.
    assert scores["n_features"].tolist() == [1, 5, 6, 6] + [1, 5, 6, 8] * 8


def test_a_sparse_table_gives_what_its_dense_copy_gives(recipe_of):
    values = sparse.random_array((300, 30), density=0.3, rng=0).toarray()
    y, frame = values[:, 3] + values[:, 7] > 0.2, pd.DataFrame(values)
    own = []
    for X in (frame, frame.astype(pd.SparseDtype(float, 0))):
        result = compare(Plan.of(recipe_of(X, y), [2], "own", n_folds=1))
        assert not result.failures
        assert features_of(result) == dict.fromkeys(result.methods, frozenset({"3", "7"}))
        own.append(result.own_size.set_index("method")["score"].drop("Random forest").tolist())
    assert own[0] == pytest.approx(own[1], abs=0.02)


def test_on_noise_every_method_scores_as_chance_does(recipe_of):
    X = np.random.default_rng(0).normal(size=(120, 500))
    result = compare(Plan.of(recipe_of(X, np.arange(120) % 2), [10], "svm", n_folds=2))
    assert result.scores["score"].between(0.35, 0.65).all()
    assert result.own_size["score"].between(0.35, 0.65).all()
    assert len(result.scores) == len(result.own_size) == 9


def test_a_linear_model_cannot_learn_the_square_but_its_features_are_enough_for_trees():
    recipe = Recipe(DEMOS["square"].load())
    own, trees = (
        compare(Plan.of(recipe, [3], judge, 1, own_size=False), ["L1 logistic"]) for judge in ("own", "trees")
    )
    assert own.scores["score"].tolist() == pytest.approx([1, 0.5], abs=0.1)
    assert trees.scores["score"].min() > 0.97


def test_methods_see_the_same_training_rows_and_folds_follow_groups(recipe_of, untidy):
    seen = []

    def first(training):
        seen.append(set(training.X.index // 10))
        yield np.array([2])

    recipe = recipe_of(untidy[0], untidy[1] > 0, groups=np.arange(400) // 10)
    compare(Plan.of(recipe, [1], n_folds=4), [method_that(first, "A"), method_that(first, "B")])
    assert seen[::2] == seen[1::2]
    assert [len(groups) for groups in seen[::2]] == [30] * 4


def test_held_out_rows_have_no_say_in_a_methods_own_size(recipe_of, untidy):
    recipe = recipe_of(untidy[0], untidy[1] > 0.5).with_settings(n_estimators=20, learning_rate=0.3)
    y = recipe.dataset.y
    spoiled = replace(recipe, dataset=replace(recipe.dataset, y=y ^ y.index.isin(recipe.dataset.valid)))
    before, after = (compare(each, k=[1, 3], n_folds=1) for each in (recipe, spoiled))
    assert before.at_own_size.features.equals(after.at_own_size.features)
    assert (before.own_size["score"] + after.own_size["score"]).tolist() == pytest.approx([1] * 9)


def test_gbfs_at_its_own_size_is_the_fit_at_the_best_price(wine):
    result = compare(wine.recipe, [], k=[1], judge="own", n_folds=1)
    model, dataset = fit(wine.recipe.with_settings(mu="best")), wine.recipe.dataset
    assert result.at_own_size.features["feature"].tolist() == list(model.selected_)
    assert result.own_size["score"][0] == model.score(
        dataset.X.iloc[dataset.valid], dataset.y.iloc[dataset.valid]
    )


def test_a_method_with_no_rule_takes_the_k_that_does_best_within_whole_training_groups(recipe_of, untidy):
    seen = []

    def ranked(training):
        seen.append(training.X.index // 10)
        return (np.array([5, 6, 7][:k]) for k in training.ks)

    recipe = recipe_of(untidy[0], untidy[1] > 0.5, groups=np.arange(400) // 10)
    own = compare(recipe, [method_that(ranked)], k=[1, 3], n_folds=2).own_size.iloc[-1]
    assert own["n_features"] == 3 and own["rule"].startswith("no rule of its own")
    assert set(seen[0]) > set(seen[1]) != set(seen[2]) < set(seen[0])
    assert set(seen[1].value_counts()) == {10}


def test_every_method_finds_a_size_though_a_class_is_in_one_group_alone(recipe_of):
    X, group = np.random.default_rng(0).normal(size=(40, 3)), np.arange(40) // 5
    recipe = recipe_of(X, np.where(group == 0, 2, X[:, 0] > 0), groups=group).with_settings(n_estimators=10)
    result = compare(recipe, k=[1, 2], judge="own", n_folds=1)
    assert not result.failures and result.own_size["score"].notna().sum() == 9


def test_a_method_that_fails_does_not_stop_the_rest(wine):
    def broken(_):
        raise MemoryError("no room")

    result = compare(wine, [method_that(broken), "LARS"])
    assert result.failures == {"Other": "MemoryError: no room"}
    assert result.scores["method"].unique().tolist() == ["GBFS", "LARS"]


def test_ticking_another_method_keeps_what_was_done(wine):
    earlier = compare(wine, ["LARS"])
    result = finish(iter_compare(wine, ["LARS", "mRMR"], earlier=earlier))
    assert result.selections[:18] == earlier.selections
    assert result.finished == ["GBFS", "LARS", "mRMR"]
    other = finish(iter_compare(replace(wine, judge="svm"), ["LARS"], earlier=earlier))
    assert other.scores["score"].tolist() != earlier.scores["score"].tolist()


@pytest.mark.slow
def test_other_processes_give_the_same_tables(wine):
    with parallel_config("loky", n_jobs=2):
        spread = compare(wine, ["L1 logistic", "mRMR"])
    local = compare(wine, ["L1 logistic", "mRMR"])
    assert spread.features.equals(local.features)
    assert spread.scores["score"].equals(local.scores["score"])


def made_up(plan, scores, chance=0.4):
    """`scores` holds, for each method and fold, the scores at k = 2 and 4, and perhaps at its own size."""
    selections = tuple(
        Selection(method, k, fold, 60, (method, "both"), (), score, 0, ((score, 10),) * 6)
        for method, folds in scores.items()
        for k, at_k in zip((2, 4, OWN), zip(*folds, strict=True), strict=False)
        for fold, score in enumerate(at_k, start=1)
    )
    plan = replace(plan, own_size=len(scores["GBFS"][0]) == 3)
    return Comparison(plan, tuple(scores), len(scores["GBFS"]), chance, selections)


OURS = [(0.7, 0.9), (0.6, 0.8), (0.8, 0.9)]
THEIRS = [(0.8, 0.8), (0.71, 0.9), (0.89, 0.84)]


def test_a_baseline_that_wins_is_named_first_and_a_gap_within_the_noise_is_no_win(wine):
    result = made_up(wine, {"GBFS": OURS, "LARS": THEIRS, "Half done": [(1, 1)]})
    assert findings(result) == [
        "LARS scores better than GBFS at k = 2, by 10.0 points.",
        "Too close to call at k = 4.",
        "The difference from the best other method, 2.0 points, could be chance.",
        "Guessing's accuracy is 40.0%.",
    ]
    assert result.overlap.query("k == 2")["in_common"].tolist() == [2, 1, 1, 2]


def test_the_better_of_two_that_lose_to_guessing_is_no_winner(wine):
    result = made_up(wine, {"GBFS": OURS, "LARS": THEIRS}, chance=0.85)
    assert findings(result)[0] == "No method clearly does better than guessing."
    assert standings(result)["winner"].isna().all()


def test_a_gap_that_wins_against_one_rival_does_not_as_the_best_of_seven(wine):
    theirs = [(0.76, 0.9), (0.69, 0.8), (0.84, 0.9)]
    others = {f"Other {number}": OURS for number in range(6)}
    assert standings(made_up(wine, {"GBFS": OURS, "LARS": theirs}))["winner"][0] == "LARS"
    assert standings(made_up(wine, {"GBFS": OURS, "LARS": theirs, **others}))["winner"].isna().all()


def test_the_own_sizes_have_a_winner_and_count_among_the_comparisons(wine):
    def with_own(folds, lead):
        return [(*pair, pair[1] + lead) for pair in folds]

    plain = made_up(wine, {"GBFS": OURS, "LARS": THEIRS})
    result = made_up(wine, {"GBFS": with_own(OURS, 0), "LARS": with_own(OURS, 0.1)})
    assert (
        "At their own sizes, GBFS scores 86.7% with 2 features, and LARS 96.7% with 2: LARS wins."
        in findings(result)
    )
    assert result.tables["GBFS's lead over the best other method"]["k"].tolist() == [2, 4, "own size"]
    wider = made_up(wine, {"GBFS": with_own(OURS, 0), "LARS": with_own(THEIRS, 0)})
    assert (standings(wider)["high"] > standings(plain)["high"]).all()


@pytest.mark.parametrize("n_folds", [1, 3])
def test_noise_has_no_winner_and_a_real_one_is_named(recipe_of, n_folds):
    def winners(X, y):
        recipe = recipe_of(X, y).with_settings(n_estimators=20, learning_rate=0.3)
        result = compare(Plan.of(recipe, [2, 3], n_folds=n_folds), ["LARS"])
        return pd.concat([standings(result), standings(result.at_own_size)])["winner"].dropna()

    for seed in range(4):
        random = np.random.default_rng(seed)
        X, coin = random.normal(size=(400, 12)), random.random(400)
        assert winners(X, coin < 0.5).empty
    assert winners(X, (np.abs(X[:, 7]) > 0.7) ^ (coin < 0.1)).iloc[0] == "GBFS"


def test_a_parts_accuracy_is_its_own_and_no_group_is_cut(recipe_of):
    group = np.arange(400) // 10
    recipe = recipe_of(np.zeros((400, 1)), group % 4 == 0, groups=group)
    result = compare(Plan.of(recipe, [1], n_folds=2, own_size=False), [])
    parts = np.array([part for selection in result.selections for part in selection.parts])
    assert len(parts) == 20 and (parts[:, 1] == 20).all()
    assert set(parts[:, 0].round(9)) <= {0, 0.5, 1}
    assert parts[:, 0].mean() == pytest.approx(result.chance) == 0.75


@pytest.mark.parametrize("n_folds", [None, 1])
def test_a_second_file_has_no_say_in_a_comparison(recipe_of, untidy, n_folds):
    recipe = recipe_of(untidy[0], untidy[1] > 0, external=True).with_settings(n_estimators=10)
    y = recipe.dataset.y
    spoiled = replace(recipe, dataset=replace(recipe.dataset, y=y ^ y.index.isin(recipe.dataset.valid)))
    before, after = (compare(Plan.of(each, [2], n_folds=n_folds), ["LARS"]) for each in (recipe, spoiled))
    assert before.scores["score"].equals(after.scores["score"])
    assert "of the first file" in before.held_out


def test_the_first_result_comes_with_the_first_k(wine):
    first = next(step.result for step in iter_compare(wine, ["LARS"]) if step.result)
    assert first.scores[["method", "k"]].values.tolist() == [["GBFS", 2]]
    assert first.features["share"].tolist() == [1, 1] and not findings(first)


def test_on_one_split_bags_by_correlation_are_found_from_the_training_rows(wine):
    seen = []

    def first(training):
        seen.append(training.recipe.bags.members)
        yield np.array([0])

    X, train = wine.recipe.X, wine.recipe.dataset.train
    bags = by_correlation(X.iloc[wine.recipe.dataset.valid], 6)
    compare(Plan.of(replace(wine.recipe, bags=bags), [1], n_folds=1), [method_that(first)])
    assert seen == [relearn(bags, X.iloc[train]).members] != [bags.members]


def test_overlapping_bags_are_not_counted_twice():
    bags = BagSet({"small": ("a",), "large": ("a", "b"), "other": ("c", "z")})
    assert fewest_bags(bags, ["a", "b", "c", "loose"]) == ("large", "other")


def test_the_forecast_grows_with_the_table(recipe_of):
    small, large = (Plan.of(recipe_of(np.zeros((n, 40)), np.arange(n) % 2)) for n in (100, 15_000))
    methods = methods_for(small.recipe)
    assert all(forecast(large, methods)[name] > time for name, time in forecast(small, methods).items())


@pytest.fixture
def run(tmp_path, untidy, capsys):
    path = tmp_path / "table.csv"
    untidy[0].assign(y=untidy[1] > 0.5).to_csv(path, index=False)

    def call(*arguments):
        return main(["compare", str(path), "--target", "y", "--folds", "1", *arguments]), *capsys.readouterr()

    return call


def test_the_command_prints_a_json_list_of_every_method_and_k(run):
    status, out, _ = run("--k", "3", "1", "--json")
    rows = json.loads(out)
    assert status == 0
    assert [(row["method"], row["k"]) for row in rows[:3]] == [("GBFS", 1), ("GBFS", 3), ("L1 logistic", 1)]
    assert len(rows) == 18
    assert all(0.5 < row["score"] <= 1 and row["seconds"] >= 0 for row in rows)
    assert rows[0]["chance"] == pytest.approx(0.52, abs=0.05)
    assert set(rows[1]["features"]) == {"huge", "gappy", "colour"}
    assert set(rows[0]["own_size"]["features"][:3]) == {"huge", "gappy", "colour"}
    assert all(0.8 < row["own_size"]["score"] <= 1 for row in rows)


def test_the_command_prints_a_row_for_each_own_size_unless_told_not_to(run):
    arguments = "--k", "2", "--methods", "mRMR"
    assert re.search(r"\nmRMR +2 .* no rule of its own", run(*arguments)[1])
    assert "own size" not in run(*arguments, "--no-own-size")[1]


def test_without_lightgbm_the_others_run_and_it_says_how_to_install_it(run, monkeypatch):
    monkeypatch.setitem(sys.modules, "lightgbm", None)
    status, out, err = run("--k", "1", "--no-own-size")
    assert status == 0 and "Elastic net" in out and "LightGBM" not in out and "pip install lightgbm" in err
    status, _, err = run("--methods", "LightGBM")
    assert status == 1 and "pip install lightgbm" in err


def test_the_commands_settings_reach_the_fits(run):
    def score(*settings):
        return json.loads(run("--k", "3", "--methods", "LARS", "--json", *settings)[1])[0]["score"]

    assert score("--n-estimators", "1", "--learning-rate", "0.001") < score() - 0.1


def test_the_command_leaves_out_a_slow_method_unless_it_is_named(run, monkeypatch):
    monkeypatch.setattr(command, "LONGEST_SECONDS", 0)
    _, out, err = run("--k", "2")
    assert "mRMR is left out" in err
    assert "mRMR" not in out
    assert "mRMR" in run("--k", "2", "--methods", "mrmr")[1]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--k", "0"], "1 or more"),
        (["--methods", "HSIC Laso"], 'Did you mean "HSIC Lasso"'),
        (["--methods", "Group Lasso"], "does not apply"),
        (["--capped-epsilon", "nan"], "above 0"),
    ],
)
def test_the_command_names_what_is_wrong(run, arguments, cause):
    status, out, err = run(*arguments)
    assert (status, out) == (1, "")
    assert cause in err


def test_skglm_and_lightgbm_are_not_imported_until_they_are_needed():
    check = "import sys, gbfs.studies.compare; sys.exit('skglm' in sys.modules or 'lightgbm' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", check], check=False).returncode == 0
