"""Take the picture of the Fit page that the README and the manual show: python -m benchmarks.screenshot"""

from benchmarks.live_app import APP, chromium, serve, wait_for_fit

with serve() as address, chromium() as browser:
    page = browser.new_page(viewport={"width": 1280, "height": 600}, device_scale_factor=1.5)
    page.goto(address)
    wait_for_fit(page)
    page.screenshot(path=APP.parent / "docs" / "fit.png", animations="disabled")
