"""Time the views below the Fit page's first screen, and check that an open one does not slow the knobs.

python -m benchmarks.views [--data DIR]
"""

import argparse
import time
from pathlib import Path

from benchmarks.live_app import chromium, go_fit, open_view, serve, upload, wait_for_fit
from benchmarks.redraw import VIEWPORT, time_turns

# By view, what is on the screen once it has been drawn.
DRAWN = {
    "Stand-ins": ".gbfs-card",
    "Why not?": ".gbfs-chart .scatterlayer path",
    "Tree": ".gbfs-chart .annotation",
    "Model": ".gbfs-chart .gtitle",
    "Bags": ".gbfs-bagmap section",
}


def main() -> None:
    parser = argparse.ArgumentParser(description="Time the views in a real browser.")
    parser.add_argument("--data", type=Path, help="a folder with sets/: use mnist_3v8, not the landing demo")
    args = parser.parse_args()
    with chromium() as browser, serve() as address:
        page = browser.new_page(**VIEWPORT)
        page.goto(address)
        if args.data:
            upload(page, args.data / "sets" / "mnist_3v8.parquet", "target")
            go_fit(page)
        plain = time_turns(page, "a turn of mu, with the table open")
        for name, drawn in DRAWN.items():
            wait_for_fit(page)
            page.wait_for_timeout(1000)
            start = time.perf_counter()
            open_view(page, name).locator(drawn).first.wait_for(state="attached")
            print(f"{name}: opens in {time.perf_counter() - start:.2f} s")
        open_view(page, "Model")
        page.get_by_role("slider", name="Price of a tree").press("ArrowLeft")  # so that no result is shared
        page.get_by_role("slider", name="Price of a feature").press("ArrowRight")
        page.wait_for_timeout(1500)
        heaviest = time_turns(page, "a turn of mu, with Model open")
        print(f"  {heaviest / plain:.2f} times as long")


if __name__ == "__main__":
    main()
