"""The caption, the market, the tree and "Why not?" agree with `nodes_` and with each other."""

import math
import re
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pytest

from benchmarks.mirrors import CASES as MIRRORS
from benchmarks.mirrors import simulate
from gbfs.bags import BagSet
from gbfs.data import DEMOS
from gbfs.figures.by_tree import TreeAxis
from gbfs.figures.colors import bag_colors
from gbfs.figures.market import ROWS, market_figure
from gbfs.figures.style import name_label
from gbfs.figures.timeline import MOST_ROWS, timeline_figure
from gbfs.figures.tree import tree_figure
from gbfs.model.record import NO_EVIDENCE
from gbfs.model.replay import Offer
from gbfs.model.story import Story, impasse
from gbfs.model.tasks import SURVIVAL
from gbfs.studies.fit import Model, Recipe, fit, training_rows
from gbfs.studies.market import market
from gbfs.studies.stand_ins import stand_ins
from gbfs.studies.why_not import why_not
from gbfs.words import nats

SETTINGS = {
    "default": {},
    "always": {"epsilon": math.inf},
    "thrice": {"epsilon": 0.3, "bags": True},
    "bags": {"bags": True},
    "shares": {"bags": True, "member_share": 0.3},
    "costs": {"costs": True},
    "priced bags": {"bags": True, "costs": True, "search": "exhaustive"},
    "exhaustive": {"search": "exhaustive", "mu": 4, "epsilon": 0.45},
    "groups": {"groups": True},
    "dear": {"mu": 30},
    "free": {"mu": 0, "max_depth": 2},
    "priced groups": {"groups": True, "mu": 3, "max_depth": 6},
    "best k": {"max_features": 3},
    "best k bags": {"bags": True, "max_bags": 2},
    "large λ": {"lam": 5000},
    "best k, large λ": {"max_features": 3, "lam": 5000},
}
ROUNDS = {
    "slopes": {},
    "trees": {"slopes": False},
    "the paper's": {"slopes": False, "min_split_gain": 0, "lam": 2},
}
# Each setting has slopes on for one of these two demos and off for the other, and the rest take turns.
CASES = [
    (demo, name, "slopes" if (column + turn) % 2 else ("trees", "the paper's")[column // 2 % 2])
    for row, demo in enumerate(DEMOS)
    for turn in [{"sensors": 0, "diabetes": 1}.get(demo, row // 3)]
    for column, name in enumerate(SETTINGS)
    if demo in ("sensors", "diabetes") or (row + column) % 3 == 0
]
DESIGNS = {
    "covariates": {"covariates": 2},
    "covariates, bags": {"covariates": 3, "bags": True, "epsilon": 0.6},
    "batches": {"batches": True, "mu": 2},
    "weights": {"weights": True},
    "survival": {"survival": True},
    "survival, all": {"survival": True, "covariates": 1, "weights": True, "max_bags": 2, "bags": True},
}
CASES += [("diabetes", name, "slopes") for name in DESIGNS] + [("sensors", "covariates", "trees")]
CASES += [("diabetes", "batches", "trees")]


@dataclass
class Told:
    recipe: Recipe
    model: Model
    story: Story
    nodes: pd.DataFrame
    offers: dict[int, dict[str, Offer]]  # of every column, by tree

    def splits(self, tree):
        return self.nodes[(self.nodes["iteration"] == tree) & self.nodes["feature"].notna()]


def recipe_of(
    demo, bags=False, costs=False, groups=False, covariates=0, weights=False, survival=False, **settings
):
    """Where a demo has no bags, they are runs of columns that overlap."""
    dataset = DEMOS[demo].load()
    columns = dataset.X.columns.tolist()
    if covariates:
        dataset = replace(dataset, key=f"{demo} given {covariates}", covariates=tuple(columns[:covariates]))
    if settings.pop("batches", False):  # they go with a true feature, which takes over their effect
        X = dataset.X.assign(
            batch=pd.qcut(dataset.X["body mass index"], 6, labels=list("abcdef")).astype(str)
        )
        dataset = replace(dataset, key=f"{demo} in batches", X=X, covariates=("batch",))
    if weights:
        dataset = replace(
            dataset, key=f"{dataset.key} weighted", weights=np.resize([0.5, 1.5], len(dataset.y))
        )
    if survival:
        times = dataset.y * np.resize([1.0, 1.0, -1.0], len(dataset.y))  # every third is censored
        dataset = replace(dataset, key=f"{dataset.key} timed", y=times, task=SURVIVAL, scoring="concordance")
    if groups:
        rows = np.arange(len(dataset.y)) // 3 * 3
        X, y = (part.iloc[rows].reset_index(drop=True) for part in (dataset.X, dataset.y))
        dataset = replace(dataset, key=f"{demo} in threes", X=X, y=y, groups=rows // 3)
    runs = {f"run {start}": tuple(columns[start : start + 4]) for start in range(1, len(columns), 3)}
    members = (dataset.bags or runs) if bags else {}
    priced = {name: 1.0 + 9 * (place % 2) for place, name in enumerate(members or columns) if costs}
    made = BagSet(members, **{"bag_costs" if bags else "feature_costs": priced})
    return Recipe(dataset, made).with_settings(**{"n_estimators": 12, "learning_rate": 0.3} | settings)


def tell(recipe):
    model = fit(recipe)
    days = market(model, *training_rows(recipe), top=0, features=recipe.columns)
    offers = {day.iteration: {offer.feature: offer for offer in day.offers} for day in days}
    return Told(recipe, model, Story.of(model), model.nodes_, offers)


@pytest.fixture(scope="module", params=CASES, ids=", ".join)
def told(request):
    demo, name, rounds = request.param
    return tell(recipe_of(demo, **ROUNDS[rounds] | (SETTINGS | DESIGNS)[name]))


def test_an_offer_that_won_is_a_split_of_the_tree_and_any_other_has_a_true_reason(told):
    settings, owned = told.recipe.settings, set(told.recipe.dataset.covariates)
    for tree in range(1, told.story.trees + 1):
        splits, offers = told.splits(tree).set_index("node"), told.offers[tree].values()
        assert {offer.feature for offer in offers if offer.used} == set(splits["feature"])
        assert {offer.feature for offer in offers if offer.admitted} == set(splits["feature"]) - owned
        assert sum(o.price for o in offers if o.used) == pytest.approx(splits["price"].sum())
        has_pair = any(offer.partner for offer in offers)
        owned |= set(splits["feature"])
        winners, nets = splits["feature"].to_dict(), (splits["gain"] - splits["price"]).to_dict()
        is_levels, is_slope = splits["kind"][0] == "levels", splits["kind"][0] != "split"
        record = told.model.record_
        mirror = None if (place := record.trees[tree - 1].mirror) is None else record.names[place]
        for offer in offers:
            assert (offer.winner, offer.in_slope_round) == (winners.get(offer.node), is_slope)
            assert settings.slopes or not offer.by_slope
            net = offer.gain - offer.price
            rival = sum(nets.values()) if offer.by_slope else max(nets.get(offer.node, 0), 0)
            if offer.used:
                assert is_levels or offer.by_slope == is_slope
                own = [1, 2] if offer.partner and offer.node else [offer.node]
                assert offer.gain == pytest.approx(splits["gain"][own].sum())
                assert (offer.winner, offer.price) == (offer.feature, splits["price"][offer.node])
                assert offer.partner or offer.gain > (
                    offer.barrier or -settings.min_split_gain * (offer.node == 0)
                )
                continue
            if tree == 1 and offer.feature in owned - set(splits["feature"]):
                continue  # the first round has to admit something, so covariates take no part in it
            clears = offer.gain > offer.barrier
            assert {
                "dropped": offer.feature not in told.model.record_.names[told.model.record_.features],
                "under price": offer.gain <= offer.price + 1e-6,
                "under floor": offer.price < offer.gain <= offer.floor + 1e-6,
                "lost to a pair": clears and offer.node < 3 and has_pair and not offer.by_slope,
                "outbid": clears and net < rival,
                "tied": clears and math.isclose(net, rival, abs_tol=1e-3),
                "failed on ranks": clears and net > rival and told.recipe.dataset.task == "regression",
                "failed in strata": clears and net > rival and offer.feature == mirror,
                "held back": clears and net > rival and mirror not in (None, offer.feature),
                "levels first": clears and is_levels,
                "not scouted": clears
                and net > rival
                and not (is_levels or mirror)
                and (has_pair or (settings.search == "fast" and tree > 1)),
            }[offer.outcome], offer


def test_the_market_draws_those_offers_and_marks_just_what_the_tree_paid_for(told):
    days = list(market(told.model, *training_rows(told.recipe), top=ROWS))
    frames = market_figure(
        days, told.story.mu, told.recipe.settings.times_paid, bag_colors(told.recipe.bags)
    )["frames"]
    for day, frame in zip(days, frames, strict=True):
        assert all(offer == told.offers[day.iteration][offer.feature] for offer in day.offers)
        splits = told.splits(day.iteration)
        new = {entry.feature for entry in told.story.admissions if entry.used_in[:1] == (day.iteration,)}
        bought = new | set(splits["feature"][splits["price"] > 0])
        bold = [text for text in frame["layout"]["yaxis2"]["ticktext"] if text.startswith("<b>")]
        assert len(bold) == min(ROWS, len(bought))
        hatched = dict(
            zip(
                frame["layout"]["yaxis"]["ticktext"],
                frame["data"][0]["marker"]["pattern"]["shape"],
                strict=True,
            )
        )
        for offer in day.offers:
            assert bool(hatched.get(name_label(offer.feature), offer.by_slope)) == offer.by_slope


def test_the_caption_and_the_drawn_tree_tell_the_same_deals(told):
    story, bags = told.story, told.recipe.bags.members
    for tree in range(1, story.trees + 1):
        caption, splits, offers = story.captions[tree], told.splits(tree), told.offers[tree]
        admitted = [offer for offer in offers.values() if offer.admitted]
        if "levels" in set(splits["kind"]):
            assert caption.startswith(f"Round {tree} refits each level of {splits['feature'].item()}. ")
            continue
        kind = "slope" if "slope" in set(splits["kind"]) else "tree"
        assert caption.startswith(f"Round {tree}, a {kind}, {'admits' if admitted else 'reuses'} ")
        prices = re.findall(r"(?:price of|pays) ([\d,]+(?:\.\d+)?)", caption)
        assert sum(float(price.replace(",", "")) for price in prices) == pytest.approx(
            splits["price"].sum(), rel=0.05
        )
        if gain := re.search(r"(?<=: )(?:it gains|they gain) (\S+)", caption):
            if any(offer.partner for offer in admitted):
                expected = splits["gain"][splits["node"] < 3].sum()
            else:
                expected = sum(offer.gain for offer in [o for o in admitted if o.price] or admitted)
            assert gain[1] == nats(expected)
        before = set(told.nodes["bag"][told.nodes["iteration"] < tree])
        for name, how, bag in re.findall(
            r"(?:admits|,| and) ([^,(]+?) \((opening|from open) bag (.+?)\)", caption
        ):
            offer = offers[re.split(" and |admits ", name)[-1]]
            assert (offer.admitted, offer.bag, offer.feature in bags[bag]) == (True, bag, True)
            assert how == "from open" or (bag not in before and caption.count(f"opening bag {bag})") == 1)
        if tree <= 2 and kind == "tree":
            boxes = tree_figure(
                told.nodes[told.nodes["iteration"] == tree], bag_colors(told.recipe.bags), range(10)
            )
            drawn = " ".join(box["text"] for box in boxes["layout"]["annotations"])
            for offer in admitted:
                pays = f", <b>pays {nats(offer.price)}" if offer.price else ""
                assert offer.partner or offer.node >= 15 or f"gains {nats(offer.gain)}{pays}" in drawn
    for entry in story.admissions:
        if entry.used_in:
            offer = told.offers[entry.tree][entry.feature]
            assert all(
                getattr(entry, part) == getattr(offer, part)
                for part in ("gain", "price", "bag", "floor", "by_slope")
            )
    if 0 < len(story.admissions) <= MOST_ROWS:
        symbols = timeline_figure(story, TreeAxis(12), bag_colors(told.recipe.bags))["data"][-1]["marker"][
            "symbol"
        ]
        assert [mark.startswith("triangle") for mark in symbols] == told.model.admissions_[
            "by_slope"
        ].tolist()


def test_why_not_quotes_the_market_and_its_headline_holds_for_every_tree(told):
    found, selected = stand_ins(told.recipe, told.model), told.model.selected_
    by_gain = sorted(told.recipe.candidates, key=lambda name: -told.offers[1][name].gain)
    left_out = [name for name in by_gain if name not in selected]
    for name in {*selected[:1], *left_out[:3], *left_out[-1:], *found.other_features[:2]}:
        answer, own = why_not(told.recipe, told.model, name, found), [o[name] for o in told.offers.values()]
        assert answer.headline.endswith("was selected.") == (name in selected)
        if answer.table.empty:
            continue
        assert answer.table[["gain", "price"]].to_numpy().tolist() == [[o.gain, o.price] for o in own]
        if answer.tree:
            quoted = own[answer.tree - 1]
            assert re.findall(r"round (\d+)", answer.reason) == [str(answer.tree)]
            assert f"its {quoted.kind} offered a gain of {nats(quoted.gain)} " in answer.reason
            assert not answer.replaced_by or (
                quoted.winner == answer.replaced_by and quoted.gain > quoted.barrier
            )
        if "never worth its price" in answer.headline:
            assert all(offer.gain <= offer.price + 1e-6 for offer in own)
        if "never beat the noise floor" in answer.headline:
            assert all(offer.gain <= offer.floor for offer in own)
        if "better offer" in answer.headline:
            assert {offer.outcome for offer in own}.isdisjoint({"not scouted", "under λ"})


def test_only_a_fit_that_selects_nothing_says_so_and_its_way_in_works(told):
    stuck = impasse(told.model)
    assert (stuck is None) == bool(told.model.selected_)
    if stuck:
        assert fit(told.recipe.with_settings(**stuck.way_in)).selected_


def test_covariates_are_always_in_and_never_wait_in_the_market():
    recipe = recipe_of("sensors", covariates=2)
    told = tell(recipe)
    assert told.story.captions[0].endswith(
        "only pump temp and pump flow, which are always in and cost nothing."
    )
    assert not any("reuses ." in caption for caption in told.story.captions)
    assert why_not(recipe, told.model, "pump temp").headline == "pump temp is always in."
    waiting = {o.feature for day in market(told.model, *training_rows(recipe), top=60) for o in day.offers}
    assert waiting == set(recipe.candidates)


def test_a_round_of_levels_is_no_slope_and_has_no_one_value():
    told = tell(recipe_of("diabetes", **DESIGNS["batches"]))
    rounds = told.nodes[told.nodes["feature"].eq("batch") & told.nodes["rule"].isna()]
    assert set(rounds["kind"]) == {"levels"} and rounds["value"].isna().all()
    assert told.story.levels == set(rounds["iteration"]) and told.story.levels.isdisjoint(told.story.slopes)


@pytest.mark.parametrize("slopes", [True, False])
def test_a_mirror_that_was_turned_away_is_told_so(make_dataset, slopes):
    X, y, _ = simulate(MIRRORS["30 batches"], "regression", 0, 1.0)
    dataset = replace(make_dataset(X, y, "regression"), covariates=("covariate0",))
    model = fit(recipe := Recipe(dataset).with_settings(n_estimators=30, slopes=slopes))
    name = next(X.columns[tree.mirror] for tree in model.record_.trees if tree.mirror is not None)
    answer = why_not(recipe, model, name)
    assert name.startswith("mirror") and model.selected_ == ["true"]
    assert slopes or answer.headline == f"{name} adds too little to the covariates."
    assert "among rows with like covariates" in answer.reason


def test_a_replay_charges_the_least_gain_that_the_fit_settled_on():
    told = tell(recipe_of("diabetes", search="exhaustive", **DESIGNS["survival, all"]))
    assert told.model.min_split_gain_ != told.recipe.settings.min_split_gain
    fates = {offers[name].outcome for offers in told.offers.values() for name in told.recipe.candidates}
    assert "not scouted" not in fates


def test_with_the_best_bags_a_feature_is_out_with_its_bag():
    recipe = recipe_of("sensors", bags=True, max_bags=2)
    assert why_not(recipe, fit(recipe), "mixer flow").headline == "mixer flow is not in the best 2 bags."


def test_a_large_lambda_is_blamed_and_mu_is_not():
    stuck = impasse(fit(recipe_of("sensors", lam=500)))
    assert (list(stuck.way_in), "λ = 500" in stuck.reason) == (["lam"], True)


def test_the_floor_is_named_where_it_bars_a_cheap_feature_that_could_pay():
    told = tell(recipe_of("sensors", costs=True, n_estimators=100, lam=0, epsilon=math.inf))
    floor = nats(told.model.mu_)
    floors = f"a slope's noise floor of {floor}.", f"a cut's noise floor of {nats(told.model.mu_ + 1.5)}."
    named = [caption for caption in told.story.captions if "noise floor of" in caption]
    assert named and all(any(words in caption for words in floors) for caption in named)
    assert "both its price and the noise floor" in told.story.captions[-1]
    barred = [o for o in told.offers[1].values() if o.outcome == "under floor" and o.gain > o.price]
    answer = why_not(told.recipe, told.model, min(barred, key=lambda offer: offer.gain).feature)
    assert answer.headline.endswith("never beat the noise floor.")
    assert f"and a noise floor of {floor}." in answer.reason


def test_on_cheap_noise_the_floor_is_blamed_and_the_price_is_not(make_dataset):
    rng = np.random.default_rng(0)
    dataset = make_dataset(rng.normal(size=(400, 20)), rng.random(400) < 0.5)
    model = fit(Recipe(dataset, BagSet(feature_costs={str(k): 1.0 + 99 * (k == 0) for k in range(20)})))
    floor = model.mu_ + model.min_split_gain_ * (not model.closest_.by_slope)
    assert impasse(model).reason.endswith(f"but its noise floor is {nats(floor)}.")


def test_a_cut_is_told_of_its_higher_floor_and_a_free_member_of_its_bags(make_dataset):
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(500, 40))).add_prefix("x")
    X["kind"] = rng.choice(list("abc"), 500)
    dataset = make_dataset(X, 2 * X["x0"] + 0.4 * (X["kind"] == "a") + rng.normal(size=500) > 0)
    bagged = Recipe(dataset, BagSet({"all": tuple(X)})).with_settings(mu=20)
    model = fit(bagged)
    reason = why_not(bagged, model, next(name for name in X if name not in model.selected_)).reason
    assert f"a noise floor of {nats(math.log(41))}." in reason
    assert reason.endswith("what the luckiest member would gain by chance.")
    cheap = Recipe(dataset, BagSet(feature_costs=dict.fromkeys(X, 100.0) | {"kind": 1.0}))
    reason = why_not(cheap, model := fit(cheap), "kind").reason
    assert f"a noise floor of {nats(model.mu_ + 1.5)}." in reason
    assert reason.endswith("since a cut has tried every threshold.")


def test_a_root_that_loses_is_said_to_be_made_up_for(make_dataset):
    X = pd.DataFrame(np.random.default_rng(1).integers(2, size=(400, 2)), columns=["a", "b"])
    recipe = Recipe(make_dataset(X, X["a"] ^ X["b"])).with_settings(mu=0, find_pairs=False, n_estimators=1)
    told = tell(recipe)
    root = told.story.admissions[0]
    assert root.gain == told.offers[1][root.feature].gain < 0
    assert why_not(recipe, told.model, root.feature).reason.endswith("the splits below it made up for.")


def test_with_no_evidence_the_cross_validation_is_blamed_and_the_way_in_works(make_dataset):
    rng = np.random.default_rng(1)
    recipe = Recipe(make_dataset(rng.normal(size=(200, 10)), rng.random(200) < 0.5)).with_settings(mu="best")
    model = fit(recipe)
    assert Story.of(model).ending == "no price predicts better than chance"
    assert why_not(recipe, model, "3").reason == NO_EVIDENCE
    assert not stand_ins(recipe, model).features
    assert impasse(model).reason.startswith(NO_EVIDENCE)
    assert model.closest_.feature in fit(recipe.with_settings(**impasse(model).way_in)).selected_


def test_a_stand_in_that_never_reached_its_price_lost_to_the_price(sensors):
    recipe = sensors.with_settings(mu=30)
    answer = why_not(recipe, model := fit(recipe), "pump current", stand_ins(recipe, model))
    assert answer.headline == "pump current was never worth its price."


@pytest.mark.parametrize("is_ordered", [True, False])
def test_a_category_and_its_number_stand_in_for_each_other(make_dataset, is_ordered):
    rng = np.random.default_rng(0)
    years = rng.integers(16, size=2000)
    X = pd.DataFrame(
        {"years": years, "school": [f"s{year}" for year in years], "other": rng.permutation(years)}
    )
    effect = years > 9 if is_ordered else years % 2
    recipe = Recipe(make_dataset(X, effect + rng.normal(size=2000) > 0.5))
    found = stand_ins(recipe, model := fit(recipe))
    pick, twin = ("years", "school") if is_ordered else ("school", "years")
    assert [other.name for other in found.features[pick].others] == [twin]
    assert why_not(recipe, model, twin, found).headline == f"{pick} says the same."


def test_on_adult_education_stands_in_for_its_number(make_dataset, load_set):
    recipe = Recipe(make_dataset(*load_set("adult"))).with_settings(n_estimators=3)
    found = stand_ins(recipe, fit(recipe))
    assert [other.name for other in found.features["education_num"].others] == ["education"]
