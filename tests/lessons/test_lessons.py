"""Each claim that a lesson makes, on several draws of its data."""

import itertools
import math
import re

import numpy as np
import pytest
from plotly.graph_objects import Figure

from gbfs import GBFSRegressor
from gbfs.data.generator import SHAPES
from gbfs.lessons import (
    LESSONS,
    bags,
    boosting,
    cap,
    copies,
    fooling,
    greed,
    linear,
    price,
    slopes,
    stopping,
    supported,
)
from gbfs.lessons.lesson import PAPER, validation_score
from gbfs.model.parameters import Settings
from gbfs.studies.fit import fit

SEEDS = range(4)
each_seed = pytest.mark.parametrize("seed", SEEDS)
SOLUTIONS = {
    "boosting": {"trees": 5, "max_depth": 3},
    "linear": {"mu": 10},
    "price": {"mu": 10},
    "cap": {"epsilon": 0.1},
    "stopping": {"lam": 12},
    "copies": {"mu": 10},
    "bags": {"unit": "regions", "mu": 120},
    "greed": {"pairs": "on"},
    "fooling": {"columns": 1000},
    "slopes": {"slopes": "on", "rows": 300},
    "supported": {"mu": 1},
}


@pytest.mark.parametrize(
    "lesson", [lesson for lesson in LESSONS.values() if lesson.challenge], ids=lambda x: x.id
)
def test_a_challenge_starts_unsolved_and_the_sliders_can_solve_it(lesson):
    solution = lesson.start | SOLUTIONS[lesson.id]
    assert all({solution[control.name], control.start} <= set(control.stops) for control in lesson.controls)
    assert not lesson.exhibit(**lesson.start).solved
    assert lesson.exhibit(**solution).solved


@pytest.mark.parametrize(
    ("name", "stops", "is_met"),
    [
        ("boosting", {"trees": range(1, 6), "max_depth": range(1, 5)}, lambda shown: shown[0] >= 0.85),
        ("stopping", {"lam": (4, 8, 16, 25)}, lambda shown: shown[0] <= 1.02 * shown[1]),
        ("supported", {"mu": (0, 1, 2)}, lambda shown: shown[0] <= 1.02 * shown[1]),
    ],
)
def test_a_challenge_is_judged_by_the_numbers_that_are_shown(name, stops, is_met):
    for values in itertools.product(*stops.values()):
        exhibit = LESSONS[name].exhibit(**dict(zip(stops, values, strict=True)))
        assert exhibit.solved == is_met([float(number) for number in re.findall(r"\d\.\d+", exhibit.reading)])


@pytest.mark.parametrize("lesson", LESSONS.values(), ids=list(LESSONS))
def test_both_ends_of_every_slider_draw(lesson):
    for control in lesson.controls:
        for stop in (control.stops[0], control.stops[-1]):
            figures = lesson.exhibit(**lesson.start | {control.name: stop}).figures
            assert all(Figure(figure["data"]).data for figure in figures)


@pytest.mark.parametrize("shape", SHAPES)
def test_the_generator_draws_every_shape(shape):
    generator = LESSONS["generator"]
    assert "GBFS buys" in generator.exhibit(**generator.start | {"shape": shape, "rows": 50}).reading


def test_the_generator_says_how_much_of_the_selection_is_true():
    generator = LESSONS["generator"]
    reading = generator.exhibit(**generator.start | {"rows": 5000}).reading
    assert "buys x, y and z" in reading
    assert reading.endswith("That is 2 of 2 true features, and 1 other column.")


@each_seed
def test_one_small_tree_is_poor_and_each_one_more_flattens_the_leftovers(seed):
    history = fit(boosting.recipe(100, 1, seed)).history_
    assert history["train_loss"].is_monotonic_decreasing
    assert history["valid_score"].iloc[1] < 0.3 < 0.85 < history["valid_score"].iloc[-1]


@each_seed
def test_no_penalty_lets_a_line_see_the_square_and_a_price_leaves_z_out(seed):
    made = linear.recipe(10, 0, seed)
    assert max(linear.straight_line(made.dataset, stop)[1] for stop in linear.LESSON.controls[1].stops) < 0.62
    model = fit(made)
    assert sorted(model.selected_) == ["x", "y"]
    assert validation_score(model) > 0.93


@each_seed
def test_noise_gets_in_free_cannot_pay_and_at_last_neither_can_the_causes(seed):
    free, fair, dear = (fit(price.recipe(mu, seed)) for mu in (0, 10, 500))
    assert len(free.selected_) > 14
    assert sorted(fair.selected_) == list("abcd")
    assert not len(dear.selected_)
    offers = price.best_offers(price.recipe(10, seed), fair)
    assert 0 < offers.iloc[4:].min() <= offers.iloc[4:].max() < 10 < offers.iloc[:4].min()


@each_seed
def test_l1_keeps_noise_out_but_shrinks_the_causes_and_a_cap_does_not(seed):
    data = cap.recipe(0.1, seed).dataset
    for epsilon, low, high in ((math.inf, 0.2, 0.7), (0.1, 0.95, 1.01)):
        weights, full = cap.linear_weights(data, epsilon)
        assert (weights[full.index] / full).between(low, high).all()
        assert not weights.drop(full.index).any()


@each_seed
def test_trees_that_always_pay_stop_sooner(seed):
    once, always = (fit(cap.recipe(epsilon, seed)).history_ for epsilon in (0.1, math.inf))
    assert 2 * len(always) < len(once)
    assert (once["paid"] > 0).sum() <= 4 < (always["paid"] > 0).sum()


@each_seed
def test_lambda_only_cuts_the_same_fit_short_before_it_overfits(seed):
    whole, cut = (fit(stopping.recipe(lam, seed)).history_ for lam in (0, 12))
    assert cut["valid_loss"].tolist() == whole["valid_loss"].tolist()[: len(cut)]
    assert whole["gain"].iloc[len(cut)] <= 12 < cut["gain"].iloc[1:].min()
    assert whole["gain"].iloc[10:].max() < whole["gain"].iloc[1]
    assert whole["train_loss"].is_monotonic_decreasing
    assert whole["valid_loss"].iloc[-1] > 1.1 * cut["valid_loss"].iloc[-1]


@each_seed
def test_a_forest_spreads_credit_over_copies_and_gbfs_buys_one(seed):
    alone, copied = (copies.recipe(10, count, seed) for count in (0, 4))
    credit = copies.forest_credit(copied.dataset)
    assert credit.min() > 0.01
    assert credit["a"] < copies.forest_credit(alone.dataset)["a"] / 3
    assert sorted(map(copies.original_of, fit(copied).selected_)) == list("abcd")


@each_seed
def test_a_strong_gene_opens_its_pathway_for_the_faint_ones(seed):
    genes, pathways = (fit(bags.recipe(unit, 15, seed)) for unit in ("genes", "pathways"))
    assert {"B1", "E1"} <= set(genes.selected_)
    assert len(genes.selected_) <= 5 < 14 <= len(pathways.selected_)
    assert sorted(pathways.selected_bags_) == ["pathway B", "pathway E"]
    assert pathways.admissions_["free_rider"].sum() >= 8


@each_seed
def test_an_xor_needs_pairs_and_on_a_disc_z_is_bought_too(seed):
    assert not len(fit(greed.recipe("xor", "off", seed)).selected_)
    assert sorted(fit(greed.recipe("xor", "on", seed)).selected_) == ["x", "y"]
    assert sorted(fit(greed.recipe("disc", "off", seed)).selected_) == ["x", "y", "z"]


@each_seed
def test_selecting_before_splitting_finds_more_of_a_pattern_in_a_coin_the_more_columns_there_are(seed):
    peeking, honest = np.transpose(
        [fooling.scores(fooling.recipe(count, 5, seed)) for count in (10, 100, 1000)]
    )
    assert peeking[0] < peeking[1] < peeking[2] > 0.75
    assert np.abs(honest - 0.5).max() < 0.1


def test_lessons_about_the_paper_fit_as_a_link_from_before_slopes_does():
    assert Settings.restored({}) == PAPER
    for name in LESSONS.keys() - {"slopes", "supported"}:
        settings = LESSONS[name].recipe(**LESSONS[name].start).settings
        assert (settings.slopes, settings.min_split_gain) == (False, 0)


def test_on_few_rows_slopes_find_more_true_features_and_draw_a_straight_effect_more_truly():
    found, errors = {"off": 0, "on": 0}, {"off": [], "on": []}
    for seed, switch in itertools.product(range(8), found):
        made = slopes.recipe("straight", switch, 300, seed)
        model = fit(made)
        found[switch] += len(set(model.selected_) & set("abcd"))
        errors[switch].append(slopes.first_effect(made, model).diff(axis=1)["learned"].std())
    assert found["on"] >= found["off"] + 4
    assert np.less(errors["on"], errors["off"]).sum() >= 7


def test_a_split_gains_about_two_thirds_of_what_a_slope_does_on_a_straight_effect():
    x, noise = np.random.default_rng(0).normal(size=(2, 5000))
    split, slope = (
        GBFSRegressor(mu=0, slopes=on, max_depth=1, n_estimators=1)
        .fit(x[:, None], x + noise)
        .nodes_["gain"][0]
        for on in (False, True)
    )
    assert split / slope == pytest.approx(2 / 3, abs=0.05)


@each_seed
def test_on_a_wave_trees_still_win(seed):
    model = fit(slopes.recipe("wave", "on", 500, seed))
    assert slopes.count_slopes(model) < len(model.history_) / 10
    assert validation_score(model) > 0.85


def test_a_low_price_predicts_better_and_lets_in_noise_which_q_leaves_out():
    false_shares = []
    for seed in range(6):
        cheap, dear = (supported.recipe(mu, seed) for mu in (1, 10))
        assert fit(cheap).history_["valid_loss"].iloc[-1] < fit(dear).history_["valid_loss"].iloc[-1]
        q = supported.q_of_selection(cheap)
        is_noise, is_sure = ~q.index.isin(cheap.dataset.truth), q <= 0.1
        assert is_noise.mean() > 0.4
        assert is_sure.sum() >= 8
        false_shares.append(is_noise[is_sure].mean())
    assert np.mean(false_shares) <= 0.1
