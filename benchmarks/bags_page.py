"""Seconds from a click to the answer on the Data and Bags pages, with 20,000 features and 2,000 bags.

python -m benchmarks.bags_page
"""

import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
from playwright.sync_api import Locator, Page

from tests.browser.driver import chromium, serve

ROWS, FEATURES, BAGS = 200, 20_000, 2_000


def write_files(folder: Path) -> None:
    """A table, and gene sets of 15 to 400 members in another letter case, a tenth of them unknown."""
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(ROWS, FEATURES))).add_prefix("GENE")
    table.round(4).assign(target=rng.choice(["a", "b"], ROWS)).to_csv(folder / "wide.csv", index=False)
    sets = {
        f"pathway {i}": [f"gene{g}" for g in rng.choice(FEATURES * 11 // 10, size, replace=False)]
        for i, size in enumerate(rng.integers(15, 401, BAGS))
    }
    lines = ("\t".join([name, "na", *genes]) for name, genes in sets.items())
    (folder / "sets.gmt").write_text("\n".join(lines), encoding="utf-8")
    pairs = (f"{gene},{name}" for name, genes in sets.items() for gene in genes)
    (folder / "sets.csv").write_text("\n".join(["feature,bag", *pairs]), encoding="utf-8")


def time_actions(page: Page, folder: Path) -> None:
    def timed(name: str, act: Callable[[], object], answer: Locator) -> None:
        page.wait_for_timeout(1000)
        start = time.perf_counter()
        act()
        for shown in answer, page.locator('[data-test-script-state="notRunning"]'):
            while not shown.first.is_visible():  # wait_for polls too slowly to time by
                if time.perf_counter() - start > 30:
                    raise TimeoutError(f"No answer to: {name}")
                page.wait_for_timeout(10)
        print(f"{name:<22}{time.perf_counter() - start:.2f} s")

    def text(words: str) -> Locator:
        return page.get_by_text(words)

    def button(name: str) -> Locator:
        return page.get_by_role("button", name=name)

    def way(name: str) -> Callable[[], None]:
        return page.get_by_text(name, exact=True).click

    def cell(row: int, x: float) -> None:
        box = page.get_by_test_id("stColumn").last.get_by_test_id("data-grid-canvas").first.bounding_box()
        assert box
        page.mouse.click(box["x"] + x, box["y"] + 35 * (row + 1.5))

    upload = page.locator("input[type=file]").first
    text("training rows").wait_for()
    page.wait_for_timeout(3000)  # the server fits its first demo
    timed("upload the table", lambda: upload.set_input_files(folder / "wide.csv"), text("20,000 features on"))
    page.get_by_test_id("data-grid-canvas").first.focus()
    for key in ("ArrowDown", "ArrowRight", "Enter"):
        page.keyboard.press(key, delay=200)
    timed("change a role", page.get_by_role("option", name="left out").click, text("19,999 features on"))
    timed("open Bags", page.get_by_role("link", name="Bags", exact=True).click, text("No bags yet"))
    way("From a file")()
    text("Gene sets").wait_for()
    timed("read bags as a table", lambda: upload.set_input_files(folder / "sets.csv"), text("names matched"))
    button("Remove sets.csv").click()
    text("Gene sets").wait_for()
    timed("read bags as GMT", lambda: upload.set_input_files(folder / "sets.gmt"), text("names matched"))
    timed("add", button("Add 2,000 bags").click, text("2,000 bags of"))
    timed("tick a bag", lambda: cell(0, 18), text("Remove 1"))
    cell(1, 18)
    timed("merge", button("Merge").click, text("1,999 bags of"))
    timed("undo", button("Undo").click, text("2,000 bags of"))
    page.wait_for_timeout(1000)
    cell(0, 120)
    for key in ("ArrowRight", "ArrowRight", "Enter"):
        page.keyboard.press(key, delay=200)
    page.locator("#portal .gdg-input").fill("4", timeout=3000)
    page.wait_for_timeout(200)  # the editor hands its value to the table a moment later
    timed("price", lambda: page.keyboard.press("Enter"), text("A blank cost"))
    timed("open Table", way("Table"), text("Search for the others"))
    timed("open Choose", way("Choose"), text("Or paste"))
    timed("open Correlation", way("Correlation"), text("Strength of rank"))
    timed("move its slider", lambda: page.get_by_role("slider").press("ArrowRight"), text("Add 11 bags"))


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, serve() as address, chromium() as browser:
        write_files(Path(folder))
        page = browser.new_page(viewport={"width": 1280, "height": 720})
        page.goto(f"{address}/data")
        time_actions(page, Path(folder))


if __name__ == "__main__":
    main()
