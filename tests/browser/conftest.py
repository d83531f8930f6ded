import pytest
from playwright.sync_api import expect

from tests.browser.driver import CHROMIUM, FIREFOX, chromium, firefox, serve

BROWSERS = {"chromium": (CHROMIUM, chromium), "firefox": (FIREFOX, firefox)}
PATIENCE_MS = 60_000  # the first fit may have to compile the engine
expect.set_options(timeout=PATIENCE_MS)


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

    def open_page(path="/", **options):
        page = browser.new_page(base_url=server, **{"viewport": {"width": 1280, "height": 600}, **options})
        page.set_default_timeout(PATIENCE_MS)
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("console", lambda said: said.type in ("error", "warning") and faults.append(said.text))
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
