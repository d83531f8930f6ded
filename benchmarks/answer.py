"""How well `mu="best"` and `max_features` predict on the public sets, beside the lasso and other rivals."""

import argparse
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.optimize import minimize_scalar
from scipy.special import softmax

from benchmarks.answer_rivals import Job, constant, forest, glmnet, lightgbm, losses
from gbfs import GBFSClassifier, GBFSRegressor
from gbfs.validation.splits import make_folds

# The defaults were settled on the first half alone.
HALVES = {
    "first": "colon eyedata lymphoma arcene sonar heart_cleveland spambase ames adult madelon mfeat",
    "second": "leukemia_symbols srbct glioma ionosphere parkinsons pcmac mnist_3v8 thyroid "
    "california_housing kddcup99 ohlsson",
}
QUANTITIES = {"eyedata", "ames", "california_housing", "ohlsson"}
SMALL_WIDE = {"colon", "eyedata", "lymphoma", "arcene", "leukemia_symbols", "srbct", "glioma"}
SIZES = 3, 5, 10
MOST_ROWS, FEWEST_OF_A_CLASS = 6000, 6
TREES_ALONE = {"slopes": False, "min_split_gain": 0, "lam": 2}


def gbfs(job, **parameters):
    kind = GBFSClassifier if job.has_classes else GBFSRegressor
    model = kind(n_jobs=1, **parameters).fit(job.X, job.y, groups=job.groups)
    return (model.predict_proba if job.has_classes else model.predict)(job.X_test), len(model.selected_)


RIVALS = {"lasso": glmnet, "elastic net": partial(glmnet, alpha=0.5), "LightGBM": lightgbm, "forest": forest}
METHODS = {"constant": constant, **RIVALS, "best": partial(gbfs, mu="best")}
for k in SIZES:
    METHODS |= {
        f"lasso {k}": partial(glmnet, most=k),
        f"trees {k}": partial(gbfs, max_features=k, **TREES_ALONE),
        f"GBFS {k}": partial(gbfs, max_features=k),
    }


def folds_of(y, groups, count, seed):
    strata = (
        y if y.dtype.kind == "i" else pd.qcut(pd.Series(y).rank(method="first"), 4, labels=False).to_numpy()
    )
    return make_folds(strata, groups, None, count, seed)


def jobs_of(folder, name):
    """Each split's job and its true answers. A quarter is held out, the more often the smaller the set."""
    table = pd.read_parquet(folder / "sets" / f"{name}.parquet").drop(columns="exposure", errors="ignore")
    table = table.drop_duplicates() if table.shape[1] < 100 else table
    table = table.sample(min(len(table), MOST_ROWS), random_state=0)
    if name not in QUANTITIES:
        table = table[table["target"].map(table["target"].value_counts()) >= FEWEST_OF_A_CLASS]
    y = table.pop("target")
    y = y.to_numpy(float) if name in QUANTITIES else pd.factorize(y, sort=True)[0]
    groups = pd.factorize(table.pop("subject"))[0] if "subject" in table else None
    splits = [fold for seed in (1, 2, 3) for fold in folds_of(y, groups, 4, seed)]
    for train, test in splits[: 12 if len(y) < 400 and name != "arcene" else 8 if len(y) < 400 else 2]:
        own = None if groups is None else pd.factorize(groups[train])[0]
        yield Job(table.iloc[train], y[train], own, folds_of(y[train], own, 5, 0), table.iloc[test]), y[test]


def calibration_slope(y, prediction):
    """The factor on the predictions, or on their logarithms, that fits the held-out rows best."""
    if prediction.ndim == 1:
        return np.polyfit(prediction, y, 1)[0] if np.ptp(prediction) else np.nan
    logs, base = np.log(np.maximum(prediction, 1e-15)), np.log(np.bincount(y) / len(y))

    def loss(slope):
        return losses(y, softmax(base + slope * (logs - base), axis=1)).mean()

    return minimize_scalar(loss, bounds=(0, 4)).x


def measure(folder, name, method, kept):
    """The rivals are slow and do not change, so results are kept in a folder, if one is given."""
    path = kept and kept / f"{name} {method}.json"
    if path and path.exists():
        return pd.read_json(path, typ="series")
    runs = [(y, *METHODS[method](job)) for job, y in jobs_of(folder, name)]
    ys, predictions, sizes = zip(*runs, strict=True)
    y, prediction = np.concatenate(ys), np.concatenate(predictions)
    result = pd.Series(
        {
            "loss": losses(y, prediction).mean(),
            "features": np.mean(sizes),
            "slope": calibration_slope(y, prediction),
        }
    )
    if path:
        result.to_json(path, double_precision=15)
    return result


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, metavar="DIR")
    parser.add_argument("--sets", nargs="+", default=" ".join(HALVES.values()).split())
    parser.add_argument("--methods", nargs="+", default=list(METHODS), choices=METHODS, metavar="NAME")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="keep results here, and reuse them")
    args = parser.parse_args()
    pairs = [
        (name, method)
        for name in args.sets
        for method in dict.fromkeys(["constant", *args.methods])
        if not method.startswith("lasso ") or name in SMALL_WIDE
    ]
    results = pd.DataFrame({pair: measure(args.data, *pair, args.keep) for pair in pairs}).T
    loss, features, slope = (results[part].unstack(sort=False) for part in ("loss", "features", "slope"))
    shares = loss.div(loss.pop("constant"), axis=0)
    parts = {f"{half} half": names.split() for half, names in HALVES.items()} | {"small wide": SMALL_WIDE}
    means = {f"mean, {part}": shares[shares.index.isin(names)].mean() for part, names in parts.items()}
    print("Held-out loss, as a share of the constant model's")
    print(pd.concat([shares, pd.DataFrame(means | {"mean": shares.mean()}).T]).round(3).to_string())
    if {"best", "lasso"} <= set(args.methods):
        table = features[["best", "lasso"]].assign(
            ratio=features["best"] / features["lasso"], slope=slope["best"]
        )
        print(f"\nFeatures, and the calibration slope of best\n{table.round(2).to_string()}")
        wide = table.index.isin([*SMALL_WIDE, "madelon", "mfeat", "pcmac", "mnist_3v8"])
        print(f"Median ratio over 100 columns: {table['ratio'][wide].median():.2f}")
        print(f"Median slope: {table['slope'].median():.2f}")


if __name__ == "__main__":
    main()
