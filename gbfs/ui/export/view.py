"""The Export view: the current fit's charts and script, and the workspace."""

import time
from collections.abc import Callable
from pathlib import PurePath

import streamlit as st

from gbfs.export.charts import fit_charts
from gbfs.export.result import Result
from gbfs.export.script import python_script
from gbfs.export.workspace_file import SUFFIX
from gbfs.figures.text import escape_markdown
from gbfs.ui.chart import show_chart
from gbfs.ui.downloads import file_button
from gbfs.ui.fit.run import Run
from gbfs.ui.workspace import Workspace

_CHARTS = {"timeline": "Admitted", "score": "Score", "loss": "Loss", "market": "Waiting"}
_POLL_SECONDS = 0.05
_PATIENCE_SECONDS = 120  # Streamlit gives up on a download after 180


def show_export(workspace: Workspace, run: Run) -> None:
    result = _result(workspace, run)
    files, charts = st.columns(2, gap="large")
    with files:
        _show_files(workspace, has_fit=result is not None)
        if result:
            st.caption(
                escape_markdown(f"The script and the charts are of the whole fit, on {result.fitted_on}.")
            )
        label = "The report, the list, the predictions and the model are on the Result page"
        st.page_link("pages/result.py", label=label, icon=":material/arrow_forward:")
    with charts:
        if result:
            _show_charts(result)
        else:
            st.markdown("Until a fit has finished, only the workspace can be saved.")


def _show_files(workspace: Workspace, has_fit: bool) -> None:
    """Each file is made on the click, from the workspace as it is then, so none can be of an earlier fit."""
    stem = PurePath(workspace.dataset.name).stem

    def offer(label: str, about: str, name: str, mime: str, make: Callable[[], bytes | str]) -> None:
        key = f"export_{label.split()[-1].lower()}"
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            file_button(label, make, name, mime, key, width=190, disabled=not has_fit and make is not save)
            st.markdown(about, width="stretch")

    def script() -> str:
        return python_script(_awaited(workspace))

    def save() -> bytes:
        return workspace.work.saved().to_json()

    about = "Makes this very fit again, from the original data."
    offer("Python script", about, "reproduce_fit.py", "text/x-python", script)
    about = "Your choices, bags, knobs, pins and options. Drop it on the Data page to go on."
    offer("Workspace", about, f"{stem}{SUFFIX}", "application/json", save)


def _show_charts(result: Result) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        name = st.segmented_control(
            "Chart",
            _CHARTS,
            default="timeline",
            required=True,
            format_func=_CHARTS.__getitem__,
            key="export_chart",
            label_visibility="collapsed",
        )
        tree = 1
        if name == "market" and len(result.market) > 1:
            st.markdown("at round", width="content")
            tree = st.number_input("At round", 1, len(result.market), label_visibility="collapsed", width=130)
    if chart := fit_charts(result, tree).get(str(name)):
        show_chart(
            chart.figure,
            f"fit_{name}",
            height=chart.figure["layout"]["height"],
            numbers=chart.numbers,
            fitted_on=result.fitted_on,
            menu_is_open=True,
        )
    else:
        st.markdown("The first round has not been replayed yet.")


def _result(workspace: Workspace, run: Run) -> Result | None:
    if run.choosing or run.model is None or (verdict := run.verdict) is None:
        return None
    return Result(run.recipe, run.model, workspace.source, verdict, run.replay.days)


def _awaited(workspace: Workspace) -> Result:
    """The current fit, once it has finished."""
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while True:
        run = Run(workspace)
        run.follow_up()
        is_late = time.monotonic() > deadline
        if (
            run.choosing and not run.error
        ):  # the fit that is drawn meanwhile is not the one that was asked for
            if is_late:
                raise ValueError("The price is still being chosen.")
        elif run.done:
            if result := _result(workspace, run):
                return result
            raise ValueError(run.error or "The fit was stopped before it began.")
        time.sleep(_POLL_SECONDS)
