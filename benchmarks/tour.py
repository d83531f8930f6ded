"""Walk through the app in a real browser, and time each step from the click to its whole result.

python -m benchmarks.tour (--table FILE TARGET ... | --data DIR) [--most-seconds 25]
"""

import argparse
import time
from functools import partial

from benchmarks.features import parse_options, print_times
from benchmarks.redraw import FITTED, VIEWPORT, time_turns
from tests.browser.driver import chromium, go_fit, open_view, serve, upload, wait_for_fit

# By view, what is on the screen once it has been drawn.
VIEWS = {
    "Why not?": ".gbfs-chart .scatterlayer path",
    "Tree": ".gbfs-chart .main-svg",
    "Model": ".gbfs-chart .main-svg",
}
STUDIES = ["What can I drop?", "How stable is the list?"]
DOWNLOADS = ["Report", "Your table, with only the list", "Held-out predictions"]


def tour(page, case, limit):
    """Yield each step's name and seconds, which are None past the `limit`."""

    def timed(act, done, meanwhile=lambda: None, after=0):
        page.wait_for_timeout(0 if after else 1000)
        start = time.perf_counter() - after
        act()
        while done and not done.count():  # wait_for polls too slowly to time by
            if time.perf_counter() - start > limit:
                return None
            meanwhile()
            page.wait_for_timeout(20)
        return time.perf_counter() - start

    def press(ending):
        page.evaluate(f"document.querySelector('[class*=st-key-study_] [class*={ending}] button')?.click()")

    def study(act, finding):
        seconds = timed(act, page.locator(f"{finding} strong"), lambda: press("_run"))
        press("_stop")
        return seconds

    def view(name):
        panel = page.get_by_role("tabpanel", name=name, exact=True)
        return timed(lambda: open_view(page, name), panel.locator(VIEWS[name]))

    def slowest(times):
        return None if None in times else max(times)

    def download(name):
        with page.expect_download():
            page.get_by_role("button", name=name).click()

    def choose(name):
        page.get_by_text(name, exact=True).click()
        page.locator(".st-key-tune_finding strong").wait_for(state="detached")

    def link(name):
        return page.get_by_role("link", name=name, exact=True).click

    yield "upload, and choose the target", timed(lambda: upload(page, case.file, case.target), None)
    chosen = page.locator("body", has_not_text="Keep this fit").locator(FITTED)
    yield "open Fit: the recommended fit", timed(lambda: go_fit(page), chosen)
    yield from time_turns(page).items()
    yield "open the slowest view", slowest([view(name) for name in VIEWS])
    page.get_by_role("button", name="Reset").click()
    wait_for_fit(page)
    whole = page.locator("button:enabled", has_text=DOWNLOADS[0])
    scored = page.locator(".st-key-result_words [data-testid=stCaptionContainer]")
    yield "Result: the sentence and the list", (seconds := timed(link("Result"), scored))
    yield "Result, whole", (seconds := seconds and timed(lambda: None, whole, after=seconds))
    yield "the slowest download", seconds and max(timed(partial(download, name), None) for name in DOWNLOADS)
    yield "Tune: How many features?", study(link("Tune"), ".st-key-tune_finding")
    for name in STUDIES:
        yield f"Tune: {name}", study(partial(choose, name), ".st-key-tune_finding")
    yield "Compare", study(link("Compare"), ".st-key-compare_finding")


def main():
    options, cases = parse_options(argparse.ArgumentParser(description=__doc__))
    columns = []
    with chromium() as browser, serve() as address:
        for case in cases:
            page = browser.new_page(**VIEWPORT)
            page.set_default_timeout(1000 * (10 + options.most_seconds))
            page.goto(address)
            wait_for_fit(page)
            columns.append(dict(tour(page, case, options.most_seconds)))
            page.close()
    rows = ((name, [times[name] for times in columns]) for name in columns[0])
    print_times(cases, rows, options.most_seconds)


if __name__ == "__main__":
    main()
