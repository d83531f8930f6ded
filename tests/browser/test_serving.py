"""The app as a hub serves it: over plain HTTP, under another name, behind a proxy that strips a prefix."""

import select
import socket
import socketserver
import sys
import threading
from contextlib import suppress
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from tests.browser.driver import go_fit, open_view, serve, upload, wait_for_fit

PREFIX = "/user/ada/proxy/8501"
# Runs `gbfs`. A call to the outside is written to the file that is named first, and is never made.
WATCHED = """
import sys, requests
from gbfs.commands.main import main

_, file, *flags = sys.argv

def stop(target, **_):
    with open(file, "a") as calls:
        print(target, file=calls)
    raise OSError("stopped by the test")

def watch(event, args):
    if event in ("socket.connect", "socket.sendto", "socket.getaddrinfo"):
        host = args[0] if event == "socket.getaddrinfo" else args[1][0]
        if host != "127.0.0.1":
            stop(host)

requests.get = stop
sys.addaudithook(watch)
main(flags)
"""


class Proxy(socketserver.BaseRequestHandler):
    """Passes one request on without its prefix, and with its Host, as jupyter-server-proxy does."""

    def handle(self):
        data = b""
        while b"\r\n\r\n" not in data and (more := self.request.recv(65536)):
            data += more
        method, _, rest = data.partition(b" ")
        if not rest.startswith(f"{PREFIX}/".encode()):
            self.request.sendall(b"HTTP/1.1 404 Not Found\r\nConnection: close\r\n\r\n")
            return
        rest = rest.removeprefix(PREFIX.encode()).replace(b"Connection: keep-alive", b"Connection: close", 1)
        with socket.create_connection(self.server.app) as app, suppress(ConnectionError):
            app.sendall(method + b" " + rest)
            other = {app: self.request, self.request: app}
            while data := (source := select.select(other, [], [])[0][0]).recv(65536):
                other[source].sendall(data)


@pytest.fixture(scope="module")
def outside_calls(tmp_path_factory):
    file = tmp_path_factory.mktemp("serving") / "calls"
    file.touch()
    return file


@pytest.fixture(scope="module")
def app(outside_calls):
    """The host and port of the app itself."""
    with serve([sys.executable, "-c", WATCHED, outside_calls, "--server.allowedHosts", "hub.test"]) as url:
        yield "127.0.0.1", urlsplit(url).port


@pytest.fixture(scope="module")
def server(app):
    """The proxy's address. `visit` fails a test whose page asks for anything outside it."""
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Proxy) as proxy:
        proxy.app, proxy.daemon_threads = app, True
        threading.Thread(target=proxy.serve_forever).start()
        yield f"http://hub.test:{proxy.server_address[1]}{PREFIX}/"
        proxy.shutdown()


def connects(app, host, origin):
    with (
        suppress(InvalidStatus),
        socket.create_connection(app) as line,
        connect(f"ws://{host}/_stcore/stream", sock=line, origin=f"http://{origin}"),
    ):
        return True
    return False


@pytest.mark.parametrize("name", ["localhost:8501", "127.0.0.1:8501", "[::1]:8501", "hub.test"])
def test_this_computers_names_and_the_allowed_one_connect(app, name):
    assert connects(app, name, name)


@pytest.mark.parametrize("host", ["other.test", "127.0.0.1"])
def test_another_sites_page_is_refused_with_no_call_to_the_outside(app, outside_calls, host):
    assert not connects(app, host, "other.test")
    assert outside_calls.read_text(encoding="utf-8") == ""


def test_a_page_under_another_name_says_how_to_allow_it(browser, app):
    with browser.new_page() as page:
        assert page.goto(f"http://other.test:{app[1]}/").status == 403
        expect(page.get_by_text("--server.allowedHosts NAME")).to_be_visible()


def test_a_file_is_uploaded_fitted_and_exported_behind_the_proxy(visit, tmp_path):
    file = tmp_path / "mine.csv"
    file.write_text("a,b,y\n" + "".join(f"{k % 7},{k % 11},{k % 7 > 3}\n" for k in range(300)), "utf-8")
    page = visit("learn")
    expect(page.locator(".js-plotly-plot").first).to_be_visible()
    upload(page, file, "y")
    page.reload()
    go_fit(page)
    wait_for_fit(page)
    expect(page.locator(".timeline .ytick")).to_have_text("a")
    view = open_view(page, "Export")
    with page.expect_download() as download:
        view.get_by_role("button", name="Python script").click()
    assert "mine.csv" in download.value.path().read_text(encoding="utf-8")


def test_a_tracked_link_to_fit_opens_and_is_copied_clean_over_plain_http(visit, server):
    page = visit("fit?data=wine&mu=3&fbclid=IwAR0x")
    expect(page.locator(".st-key-result")).to_contain_text("of 13 features")
    assert page.evaluate("[isSecureContext, typeof navigator.clipboard]") == [False, "undefined"]
    page.get_by_role("button", name="Copy link").click()
    expect(page.locator(".gbfs-link")).to_contain_text("Copied. It works for anyone")
    page.goto("data:text/html,<input autofocus>")
    page.locator("input").press("ControlOrMeta+v")
    expect(page.locator("input")).to_have_value(f"{server}?data=wine&mu=3.0&slopes=False")


def test_a_link_with_nothing_but_tracking_opens_the_page_unremarked(visit):
    page = visit("learn?utm_source=mail")
    expect(page.get_by_text("Challenge:")).to_be_visible()
    expect(page.get_by_text("garbled")).to_have_count(0)
