"""The Result page's first screen, and how it stands to the Fit page."""

from dataclasses import replace

import pytest
from streamlit.testing.v1 import AppTest

from gbfs.data import DEMOS
from gbfs.ui.fit.run import Run
from gbfs.ui.result.answer import SLOT
from gbfs.ui.workspace import Workspace


def first_screen():
    import streamlit as st

    from gbfs.ui.result.answer import show_answer
    from gbfs.ui.result.side import show_relation, show_size

    workspace = st.session_state["workspace"]
    result, _ = show_answer(workspace)
    show_size(workspace, result)
    show_relation(workspace, result)


@pytest.fixture
def page(monkeypatch):
    monkeypatch.setattr("gbfs.ui.result.side.bags_switch", lambda workspace: None)  # it links to a page
    app, workspace = AppTest.from_function(first_screen, default_timeout=120), Workspace.landing()
    workspace.use(DEMOS["diabetes"].load())
    workspace.settings = replace(workspace.settings, mu=40.0, n_estimators=5, learning_rate=0.5)
    app.session_state["workspace"] = workspace
    return app


def words(page):
    """Once the result is whole."""
    page.run().session_state["workspace"].jobs.last(SLOT).wait(None)
    assert not page.run().exception
    return " ".join(text.value for text in (*page.markdown, *page.caption)).replace("\\", "")


def test_a_price_set_by_hand_is_used_only_on_request_and_a_size_is_shared_with_the_fit(page):
    workspace = page.session_state["workspace"]
    Run(workspace).job.wait(None)
    text = words(page)
    assert "at the recommended size" in text and "The μ that you set there was not used" in text
    assert "that fit has that price and learns from only 332 of the 442 rows" in text

    page.radio[0].set_value("by hand")
    assert "μ = 40, which was set by hand" in words(page)

    page.radio[0].set_value("max_features").run().number_input[0].set_value(3)
    assert "3 of 10 features give" in words(page) and workspace.settings.max_features == 3
    page.radio[0].set_value("recommended")
    assert "at the recommended size" in words(page) and workspace.settings.max_features is None
