"""The experiments' results as Markdown tables and plots."""

from itertools import product

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.ticker import NullLocator
from PIL import Image

BASELINES = ["L1 logistic", "LARS", "Capped L1", "Random forest", "mRMR", "HSIC Lasso"]
DEFAULT = "GBFS, default"  # "GBFS" alone is the paper's algorithm
OTHERS = ["Boruta", "LightGBM RFE"]
JUDGES = {"score": "boosted trees", "svm": "RBF SVM"}
LOOKS = {
    "GBFS": {"color": "black", "marker": "o", "linewidth": 2.4, "zorder": 5},
    DEFAULT: {"color": "black", "marker": "o", "markerfacecolor": "white", "linestyle": "--", "zorder": 6},
    "L1 logistic": {"color": "#0077bb", "marker": "s"},
    "LARS": {"color": "#33bbee", "marker": "D"},
    "Capped L1": {"color": "#7f74d8", "marker": "P"},
    "Random forest": {"color": "#009e73", "marker": "^"},
    "mRMR": {"color": "#e6a800", "marker": "X"},
    "HSIC Lasso": {"color": "#ee3377", "marker": "*"},
    "Boruta": {"color": "#999933", "marker": "v", "linestyle": ":"},
    "LightGBM RFE": {"color": "#cc3311", "marker": "<", "linestyle": ":"},
}


def report(results, plots):
    """`results` has a table for each experiment that was run."""
    plots.mkdir(parents=True, exist_ok=True)
    if "toy" in results:
        toy = results["toy"]
        chosen = (
            toy["features"].map(lambda names: " + ".join(sorted(names))).groupby(toy["method"], sort=False)
        )
        tally = chosen.agg(lambda sets: ", ".join(f"{s} ({n})" for s, n in sets.value_counts().items()))
        show("The toy case", errors(toy, ["method"]).to_frame("error %").assign(**{"chosen (folds)": tally}))
    if "colon" in results:
        colon(results["colon"], plots)
    if curves := [results[name] for name in ("real_sets", "arcene") if name in results]:
        against_k(pd.concat(curves), plots)
    if "kddcup99" in results:
        kdd = results["kddcup99"]
        table = kdd.assign(
            k=kdd["features"].map(len), errors=((1 - kdd["score"]) * kdd["rows"]).round().astype(int)
        )
        show(f"kddcup99: {kdd['rows'].iloc[0]:,} rows scored", table.set_index("method")[["k", "errors"]])


def errors(picks, by, judge="score"):
    """In percent of all the held-out rows."""
    sums = (
        picks.assign(wrong=(1 - picks[judge]) * picks["rows"])
        .groupby(by, sort=False)[["wrong", "rows"]]
        .sum()
    )
    return (100 * sums["wrong"] / sums["rows"]).round(9)


def colon(picks, plots):
    picks = picks.assign(n_features=picks["features"].map(len), n_bags=picks["bags"].map(len))
    by_k = picks.groupby(["method", "k"], sort=False)
    table = by_k[["n_features", "n_bags"]].mean().assign(error=errors(picks, ["method", "k"]))
    show("Colon", table.assign(bags_by_fold=by_k["n_bags"].agg(lambda counts: " ".join(map(str, counts)))))
    shown = picks[picks["k"].isin([0, 10])].explode("bags").dropna(subset="bags").reset_index(drop=True)
    counts = pd.crosstab(shown["method"], shown["bags"]).reindex(
        index=shown["method"].unique(), columns=[f"cluster {n}" for n in range(1, 10)], fill_value=0
    )
    figure, axes = plt.subplots(figsize=(7, 3.6), layout="constrained")
    axes.imshow(counts, cmap="Blues", vmin=0, vmax=1.6 * counts.to_numpy().max(), aspect="auto")
    for (row, column), count in np.ndenumerate(counts):
        axes.text(column, row, count or "", ha="center", va="center")
    axes.set(title="Folds, of 5, in which a bag was used (k = 10)", xlabel="bag")
    axes.set_xticks(range(9), range(1, 10))
    axes.set_yticks(range(len(counts)), counts.index)
    save(figure, plots / "colon.png")


def against_k(picks, plots):
    names = picks["set"].unique()
    for judge, judge_name in JUDGES.items():
        error = errors(picks, ["set", "k", "method"], judge).unstack(sort=False)
        show(f"Error %, judged by {judge_name}", error)
        for (halvings, k), ours in product(enumerate(("k", "k/2")), ("GBFS", DEFAULT)):
            show(
                f"{ours} at {k} is no worse than the method at k, by {judge_name}",
                matches(error, names, ours, halvings),
            )
        figure, grid = plt.subplots(
            -(-len(names) // 3), 3, figsize=(11, 7), layout="constrained", squeeze=False
        )
        for axes, name in zip(grid.flat, names, strict=False):
            draw(axes, error.loc[name], title=name, xlabel="features, k", ylabel="error, %")
        figure.suptitle(f"Judge: {judge_name}")
        figure.legend(*grid.flat[0].get_legend_handles_labels(), loc="outside lower center", ncols=5)
        save(figure, plots / f"error-{'svm' if judge == 'svm' else 'trees'}.png")


def matches(error, names, ours, halvings):
    """For each set and method, the number of k's at which `ours` errs no more, with its k halved so often."""
    counts, total = {}, 0
    for name in names:
        table = error.loc[name].sort_index()
        theirs = table.assign(**{"best baseline": table[BASELINES].min(axis=1)}).iloc[halvings:]
        errs = table[ours].to_numpy()[: len(theirs)]
        holds = theirs[[*BASELINES, "best baseline", *OTHERS, "GBFS"]].ge(errs, axis=0)
        counts[f"{name} (of {len(holds)})"], total = holds.sum(), total + len(holds)
    return pd.DataFrame(counts).assign(**{f"all (of {total})": lambda table: table.sum(axis=1)})


def draw(axes, table, **labels):
    for method, values in table.sort_index().items():
        axes.plot(values, label=method, **{"markersize": 4.5, "linewidth": 1.2, **LOOKS[method]})
    axes.set(xscale="log", **labels)
    axes.set_xticks(table.index, [f"{size:,}" for size in table.index])
    axes.xaxis.set_minor_locator(NullLocator())
    axes.grid(color="#eeeeee")
    axes.spines[["top", "right"]].set_visible(False)


def save(figure, path):
    """With a palette, which makes the file a third of the size."""
    figure.savefig(path, dpi=100)
    Image.open(path).convert("RGB").quantize(128, Image.Quantize.FASTOCTREE).save(path, optimize=True)


def show(title, table):
    table = table.reset_index()
    cells = table.map(lambda value: f"{value:.1f}" if isinstance(value, float) else str(value))
    rows = [map(str, table.columns), ["---"] * table.shape[1], *cells.to_numpy()]
    print(f"\n{title}\n", *(f"| {' | '.join(row)} |" for row in rows), sep="\n")
