"""Walk through every page in a real browser, and time each feature from the click to its whole result.

python -m benchmarks.tour (--table FILE TARGET ... | --data DIR) [--most-seconds 30]
"""

import argparse
import time

from playwright.sync_api import expect

from benchmarks.features import parse_options, peer_of, print_heading, print_peer, print_times, time_peer
from benchmarks.redraw import FITTED, VIEWPORT, time_turns
from tests.browser.driver import chromium, go_fit, open_view, serve, upload, wait_for_fit

# By view, what is on the screen once it has been drawn.
VIEWS = {
    "Stand-ins": "h3",
    "Why not?": ".gbfs-chart .scatterlayer path",
    "Tree": ".gbfs-chart .annotation",
    "Model": ".gbfs-chart .gtitle",
}
STUDIES = ["What can I drop?", "Best set for a budget", "How stable is the list?", "Final result"]


def tour(page, case, limit):
    """Yield each feature's name and seconds, which are None past the `limit`."""

    def timed(act, done, meanwhile=lambda: None):
        page.wait_for_timeout(1000)
        start = time.perf_counter()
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

    def switch_study(name):
        before = page.locator(".st-key-tune_intro").inner_text()
        text(name).click()
        expect(page.locator(".st-key-tune_intro")).not_to_have_text(before, use_inner_text=True)
        page.locator("[data-test-script-state=notRunning]").wait_for()

    def download(name):
        with page.expect_download():
            page.get_by_role("button", name=name).click()

    def link(name):
        return page.get_by_role("link", name=name, exact=True).click

    def text(words):
        return page.get_by_text(words, exact=True)

    yield "upload, and choose the target", timed(lambda: upload(page, case.file, case.target), None)
    yield "open Fit: curves", timed(lambda: go_fit(page), page.locator(FITTED))
    turn = ("first change", "curves", "market, score and stand-ins")
    yield from zip((f"turn μ: {part}" for part in turn), time_turns(page), strict=True)
    for name, drawn in VIEWS.items():
        panel = page.get_by_role("tabpanel", name=name, exact=True)
        yield f"view: {name}", timed(lambda name=name: open_view(page, name), panel.locator(drawn))
    yield "turn μ with Model open: curves", time_turns(page)[1]
    open_view(page, "Export")
    for name in ("Report", "Reduced table", "Predictions", "Workspace"):
        yield f"download: {name}", timed(lambda name=name: download(name), None)
    another = f"{FITTED}:not([data-fit='{page.locator('.gbfs-board').get_attribute('data-fit')}'])"
    yield "best 5 features", timed(text("Best k features").click, page.locator(another))
    text("Set a price").click()
    page.get_by_role("button", name="Reset").click()
    wait_for_fit(page)

    yield "open Bags", timed(link("Bags"), text("Make bags"))
    yield "bags by correlation", timed(text("Correlation").click, page.locator(".gbfs-chart .hm"))
    yield "Tune: How many features?", study(link("Tune"), ".st-key-tune_finding")
    for name in STUDIES:
        yield f"Tune: {name}", study(lambda name=name: switch_study(name), ".st-key-tune_finding")
    yield "Compare", study(link("Compare"), ".st-key-compare_finding")


def main():
    options, cases = parse_options(argparse.ArgumentParser(description=__doc__))
    peer = peer_of("fit")
    yardsticks, columns = [time_peer(peer, case) for case in cases], []
    with chromium() as browser, serve() as address:
        for case in cases:
            page = browser.new_page(**VIEWPORT)
            page.set_default_timeout(300_000)
            page.goto(address)
            wait_for_fit(page)
            columns.append(dict(tour(page, case, options.most_seconds)))
            page.close()
    print_heading(cases)
    print_peer(peer, yardsticks)
    for name in columns[0]:
        print_times(name, [times[name] for times in columns], yardsticks, options.most_seconds)


if __name__ == "__main__":
    main()
