"""Time and peak memory of `read_table` on generated CSV files, as ratios to `pandas.read_csv`.

    python -m benchmarks.reading [--megabytes 100] [--runs 3] [--only tall wide ...]

Each reading runs in a fresh process, and imports are not timed. Memory is the growth of the resident set,
sampled every 5 ms.
"""

import argparse
import tempfile
import threading
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import pandas as pd
import psutil

from gbfs.data import read_table

Maker = Callable[[np.random.Generator], pd.DataFrame]


def _mixed(rng: np.random.Generator, rows: int = 20_000) -> pd.DataFrame:
    table = pd.DataFrame(rng.normal(size=(rows, 10)).round(4)).mask(rng.random((rows, 10)) < 0.05)
    words = {f"word{k}": rng.choice(["red", "dark green", "blue, pale", "None"], rows) for k in range(5)}
    days = pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(2000, size=rows), "D")
    return table.assign(**words, day=days, count=rng.poisson(30, rows))


# Each makes a block of rows, which is repeated up to the size asked for.
SHAPES: dict[str, Maker] = {
    "tall": lambda rng: pd.DataFrame(rng.normal(size=(20_000, 20)).round(6)),
    "irregular": lambda rng: SHAPES["tall"](rng).astype(object).mask(rng.random((20_000, 20)) < 1e-5, "n.d."),
    "counts": lambda rng: pd.DataFrame(rng.poisson(5, size=(10_000, 100))),
    "mixed": _mixed,
    "wide": lambda rng: pd.DataFrame(rng.normal(size=(25, 20_000)).round(6)),
    "widest": lambda rng: pd.DataFrame(rng.normal(size=(5, 200_000)).round(4)),
}


def write(path: Path, shape: str, megabytes: float) -> None:
    block = SHAPES[shape](np.random.default_rng(0)).add_prefix("x").to_csv(index=False, na_rep="NA").encode()
    header, _, body = block.partition(b"\n")
    path.write_bytes(header + b"\n" + body * max(1, round(megabytes * 1e6 / len(body))))


def measure(read: Callable[[Path], pd.DataFrame], path: Path) -> tuple[float, float, tuple[int, int]]:
    """Seconds, peak megabytes and the table's shape."""
    process, done = psutil.Process(), threading.Event()
    sizes = [process.memory_info().rss]

    def watch() -> None:
        while not done.wait(0.005):
            sizes.append(process.memory_info().rss)

    threading.Thread(target=watch).start()
    start = time.perf_counter()
    shape = read(path).shape
    seconds = time.perf_counter() - start
    done.set()
    return seconds, (max(sizes) - sizes[0]) / 1e6, shape


def in_fresh_process(
    read: Callable[[Path], pd.DataFrame], path: Path
) -> tuple[float, float, tuple[int, int]]:
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(measure, read, path).result()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--megabytes", type=float, default=100)
    parser.add_argument("--runs", type=int, default=3, help="the fastest counts")
    parser.add_argument("--only", nargs="+", choices=SHAPES, default=list(SHAPES))
    args = parser.parse_args()
    print("| table | rows x columns | MB | pandas, s | read_table, s | ratio | pandas, MB | read_table, MB |")
    print("|---|---|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        for name in args.only:
            path = Path(folder, "table.csv")
            write(path, name, args.megabytes)
            runs = [
                [in_fresh_process(read, path) for read in (pd.read_csv, read_table)] for _ in range(args.runs)
            ]
            (peer, peer_memory, peer_shape), (ours, memory, shape) = map(min, zip(*runs, strict=True))
            if shape != peer_shape:
                raise SystemExit(f"{name}: read as {shape}, but pandas finds {peer_shape}")
            print(
                f"| {name} | {shape[0]:,} x {shape[1]:,} | {path.stat().st_size / 1e6:.0f} | {peer:.2f} "
                f"| {ours:.2f} | {ours / peer:.2f} | {peer_memory:.0f} | {memory:.0f} |",
                flush=True,
            )


if __name__ == "__main__":
    main()
