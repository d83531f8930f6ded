"""What is selected from simulated counts whose classes differ in depth, with and without scaling.

    python -m benchmarks.depth [--tables 100]

Each QIIME table has 500 taxa of log-normal abundance, with gamma noise and Poisson reads: about 1,000 reads
to a sample, and 60% zeros. Where there is a real change, three taxa are six times as common in one class.
"""

import argparse

import numpy as np
import pandas as pd

from benchmarks.timing import print_heading, print_row
from gbfs.data import Choices, DataFile, Source
from gbfs.studies.fit import Recipe, fit

# Samples, how many times deeper the second class is read, and the change in its three taxa.
CASES = [(120, 1, 1), (120, 2, 1), (120, 3, 1), (40, 3, 1), (600, 2, 1), (120, 1, 6), (120, 2, 6)]


def draw(seed: int, samples: int, deeper: float, fold: float) -> tuple[DataFile, DataFile, set[str]]:
    rng, ill = np.random.default_rng(seed), np.arange(samples) % 2
    abundance = rng.lognormal(0, 2, 500)
    changed = np.argsort(-abundance)[[10, 20, 30] if fold != 1 else []]
    shares = abundance * rng.gamma(0.7, 1, (samples, 500))
    shares[np.ix_(ill == 1, changed)] *= fold
    depths = 1000 * deeper**ill * rng.lognormal(0, 0.5, samples)
    counts = pd.DataFrame(rng.poisson(shares.T / shares.sum(1) * depths)).add_prefix("s")
    table = counts.to_csv(index_label="#OTU ID")
    mapping = pd.DataFrame({"#SampleID": counts.columns, "ill": ill}).to_csv(index=False)
    return DataFile("taxa", table.encode()), DataFile("map", mapping.encode()), set(map(str, changed))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--tables", type=int, default=100)
    tables = parser.parse_args().tables
    print_heading("samples", "depth", "real change", "false, raw", "false, scaled", "found of 3, scaled")
    for samples, deeper, fold in CASES:
        outcomes = []
        for seed in range(tables):
            table, mapping, changed = draw(seed, samples, deeper, fold)
            sources = (
                Source(table, Choices("ill", scale=on, split="random"), mapping) for on in (False, None)
            )
            raw, scaled = (set(fit(Recipe(source.dataset())).selected_) for source in sources)
            outcomes.append((bool(raw - changed), bool(scaled - changed), len(scaled & changed)))
        raw, scaled, found = np.mean(outcomes, 0)
        change, power = (f"{fold}×", f"{found:.1f}") if fold != 1 else ("none", "")
        print_row(str(samples), f"{deeper}×", change, f"{raw:.0%}", f"{scaled:.0%}", power)


if __name__ == "__main__":
    main()
