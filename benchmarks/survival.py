"""Survival: concordance beside scikit-survival, speed beside XGBoost, and what chance gets in.

python -m benchmarks.survival --data DIR [--only accuracy|speed|chance] [--tables N]
"""

import argparse
import time
import warnings
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.model_selection import StratifiedKFold, StratifiedShuffleSplit
from sklearn.preprocessing import StandardScaler

from benchmarks.timing import print_heading, print_row, rounded
from gbfs import GBFSSurvival
from gbfs.core.concordance import ComparablePairs
from gbfs.model.discovery import WELL_SUPPORTED, iter_p_values, q_of_features
from gbfs.model.tasks import SURVIVAL

REAL, FRESH_ROWS, TRUE = ("gbsg2", "breast_gse7390"), 3000, 5
PLANTED = {
    "straight, 300 × 200": {"rows": 300, "columns": 200},
    "curved, 800 × 50": {"rows": 800, "columns": 50, "curved": True},
    "90% censored, 800 × 100": {"rows": 800, "columns": 100, "events": 0.1},
    "wide, 150 × 1,000": {"rows": 150, "columns": 1000},
    "six tied times, 500 × 50": {"rows": 500, "columns": 50, "visits": 6},
}
SHAPES = (500, 30), (200, 20_000), (5000, 2000), (50_000, 100), (500_000, 20)
NULLS = {
    "60% events, 300 × 200": {"rows": 300, "columns": 200},
    "10% events, 300 × 200": {"rows": 300, "columns": 200, "events": 0.1},
    "10 events, 100 × 1,000": {"rows": 100, "columns": 1000, "events": 0.1},
    "2% events, 2,000 × 50": {"rows": 2000, "columns": 50, "events": 0.02},
    "10% events, columns decide who is censored": {"rows": 300, "columns": 50, "events": 0.1, "leaving": 1},
    "10% events, three tied times": {"rows": 300, "columns": 200, "events": 0.1, "visits": 3},
}


def planted(random, rows, columns, events=0.6, effect=0.6, curved=False, visits=0, leaving=0):
    """The first five columns move the hazard, and with `leaving` the last two move the censoring."""
    X = random.standard_normal((rows, columns), np.float32)
    a, b, c, d, e = X[:, :TRUE].T
    risk = a + 2 * (b > 0.5) + c**2 / 1.4 + 2 * (d > 0) * np.tanh(e) if curved else a - b + c - d + e
    due = random.exponential(size=rows) / np.exp(effect * risk)
    lost = random.exponential(size=rows) * np.exp(leaving * (X[:, -1] + X[:, -2]))
    lost *= np.quantile(due / lost, events)
    times = np.minimum(due, lost)
    if visits:
        times = pd.qcut(times, visits, labels=False)
    return pd.DataFrame(X).add_prefix("x"), structured(times, due <= lost)


def structured(times, events):
    return np.rec.fromarrays([np.asarray(events, bool), np.asarray(times, float)], names="event,time")


def real(folder, name):
    table = pd.read_parquet(folder / "sets" / f"{name}.parquet")
    y = structured(table.pop("time"), table.pop("event"))
    return table, y


def concordance(y, risks):
    return ComparablePairs(SURVIVAL.packed(y)).concordance(risks)


def gbfs(X, y, X_test, **parameters):
    model = GBFSSurvival(n_jobs=1, **parameters).fit(X, y)
    return model.predict(X_test), len(model.selected_)


def encoded(X, X_test):
    """Standardised, with a column for each level of a category; and the feature that each comes from."""
    both = pd.get_dummies(pd.concat([X, X_test]), prefix_sep="=", drop_first=True, dtype=float)
    scaler = StandardScaler().fit(both[: len(X)])
    return *np.split(scaler.transform(both), [len(X)]), both.columns.str.split("=").str[0]


def coxnet(X, y, X_test):
    """At the penalty with the best cross-validated concordance, as scikit-survival's guide chooses it."""
    from sksurv.linear_model import CoxnetSurvivalAnalysis

    X, X_test, sources = encoded(X, X_test)
    whole = CoxnetSurvivalAnalysis(alpha_min_ratio=0.03, n_alphas=40).fit(X, y)
    scores = np.zeros(len(whole.alphas_))
    for train, test in StratifiedKFold(5, shuffle=True, random_state=0).split(X, y["event"]):
        fold = CoxnetSurvivalAnalysis(alphas=whole.alphas_).fit(X[train], y[train])
        scores += [concordance(y[test], fold.predict(X[test], alpha)) for alpha in whole.alphas_]
    best = whole.coef_[:, scores.argmax()]
    return X_test @ best, sources[best != 0].nunique()


def boosting(X, y, X_test):
    from sksurv.ensemble import GradientBoostingSurvivalAnalysis

    X, X_test, sources = encoded(X, X_test)
    model = GradientBoostingSurvivalAnalysis(random_state=0).fit(X, y)
    return model.predict(X_test), sources[model.feature_importances_ > 0].nunique()


METHODS = {
    "Coxnet": coxnet,
    "gradient boosting": boosting,
    'mu="best"': partial(gbfs, mu="best"),
    'mu="auto"': gbfs,
}


def splits(folder, name, count):
    """Training and test rows: a quarter of a real set is held out, and a planted one has fresh rows."""
    if name in REAL:
        X, y = real(folder, name)
        for train, test in StratifiedShuffleSplit(4 * count, test_size=0.25, random_state=1).split(
            X, y["event"]
        ):
            yield X.iloc[train], y[train], X.iloc[test], y[test]
        return
    for seed in range(count):
        rows = PLANTED[name]["rows"]
        X, y = planted(np.random.default_rng([1, seed]), **PLANTED[name] | {"rows": rows + FRESH_ROWS})
        yield X[:rows], y[:rows], X[rows:], y[rows:]


def accuracy(folder, count):
    print_heading("concordance (features)", *METHODS, '"best" less the better rival')
    means = []
    for name in (*REAL, *PLANTED):
        found = []
        for X, y, X_test, y_test in splits(folder, name, count or 5):
            fits = [method(X, y, X_test) for method in METHODS.values()]
            found.append([(concordance(y_test, risks), size) for risks, size in fits])
        scores, sizes = np.mean(found, axis=0).T
        means.append([*scores, *sizes, scores[2] - scores[:2].max()])
        _print_scores(name, means[-1])
    _print_scores("mean", np.mean(means, axis=0))


def _print_scores(name, row):
    cells = (f"{score:.3f} ({size:.0f})" for score, size in np.reshape(row[:-1], (2, -1)).T)
    print_row(name, *cells, f"{row[-1]:+.3f}")


def xgboost_cox(X, y):
    import xgboost

    settings = {"objective": "survival:cox", "max_depth": 4, "max_bin": 63, "eta": 0.1, "nthread": 1}
    rows = xgboost.QuantileDMatrix(X, SURVIVAL.packed(y), max_bin=63, enable_categorical=True, nthread=1)
    xgboost.train(settings, rows, 200)


def processor_time(fit, *arguments):
    times = []
    while sum(times) < 1 and len(times) < 7:
        start = time.process_time()
        fit(*arguments)
        times.append(time.process_time() - start)
    return min(times)


def speed(folder, _):
    """On one thread. With trees only, GBFS grows as many as XGBoost does, and as deep."""
    trees = {"lam": 0, "slopes": False, "min_split_gain": 0, "n_estimators": 200, "max_depth": 4}
    ours = GBFSSurvival(n_jobs=1, **trees), GBFSSurvival(n_jobs=1)
    print_heading("table", "XGBoost", "200 trees", "default fit")
    for name in (*REAL, *SHAPES):
        if name in REAL:
            X, y = real(folder, name)
            X = X.astype(dict.fromkeys(X.select_dtypes(exclude="number"), "category"))
        else:
            X, y = planted(np.random.default_rng(0), *name, effect=1, curved=True)
            X, name = X.to_numpy(), "{:,} × {:,}".format(*name)
        ours[0].fit(X[:100], y[:100])  # compiles
        theirs = processor_time(xgboost_cox, X, y)
        ratios = (theirs / processor_time(model.fit, X, y) for model in ours)
        print_row(name, f"{rounded(theirs)} s", *(f"{rounded(ratio)}×" for ratio in ratios))


def well_supported(X, y):
    problem = GBFSSurvival(n_jobs=1).problem(X, y)
    steps = iter_p_values(problem)
    try:
        while True:
            next(steps)
    except StopIteration as end:
        return np.flatnonzero(q_of_features(end.value, problem.features) <= WELL_SUPPORTED)


def chance(_, count):
    """How often anything is selected where nothing matters; then q's false share where five columns do."""
    print_heading("tables", 'mu="auto"', 'mu="best"', "q ≤ 0.1", "false share at q ≤ 0.1", "true finds of 5")
    for name, shape in NULLS.items():
        random, found = np.random.default_rng(0), []
        for _ in range(count or 100):
            X, y = planted(random, **shape, effect=0)
            anything = [gbfs(X, y, X, mu=mu)[1] > 0 for mu in ("auto", "best")]
            listed = well_supported(*planted(random, **shape, effect=0.8))
            false = np.sum(listed >= TRUE)
            found.append(
                [*anything, len(well_supported(X, y)) > 0, false / max(len(listed), 1), len(listed) - false]
            )
        *shares, true = np.mean(found, axis=0)
        print_row(name, *(f"{share:.0%}" for share in shares), f"{true:.1f}")


def main():
    parts = {part.__name__: part for part in (accuracy, speed, chance)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the folder that holds sets/")
    parser.add_argument("--only", choices=parts)
    parser.add_argument("--tables", type=int, help="of each planted kind: 5 for accuracy, 100 for chance")
    args = parser.parse_args()
    warnings.filterwarnings("ignore", module="sksurv")
    for name, part in parts.items():
        if args.only in (None, name):
            part(args.data, args.tables)
            print()


if __name__ == "__main__":
    main()
