"""Time every feature, in Python and on the command line, beside a peer on the same table.

python -m benchmarks.features (--table FILE TARGET ... | --data DIR) [--only WORD ...] [--most-seconds 30]
"""

import argparse
import multiprocessing
import subprocess
import sys
import tempfile
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.peers import PEERS, lightgbm_settings
from benchmarks.speed import measure_peer, timed
from benchmarks.tables import Job
from gbfs import GBFSClassifierCV, GBFSRegressorCV, read_table, studies
from gbfs.bags import BagSet, by_correlation, to_json
from gbfs.data import Choices, load_dataset
from gbfs.export.report import html_report
from gbfs.export.result import Result
from gbfs.export.tables import predictions
from gbfs.studies.bags_alone import bags_alone
from gbfs.studies.compare import compare
from gbfs.studies.comparison import Plan
from gbfs.studies.fit import Model, Recipe, fit, training_rows
from gbfs.studies.market import market
from gbfs.studies.shuffled_bags import shuffle_test
from gbfs.studies.stand_ins import stand_ins
from gbfs.studies.verdict import whole_verdict
from gbfs.studies.why_not import why_not

SETS = ["heart_cleveland", "leukemia_symbols", "adult"]  # small, wide and tall
K = N_BAGS = 5

PEER_PROCESS = """
import json, sys, lightgbm, pandas
file, target, settings = sys.argv[1:]
X = (pandas.read_parquet if file.endswith(".parquet") else pandas.read_csv)(file).dropna(subset=target)
y, settings = X.pop(target), json.loads(settings)
X = X.astype(dict.fromkeys(X.select_dtypes(exclude=["number", "bool"]), "category"))
y = y if settings["objective"] == "regression" else pandas.factorize(y)[0]
lightgbm.train(settings, lightgbm.Dataset(X.set_axis(range(X.shape[1]), axis=1), y), 200)
"""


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

    def fit(self, **parameters):
        return self.fitted.new_model().set_params(**parameters).fit(self.X, self.y)

    def job(self):
        """The training rows as the peers take them."""
        numbers = self.X.select_dtypes(["number", "bool"]).columns
        X = self.X.astype({name: np.float32 if name in numbers else "category" for name in self.X})
        for name in X.columns.difference(numbers):
            X[name] = X[name].cat.rename_categories(str)
        X = (
            X.to_numpy()
            if len(numbers) == X.shape[1]
            else X.set_axis(range(X.shape[1]), axis=1).add_prefix("x")
        )
        if self.fitted.dataset.task == "regression":
            y, n_classes = self.y.to_numpy(float), 0
        else:
            y, n_classes = pd.factorize(self.y)[0], self.y.nunique()
        return Job(X, y, X, y, n_classes)


IN_PYTHON = {
    "read_table": lambda c: read_table(c.file),
    "load_dataset": lambda c: load_dataset(c.file, Choices(c.target)),
    "fit": lambda c: c.fit(),
    "fit, exhaustive": lambda c: c.fit(search="exhaustive"),
    "fit, bags": lambda c: c.fit(**c.bags.parameters()),
    f"fit, best {K}": lambda c: c.fit(max_features=K),
    "fit, CV estimator": lambda c: (
        GBFSRegressorCV if c.fitted.dataset.task == "regression" else GBFSClassifierCV
    )().fit(c.X, c.y),
    "predict, one row": lambda c: c.model.predict(c.X[:1]),
    "predict, all rows": lambda c: c.model.predict(c.X),
    "transform": lambda c: c.model.transform(c.X),
    "history_, admissions_, nodes_": lambda c: (c.model.history_, c.model.admissions_, c.model.nodes_),
    "by_correlation": lambda c: by_correlation(c.X, N_BAGS),
    "whole_verdict": lambda c: whole_verdict(c.fitted, c.model),
    "market": lambda c: list(market(c.model, *training_rows(c.fitted))),
    "stand_ins": lambda c: stand_ins(c.fitted, c.model),
    "why_not": lambda c: why_not(c.fitted, c.model, c.X.columns[c.model.feature_importances_.argmin()]),
    "bags_alone": lambda c: bags_alone(c.bagged),
    "shuffle_test": lambda c: shuffle_test(c.bagged),
    "mu_path": lambda c: studies.mu_path(c.recipe),
    "drop_each": lambda c: studies.drop_each(c.recipe),
    "best_set": lambda c: studies.best_set(c.recipe, budget=K),
    "selection_stability": lambda c: studies.selection_stability(c.recipe),
    "final_result": lambda c: studies.final_result(c.recipe),
    "compare": lambda c: compare(Plan.of(c.recipe), n_jobs=-1),
    "html_report": lambda c: html_report(Result.of(c.fitted, c.model)),
    "predictions": lambda c: predictions(Result.of(c.fitted, c.model)),
}
COMMANDS = {
    "gbfs --help": "--help",
    "gbfs select": "select FILE",
    "gbfs select --max-features": f"select FILE --max-features {K}",
    "gbfs select --bags": "select FILE --bags bags.json",
    "gbfs select --report": "select FILE --report report.html",
    "gbfs compare": "compare FILE",
}


def report(name, case, pipe):
    case.fit(n_estimators=1)  # loads the kernels
    pipe.send("started")
    pipe.send(timed(IN_PYTHON[name], case, patience=0.5)[0])


def time_in_python(name, case, limit):
    """In a process of its own, which can be stopped. None if it takes over `limit` seconds."""
    ours, theirs = multiprocessing.Pipe()
    process = multiprocessing.Process(target=report, args=(name, case, theirs))
    process.start()
    theirs.close()
    ours.recv()
    seconds = ours.recv() if ours.poll(limit) else None
    process.kill()
    return seconds


def time_process(arguments, limit):
    def run():
        subprocess.run([sys.executable, *arguments], stdout=subprocess.PIPE, check=True, timeout=limit)

    try:
        return timed(run, patience=2)[0]
    except subprocess.TimeoutExpired:
        return None


def time_command(name, case, limit):
    with tempfile.TemporaryDirectory() as folder:
        bags, page = Path(folder, "bags.json"), Path(folder, "report.html")
        bags.write_bytes(to_json(case.bags))
        filled = {"FILE": [case.file, "--target", case.target], bags.name: [bags], page.name: [page]}
        words = [part for word in COMMANDS[name].split() for part in filled.get(word, [word])]
        return time_process(["-m", "gbfs", *words], limit)


def peer_of(name):
    if name in COMMANDS:
        return "pandas and LightGBM in a new process"
    return "pandas" if name in ("read_table", "load_dataset") else "the fastest peer's fit"


def time_peer(peer, case):
    if peer == "pandas":
        return timed(pd.read_parquet if case.file.suffix == ".parquet" else pd.read_csv, case.file)[0]
    job = case.job()
    if peer == peer_of("gbfs select"):
        settings = pd.Series(lightgbm_settings(job, 0)).to_json()
        return time_process(["-c", PEER_PROCESS, case.file, case.target, settings], None)
    times = []
    for library in PEERS:
        if result := measure_peer(library, job, case.model.mu_, min(times) + 0.5 if times else None, 0.5):
            times.append(result[0])
    return min(times)


def parse_options(parser):
    tables = parser.add_mutually_exclusive_group(required=True)
    tables.add_argument(
        "--table", nargs=2, action="append", metavar=("FILE", "TARGET"), help="CSV or Parquet"
    )
    tables.add_argument("--data", type=Path, help=f"the folder that holds sets/: use {', '.join(SETS)}")
    parser.add_argument("--most-seconds", type=float, default=30, help="stop a feature that takes longer")
    options = parser.parse_args()
    files = options.table or [(options.data / "sets" / f"{name}.parquet", "target") for name in SETS]
    return options, [Case.of(*table) for table in files]


def print_row(*cells):
    print("|", " | ".join(cells), "|", flush=True)


def print_heading(cases):
    print_row("", *(f"{case.file.stem}, {len(case.X):,} × {case.X.shape[1]:,}" for case in cases))
    print_row(*["---"] * (1 + len(cases)))


def print_peer(peer, yardsticks):
    print_row(f"**{peer}**", *(f"{_rounded(seconds)} s" for seconds in yardsticks))


def print_times(name, times, yardsticks, limit):
    cells = (
        f"over {limit:g} s" if ours is None else f"{_rounded(ours)} s, {_rounded(ours / theirs)}×"
        for ours, theirs in zip(times, yardsticks, strict=True)
    )
    print_row(name, *cells)


def _rounded(value):
    return f"{float(f'{value:.2g}'):g}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--only", nargs="+", default=[""], metavar="WORD", help="features with it in their name"
    )
    options, cases = parse_options(parser)
    names = [name for name in IN_PYTHON | COMMANDS if any(word in name for word in options.only)]
    print_heading(cases)
    for peer in dict.fromkeys(map(peer_of, names)):
        yardsticks = [time_peer(peer, case) for case in cases]
        print_peer(peer, yardsticks)
        for name in (name for name in names if peer_of(name) == peer):
            timer = time_command if name in COMMANDS else time_in_python
            times = [timer(name, case, options.most_seconds) for case in cases]
            print_times(name, times, yardsticks, options.most_seconds)


if __name__ == "__main__":
    main()
