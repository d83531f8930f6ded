import os
import subprocess
import sys
import tomllib

import pytest
from playwright.sync_api import expect

from tests.browser.driver import APP, serve


@pytest.mark.slow
def test_the_wheels_command_opens_the_app_from_any_folder_and_says_that_it_compiles(browser, tmp_path):
    site = tmp_path / "site"
    install = ["pip", "install", "--quiet", "--no-deps", "--no-build-isolation", "--target", site, APP.parent]
    subprocess.run([sys.executable, "-m", *install], check=True)
    config = tomllib.loads((site / "gbfs/app/.streamlit/config.toml").read_text(encoding="utf-8"))
    assert (config["server"]["address"], config["browser"]["gatherUsageStats"]) == ("127.0.0.1", False)

    command = [str(next((site / "bin").glob("gbfs*")))]
    env = os.environ | {"PYTHONPATH": str(site), "NUMBA_CACHE_DIR": str(tmp_path / "cache")}
    with serve(command, folder=tmp_path, env=env) as address, browser.new_page() as page:
        page.goto(address)
        expect(page.get_by_text("Compiling the engine")).to_be_visible()
        expect(page.locator(".st-key-result")).to_contain_text("of 60 features", timeout=180_000)
        page.get_by_role("link", name="Data", exact=True).click()
        expect(page.get_by_text("1GB per file")).to_be_visible()  # the config was read
