import numpy as np
import pandas as pd
import pytest
from scipy.optimize import approx_fprime
from sklearn.model_selection import LeaveOneOut, cross_val_score

from gbfs.core.concordance import ComparablePairs
from gbfs.core.losses import Loss, Target
from gbfs.model.estimators_cv import GBFSSurvivalCV
from gbfs.model.evidence import lacks_evidence
from gbfs.model.survival import GBFSSurvival
from gbfs.model.tasks import SURVIVAL


def planted(n_rows=300, n_columns=20, seed=0, effect=0.8, events=0.6):
    """The first two columns raise the hazard."""
    random = np.random.default_rng(seed)
    X = random.normal(size=(n_rows, n_columns))
    due = random.exponential(size=n_rows) / np.exp(effect * (X[:, 0] + X[:, 1]))
    lost = random.exponential(size=n_rows)
    lost *= np.quantile(due / lost, events)
    return X, pd.DataFrame({"time": np.minimum(due, lost), "event": due <= lost})


def tied():
    """Times with many ties and zeros, events, risks with ties, and weights."""
    rows = np.arange(60)
    return rows * 7 % 11 * 1.0, rows * 5 % 7 > 1, np.sin(rows * rows).round(1), 0.5 + rows % 4 / 3


def signed(times, events):
    return np.copysign(times, np.where(events, 1, -1))


def loss_at(times, events, risks, weights=None):
    loss = Loss(Target(signed(times, events), 1, weights), np.zeros(1), "newton", 1)
    loss.scores[0] = risks
    loss.refresh()
    return loss


def plain_efron(times, events, risks, weights):
    total, hazards = -(weights * risks)[events].sum(), weights * np.exp(risks)
    for time in np.unique(times[events]):
        dying = events & (times == time)
        left = hazards[times >= time].sum() - np.arange(dying.sum()) / dying.sum() * hazards[dying].sum()
        total += weights[dying].mean() * np.log(left).sum()
    return total


def test_the_loss_and_its_gradient_are_efron_s():
    times, events, risks, weights = tied()
    loss, origin = loss_at(times, events, risks, weights), plain_efron(times, events, 0 * risks, weights)
    assert 60 * loss.mean == pytest.approx(plain_efron(times, events, risks, weights) - origin)
    slopes = approx_fprime(risks, lambda moved: plain_efron(times, events, moved, weights), 1e-6)
    packed, units = loss.gradients
    assert (packed[:, 0] >> 32) / units["g_scale"] == pytest.approx(slopes, abs=1e-5)


def test_concordance_counts_every_comparable_pair_by_its_weight():
    times, events, risks, weights = tied()
    outlived = (times[:, None] < times) | (times[:, None] == times) & ~events
    pairs = np.outer(weights * events, weights) * outlived
    expected = np.average((np.sign(risks[:, None] - risks) + 1) / 2, weights=pairs)
    assert ComparablePairs(signed(times, events), weights).concordance(risks) == pytest.approx(expected)
    assert np.isnan(ComparablePairs(-times).concordance(risks))


def test_the_loss_and_the_score_are_what_lifelines_gives():
    """The figures are version 0.30.3's."""
    times, events, risks, weights = tied()
    assert 60 * loss_at(times, events, risks).mean == pytest.approx(9.769307699136164)
    assert 60 * loss_at(times, events, risks, weights).mean == pytest.approx(7.818084217098232)
    assert ComparablePairs(signed(times, events)).concordance(risks) == pytest.approx(0.564297124600639)


def test_the_loss_and_the_score_are_scikit_survival_s():
    metrics, cox = pytest.importorskip("sksurv.metrics"), pytest.importorskip("sksurv.linear_model.coxph")
    times, events, risks, _ = tied()
    theirs = cox.CoxPHOptimizer(risks[:, None], events, times, np.zeros(1), "efron").nlog_likelihood
    assert loss_at(times, events, risks).mean == pytest.approx(theirs(np.ones(1)) - theirs(np.zeros(1)))
    index = metrics.concordance_index_censored(events, times, risks)[0]
    assert ComparablePairs(signed(times, events)).concordance(risks) == pytest.approx(index)


@pytest.mark.parametrize("n_rows", [6, 600])
def test_guessing_has_a_held_out_loss_of_1_on_a_fold_of_any_size(n_rows):
    X, y = planted(n_rows, effect=2)
    y = SURVIVAL.pack(y["time"], y["event"])
    good, constant = (pd.DataFrame(risks) for risks in (X[:, 0] + X[:, 1], np.full(n_rows, 3.0)))
    assert 0 < SURVIVAL.loss(y, good) < SURVIVAL.loss(y, constant) == pytest.approx(1)
    assert SURVIVAL.loss(-y.abs(), good) == 1


@pytest.mark.parametrize("settings", [{}, {"learning_rate": 1.0, "mu": 0.1}, {"step": "gradient"}])
def test_the_objective_never_rises(settings):
    X, y = planted(effect=3)
    history = GBFSSurvival(**settings).fit(X, y.round(1)).history_
    assert len(history) > 5
    assert (np.diff(history["objective"]) <= 1e-9).all()


@pytest.mark.parametrize("estimator", [GBFSSurvival(), GBFSSurvivalCV(), GBFSSurvival(max_features=2)])
def test_the_planted_columns_are_found_under_heavy_censoring(estimator):
    (X, y), new = planted(500, events=0.12), planted(500, seed=1)
    model = estimator.fit(X, y, eval_set=new)
    assert set(model.selected_[:2]) == {"x0", "x1"}
    assert model.history_["valid_score"].iloc[-1] == pytest.approx(model.score(*new))
    assert model.score(*new) > 0.7


def test_the_noise_floor_holds_where_columns_only_decide_who_is_censored():
    admitted = 0
    for seed in range(30):
        random = np.random.default_rng(seed)
        X = random.normal(size=(300, 30))
        due, lost = random.exponential(size=300), 0.05 * np.exp(X[:, 0]) * random.exponential(size=300)
        admitted += bool(GBFSSurvival().fit(X, (np.minimum(due, lost), due < lost)).selected_)
    assert admitted <= 4


def test_risks_that_are_too_sure_lose_nothing_but_reversed_ones_do():
    X, y = planted()
    loss = [
        SURVIVAL.loss(SURVIVAL.packed(y), pd.DataFrame(k * (X[:, 0] + X[:, 1]))) for k in (0.8, 3.2, -0.8)
    ]
    assert loss[0] == pytest.approx(loss[1], abs=0.01)
    assert loss[2] > 1


def test_shuffles_tell_many_weak_effects_from_none():
    verdicts = []
    for seed in range(20):
        random = np.random.default_rng(seed)
        X = random.normal(size=(150, 40)) + 0.4 * random.normal(size=(150, 1))
        due, lost = random.exponential(size=150), random.exponential(0.3, size=150)
        for times in (due, due / np.exp(1.5 * X.mean(axis=1))):
            verdicts.append(
                lacks_evidence(GBFSSurvival().problem(X, (np.minimum(times, lost), times < lost)))
            )
    assert sum(verdicts[::2]) >= 17
    assert sum(verdicts[1::2]) <= 4


def test_the_recommended_price_admits_nothing_that_the_shuffles_do_not_back():
    model = GBFSSurvivalCV().fit(*planted(150, effect=0, events=0.2))
    assert model.tuning_.grid.is_barred
    assert model.selected_ == []


def test_folds_of_one_row_are_refused():
    with pytest.raises(ValueError, match="fewer folds"):
        GBFSSurvivalCV(cv=LeaveOneOut()).fit(*planted(30))


def test_every_form_of_y_gives_the_same_model():
    X, y = planted()
    structured = np.array(list(zip(y["event"], y["time"], strict=True)), [("dead", "?"), ("days", "f8")])
    days = y.assign(time=pd.to_timedelta(y["time"], "D"))
    forms = structured, y[["event", "time"]], y.to_numpy(float), y.to_numpy(), (y["time"], y["event"]), days
    expected = GBFSSurvival().fit(X, y).predict(X)
    for form in forms:
        assert GBFSSurvival().fit(X, form).predict(X) == pytest.approx(expected)
    assert cross_val_score(GBFSSurvival(), X, structured, cv=2).min() > 0.65


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda y: y["time"], "y has 1 column"),
        (lambda y: y.assign(event=False), "Every row is censored"),
        (lambda y: y.assign(event=y["event"] + 1), "Neither column"),
        (lambda y: y.assign(time=y["time"] - 0.1), '"time" is negative'),
        (lambda y: y.assign(time=y["time"].mask(y.index == 3)), "missing value in 1 row"),
        (lambda y: y.assign(time="long"), "must be a length of time"),
        (lambda y: y.assign(time=5, event=True), "no order to learn"),
    ],
)
def test_a_bad_y_is_refused_with_its_cause(change, cause):
    X, y = planted(50)
    with pytest.raises(ValueError, match=cause):
        GBFSSurvival().fit(X, change(y))


def test_a_row_censored_at_time_0_stays_censored():
    table = pd.DataFrame({"days": [0.0, 0.0, 2.0, 3.0], "dead": [0, 1, 1, 0]})
    y = SURVIVAL.pack(table["days"], table["dead"]).iloc[::-1].reset_index(drop=True)
    pd.testing.assert_frame_equal(SURVIVAL.columns(y), table.iloc[::-1].reset_index(drop=True))
