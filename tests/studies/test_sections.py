"""Every study can be run, drawn and put into words on awkward tables."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import pytest

from gbfs.bags import BagSet, by_correlation
from gbfs.studies import best_set, drop_each, final_result, mu_path, recipe_for, selection_stability
from gbfs.words import amount

RANDOM = np.random.default_rng(0)
X = pd.DataFrame(RANDOM.normal(size=(120, 4)), columns=["<b>a</b>", "b", "c", "d"])
SIGNAL = X["<b>a</b>"]
QUICK = {"n_estimators": 3, "learning_rate": 0.5}
TABLES = {
    "one column": lambda: recipe_for(X[["<b>a</b>"]], SIGNAL > 0, **QUICK),
    "eight rows": lambda: recipe_for(X[:8], np.arange(8) % 2, **QUICK),
    "rare class": lambda: recipe_for(X, SIGNAL.rank() > 118, **QUICK),
    "lone class": lambda: recipe_for(X, np.append((SIGNAL > 0)[1:], 2), **QUICK),
    "text in time": lambda: recipe_for(
        X.assign(b=np.where(SIGNAL > 0, "up", None)), SIGNAL, times=X["c"], **QUICK
    ),
    "learned bags": lambda: recipe_for(X, SIGNAL > 0, by_correlation(X, 2), **QUICK),
    "free features": lambda: recipe_for(X, SIGNAL > 0, BagSet(feature_costs={"b": 0, "c": 9}), **QUICK),
    "best k": lambda: recipe_for(X, SIGNAL > 0, max_features=2, **QUICK),
}


@pytest.mark.parametrize("name", TABLES)
def test_each_study_has_a_section_of_the_report_in_which_names_stay_text(name):
    recipe = TABLES[name]()
    answers = [
        mu_path(recipe, 3, 3),
        drop_each(recipe, n_folds=3),
        best_set(recipe, 1, n_folds=2),
        selection_stability(recipe, 4),
        final_result(recipe, 2, 2),
    ]
    for answer in answers:
        assert answer.method or not answer.has_evidence
        assert "nan" not in " ".join(answer.section.paragraphs)
        assert isinstance(answer.table, pd.DataFrame)
        assert "<b>a</b>" not in answer._repr_html_()
        for figure in answer.figures:
            assert "<b>a</b>" not in str(go.Figure(figure).to_dict())


def test_a_notebook_shows_the_finding_and_the_names_and_the_method_counts_the_folds_that_were_used():
    drops = drop_each(TABLES["one column"](), n_folds=3)
    assert drops.finding.headline in drops._repr_html_()
    assert "&lt;b&gt;a&lt;/b&gt;" in drops._repr_html_()
    assert "without each feature" in drops.method and "3-fold" in drops.method


def test_an_amount_keeps_the_digits_that_matter():
    assert list(map(amount, [0, 0.0042, 9.6, 100, 600.57, 12345.6])) == [
        "0",
        "0.0042",
        "9.6",
        "100",
        "600.57",
        "12,346",
    ]
