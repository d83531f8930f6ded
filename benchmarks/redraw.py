"""Time the landing demo in a real browser: its start, a turn of μ, and playback.

    python -m benchmarks.redraw [--first-start]

The redraw is also given as a multiple of the same fit without the app, timed in the same run.
"""

import argparse
import os
import statistics
import tempfile
import time

from playwright.sync_api import Browser, Page

from gbfs.data import DEMOS
from gbfs.studies.fit import Recipe, fit
from tests.browser.driver import chromium, serve, wait_for_fit

VIEWPORT = {"viewport": {"width": 1280, "height": 600}}
FITTED = ".gbfs-board:is([data-state=drawn], [data-state=complete])"

# Moves μ by some stops. Gives the seconds until the frame with the first change, with the whole curves and
# timeline, and with everything (market and verdict too).
TURN = """async (stops) => {
  const board = document.querySelector(".gbfs-board"), slider = document.querySelector(".gbfs-knobs input");
  const before = board.dataset.fit, start = performance.now();
  slider.value = Number(slider.value) + stops;
  slider.dispatchEvent(new Event("input"));
  const times = [];
  for (const states of [/./, /drawn|complete/, /complete/]) {
    while (board.dataset.fit === before || !states.test(board.dataset.state)) {
      await new Promise(requestAnimationFrame);
    }
    times.push((performance.now() - start) / 1000);
  }
  return times;
}"""

PLAY = """async () => {
  const button = document.querySelector(".gbfs-board .play"), start = performance.now();
  button.click();
  let frames = 0;
  for (; button.ariaLabel === "Pause"; frames++) await new Promise(requestAnimationFrame);
  return (1000 * frames) / (performance.now() - start);
}"""


def time_start(browser: Browser, env: dict[str, str] | None = None) -> float:
    """Seconds from the command to the fitted demo on the screen."""
    page, start = browser.new_page(**VIEWPORT), time.perf_counter()
    with serve(env=env) as address:
        page.goto(address)
        page.locator(FITTED).wait_for(timeout=120_000)
        seconds = time.perf_counter() - start
        page.close()
    return seconds


def time_turns(page: Page) -> list[float]:
    """TURN's times, as medians. Each turn is to a μ not tried before, so no shared result answers it."""
    wait_for_fit(page)
    turns = []
    for stops in (1, 1, 1, 1, -5):
        page.wait_for_timeout(1500)
        turns.append(page.evaluate(TURN, stops))
    return [statistics.median(times) for times in zip(*turns, strict=True)]


def time_bare_fit() -> float:
    recipe, times = Recipe(next(iter(DEMOS.values())).load()).with_settings(mu=10), []
    for _ in range(5):
        start = time.perf_counter()
        fit(recipe)
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def main() -> None:
    parser = argparse.ArgumentParser(description="Time the app in a real browser.")
    parser.add_argument("--first-start", action="store_true", help="time only a start that has to compile")
    args = parser.parse_args()
    with chromium() as browser, tempfile.TemporaryDirectory() as scratch:
        if args.first_start:
            print(f"first start: {time_start(browser, {**os.environ, 'NUMBA_CACHE_DIR': scratch}):.1f} s")
            return
        bare = time_bare_fit()
        print(f"start: {time_start(browser):.1f} s")
        with serve() as address:
            page = browser.new_page(**VIEWPORT)
            page.goto(address)
            _, curves, everything = time_turns(page)
            print(f"a turn of mu: curves {curves:.2f} s, everything {everything:.2f} s")
            print(f"  {curves / bare:.1f} times the bare fit, which takes {bare:.3f} s")
            print(f"  playback: {page.evaluate(PLAY):.0f} frames a second")


if __name__ == "__main__":
    main()
