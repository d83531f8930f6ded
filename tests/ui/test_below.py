"""What stands under the Result page's first screen."""

import pytest
from streamlit.testing.v1 import AppTest

from gbfs.data import DEMOS
from gbfs.studies import final_result
from gbfs.ui.result.below import chosen_threshold
from gbfs.ui.workspace import Workspace


def below():
    import streamlit as st

    from gbfs.ui.result.below import show_below

    show_below(st.session_state["workspace"], st.session_state["result"])


@pytest.fixture
def page(monkeypatch):
    for module in ("below", "row_reasons"):  # a chart needs a browser
        monkeypatch.setattr(f"gbfs.ui.result.{module}.show_chart", lambda *_, **__: None)
    app, workspace = AppTest.from_function(below, default_timeout=120), Workspace.landing()
    workspace.use(DEMOS["breast_cancer"].load())
    recipe = workspace.recipe.with_settings(mu=20.0, n_estimators=5, learning_rate=0.5)
    app.session_state["workspace"] = workspace
    app.session_state["result"] = final_result(recipe, n_folds=2, n_repeats=1, keep_mu=True)
    return app.run()


def test_the_rates_follow_the_threshold_which_is_kept_with_its_table(page):
    def rates():
        return [float(rate.value.rstrip("%")) for rate in page.metric]

    workspace, even = page.session_state["workspace"], rates()
    assert chosen_threshold(workspace) is None
    page.select_slider[0].set_value(0.2).run()
    assert rates()[0] > even[0] and rates()[1] < even[1] and chosen_threshold(workspace) == 0.2
    page.number_input[0].set_value(7).run()
    assert any("Row 7" in text.value for text in page.markdown) and chosen_threshold(workspace) == 0.2
    workspace.use(DEMOS["wine"].load())
    assert chosen_threshold(workspace) is None
