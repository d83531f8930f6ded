"""The sentence and the list, which fill in as the work goes, and the methods."""

from functools import partial

import streamlit as st

from gbfs.figures.text import escape_markdown, with_bold_lead
from gbfs.studies.final import FinalResult, final_result, published
from gbfs.studies.fit import Recipe
from gbfs.ui.data.advice import advice
from gbfs.ui.study import show_study
from gbfs.ui.workspace import Workspace

SLOT, KEEP_MU = final_result.name, "result_keeps_mu"


def is_mu_by_hand(workspace: Workspace) -> bool:
    return not isinstance(workspace.settings.mu, str)


def recipe_of(workspace: Workspace) -> Recipe:
    return published(workspace.recipe, is_mu_by_hand(workspace) and workspace.options.get(KEEP_MU) is True)


def show_answer(workspace: Workspace) -> tuple[FinalResult | None, bool]:
    """Start the result, and draw what there is of it. Returns it if it has its score, and if it is whole."""
    recipe = recipe_of(workspace)

    def scored() -> FinalResult | None:
        job = workspace.jobs.find(SLOT, recipe.key)
        result = job and job.latest and job.latest.result
        return result if result and result.repeats else None

    def show(result: FinalResult, is_whole: bool) -> None:
        if result.repeats and drawn == [None]:
            st.rerun()  # the rest of the page has waited for the score
        _show_sentence(workspace, result)
        _show_list(result)

    drawn: list[FinalResult | None] = []
    steps, seconds = (
        partial(final_result.steps, recipe, keep_mu=True),
        final_result.seconds(recipe, keep_mu=True),
    )
    show_study(
        workspace,
        SLOT,
        recipe.key,
        steps,
        show,
        start=True,
        unit=final_result.unit,
        seconds=seconds,
        waiting=_show_waiting,
    )
    job = workspace.jobs.find(SLOT, recipe.key)
    is_whole = bool(job and job.result)
    drawn.append(scored())
    return drawn[0], is_whole


def _show_waiting() -> None:
    with st.container(key="result_words", gap=None), st.container(key="result_sentence"):
        st.markdown(
            with_bold_lead("Finding the features that matter.", "The list comes first, and then its score.")
        )


def _show_sentence(workspace: Workspace, result: FinalResult) -> None:
    with st.container(key="result_words", gap=None):
        with st.container(key="result_sentence"):
            if not result.repeats:
                st.markdown(
                    with_bold_lead(
                        result.listing.size.rstrip(","),
                        "selected. Now scoring on held-out rows…",
                    )
                )
                return
            st.markdown(with_bold_lead(*result.finding))
        for text in filter(None, [" ".join(result.headline.beside), " ".join(result.headline.remarks)]):
            st.markdown(escape_markdown(text))
        st.caption(escape_markdown(result.basis))
        if warnings := [point for point in advice(workspace, result.leaks) if point.warning]:
            with st.container(key="result_warnings", gap="xsmall"):
                for point in warnings:
                    point.show()


def _show_list(result: FinalResult) -> None:
    with st.container(key="result_list", gap="xsmall"):
        if not result.model.selected_:
            if result.repeats:
                st.markdown("Nothing is selected. To explore anyway, ask for a number of features.")
            return
        is_folded = bool(result.repeats) and not result.has_evidence
        with (
            st.expander("An exploratory list, which may be luck") if is_folded else st.container(gap="xsmall")
        ):
            st.html(result.listing.html())
            st.caption(escape_markdown(" ".join(result.listing.legend)))


def show_methods(result: FinalResult, is_whole: bool) -> None:
    if is_whole and result.methods:
        st.subheader("For your methods section", anchor="methods")
        st.container(key="result_methods").code("\n\n".join(result.methods), language=None, wrap_lines=True)
    with st.expander("What each fold selected and scored"):
        st.table(result.readable_folds, border="horizontal", hide_index=True)
