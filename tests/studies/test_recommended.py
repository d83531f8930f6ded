"""With mu="best", a study chooses the price again in each fold, on its training rows, and only once."""

import pytest

from gbfs.model import fitting
from gbfs.studies import bags_alone, best_set, drop_each, recipe_for, selection_stability, shuffle_test
from gbfs.studies.fit import fit
from gbfs.studies.pins import Pin
from gbfs.studies.verdict import iter_estimate
from gbfs.validation.progress import last


@pytest.fixture
def small(table):
    X, y = (part[:120] for part in table)
    bags = {"causes": ["a", "b"], "idle": ["idle 0"]}
    return recipe_for(X[["a", "b", "idle 0"]], y, bags, mu="best", n_estimators=4, learning_rate=0.5)


@pytest.fixture
def choices(monkeypatch):
    """The number of rows that each choice was made on."""
    rows, choose = [], fitting.iter_tuning

    def counting(problem, *rest):
        rows.append(problem.binned.shape[0])
        return choose(problem, *rest)

    monkeypatch.setattr(fitting, "iter_tuning", counting)
    return rows


@pytest.mark.parametrize(
    ("study", "expected"),
    [
        (lambda recipe: last(iter_estimate(recipe, fit(recipe))), [90, *[96] * 5]),
        (lambda recipe: drop_each(recipe, n_folds=2), [60, 60, 90]),
        (lambda recipe: best_set(recipe, budget=1, n_folds=2), [120, 60, 60]),
        (lambda recipe: bags_alone(recipe, n_folds=2), [60, 60]),
        (lambda recipe: shuffle_test(recipe, n_shuffles=3, n_folds=2), [60, 60]),
        (lambda recipe: selection_stability(recipe, 12), [*[60] * 8, 90]),
    ],
    ids=["verdict", "dropping", "budget", "bags alone", "shuffles", "stability"],
)
def test_each_fold_chooses_once(small, choices, study, expected):
    study(small)
    assert choices == pytest.approx(expected, abs=1)


def test_a_second_fit_of_a_recipe_repeats_no_choice_and_is_the_callers_own(small, choices):
    first = fit(small)
    selected = first.selected_
    first.set_params(mu=1e6).fit(small.X, small.dataset.y)
    assert (fit(small).selected_, len(choices)) == (selected, 1)
    assert "(predicts best)" in Pin.of(small, fit(small)).name
