import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gbfs.bags import BagSet
from gbfs.core.contest import Contest
from gbfs.data import DEMOS
from gbfs.model.parameters import Settings
from gbfs.model.replay import rounds_of
from gbfs.studies.fit import Recipe, fit, training_rows
from gbfs.studies.stand_ins import stand_ins
from gbfs.studies.verdict import whole_verdict
from gbfs.studies.why_not import why_not


@pytest.fixture(scope="module")
def twins(make_dataset):
    """`x` decides. `twin` is the same in another unit, `near` differs in one row, and `weak` is far worse."""
    rng = np.random.default_rng(0)
    x = np.repeat([-1.0, 1.0], 100) * rng.integers(1, 5, 200)
    near = np.where(np.arange(200) == 1, 3.0, x)
    columns = {"x": x, "twin": -3 * x, "near": near, "weak": x + rng.normal(0, 3, 200)}
    X = pd.DataFrame(columns | {"noise": rng.normal(size=200), "flat": 1.0})
    return make_dataset(X, x > 0, ignored={"id": "it is an identifier"})


@given(st.integers(0, 99), st.sampled_from([0, 2, 3]), st.sampled_from(["newton", "gradient"]))
def test_a_contest_held_again_gives_each_split_of_the_fit(make_dataset, seed, classes, step):
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(rng.normal(size=(160, 3))).assign(kind=rng.choice(list("abcd"), 160))
    y = X[0] + X[1].abs() + (X["kind"] > "b") + rng.normal(size=160)
    X.loc[rng.random(160) < 0.1, 1] = np.nan
    dataset = (
        make_dataset(X, pd.qcut(y, classes, labels=False)) if classes else make_dataset(X, y, "regression")
    )
    recipe = Recipe(
        dataset,
        settings=Settings(mu=1.0, n_estimators=3, min_split_gain=seed % 2 * 4, step=step, find_pairs=False),
    )
    model = fit(recipe)
    problem = model.problem(*training_rows(recipe))
    assert model.selected_
    for iteration, at in enumerate(rounds_of(problem, model.record_), 1):
        for index in np.flatnonzero(at.tree.nodes["feature"] >= 0):
            node, contest = at.tree.nodes[index], Contest(at, index)
            split = contest.contender(node["feature"], contest.is_slope)
            assert len(split.by_row) == node["rows"]
            # A child's least size is rounded to whole rows, which may allow or forbid one cut more.
            if contest.is_slope or split.places.sum() == at.tree.nodes["rows"][2 * index + 2]:
                assert split.gain == pytest.approx(node["gain"])
            else:
                assert iteration > 1
            assert contest.gains(problem.features)[contest.is_slope][node["feature"]] == pytest.approx(
                max(split.gain, 0)
            )


def test_a_copy_ties_one_wrong_row_nearly_ties_and_a_poor_copy_does_neither(twins):
    recipe = Recipe(twins)
    found = stand_ins(recipe, fit(recipe))
    assert [(other.name, other.tied) for other in found.features["x"].others] == [
        ("twin", True),
        ("near", False),
    ]
    assert whole_verdict(recipe, fit(recipe)).sentence.endswith("2 other features were about as good.")


def test_a_bag_stands_in_through_its_best_member_even_if_that_is_the_pick(twins):
    bags = {"first": ("x",), "shares x": ("noise", "x"), "near": ("weak", "near"), "poor": ("weak", "noise")}
    recipe = Recipe(twins, BagSet(bags, only_bagged=True))
    table = stand_ins(recipe, fit(recipe)).table().query("kind == 'bag'")
    assert table[["selected", "stand_in", "tied", "through"]].to_numpy().tolist() == [
        ["first", "shares x", True, "x"],
        ["first", "near", False, "near"],
    ]


def test_independent_causes_among_noise_have_no_stand_ins_and_free_riders_are_not_judged(bagged_sensors):
    model = fit(bagged_sensors)
    found, riders = stand_ins(bagged_sensors, model), model.admissions_.query("free_rider")["feature"]
    assert found.sentence == ""
    assert len(riders) > 0
    assert set(found.features) == set(model.selected_) - set(riders)


def test_the_stand_ins_of_a_cause_are_its_copies():
    recipe = Recipe(DEMOS["copies"].load())
    table = stand_ins(recipe, fit(recipe)).table()
    causes = table[["selected", "stand_in"]].map(lambda name: name.split()[0])
    assert causes["selected"].nunique() >= 3
    assert (causes["selected"] == causes["stand_in"]).mean() > 0.8
    assert "noise" not in set(causes["stand_in"])


def test_a_slopes_stand_ins_are_its_copy_and_the_gene_that_follows_it_closely(make_dataset):
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(160, 50))).add_prefix("g")
    cause = rng.normal(size=160)
    X = X.assign(gene=cause + 0.1 * X["g0"], sister=cause + 0.1 * X["g1"], distant=cause + 2 * X["g2"])
    X["copy"] = 7 * X["gene"] + 1
    recipe = Recipe(make_dataset(X, cause + rng.normal(size=160), "regression"))
    model = fit(recipe)
    name, pick = next(iter((found := stand_ins(recipe, model)).features.items()))
    assert pick.by_slope
    assert {name, *(other.name for other in pick.others)} == {"gene", "sister", "copy"}
    assert why_not(recipe, model, "copy", found).headline == f"{name} took its place."


@pytest.mark.parametrize("slopes", [True, False])
def test_the_genes_that_separate_leukemias_training_rows_are_all_found(make_dataset, load_set, slopes):
    recipe = Recipe(make_dataset(*(part.copy() for part in load_set("leukemia_symbols"))))
    recipe = recipe.with_settings(slopes=slopes)
    X, y = (part.iloc[recipe.dataset.train] for part in (recipe.dataset.X, recipe.dataset.y))
    one, other = X[y == "ALL"], X[y == "AML"]
    separating = set(X.columns[(one.max() < other.min()) | (other.max() < one.min())])
    ((name, pick),) = stand_ins(recipe, fit(recipe)).features.items()
    assert {name, *(other.name for other in pick.others)} >= separating
    assert slopes or {name, *(other.name for other in pick.others if other.tied)} == separating
    assert len(separating) > 5


@pytest.mark.parametrize(
    ("feature", "headline", "replaced_by"),
    [
        ("x", "x was selected.", None),
        ("TWIN", "x took its place.", "x"),
        ("weak", "weak lost to a better offer.", None),
        ("noise", "noise was never worth its price.", None),
        ("flat", "flat took no part.", None),
        ("id", "id took no part.", None),
    ],
)
def test_why_not_names_what_happened_to_any_column(twins, feature, headline, replaced_by):
    recipe = Recipe(twins)
    answer = why_not(recipe, fit(recipe), feature)
    assert (answer.headline, answer.replaced_by) == (headline, replaced_by)


def test_why_not_follows_the_price_of_a_feature_whose_bag_opens(bagged_sensors):
    recipe = bagged_sensors.with_settings(member_share=0.7)
    model = fit(recipe)
    prices = why_not(recipe, model, f"{model.selected_bags_[-1]} level").table["price"]
    assert (prices.iloc[0], prices.iloc[-1]) == pytest.approx((model.mu_, 0.7 * model.mu_))


def test_why_not_copes_with_a_fit_that_admits_nothing_and_refuses_an_unknown_name(twins):
    recipe = Recipe(twins, settings=Settings(mu=1e4))
    model = fit(recipe)
    assert stand_ins(recipe, model).table().empty
    assert "against a price of 10,000" in why_not(recipe, model, "x").reason
    with pytest.raises(ValueError, match='Did you mean "twin"'):
        why_not(recipe, model, "twim")
