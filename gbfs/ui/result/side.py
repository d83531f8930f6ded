"""Beside the result: its size, its downloads, and how it stands to the Fit page."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import PurePath
from typing import Any

import pandas as pd
import streamlit as st

from gbfs.data.demos import demo_of
from gbfs.export.report import html_report
from gbfs.export.result import Result
from gbfs.export.tables import predictions, reduced_table, selected_features
from gbfs.figures.text import escape_markdown
from gbfs.studies.final import FinalResult
from gbfs.studies.fit import Model
from gbfs.studies.study import Answer
from gbfs.ui.data.advice import advice, other_notes
from gbfs.ui.downloads import file_button, table_file
from gbfs.ui.fit.knobs import most_counted
from gbfs.ui.fit.options import bags_switch
from gbfs.ui.kept import holding
from gbfs.ui.result.answer import KEEP_MU, is_mu_by_hand, recipe_of
from gbfs.ui.result.below import chosen_threshold
from gbfs.ui.workspace import Workspace
from gbfs.words import amount, counted

_RECOMMENDED, _BY_HAND = "recommended", "by hand"
_SIZES = {"max_features": "features", "max_bags": "bags"}
_USUAL_SIZE = 5


def show_size(workspace: Workspace, result: FinalResult | None) -> None:
    """A size is the Fit page's too. Its μ is taken only on request, since a score may have set it."""
    settings, recipe = workspace.settings, recipe_of(workspace)
    most = most_counted(recipe) | ({} if recipe.bags.members else {"max_bags": 0})
    labels = {_RECOMMENDED: "The recommended size"}
    labels |= {name: f"A number of {unit}" for name, unit in _SIZES.items() if most[name]}
    if is_mu_by_hand(workspace):
        labels[_BY_HAND] = f"The Fit page's μ = {amount(float(settings.mu))}"
    given = next((name for name in _SIZES if name in labels and getattr(settings, name)), None)
    way = given or (_RECOMMENDED if recipe.chooses_price else _BY_HAND)

    def set_size(name: str, size: int | None) -> None:
        workspace.options[KEEP_MU] = name == _BY_HAND
        sizes: dict[str, Any] = {one: size if one == name else None for one in _SIZES}
        workspace.settings = replace(workspace.settings, **sizes)

    def choose(name: str) -> None:
        now = result and (result.model.selected_bags_ if name == "max_bags" else result.model.selected_)
        set_size(name, min(len(now or ()) or _USUAL_SIZE, most.get(name, 1)))

    with st.container(key="result_size", gap="xsmall"):
        st.radio(
            "How long a list?", labels, format_func=labels.__getitem__, **holding("result_way", way, choose)
        )
        if given:
            size = getattr(settings, given)
            keeping = holding(f"result_{given}", size, lambda typed: set_size(given, typed))
            st.number_input(
                f"Number of {_SIZES[given]}",
                1,
                max(size, most[given]),
                label_visibility="collapsed",
                **keeping,
            )
        bags_switch(workspace)


def show_downloads(workspace: Workspace, final: FinalResult | None) -> None:
    stem, source = PurePath(workspace.dataset.name).stem, workspace.source
    notes = [*([] if source else [demo_of(workspace.dataset).description]), *workspace.dataset.notes]

    def result() -> Result:
        assert final
        return Result.of_final(final, source, notes)

    def report() -> str:
        return html_report(result(), finished_studies(workspace), threshold=chosen_threshold(workspace))

    def offer(
        label: str, name: str, table: Callable[[Result], pd.DataFrame], is_stamped: bool = False
    ) -> None:
        def make() -> bytes:
            return table_file(table(result()), result().fitted_on * is_stamped)

        file_button(
            label,
            make,
            f"{stem} {name}.csv",
            "text/csv",
            f"export_{name}",
            type="tertiary",
            disabled=not final,
        )

    with st.container(key="result_files", gap=None):
        look = {"type": "primary", "width": "stretch", "disabled": not final}
        file_button("Report", report, f"{stem} report.html", "text/html", "export_report", **look)
        offer("The list", "features", selected_features, is_stamped=True)
        offer("Held-out predictions", "predictions", predictions)
        offer("Your table, with only the list", "reduced", reduced_table)
        if final:
            st.markdown(":material/arrow_downward: [Save the model, or score new rows](#use-the-model)")


def show_notes(workspace: Workspace) -> None:
    """What was guessed or left out. Warnings stand under the sentence."""
    points, notes = (
        [point for point in advice(workspace) if not point.warning],
        other_notes(workspace.dataset),
    )
    if count := len(points) + len(notes):
        with st.popover(f"{counted(count, 'note')} on the data", icon=":material/info:", type="tertiary"):
            for point in points:
                point.show()
            for note in notes:
                st.markdown(escape_markdown(note))


def finished_studies(workspace: Workspace) -> list[Answer]:
    """Those that ran to their end, as they were last asked for."""
    jobs = (workspace.jobs.find(slot, key) for slot, key in list(workspace.reported.items()))
    return [job.result.result for job in jobs if job and job.result]


def show_relation(workspace: Workspace, result: FinalResult | None) -> None:
    recipe, on_fit = recipe_of(workspace), workspace.recipe
    is_same_price = recipe.settings.is_counted or recipe.settings == on_fit.settings
    text = "The bags and the settings are the Fit page's."
    if is_mu_by_hand(workspace):
        text += (
            " So is μ. If you set it with a score in view, this score is on the high side."
            if is_same_price and not recipe.settings.is_counted
            else " The μ that you set there was not used."
        )
    job = workspace.jobs.find("fit", on_fit.key)
    if result and job and job.result:
        text += " " + _difference(workspace, result, job.result.model, is_same_price)
    with st.container(key="result_relation", gap=None):
        st.caption(escape_markdown(text))
        if st.button("Watch this fit", type="tertiary", icon=":material/arrow_forward:"):
            if not is_same_price:
                workspace.settings = recipe.settings
            st.switch_page("pages/fit.py")


def _difference(workspace: Workspace, result: FinalResult, fitted: Model, is_same_price: bool) -> str:
    here, there, dataset = result.model.selected_, fitted.selected_, workspace.dataset
    if set(here) == set(there):
        return "The list there is the same."
    reasons = []
    if not is_same_price:
        reasons.append(
            "has that price" if is_mu_by_hand(workspace) else "keeps only what beats the noise floor"
        )
    if len(dataset.train) < len(dataset.learnable):
        reasons.append(f"learns from only {len(dataset.train):,} of the {len(dataset.learnable):,} rows")
    shared = len(set(here) & set(there))
    return (
        f"The list there has {counted(len(there), 'feature')}, and shares {shared or 'none'} with this one. "
        "They differ because that fit "
        f"{' and '.join(reasons) or 'tunes the size on all of its rows, and not on a sample'}."
    )
