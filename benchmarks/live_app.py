"""The real app in a real browser, for the browser tests, the redraw benchmark and the screenshot."""

import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import Browser, sync_playwright

APP = Path(__file__).resolve().parents[1] / "app.py"
STREAMLIT_RUN = (sys.executable, "-m", "streamlit", "run", str(APP))
CHROMIUM = next(
    filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome", "chrome"])), None
)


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
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=["--disable-gpu", "--disable-quic"])
