"""Facts that hold for any table and any settings."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays
from scipy import sparse
from scipy.stats import norm
from sklearn import metrics

from gbfs import GBFSClassifier, GBFSRegressor, bin_table
from gbfs.core.boosting import Boosting
from gbfs.core.elementary import exp_negative, log
from gbfs.core.growth import Grower
from gbfs.core.prices import Costs, charge, open_accounts
from gbfs.core.scouting import Scout
from gbfs.model.metrics import METRICS
from gbfs.model.tasks import CLASSIFICATION


@st.composite
def fits(draw, **fixed):
    """An unfitted model and a table with gaps, ties and mostly zero columns."""
    random = np.random.default_rng(draw(st.integers(0, 10_000)))
    n_rows, n_columns = draw(st.sampled_from([30, 200, 17_000])), draw(st.sampled_from([4, 90]))
    X = random.normal(size=(n_rows, n_columns)).round(draw(st.sampled_from([0, 3])))
    X *= random.random(X.shape) < random.choice([0.1, 1, 1], n_columns)
    y = X[:, :4] @ random.normal(size=4) + X[:, 0] * X[:, 1] + random.standard_t(2, n_rows)
    X[random.random(X.shape) < draw(st.sampled_from([0, 0.05]))] = np.nan
    n_classes, rate = draw(st.sampled_from([0, 2, 4])), draw(st.sampled_from([0.1, 1.0]))
    model = (GBFSClassifier if n_classes else GBFSRegressor)(
        mu=draw(st.sampled_from([0, 1, 4])),
        lam=draw(st.sampled_from([0, 2])),
        epsilon=rate * draw(st.sampled_from([1, 2.5, np.inf])),
        bags={b: random.choice(n_columns, 3) for b in range(draw(st.sampled_from([0, 3, 40])))},
        member_share=draw(st.sampled_from([0, 0.7])),
        learning_rate=rate,
        n_estimators=8,
        max_depth=draw(st.sampled_from([1, 3, 5, 8])),
        max_bins=draw(st.sampled_from([2, 63, 255])),
        slopes=draw(st.booleans()),
        min_split_gain=draw(st.sampled_from([0, 1.5])),
        step=draw(st.sampled_from(["newton", "gradient"])),
    ).set_params(**fixed)
    return model, X, y.argsort().argsort() * n_classes // n_rows if n_classes else y


@given(fits())
def test_the_objective_recomputed_from_the_trees_is_the_history_s_and_never_rises(fit):
    model, X, y = fit
    history, rate = model.fit(X, y).history_, model.learning_rate
    if isinstance(model, GBFSRegressor):
        stages = [np.full(len(y), y.mean()), *model.staged_predict(X)]
        losses = [-norm.logpdf(y, stage, np.sqrt(np.mean((y - stage) ** 2))).sum() for stage in stages]
    else:
        stages = [np.tile(np.bincount(y) / len(y), (len(y), 1)), *model.staged_predict_proba(X)]
        losses = [-np.log(stage[np.arange(len(y)), y]).sum() for stage in stages]
    bagged = {f"x{member}" for members in model.bags.values() for member in members}
    splits = model.nodes_.dropna(subset="feature")
    objective = []
    for n_trees, loss in enumerate(losses):
        so_far = splits[splits["iteration"] <= n_trees]
        features, bags = (
            np.minimum(rate * so_far.groupby(account)["iteration"].nunique(), model.epsilon)
            for account in ("feature", "bag")
        )
        paid = (features * np.where(features.index.isin(bagged), model.member_share, 1)).sum()
        paid += (1 - model.member_share) * bags.sum()
        objective.append(loss + model.lam * rate * n_trees + model.mu * paid)
    np.testing.assert_allclose(history["objective"], objective, rtol=1e-7, atol=1e-6)
    assert (np.diff(objective) <= 1e-6).all()


@given(fits(search="exhaustive", find_pairs=False))
def test_scouting_gives_the_trees_that_summing_every_column_gives(fit):
    model, X, y = fit
    problem, record = model.problem(X, y), model.fit(X, y).record_
    loss, prices = problem.new_loss(), record.open_accounts()
    grower = Grower(problem.binned.table, loss, prices, problem.settings)
    grower.work_on(problem.features)
    for tree in record.trees:
        full = grower.grow()
        if slope := grower.better_slope(full):
            grower.follow(full := slope)
        for field in ("feature", "bag", "cut", "missing_left", "rows", "sloped"):
            np.testing.assert_array_equal(tree.nodes[field], full.nodes[field])
        if not np.array_equal(tree.values, full.values):
            break  # its leaves were halved, and the scores after that agree only to rounding
        charge(prices, tree.nodes)
        loss.add(grower.leaves, tree.values)


@given(fits(max_bins=63))
def test_a_sparse_matrix_gives_the_model_of_its_dense_twin(fit):
    model, X, y = fit
    X = X.round() if len(X) > 1000 else X  # a tall dense column with many values is binned from a sample
    dense = model.fit(X, y, eval_set=(X, y)).history_
    predictions = model.predict(X)
    matrix = sparse.csr_array(X)
    np.testing.assert_array_equal(model.fit(matrix, y, eval_set=(matrix, y)).history_, dense)
    np.testing.assert_array_equal(model.predict(matrix), predictions)
    np.testing.assert_allclose(dense["valid_loss"], dense["train_loss"], atol=1e-9)


@given(
    arrays.arrays(np.float64, st.integers(1, 300), elements=st.floats() | st.integers(-3, 3).map(float)),
    st.integers(2, 255),
)
def test_bins_keep_the_order_and_merge_values_only_when_they_must(values, max_bins):
    binned = bin_table(values[:, None], max_bins)
    codes, n_bins, present = binned.table.codes[0], binned.table.columns["bins"][0], ~np.isnan(values)
    assert n_bins <= max_bins
    assert (codes[~present] == n_bins).all()
    np.testing.assert_array_equal(
        codes[present], np.searchsorted(binned.coding.bins.edges_of(0), values[present])
    )
    if (distinct := len(np.unique(values[present]))) <= max_bins:
        assert len(np.unique(codes[present])) == distinct


@given(st.floats(-150, 0), st.floats(1, 1e6))
def test_our_exp_and_log_agree_with_numpy_s(negative, positive):
    assert exp_negative(negative) == pytest.approx(np.exp(negative), rel=1e-12, abs=0)
    assert log(positive) == pytest.approx(np.log(positive), rel=1e-12)


def score(name, y, prediction, **more):
    return METRICS[name].score(y, pd.DataFrame(prediction), **more)


@given(st.integers(0, 1000), st.sampled_from([2, 4]), st.booleans())
def test_our_scores_agree_with_scikit_learn_s(seed, n_classes, weighted):
    random = np.random.default_rng(seed)
    y = np.append(
        range(n_classes), random.choice(n_classes, 60 - n_classes, p=random.dirichlet([1] * n_classes))
    )
    weights = (
        random.lognormal(size=60) * (random.random(60) > 0.1 * (np.arange(60) >= 4)) if weighted else None
    )
    chances = random.dirichlet(np.ones(n_classes), 8)[random.integers(8, size=60)]  # with ties
    truth, ranked = (y, chances[:, 1]) if n_classes == 2 else (np.eye(n_classes)[y], chances)
    for name, arguments in {
        "accuracy": (y, chances.argmax(axis=1)),
        "balanced_accuracy": (y, chances.argmax(axis=1)),
        "roc_auc": (truth, ranked),
        "average_precision": (truth, ranked),
    }.items():
        theirs = getattr(metrics, f"{name}_score")(*arguments, sample_weight=weights)
        assert score(name, y, chances, weights=weights) == pytest.approx(theirs)
    first = metrics.average_precision_score(y == 0, chances[:, 0])
    assert score("average_precision", y, chances, positive=0) == pytest.approx(first)
    assert score("r2", y, chances[:, 0]) == pytest.approx(metrics.r2_score(y, chances[:, 0]))


@pytest.mark.parametrize("scoring", [metric.name for metric in CLASSIFICATION.metrics])
@pytest.mark.parametrize(("cuts", "positive"), [([1], None), ([1], 0), ([-1, 1], None), ([-1, 1], 2)])
def test_the_history_scores_each_stage_as_its_predictions_do(scoring, cuts, positive):
    X = np.random.default_rng(0).normal(size=(200, 3))
    y = np.digitize(X[:, 0] + X[:, 1], cuts)
    model = GBFSClassifier(scoring=scoring, pos_label=positive, n_estimators=5).fit(X, y)
    staged = [score(scoring, y, chances, positive=positive) for chances in model.staged_predict_proba(X)]
    assert model.history_["train_score"].tolist()[1:] == pytest.approx(staged)


@given(
    st.integers(0, 1000),
    st.sampled_from([2, 8, 9, 64, 65, 255]),
    st.sampled_from([np.ascontiguousarray, np.asfortranarray, np.float32, sparse.csr_array]),
)
def test_a_code_counts_the_edges_below_its_value_and_the_ranges_are_exact(seed, max_bins, stored):
    random = np.random.default_rng(seed)
    X = np.float32(5 + random.normal(size=(random.choice([3, 700, 9000]), 4))).astype(float)
    X[:, 1] *= random.random(len(X)) < 0.1
    X[:, 2] = np.where(random.random(len(X)) < 0.3, random.choice([np.nan, np.inf, -np.inf], len(X)), X[:, 2])
    X[:, 3] = np.nan
    binned = bin_table(stored(X), max_bins)
    codes = binned.coding.encode(X, 1).codes
    for j, values in enumerate(X.T):
        edges = binned.coding.bins.edges_of(j)
        np.testing.assert_array_equal(
            codes[j], np.where(np.isnan(values), len(edges) + 1, edges.searchsorted(values))
        )
    np.testing.assert_array_equal(binned.table.ranges().T, [np.fmin.reduce(X), np.fmax.reduce(X)])


@given(fits(n_estimators=40))
def test_rounds_that_run_ahead_are_those_that_keep_in_step(fit):
    model, X, y = fit
    problem, record = model.problem(X[:2000], y[:2000]), model.fit(X[:2000], y[:2000]).record_

    def rounds(in_step):
        loss = problem.new_loss()
        job = problem.binned.table, problem.features, loss, record.open_accounts(), problem.settings
        trees = Boosting(*job, in_step=in_step)
        told = [
            (tree.nodes.tobytes(), tree.values.tolist(), tree.gain, loss.mean, loss.score) for tree in trees
        ]
        return told, trees.stop_reason, loss.scores.tolist()

    assert rounds(in_step=False) == rounds(in_step=True)


@given(st.integers(0, 1000), st.sampled_from([0, 2, 5]), st.sampled_from([0.5, 3.0, 8.0]))
def test_a_scout_that_skips_hopeless_nodes_misses_no_near_miss(seed, n_classes, price):
    random = np.random.default_rng(seed)
    X = random.normal(size=(40, 150))
    y = X[:, 0] + np.abs(X[:, 1]) + random.normal(size=40)
    model = (GBFSClassifier if n_classes else GBFSRegressor)(mu=0, min_split_gain=0, slopes=False)
    problem = model.problem(X, y.argsort().argsort() * n_classes // 40 if n_classes else y)
    table, loss, features = problem.binned.table, problem.new_loss(), np.arange(150)
    grower = Grower(table, loss, open_accounts(Costs.alone(np.ones(150)), 0.0, 1), problem.settings)
    grower.work_on(features[:3])
    for _ in range(4):
        tree = grower.grow()
        job = features, np.full(150, price), loss.gradients, tree.nodes, grower.leaves
        every, some = (
            Scout(table, loss, problem.settings).survey(*job, from_closeness=least).closeness
            for least in (0, 0.6)
        )
        np.testing.assert_array_equal(np.maximum(every, 0.6), np.maximum(some, 0.6))
        loss.add(grower.leaves, 10 * tree.values)
