"""The Result page's drop zone."""

from dataclasses import replace
from pathlib import Path

import pytest
from streamlit.testing.v1 import AppTest

from gbfs.data import DEMOS
from gbfs.studies import final_result
from gbfs.ui.workspace import Workspace

SAVED = Path(__file__).parents[1] / "model" / "version_1" / "clinic.json"


def use_the_model():
    import streamlit as st

    from gbfs.ui.result.scoring import show_scoring

    show_scoring(*(st.session_state[name] for name in ("workspace", "result", "threshold")))


@pytest.fixture
def page():
    app, workspace = AppTest.from_function(use_the_model, default_timeout=120), Workspace.landing()
    workspace.use(next(data for demo in DEMOS.values() if (data := demo.load()).positive is not None))
    workspace.settings = replace(workspace.settings, mu=9.0, n_estimators=5, learning_rate=0.5)
    result = final_result(workspace.recipe, n_folds=1, keep_mu=True)
    app.session_state["workspace"], app.session_state["result"] = workspace, result
    app.session_state["threshold"] = None
    return app.run()


def drop(page, **files):
    page.file_uploader[0].set_value([(name, content, "text/plain") for name, content in files.items()]).run()
    assert not page.exception


def test_dropped_rows_are_predicted_and_follow_the_threshold_until_they_are_cleared(page):
    dataset = page.session_state["workspace"].dataset
    drop(page, rows=dataset.X[:200].to_csv(index=False).encode())
    chances = page.dataframe[0].value[f"P({dataset.positive})"]
    page.session_state["threshold"] = threshold = float(chances.max())
    called = page.run().dataframe[0].value["predicted"] == dataset.positive
    assert called.tolist() == (chances >= threshold).tolist() != (chances >= 0.5).tolist()

    drop(page, rows=b"a,b\n1,2\n")
    assert "lacks" in page.error[0].value and not page.dataframe

    drop(page, model=SAVED.read_bytes())
    drop(page, rows=b"age;ALT;region;smoker;seen\n50;40,5;NA;no;01/10/2022\n")
    saturday = page.dataframe[0].value["P(ill)"][0]
    assert page.selectbox[0].value is True
    assert page.selectbox[0].set_value(False).run().dataframe[0].value["P(ill)"][0] < saturday
    assert not page.button[0].click().run().dataframe
