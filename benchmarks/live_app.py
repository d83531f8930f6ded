"""Moved to tests/browser/driver.py. This file goes with its last importer."""

from tests.browser.driver import *  # noqa: F403
