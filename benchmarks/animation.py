"""Make the README's animation, and the manual's picture of the Fit page, from the real app.

python -m benchmarks.animation
"""

import io
from collections.abc import Iterator

from PIL import Image
from playwright.sync_api import Page

from tests.browser.driver import APP, chromium, refit, serve, wait_for_fit

DOCS = APP.parent / "docs"
VIEWPORT = {"width": 1280, "height": 600}
TREES = 45  # that the cursor steps through
TURNS = 8  # of μ, a stop at a time
MOST_BYTES = 1_500_000


def scenes(page: Page) -> Iterator[int]:
    """Act on the page, and yield how many milliseconds each state is to be shown."""
    board = page.locator(".gbfs-board")
    yield 1200

    board.get_by_role("slider", name="Round").fill("0")
    for _ in range(TREES):
        board.get_by_role("button", name="Next round").dispatch_event("click")
        yield 900 if "admits" in board.locator(".caption").inner_text() else 90

    page.goto(page.url.partition("?")[0])  # which lets go of the cursor
    for _ in range(TURNS):
        with refit(page):
            page.get_by_role("slider", name="Price of a feature").press("ArrowRight")
        yield 700
    yield 800


def main() -> None:
    frames, durations = [], []
    with serve() as address, chromium() as browser:
        sharp = browser.new_page(viewport=VIEWPORT, device_scale_factor=1.5)
        page = browser.new_page(viewport=VIEWPORT)
        for tab in (sharp, page):
            tab.goto(address)
            wait_for_fit(tab)
        sharp.screenshot(path=DOCS / "fit.png", animations="disabled")
        for duration in scenes(page):
            page.evaluate("document.activeElement.blur()")
            page.wait_for_timeout(150)  # for Plotly to draw
            frames.append(Image.open(io.BytesIO(page.screenshot(animations="disabled"))).convert("RGB"))
            durations.append(duration)
    # With one palette and no dithering, a frame stores only the pixels that changed.
    path, palette = DOCS / "fit.gif", frames[0].quantize(255)
    first, *rest = (frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in frames)
    first.save(path, save_all=True, append_images=rest, duration=durations, loop=0, optimize=True)
    size = path.stat().st_size
    print(f"{path.name}: {len(frames)} frames, {sum(durations) / 1000:.0f} s, {size / 1e6:.2f} MB")
    if size > MOST_BYTES:
        raise SystemExit(f"That is over {MOST_BYTES / 1e6} MB. Show fewer trees or turns.")


if __name__ == "__main__":
    main()
