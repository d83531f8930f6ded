"""Time the landing demo in a real browser: its start, a turn of μ, and playback.

python -m benchmarks.redraw
"""

import os
import statistics
import tempfile
import time

from playwright.sync_api import Browser, Page

from tests.browser.driver import chromium, serve, wait_for_fit

VIEWPORT = {"viewport": {"width": 1280, "height": 600}}
FITTED = ".gbfs-board:is([data-state=drawn], [data-state=complete])"

# Moves μ by some stops. Gives the seconds until the frame with the whole curves and timeline,
# and with everything (market and verdict too).
TURN = """async (stops) => {
  const board = document.querySelector(".gbfs-board"), slider = document.querySelector(".gbfs-knobs input");
  const before = board.dataset.fit, start = performance.now();
  slider.value = Number(slider.value) + stops;
  slider.dispatchEvent(new Event("input"));
  const times = [];
  for (const states of [/drawn|complete/, /complete/]) {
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


def time_start(browser: Browser, env: dict[str, str]) -> float:
    """Seconds from the command to the fitted demo on the screen."""
    page, start = browser.new_page(**VIEWPORT), time.perf_counter()
    with serve(env=env) as address:
        page.goto(address)
        page.locator(FITTED).wait_for(timeout=120_000)
        seconds = time.perf_counter() - start
        page.close()
    return seconds


def time_turns(page: Page) -> dict[str, float]:
    """TURN's times, as medians. Each turn is to a μ not tried before, so no shared result answers it."""
    wait_for_fit(page)
    turns = []
    for stops in (1, 1, 1, 1, -5):
        page.wait_for_timeout(1500)
        turns.append(page.evaluate(TURN, stops))
    curves, everything = map(statistics.median, zip(*turns, strict=True))
    return {"turn μ: curves": curves, "turn μ: market, score and stand-ins": everything}


def main() -> None:
    with chromium() as browser, tempfile.TemporaryDirectory() as cache:
        env = {**os.environ, "NUMBA_CACHE_DIR": cache}
        print("| the landing demo | |\n|---|---|")
        print(f"| the first start, which compiles | {time_start(browser, env):.0f} s |")
        print(f"| a later start | {time_start(browser, env):.1f} s |")
        with serve() as address:
            page = browser.new_page(**VIEWPORT)
            page.goto(address)
            for name, seconds in time_turns(page).items():
                print(f"| {name} | {seconds:.2f} s |")
            print(f"| playback | {page.evaluate(PLAY):.0f} frames a second |")


if __name__ == "__main__":
    main()
