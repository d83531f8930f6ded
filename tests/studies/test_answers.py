import pickle
from dataclasses import replace

import pandas as pd
import plotly.graph_objects as go
import pytest

from gbfs.studies.bag_ladder import bag_ladder
from gbfs.studies.bags_alone import bags_alone
from gbfs.studies.compare import compare
from gbfs.studies.comparison import Plan
from gbfs.studies.fit import fit
from gbfs.studies.market import market_offers
from gbfs.studies.shuffled_bags import shuffle_test
from gbfs.studies.stand_ins import stand_ins
from gbfs.studies.why_not import why_not

MARKUP = "<img src=x>"
STUDIES = {
    "alone": lambda recipe, model: bags_alone(recipe, n_folds=2),
    "ladder": bag_ladder,
    "shuffles": lambda recipe, model: shuffle_test(recipe, 2, 2),
    "stand-ins": stand_ins,
    "why not": lambda recipe, model: why_not(recipe, model, MARKUP),
    "market": market_offers,
    "compare": lambda recipe, model: compare(recipe, ["LARS"], k=[2], n_folds=1),
}


@pytest.fixture(scope="module")
def fitted(bagged_sensors):
    """The first pick has a copy, which has a bag of its own. Both are named in markup."""
    recipe = bagged_sensors.with_settings(n_estimators=8, learning_rate=0.5)
    X = recipe.dataset.X.assign(**{MARKUP: recipe.dataset.X[fit(recipe).selected_[0]]})
    bags = recipe.bags.with_members({**recipe.bags.members, MARKUP: (MARKUP,)})
    recipe = replace(recipe, dataset=replace(recipe.dataset, X=X), bags=bags)
    return recipe, fit(recipe)


@pytest.mark.parametrize("name", STUDIES)
def test_an_answer_has_a_finding_figures_and_tables_in_which_names_stay_text(fitted, name):
    answer = STUDIES[name](*fitted)
    assert answer.finding.headline and answer.figures and all(map(len, answer.tables.values()))
    assert all(MARKUP not in str(go.Figure(figure).to_dict()) for figure in answer.figures)
    assert "<table" in answer._repr_html_() and MARKUP not in answer.section.html()


def test_a_ranking_is_a_dataframe_whose_parts_do_not_keep_its_finding(fitted):
    ranking = bags_alone(fitted[0], n_folds=2)
    assert isinstance(ranking, pd.DataFrame) and type(ranking.tail(1)) is type(ranking.table) is pd.DataFrame
    assert str(ranking) == str(ranking.table)
    assert pickle.loads(pickle.dumps(ranking)).finding == ranking.finding


def test_the_market_names_the_best_offer_that_did_not_get_in(fitted):
    recipe, model = fitted
    headline, detail = market_offers(recipe, model).finding
    assert f" {len(model.selected_)} features" in headline
    assert detail.startswith(f"Of the others, {MARKUP} offered most, to round 1,")


def test_options_beside_a_plan_are_refused_and_not_ignored(fitted):
    with pytest.raises(ValueError, match=r"Give them to Plan\.of"):
        compare(Plan.of(fitted[0]), k=[1])
