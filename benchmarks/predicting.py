"""How long `gbfs predict` takes for a million rows, beside only reading them."""

import argparse
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median

import pandas as pd

from gbfs import load_model, predict_file, read_table
from gbfs.data import Choices, DataFile, Source
from gbfs.data.model_file import for_new_rows
from gbfs.studies import Recipe


def seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="A folder that holds sets/adult.parquet.")
    adult = parser.parse_args().data / "sets" / "adult.parquet"
    source = Source(DataFile.from_path(adult), Choices("target", split="random"))
    dataset = source.dataset()
    model = for_new_rows(Recipe(dataset).new_model().fit(dataset.X, dataset.y), dataset, source)
    with tempfile.TemporaryDirectory() as folder:
        saved, rows, output = (Path(folder) / name for name in ("model.json", "rows.csv", "output.csv"))
        model.save(saved)
        pd.read_parquet(adult).sample(1_000_000, replace=True, random_state=0).to_csv(rows, index=False)

        def predict() -> None:
            output.write_bytes(predict_file(load_model(saved), rows).to_csv())

        runs = [(seconds(lambda: read_table(rows)), seconds(predict)) for _ in range(8)][1:]
    read, whole = map(median, zip(*runs, strict=True))
    print(f"Processor time: {read:.2f} s to read, {whole:.2f} s in all, which is {whole / read:.2f} times.")


if __name__ == "__main__":
    main()
