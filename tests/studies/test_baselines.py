from collections import Counter
from contextlib import ExitStack
from itertools import islice
from math import log

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from scipy.optimize import nnls
from sklearn.datasets import load_breast_cancer
from sklearn.linear_model import ElasticNetCV, Lars, Lasso
from sklearn.preprocessing import scale
from threadpoolctl import threadpool_info, threadpool_limits

from gbfs.bags import BagSet
from gbfs.studies.baselines import encoding, hsic
from gbfs.studies.baselines.blas import one_blas_thread
from gbfs.studies.baselines.encoding import Encoder, encode
from gbfs.studies.baselines.group_lasso import group_lasso
from gbfs.studies.baselines.lars import lars, least_angles
from gbfs.studies.baselines.linear import capped_l1_model, elastic_net, l1, l1_model
from gbfs.studies.baselines.mrmr import by_rank, mrmr_order
from gbfs.studies.baselines.training import Training, penalties

seeds = st.integers(0, 10_000)


def linear_case(seed, logistic):
    random = np.random.default_rng(seed)
    X = random.normal(size=(200, 60))
    signal = X[:, :3] @ [2, -1, 0.5] + 1 + random.logistic(size=200)
    return X, (signal > 0).astype(float) if logistic else signal


def choices(method, training):
    return (step for step in method(training) if step is not None)


def chosen(method, training):
    steps = islice(choices(method, training), len(training.ks))
    return [[training.recipe.columns[j] for j in step] for step in steps]


@given(seeds, st.booleans(), st.floats(0.02, 0.5))
def test_the_l1_model_meets_the_conditions_of_its_minimum(seed, logistic, lam):
    X, y = linear_case(seed, logistic)
    model = l1_model(X, y, lam, logistic=logistic)
    residual, used = y - model.predict(X), model.weights != 0
    pull = X.T @ residual / len(y)
    assert abs(residual.mean()) < lam / 20
    assert np.abs(pull).max() < 1.05 * lam
    assert pull[used] == pytest.approx(lam * np.sign(model.weights[used]), rel=0.05)


def test_the_l1_model_of_a_number_is_the_lasso():
    X, y = linear_case(0, logistic=False)
    assert l1_model(X, y, 0.05, logistic=False).weights == pytest.approx(
        Lasso(0.05).fit(X, y).coef_, abs=1e-3
    )


@pytest.mark.parametrize("logistic", [True, False])
def test_a_weight_past_epsilon_is_not_shrunk(logistic):
    X, y = linear_case(0, logistic)
    lam, epsilon = (0.08 if logistic else 0.35), 0.1
    plain, capped = (
        l1_model(X, y, lam, logistic=logistic),
        capped_l1_model(X, y, lam, epsilon, logistic=logistic),
    )
    pull, past = X.T @ (y - capped.predict(X)) / len(y), np.abs(capped.weights) > epsilon
    assert past[:2].all()
    assert np.abs(pull[past]).max() < lam / 50
    assert np.abs(pull).max() < 1.05 * lam
    assert capped.weights[0] > plain.weights[0] + 0.2


def test_a_logistic_model_refuses_other_labels():
    with pytest.raises(ValueError, match="0 and 1"):
        l1_model(np.eye(3), [1, 2, 2], 0.1)


def test_lars_takes_features_in_scikit_learns_order(recipe_of):
    training = Training(recipe_of(*linear_case(1, False), "regression"), [8])
    expected = Lars(n_nonzero_coefs=8).fit(training.encoded.matrix, training.y).active_
    assert chosen(lars, training) == [[str(j) for j in expected]]


def test_lars_keeps_to_its_path_among_correlated_columns_and_ends_at_least_squares():
    X, y = load_breast_cancer(return_X_y=True)
    X, y = scale(np.column_stack([X, X[:, 27]])), y - y.mean()
    taken = []
    for stretch in least_angles(X, y):
        taken.append(stretch.column)
        pulls = np.abs(X.T @ (y - X @ stretch.weights_at(stretch.end))) / len(y)
        assert pulls[taken] == pytest.approx(stretch.end, abs=1e-8) and pulls.max() < stretch.end + 1e-8
    assert len(taken) == 30 and stretch.end == 0


@pytest.mark.parametrize(("method", "share"), [(l1, 1), (elastic_net, 0.5)])
def test_a_penalised_models_own_size_is_scikit_learns_on_the_same_folds(recipe_of, method, share):
    training = Training(recipe_of(*linear_case(0, False), "regression"), [2])
    X, lams = training.encoded.matrix, penalties(np.abs(training.covariances).max())
    expected = ElasticNetCV(l1_ratio=share, alphas=lams / share, cv=training.folds).fit(X, training.y)
    *_, own = choices(method, training)
    assert set(own.positions) == set(np.flatnonzero(expected.coef_)) > {0, 1}
    theirs = training.prediction(expected.predict(X))
    assert own.predict(training.X).to_numpy() == pytest.approx(theirs.to_numpy(), abs=0.01)


def test_the_logistic_elastic_net_keeps_both_of_two_near_copies_where_l1_keeps_one(recipe_of):
    X, y = linear_case(0, True)
    X[:, 9] = X[:, 0] + 0.05 * X[:, 9]
    training = Training(recipe_of(X[:, :10], y > 0), [2])
    assert set(chosen(elastic_net, training)[0]) == {"0", "9"} != set(chosen(l1, training)[0])


def plain_information(a, b):
    n, of_a, of_b = len(a), Counter(a), Counter(b)
    return sum(
        c / n * log(c * n / (of_a[u] * of_b[v])) for (u, v), c in Counter(zip(a, b, strict=True)).items()
    )


@given(seeds, st.integers(2, 6))
def test_each_step_of_mrmr_is_the_best_by_a_plain_version(seed, levels):
    random = np.random.default_rng(seed)
    codes = random.integers(levels, size=(8, 60), dtype=np.uint8)
    codes[1, :40] = codes[0, :40]
    target, rows, taken = (codes[0] + codes[2] + random.integers(2, size=60)) % 3, codes.tolist(), []
    for feature in islice(mrmr_order(codes, target), 6):
        merit = {
            j: plain_information(row, target.tolist())
            - sum(plain_information(row, rows[i]) for i in taken) / max(1, len(taken))
            for j, row in enumerate(rows)
            if j not in taken
        }
        assert merit[feature] == pytest.approx(max(merit.values()))
        taken.append(feature)


def test_rare_values_and_gaps_keep_bins_of_their_own():
    rare = np.array([[0.0] * 97 + [1, 1, np.nan], [1.0] * 97 + [0, 0, np.nan]])
    assert [len(set(row)) for row in by_rank(rare, 4)] == [3, 3]


def plain_kernel(kernel, blocks):
    centring = np.eye(blocks.shape[1]) - 1 / blocks.shape[1]
    flat = np.concatenate([(centring @ kernel(rows) @ centring).ravel() for rows in blocks])
    return flat / np.linalg.norm(flat)


@pytest.mark.parametrize("n_blocks", [1, 4])
@pytest.mark.parametrize("is_regression", [False, True])
def test_hsic_lasso_equals_a_plain_version(n_blocks, is_regression):
    random = np.random.default_rng(0)
    values = random.normal(3, 5, size=(10, 80))
    values[9] = random.integers(3, size=80)
    y = np.abs(values[0] - 3) + values[1] / 2 + 3 * (values[9] == 1)
    y = y if is_regression else np.digitize(y, [4, 8])
    blocks = random.permutation(80).reshape(n_blocks, -1)

    def gaussian(x):
        return lambda rows: np.exp(-(np.subtract.outer(x[rows], x[rows]) ** 2) / (2 * x.var()))

    def same(x):
        return lambda rows: np.equal.outer(x[rows], x[rows]) * 1.0

    def same_class(rows):
        return same(y)(rows) / same(y)(rows).sum(axis=1)

    K = np.array([plain_kernel(kernel, blocks) for kernel in [*map(gaussian, values[:9]), same(values[9])]])
    L = plain_kernel(gaussian(y) if is_regression else same_class, blocks)
    kernels = hsic.feature_kernels(values, np.arange(10) == 9, blocks)
    path = list(hsic.weight_path(kernels, hsic.target_kernel(y, is_regression, blocks), 5))
    assert len(path) > 3
    for weights in path[1:]:
        # ½‖L − Kᵀw‖² + lam·Σw over w ≥ 0 is non-negative least squares with a shifted target.
        lam = (K @ (L - K.T @ weights)).max()
        expected = nnls(K.T, L - lam * K.T @ np.linalg.solve(K @ K.T, np.ones(10)))[0]
        assert weights == pytest.approx(expected, abs=1e-4)


@given(st.integers(2, 1_000_000), st.integers(1, 100_000))
def test_hsic_blocks_stay_within_their_memory(n_rows, n_features):
    blocks = hsic.deal_blocks(n_rows, n_features)
    assert n_features * blocks.size * (blocks.shape[1] + 1) // 2 <= hsic.MOST_ENTRIES
    assert len(set(blocks[-1])) == blocks.shape[1]


def test_group_lasso_takes_a_bag_whole_though_bags_overlap(recipe_of):
    X, _ = linear_case(0, False)
    bags = BagSet({"useful": ("0", "1", "2", "3"), "other": ("3", "4", "5")})
    training = Training(recipe_of(X[:, :10], X[:, :3].sum(axis=1) > 0, bags=bags), [3, 4])
    assert [set(names) for names in chosen(group_lasso, training)] == [set("012"), set("0123")]


def test_encoding_is_learned_from_the_training_rows_alone():
    encoder = Encoder(pd.DataFrame({"n": [0, 2, np.nan, 10], "t": list("aabb"), "same": 1}))
    rows = encoder.transform(pd.DataFrame({"n": [np.nan, 2], "t": ["new", "a"], "same": 9}))
    assert encoder.training.owner.tolist() == [0, 0, 1, 1]
    assert encoder.training.matrix.std(axis=0) == pytest.approx(1)
    assert rows[0, 0] == rows[1, 0]
    assert rows[0, 1] > rows[1, 1]
    assert rows[:, 2:].tolist() == [[-1, -1], [1, -1]]


def test_a_sparse_table_stays_sparse_and_means_the_same(monkeypatch):
    values = sparse.random_array((50, 8), density=0.2, rng=0).toarray()
    frame = pd.DataFrame(values)
    encoded = encode(frame.astype(pd.SparseDtype(float, 0)))
    assert encoded.matrix.nnz == np.count_nonzero(values)
    assert encoded.dense() == pytest.approx(encode(frame).matrix)
    monkeypatch.setattr(encoding, "MOST_VALUES", 100)
    with pytest.raises(ValueError, match="in memory"):
        encoded.dense()


def test_blas_gets_its_threads_back_when_the_last_comparison_ends():
    def threads():
        return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}

    with threadpool_limits(2, "blas"):
        usual, first, second = threads(), ExitStack(), ExitStack()
        first.enter_context(one_blas_thread())
        second.enter_context(one_blas_thread())
        first.close()
        assert threads() <= {1}
        second.close()
        assert threads() == usual
