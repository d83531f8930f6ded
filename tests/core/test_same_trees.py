"""The exhaustive search against the plain version."""

import runpy
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, softmax

from gbfs import GBFSClassifier, GBFSRegressor
from gbfs.core.forest import Follower
from gbfs.core.prices import NoiseFloor

plain = runpy.run_path(str(Path(__file__).with_name("plain_gbfs.py")))

BAGS = {"first": [0, 5, 6], "second": [1, 2, 7]}
CASES = {
    "binary": (2, {}),
    "gradient step": (2, {"step": "gradient"}),
    "pays three times": (2, {"epsilon": 0.9}),
    "pays two and a half times": (2, {"epsilon": 0.75}),
    "always pays": (2, {"epsilon": np.inf}),
    "free": (2, {"mu": 0}),
    "bags": (2, {"bags": BAGS, "mu": 5}),
    "bags with a member share": (2, {"bags": BAGS, "member_share": 0.4, "epsilon": 0.6}),
    "weights": (2, {}),
    "three classes": (3, {}),
    "three classes, gradient step": (3, {"step": "gradient"}),
    "regression": (0, {}),
    "regression with bags": (0, {"bags": BAGS}),
    "a floor above cheap features": (
        2,
        {"mu": NoiseFloor(3), "feature_costs": dict(enumerate([0.1, 1.9] * 20))},
    ),
    "groups": (2, {"mu": 1.5}),
    "a mostly zero target": (0, {"mu": 2}),
}


def make_table(n_classes, seed):
    """Numbers, gaps, a mostly zero column, a category, a copy, and more noise than a shortlist holds."""
    random = np.random.default_rng(seed)
    X = pd.DataFrame(random.normal(size=(300, 40)))
    levels = random.integers(5, size=300)
    X[3] *= random.random(300) < 0.12
    signal = 2 * X[0] + 2 * np.abs(X[1]) + X[2] + 4 * np.abs(X[3]) + 2 * np.isin(levels, [1, 3]) + X[39]
    signal += random.standard_t(3, size=300)
    X[2] = X[2].mask(random.random(300) < 0.2)
    X[4], X[5] = pd.Categorical(levels), X[39]
    return X, pd.qcut(signal, n_classes, labels=False) if n_classes else signal


def exact_gradients(scores, target, step):
    weights = np.ones(scores.shape[1]) if target.weights is None else target.weights
    if target.n_classes == 0:
        return weights * (scores - target.values), weights[None]
    chances = expit(scores) if target.n_classes == 2 else softmax(scores, axis=0)
    truth = target.values == np.arange(target.n_classes)[-len(scores) :, None]
    h = weights * chances * (1 - chances)
    return weights * (chances - truth), h if step == "newton" else weights * h.mean(axis=1, keepdims=True)


@pytest.mark.parametrize("slopes", [False, True])
@pytest.mark.parametrize("case", CASES)
def test_the_exhaustive_search_takes_the_plain_version_s_rounds(case, slopes):
    n_classes, settings = CASES[case]
    X, y = make_table(n_classes, seed=list(CASES).index(case))
    weights = np.random.default_rng(0).lognormal(size=len(y)) if case == "weights" else None
    groups = np.argsort(np.argsort(X[0] + X[9])) // 10 if case == "groups" else None
    if case == "a mostly zero target":
        y = (X[20] > 0.7) * np.where(X[21] > 0, 20, 1)
    settings = {
        "mu": 3,
        "lam": 0,
        "slopes": slopes,
        "min_split_gain": 2.5 * slopes,
        "n_estimators": 12 if slopes else 4,
        "max_depth": 3,
        "learning_rate": 0.3,
        "max_bins": 8,
    } | settings
    estimator = GBFSClassifier if n_classes else GBFSRegressor
    model = estimator(search="exhaustive", find_pairs=False, **settings).fit(X, y, weights, groups=groups)
    problem, share = model.problem(X, y, weights), model.member_share
    table, loss = problem.binned.table, problem.new_loss()
    bags = list((model.bags or {}).values())
    own = [share if any(f in bag for bag in bags) else 1 for f in range(X.shape[1])]
    own = list(model.feature_costs.values()) if model.feature_costs else own
    cap, floor = (model.epsilon or 0.3) / 0.3, model.mu * isinstance(model.mu, NoiseFloor)
    prices = plain["PlainPrices"](
        model.mu, cap, own, bags, [1 - share] * len(bags), floor, model.min_split_gain
    )

    kinds = {tree.is_slope for tree in model.record_.trees}
    assert len(model.record_.trees) >= 4
    assert kinds == {False, slopes} or case == "a mostly zero target"
    for tree in model.record_.trees:
        packed, units = loss.gradients.packed.T[: len(loss.scores)], loss.gradients.units
        g, h = (packed >> 32) / units["g_scale"][:, None], (packed & 0xFFFFFFFF) / units["ridge"][:, None]
        np.testing.assert_allclose(
            [g, h], exact_gradients(loss.scores, problem.target, model.step), atol=1e-6
        )
        variance = None if n_classes else np.mean((loss.scores - problem.target.values) ** 2)
        prices.inflation = tree.inflation
        splits, steps = plain["take_round"](table, g, h, prices, 3, 15, variance, slopes)

        nodes = {
            i: tuple(n[["feature", "gain", "price", "rows"]])
            for i, n in enumerate(tree.nodes)
            if n["feature"] >= 0
        }
        assert nodes == {node: pytest.approx(split) for node, split in splits.items()}
        before = loss.scores.copy()
        Follower(table, loss).add(tree)
        np.testing.assert_allclose(loss.scores - before, 0.3 * steps, atol=1e-9)


def test_a_column_s_inflation_is_its_design_effect():
    random, groups = np.random.default_rng(0), np.arange(600) % 40
    X = random.normal(size=(40, 5))[groups] * [0, 0.5, 1, 2, 9] + random.normal(size=(600, 5))
    y = random.normal(size=40)[groups] + 0.5 * random.normal(size=600) > 0
    problem = GBFSClassifier().problem(X, y, groups=groups)
    codes = problem.binned.table.codes - problem.binned.table.codes.mean(axis=1, keepdims=True)
    effects = np.array([max(plain["design_effect"](v, y, groups) for v in (c, c**2)) for c in codes])
    assert effects[-1] > 8
    expected = np.maximum(effects, 1) / max(effects.min(), 1)
    assert problem.dependence.inflation(problem.new_loss()) == pytest.approx(expected, rel=1e-3)
