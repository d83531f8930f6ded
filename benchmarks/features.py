"""Time each kind of fit, each study and each command, on tables of your choice.

python -m benchmarks.features (--table FILE TARGET ... | --data DIR) [--only WORD ...] [--most-seconds 25]
"""

import argparse
import json
import multiprocessing
import subprocess
import sys
import tempfile
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd
import psutil

from benchmarks.timing import print_heading, print_row, rounded, timed
from gbfs import GBFSSurvival, load_model, studies
from gbfs.bags import BagSet
from gbfs.data import Choices, load_dataset
from gbfs.studies.fit import Model, Recipe, fit
from gbfs.studies.verdict import whole_verdict

SETS = ["heart_cleveland", "leukemia_symbols", "adult"]  # small, wide and tall
K = N_BAGS = 5


@dataclass(frozen=True)
class Case:
    """A table with the app's defaults, and what the features start from."""

    file: Path
    target: str
    fitted: Recipe
    model: Model
    bags: BagSet
    X: pd.DataFrame  # the training rows
    y: pd.Series

    @classmethod
    def of(cls, file, target):
        recipe = Recipe(dataset := load_dataset(file, Choices(target)))
        X, y = dataset.X.iloc[dataset.train], dataset.y.iloc[dataset.train]
        bags = BagSet({f"bag {k}": tuple(X.columns[k::N_BAGS]) for k in range(min(N_BAGS, X.shape[1]))})
        return cls(Path(file), target, recipe, fit(recipe), bags, X, y)

    @property
    def recipe(self):
        """A new one each time, so that no run finds the bins of the last."""
        return Recipe(replace(self.fitted.dataset))

    @property
    def bagged(self):
        return replace(self.recipe, bags=self.bags)

    def fit(self, given=(), **parameters):
        return self.fitted.new_model().set_params(**parameters).fit(self.X, self.y, **dict(given))

    def save_and_load(self):
        with tempfile.TemporaryDirectory() as folder:
            self.model.save(path := Path(folder) / "model.json")
            load_model(path)

    def fit_survival(self):
        """To times that go with the target, a third of them censored."""
        random = np.random.default_rng(0)
        times = random.exponential(1 + 3 * self.y.astype("category").cat.codes.rank(pct=True))
        y = pd.DataFrame({"time": times, "event": random.random(len(times)) < 2 / 3}, self.X.index)
        return GBFSSurvival().fit(self.X, y)

    def command(self, *words):
        run_gbfs(*words, self.file, "--target", self.target)

    def with_bag_file(self, *words):
        with tempfile.TemporaryDirectory() as folder:
            (path := Path(folder) / "bags.json").write_text(json.dumps(dict(self.bags.members)))
            self.command(*words, f"--bags={path}")

    def predict_file(self):
        with tempfile.TemporaryDirectory() as folder:
            self.model.save(path := Path(folder) / "model.json")
            run_gbfs("predict", path, self.file, "--output", path.with_suffix(".csv"))


def run_gbfs(*words):
    subprocess.run([sys.executable, "-m", "gbfs", *words], capture_output=True, check=True)


FEATURES = {
    "load_dataset": lambda c: load_dataset(c.file, Choices(c.target)),
    "fit": lambda c: c.fit(),
    f"fit, best {K}": lambda c: c.fit(max_features=K),
    "fit, at the recommended price": lambda c: c.fit(mu="best"),
    "fit, with a covariate": lambda c: c.fit(adjust_for=[c.X.columns[0]]),
    "fit, best 2 bags": lambda c: c.fit(max_bags=2, **c.bags.parameters()),
    "fit, with weights": lambda c: c.fit({"sample_weight": 1 + np.arange(len(c.y)) % 3}),
    "fit, with groups": lambda c: c.fit({"groups": np.arange(len(c.y)) // 3}),
    "fit, with times": lambda c: c.fit({"times": np.arange(len(c.y))}),
    "fit, to survival": Case.fit_survival,
    "contributions": lambda c: c.model.contributions(c.X),
    "save and load": Case.save_and_load,
    "q_values": lambda c: studies.q_values(c.recipe),
    "predict": lambda c: c.model.predict(c.X),
    "the score, beside all features'": lambda c: whole_verdict(c.fitted, c.model),
    "stand_ins": lambda c: studies.stand_ins(c.fitted, c.model),
    "bags_alone": lambda c: studies.bags_alone(c.bagged),
    "shuffle_test": lambda c: studies.shuffle_test(c.bagged),
    "mu_path": lambda c: studies.mu_path(c.recipe),
    "drop_each": lambda c: studies.drop_each(c.recipe),
    "best_set": lambda c: studies.best_set(c.recipe, budget=K),
    "selection_stability": lambda c: studies.selection_stability(c.recipe),
    "final_result": lambda c: studies.final_result(c.recipe),
    "compare": lambda c: studies.compare(c.recipe, n_jobs=-1),
    "permutation_test, 3 shuffles": lambda c: studies.permutation_test(c.recipe, 3),
    "gbfs select": lambda c: c.command("select"),
    "gbfs predict": Case.predict_file,
    "gbfs compare": lambda c: c.command("compare"),
    "gbfs study q-values": lambda c: c.command("study", "q-values"),
    "gbfs study mu-path": lambda c: c.command("study", "mu-path"),
    "gbfs study drop-each": lambda c: c.command("study", "drop-each"),
    "gbfs study best-set": lambda c: c.command("study", "best-set", f"--budget={K}"),
    "gbfs study selection-stability": lambda c: c.command("study", "selection-stability"),
    "gbfs study shuffle-test": lambda c: c.with_bag_file("study", "shuffle-test"),
}


def report(name, case, pipe):
    case.fit(n_estimators=1)  # loads the kernels
    pipe.send("started")
    pipe.send(timed(FEATURES[name], case, patience=0.5)[0])


def time_feature(name, case, limit):
    """In a process of its own, which can be stopped. None if it takes over `limit` seconds."""
    ours, theirs = multiprocessing.Pipe()
    # A plain fork hangs in OpenMP once this process has used it.
    fresh = multiprocessing.get_context("forkserver")
    fresh.set_forkserver_preload(["gbfs.studies"])
    process = fresh.Process(target=report, args=(name, case, theirs))
    process.start()
    theirs.close()
    ours.recv()
    seconds = ours.recv() if ours.poll(limit) else None
    with suppress(psutil.NoSuchProcess):  # what it started would slow the next feature
        for child in psutil.Process(process.pid).children(recursive=True):
            child.kill()
    process.kill()
    return seconds


def parse_options(parser):
    tables = parser.add_mutually_exclusive_group(required=True)
    tables.add_argument(
        "--table", nargs=2, action="append", metavar=("FILE", "TARGET"), help="CSV or Parquet"
    )
    tables.add_argument("--data", type=Path, help=f"the folder that holds sets/: use {', '.join(SETS)}")
    parser.add_argument("--most-seconds", type=float, default=25, help="stop a feature that takes longer")
    options = parser.parse_args()
    files = options.table or [(options.data / "sets" / f"{name}.parquet", "target") for name in SETS]
    return options, [Case.of(*table) for table in files]


def print_times(cases, rows, limit):
    """Each of `rows` is a name, and its seconds on each case."""
    print_heading("seconds", *(f"{case.file.stem}, {len(case.X):,} × {case.X.shape[1]:,}" for case in cases))
    for name, times in rows:
        print_row(name, *(f"over {limit:g}" if seconds is None else rounded(seconds) for seconds in times))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--only", nargs="+", default=[""], metavar="WORD", help="features with it in their name"
    )
    options, cases = parse_options(parser)
    limit = options.most_seconds
    names = [name for name in FEATURES if any(word in name for word in options.only)]
    print_times(cases, ((name, [time_feature(name, case, limit) for case in cases]) for name in names), limit)


if __name__ == "__main__":
    main()
