"""The real app in a real browser, for the browser tests and the benchmarks of the pages."""

import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import Browser, Locator, Page, sync_playwright

APP = Path(__file__).resolve().parents[2] / "app.py"
STREAMLIT_RUN = (sys.executable, "-m", "streamlit", "run", str(APP))
CHROMIUM = next(
    filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome", "chrome"])), None
)
FIREFOX = shutil.which("firefox") or shutil.which("firefox-esr")


@contextmanager
def serve(
    command: Sequence[str] = STREAMLIT_RUN, folder: Path | None = None, env: Mapping[str, str] | None = None
) -> Iterator[str]:
    """Start the app on a free port, and give its address once it listens."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    flags = ["--server.port", str(port), "--server.headless", "true"]
    with subprocess.Popen([*command, *flags], cwd=folder, env=env, stdout=subprocess.DEVNULL) as server:
        try:
            while not _listens(port):
                if server.poll() is not None:
                    raise RuntimeError(f"The app ended with status {server.returncode} before it listened.")
                time.sleep(0.05)
            yield f"http://127.0.0.1:{port}"
        finally:
            server.kill()


def _listens(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def chromium() -> Iterator[Browser]:
    """Any name that ends in .test is this computer, and no other name is found."""
    names = "MAP *.test 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost"
    flags = ["--disable-gpu", "--disable-quic", "--no-proxy-server", f"--host-resolver-rules={names}"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=flags)


@contextmanager
def firefox() -> Iterator[Browser]:
    """A stock Firefox, driven over WebDriver BiDi. It looks up no name, so it cannot call home."""
    offline = {"network.dns.disabled": True, "network.proxy.type": 0, "network.trr.mode": 5}
    with sync_playwright() as playwright:
        yield playwright.firefox.launch(
            channel="moz-firefox", executable_path=FIREFOX, firefox_user_prefs=offline
        )


def wait_for_fit(page: Page) -> None:
    """Until the Fit page has drawn all that there is to draw."""
    page.locator(".gbfs-board[data-state=complete]").wait_for()


@contextmanager
def refit(page: Page) -> Iterator[None]:
    """Around an action that changes the fit: afterwards, wait until the new fit is drawn."""
    wait_for_fit(page)
    before = page.locator(".gbfs-board").get_attribute("data-fit")
    yield
    page.locator(f".gbfs-board[data-state=complete]:not([data-fit='{before}'])").wait_for()


def upload(page: Page, file: Path, target: str) -> None:
    """From the Fit page, load a file on the Data page and choose its target. The Fit button is then ready."""
    page.get_by_role("link", name="Data", exact=True).click()
    page.locator("input[type=file]").first.set_input_files(file)
    page.locator("strong", has_text=file.name).wait_for()
    choice = page.get_by_role("combobox", name="Target")
    if choice.input_value() != target:
        choice.click()
        choice.fill(target)
        page.get_by_role("option", name=target, exact=True).click()
    page.get_by_text("training rows").first.wait_for()
    page.locator("[data-test-script-state=notRunning]").wait_for()


def go_fit(page: Page) -> None:
    page.get_by_role("link", name="Fit", exact=True).click()


def open_view(page: Page, name: str) -> Locator:
    """Open one of the views below the first screen, once the fit is drawn."""
    wait_for_fit(page)
    page.get_by_role("tab", name=name, exact=True).click()
    return page.get_by_role("tabpanel", name=name, exact=True)
