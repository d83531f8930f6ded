"""Under the Result page's first screen: what the held-out predictions show."""

from functools import partial

import numpy as np
import streamlit as st

from gbfs.export.rows import all_rows_of
from gbfs.figures.curves import with_point
from gbfs.figures.style import Figure
from gbfs.figures.text import escape_markdown, with_bold_lead
from gbfs.studies.below import against_target, confusion, curves, has_list, strongest_first
from gbfs.studies.final import FinalResult
from gbfs.studies.permutation import PermutationTest, permutation_test
from gbfs.studies.predictions import Predictions, predictions_of
from gbfs.studies.study import Answer
from gbfs.studies.thresholds import MEASURES, Confusion
from gbfs.ui.chart import show_chart
from gbfs.ui.downloads import TableSource
from gbfs.ui.kept import kept
from gbfs.ui.result.row_reasons import show_reasons
from gbfs.ui.server.components import STATIC
from gbfs.ui.study import offer_study
from gbfs.ui.workspace import Workspace
from gbfs.words import amount

_EVEN = 0.5
_ROWS = "Held-out folds", "Second file"
_ACROSS, _PAGE = 4, 8  # features
_ON_PAPER = 600  # pixels high, for a saved picture; below.css has the heights on the page
_MEANINGS = {
    "sensitivity": "Of the rows that are {0}, the share that are called so.",
    "specificity": "Of the other rows, the share that are not called {0}.",
    "precision": "Of the rows that are called {0}, the share that are.",
}


def chosen_threshold(workspace: Workspace) -> float | None:
    """The chance from which a row is called positive. None until the user moves it from even odds."""
    threshold = workspace.options.get(_threshold_key(workspace))
    is_set = isinstance(threshold, float) and 0 < threshold < 1 and threshold != _EVEN
    return threshold if is_set and workspace.dataset.positive is not None else None


def _threshold_key(workspace: Workspace) -> str:
    """A threshold for one class says nothing about another."""
    return f"threshold {workspace.dataset.y.name} {workspace.dataset.positive}"


def show_below(workspace: Workspace, result: FinalResult) -> None:
    """It is no fragment, since the saved model and the report follow its threshold."""
    st.html(STATIC / "below.css")
    with st.container(key="below"):
        with st.container(horizontal=True, vertical_alignment="bottom"):
            st.subheader("How good are the predictions?", anchor=False)
            tested = predictions_of(result, result.second is not None and _wants_second(workspace))
        _show_curves(workspace, result, tested)
        if has_list(result):
            st.fragment(_show_features)(workspace, result, tested)
        st.subheader("Why did a row get its prediction?", anchor=False)
        st.fragment(show_reasons)(workspace, result, tested, _fitted_on(tested))
        st.subheader(PermutationTest.title, anchor=False)
        _show_test(workspace, result)


def _wants_second(workspace: Workspace) -> bool:
    keeping = kept(workspace, "below_rows", _ROWS[0], _ROWS)
    return (
        st.segmented_control("Rows", _ROWS, required=True, label_visibility="collapsed", **keeping)
        == _ROWS[1]
    )


def _show_curves(workspace: Workspace, result: FinalResult, tested: Predictions) -> None:
    has_classes, calls = result.recipe.dataset.task.has_classes, None
    if has_classes:
        calls = confusion(result, chosen_threshold(workspace), tested.is_second)
    try:
        found = curves(result, tested.is_second)
    except ValueError as refusal:
        st.info(escape_markdown(refusal))
    else:
        st.markdown(with_bold_lead(*found.finding))
        figures = _with_threshold(found.figures, calls) if calls else found.figures
        with st.container(key="below_curves" if len(figures) > 1 else "below_survival"):
            places = st.columns(len(figures) if len(figures) > 1 else [2, 1], gap="medium")
            for place, figure, numbers in zip(places, figures, found.numbers, strict=False):
                with place:
                    _chart(figure, figure["layout"]["title"]["text"], numbers, tested)
            for table in found.tables.values() if len(figures) == 1 else ():
                places[1].table(table.astype(str), border="horizontal", hide_index=True)
        _show_notes(found)
    if calls:
        _show_calls(workspace, calls)


def _with_threshold(figures: list[Figure], calls: Confusion) -> list[Figure]:
    if calls.predictions.positive is None:
        return figures
    (roc, precision, calibration), rates = figures, calls.table.iloc[0]
    name = f"threshold {_percent(calls.threshold or _EVEN)}"
    return [
        with_point(roc, 1 - rates["specificity"], rates["sensitivity"], name),
        with_point(precision, rates["sensitivity"], rates["precision"], name),
        calibration,
    ]


def _show_calls(workspace: Workspace, calls: Confusion) -> None:
    tested = calls.predictions
    st.subheader("Which rows are called right?", anchor=False)
    left, right = st.columns([3, 2], gap="large")
    with left:
        if tested.positive is None:
            st.markdown(with_bold_lead(*calls.finding))
            with st.container(height=300 if len(calls.table) > 7 else "content", border=False):
                st.table(calls.readable.map(escape_markdown), border="horizontal", hide_index=True)
        else:
            _show_threshold(workspace, calls)
        _show_notes(calls)
    with right, st.container(key="below_confusion"):
        _chart(calls.figures[0], "confusion matrix", calls.counts.reset_index(), tested)


def _show_threshold(workspace: Workspace, calls: Confusion) -> None:
    tested = calls.predictions
    name = f"“{escape_markdown(tested.named(tested.positive))}”"
    # Where a class is rare, whole percents are too coarse at its end of the scale.
    share = np.average(tested.y == tested.positive, weights=tested.weights)
    fine = [*range(1, 50)] * int(share < 0.05) + [*range(951, 1000)] * int(share > 0.95)
    stops = sorted({stop / 1000 for stop in (*range(10, 1000, 10), *fine)} | {calls.threshold or _EVEN})
    keeping = kept(workspace, _threshold_key(workspace), _EVEN, stops)
    label = f"Threshold: call a row {name} if its chance is at least"
    st.select_slider(label, stops, format_func=_percent, **keeping)
    for place, measure in zip(st.columns(len(MEASURES)), MEASURES, strict=True):
        share, _, ends = calls.readable[measure].iloc[0].partition(" ")
        with place, st.container(gap=None):
            st.metric(measure.title(), share, help=_MEANINGS[measure].format(name))
            st.caption(ends.strip("()") or "\N{NO-BREAK SPACE}")
    st.markdown("Lower it to miss fewer, or raise it for fewer false alarms. The saved model uses it too.")


def _percent(chance: float) -> str:
    return f"{amount(100 * chance)}%"


def _show_features(workspace: Workspace, result: FinalResult, tested: Predictions) -> None:
    names = strongest_first(result)
    start, starts = 0, range(0, len(names), _PAGE)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.subheader("Each feature against the target", anchor=False)
        if len(starts) > 1:
            start = st.selectbox(
                "Features",
                starts,
                format_func=lambda at: f"{at + 1:,} to {min(at + _PAGE, len(names)):,} of {len(names):,}",
                label_visibility="collapsed",
                width=200,
                **kept(workspace, "below_features", 0, starts),
            )
    if (shown := tuple(names[start : start + _PAGE])) not in tested.kept:
        found = against_target(result, shown, tested.is_second)
        tested.kept[shown] = found, found.figures
    found, figures = tested.kept[shown]
    with st.container(key="below_panels"):
        for number, figure in enumerate(figures):
            if number % _ACROSS == 0:
                places = st.columns(max(2, min(_ACROSS, len(names))))
            with places[number % _ACROSS]:
                _chart(figure, f"feature {number + 1}", partial(found.numbers.__getitem__, number), tested)
    st.caption(escape_markdown(f"{found.finding.detail} {found.notes[0]}"))


def _show_test(workspace: Workspace, result: FinalResult) -> None:
    def show(test: PermutationTest, is_whole: bool) -> None:
        if is_whole:
            st.markdown(with_bold_lead(*test.finding))
        rows = all_rows_of(result.recipe.dataset)
        show_chart(test.figures[0], "permutation_test", height=240, numbers=test.table, fitted_on=rows)
        if is_whole:
            st.caption(escape_markdown(f"{test.notes[0]} {test.method}"))

    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(
            "A permutation test does everything again, with its tuning and selection, on tables whose "
            "features were shuffled. It ends early if they do as well as yours."
        )
        counts = 19, 99, 999
        n_shuffles = st.segmented_control(
            "Shuffles",
            counts,
            format_func="{} shuffles".format,
            required=True,
            label_visibility="collapsed",
            **kept(workspace, "below_shuffles", 99, counts),
        )
    options = {"n_shuffles": n_shuffles}
    offer_study(
        workspace, permutation_test, show, result.recipe, label="Run the test", start=False, **options
    )


def _show_notes(answer: Answer) -> None:
    st.caption(escape_markdown(" ".join(answer.notes)))


def _fitted_on(tested: Predictions) -> str:
    return all_rows_of(
        tested.recipe.dataset, "and tested on the second file" if tested.is_second else "in folds"
    )


def _chart(figure: Figure, name: str, numbers: TableSource, tested: Predictions) -> None:
    key = name.lower().replace(" ", "_")
    show_chart(figure, key, height=_ON_PAPER, fills=True, numbers=numbers, fitted_on=_fitted_on(tested))
