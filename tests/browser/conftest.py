import pytest
from playwright.sync_api import expect

from tests.browser.driver import CHROMIUM, FIREFOX, chromium, firefox, serve

BROWSERS = {"chromium": (CHROMIUM, chromium), "firefox": (FIREFOX, firefox)}
PATIENCE_MS = 60_000  # the first fit may have to compile the engine
expect.set_options(timeout=PATIENCE_MS)
RELOADING = "WebSocket onclose: code=1001"  # Streamlit's remark when Firefox leaves a page
# What Playwright lacks in a stock Firefox: a `fill` that React notices, and a colour scheme.
REAL_FILL = """const insert = (text) => void document.execCommand("insertText", false, text);
Object.defineProperty(window, "__pw_bidiInsertText", { get: () => insert, set() {} });"""
PREFER_DARK = """const ask = matchMedia;
window.matchMedia = (query) => ask(query.replace("(prefers-color-scheme: dark)", "all"));"""


def pytest_addoption(parser):
    parser.addoption("--browser", choices=list(BROWSERS), default="chromium")


@pytest.fixture(scope="session")
def server():
    """The address of the running app."""
    with serve() as address:
        yield address


@pytest.fixture(scope="session")
def browser(pytestconfig):
    name = pytestconfig.getoption("browser")
    program, launch = BROWSERS[name]
    if not program:
        pytest.skip(f"there is no {name} on PATH")
    with launch() as browser:
        yield browser


@pytest.fixture
def visit(browser, server):
    """Open a path as a new visitor. A traceback, a console error or an outside request fails the test."""
    pages, faults = [], []

    def note_request(request):
        if not request.url.startswith((server, "blob:", "data:")):
            faults.append(f"request to {request.url}")

    def note_message(said):
        if said.type in ("error", "warning") and not said.text.startswith(RELOADING):
            faults.append(said.text)

    def open_page(path="/", **options):
        page = browser.new_page(base_url=server, **{"viewport": {"width": 1280, "height": 600}, **options})
        page.set_default_timeout(PATIENCE_MS)
        if browser.browser_type.name == "firefox":
            page.add_init_script(REAL_FILL + (PREFER_DARK if options.get("color_scheme") == "dark" else ""))
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("console", note_message)
        page.on("request", note_request)
        pages.append(page)
        page.goto(path)
        return page

    yield open_page
    for page in pages:
        faults.extend(page.get_by_test_id("stException").all_inner_texts())
        page.close()
    assert not faults


@pytest.fixture
def page(visit):
    """A new visitor on the landing page, at 1280 × 600."""
    return visit()
