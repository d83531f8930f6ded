"""Time and peak memory of `read_table` on generated CSV files, beside `pandas.read_csv`.

    python -m benchmarks.reading [--megabytes 100] [--runs 3] [--only tall wide ...]

Each reading runs in a fresh process, and imports are not timed. Time is the processor's, summed over
threads. Memory is the growth of the resident set, sampled every 5 ms.
"""

import argparse
import gzip
import tempfile
import threading
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path

import clevercsv  # noqa: F401  (read_table imports it on first use)
import numpy as np
import pandas as pd
import psutil

from benchmarks.timing import print_heading, print_row, rounded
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
    "counts": lambda rng: pd.DataFrame(rng.poisson(5, size=(10_000, 100))),
    "mixed": _mixed,
    "wide": lambda rng: pd.DataFrame(rng.normal(size=(25, 20_000)).round(6)),
    "widest": lambda rng: pd.DataFrame(rng.normal(size=(5, 200_000)).round(4)),
}


def _with_strays(text: bytes) -> bytes:
    """A word in place of one number in every 5,000th row, in four columns by turns."""
    lines = text.split(b"\n")
    for turn, row in enumerate(range(5000, len(lines) - 1, 5000)):
        cells = lines[row].split(b",")
        cells[turn % 4] = b"n.d."
        lines[row] = b",".join(cells)
    return b"\n".join(lines)


# A shape, what is done to its file, and what pandas has to be told.
UNTIDY: dict[str, tuple[str, Callable[[bytes], bytes], dict[str, str]]] = {
    "strays": ("tall", _with_strays, {}),
    "footer": ("tall", lambda text: text + b"\nSource: a survey\n", {}),
    "gzip": ("tall", lambda text: gzip.compress(text, 1), {"compression": "gzip"}),
    "cp1252": ("mixed", lambda text: text.replace(b"pale", b"p\xe2le"), {"encoding": "cp1252"}),
    "comments": ("tall", lambda text: text.replace(b"\n1.23", b"\n# new batch\n1.23"), {"comment": "#"}),
}


def write(path: Path, name: str, megabytes: float) -> Callable[[Path], pd.DataFrame]:
    """Write the file, and give pandas' reader for it."""
    shape, untidy, options = UNTIDY.get(name, (name, bytes, {}))
    block = SHAPES[shape](np.random.default_rng(0)).add_prefix("x").to_csv(index=False, na_rep="NA").encode()
    header, _, body = block.partition(b"\n")
    path.write_bytes(untidy(header + b"\n" + body * max(1, round(megabytes * 1e6 / len(body)))))
    return partial(pd.read_csv, **options)


def measure(read: Callable[[Path], pd.DataFrame], path: Path) -> tuple[float, float, tuple[int, int]]:
    """Seconds, peak megabytes and the table's shape."""
    process, done = psutil.Process(), threading.Event()
    sizes = [process.memory_info().rss]

    def watch() -> None:
        while not done.wait(0.005):
            sizes.append(process.memory_info().rss)

    threading.Thread(target=watch).start()
    start = time.process_time()
    shape = read(path).shape
    seconds = time.process_time() - start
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
    parser.add_argument("--only", nargs="+", choices=SHAPES | UNTIDY, default=[*SHAPES, *UNTIDY])
    args = parser.parse_args()
    print_heading(
        "file", "rows × columns", "`read_table`, seconds", "`pandas.read_csv`, seconds", "peak memory, MB"
    )
    with tempfile.TemporaryDirectory() as folder:
        for name in args.only:
            path = Path(folder, "table.csv")
            readers = write(path, name, args.megabytes), read_table
            runs = [[in_fresh_process(read, path) for read in readers] for _ in range(args.runs)]
            (peer, _, peer_shape), (ours, memory, shape) = map(min, zip(*runs, strict=True))
            if shape != (peer_shape[0] - (name == "footer"), peer_shape[1]):
                raise SystemExit(f"{name}: read as {shape}, but pandas finds {peer_shape}")
            print_row(name, f"{shape[0]:,} × {shape[1]:,}", *map(rounded, (ours, peer, memory)))


if __name__ == "__main__":
    main()
