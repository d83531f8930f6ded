"""Does the server's memory return when the tabs of visitors with their own files close?

python -m benchmarks.memory
"""

import os
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
from playwright.sync_api import Browser, Page

from gbfs.ui.server.store import RETURN_SECONDS
from tests.browser.driver import chromium, go_fit, serve, upload, wait_for_fit

SETTLE_SECONDS = RETURN_SECONDS + 5
VISITORS, ROWS, COLUMNS = 5, 20_000, 100


def newest_child() -> psutil.Process:
    return max(psutil.Process().children(), key=psutil.Process.create_time)


def memory(server: psutil.Process, after: float = 0) -> str:
    time.sleep(after)
    return f"{server.memory_info().rss / 1e6:.0f} MB"


def visit(browser: Browser, address: str, file: Path, rows: int, seed: int) -> Page:
    table = pd.DataFrame(np.random.default_rng(seed).normal(size=(rows, COLUMNS))).add_prefix("x")
    table.assign(target=table["x0"] * table["x1"] > table["x2"]).to_csv(file, index=False, float_format="%f")
    page = browser.new_page()
    page.goto(address)
    upload(page, file, "target")
    go_fit(page)
    wait_for_fit(page)
    return page


def main() -> None:
    env = {**os.environ, "GBFS_KEEP_MINUTES": "1"}
    with chromium() as browser, serve(env=env) as address, tempfile.TemporaryDirectory() as scratch:
        server, file = newest_child(), Path(scratch) / "table.csv"
        visit(browser, address, file, 500, VISITORS).close()  # loads the code
        print(f"before: {memory(server, SETTLE_SECONDS)}")
        pages = [visit(browser, address, file, ROWS, seed) for seed in range(VISITORS)]
        print(
            f"{VISITORS} visitors, each with a file of {file.stat().st_size / 1e6:.0f} MB: {memory(server)}"
        )
        for page in pages:
            page.close()
        print(f"their tabs have gone: {memory(server, SETTLE_SECONDS)}")
        print(f"their workspaces have gone too: {memory(server, 60)}")


if __name__ == "__main__":
    main()
