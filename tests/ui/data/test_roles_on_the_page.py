"""The Data page's controls for an event, covariates and a batch."""

import numpy as np
import pandas as pd
import pytest
from streamlit.testing.v1 import AppTest

from gbfs.data import DataFile
from gbfs.ui.data.drops import drop_files
from gbfs.ui.workspace import Workspace


def body():
    import streamlit as st

    from gbfs.ui.data.overview import show_source

    workspace = st.session_state["workspace"]
    show_source(workspace, workspace.desk.draft)


@pytest.fixture
def page():
    random, app, workspace = np.random.default_rng(0), AppTest.from_function(body), Workspace.landing()
    table = pd.DataFrame(random.normal(size=(90, 2)), columns=["age", "gene"]).assign(died=[0, 1] * 45)
    table = table.assign(time=random.exponential(size=90), batch=table["died"] + (random.random(90) < 0.4))
    drop_files(workspace, [DataFile("t.csv", table.to_csv(index=False).encode())])
    app.session_state["workspace"] = workspace
    return app.run(timeout=60)


def dataset_after(widget):
    page = widget.run(timeout=60)
    assert not page.exception
    return page.session_state["workspace"].dataset


def button(page, label):
    return next(button for button in page.button if button.label == label)


def test_a_time_and_its_event_are_proposed_and_can_be_left_and_taken_again(page):
    assert (page.selectbox("data_Target").value, page.selectbox("data_task").value) == ("time", "survival")
    assert dataset_after(page.selectbox("data_event_value").set_value("0")).event_values == ("0",)
    dataset = dataset_after(page.selectbox("data_Target").set_value("died"))
    assert (dataset.task, dataset.positive, list(dataset.ignored)) == ("classification", 1, ["time"])
    dataset = dataset_after(button(page, "Analyse survival").click())
    assert (dataset.y.name, dataset.event, dataset.event_values) == ("time", "died", ("1",))


def test_a_batch_is_adjusted_for_with_one_click_and_covariates_can_be_changed(page):
    assert dataset_after(button(page, "Adjust for it").click()).covariates == ("batch",)
    assert page.multiselect("data_covariates").value == ["batch"]
    assert dataset_after(page.multiselect("data_covariates").set_value(["age"])).covariates == ("age",)
    assert dataset_after(page.selectbox("data_Target").set_value("age")).covariates == ()
