"""The views of bags: the map, and three studies of them that run on request."""

from typing import Any

import streamlit as st

from gbfs.export.rows import all_rows_of
from gbfs.figures.bag_studies import MOST_BAGS
from gbfs.figures.text import escape_markdown, with_bold_lead
from gbfs.studies.bag_ladder import bag_ladder, n_rungs
from gbfs.studies.bags_alone import bags_alone
from gbfs.studies.shuffled_bags import shuffle_test
from gbfs.studies.study import Answer, Study
from gbfs.ui.kept import kept
from gbfs.ui.study import offer_study
from gbfs.ui.views.bag_map import show_bag_map
from gbfs.ui.views.scene import Scene, heading
from gbfs.words import BAG

_FOLDS = 5
_SHUFFLES = (19, 39, 99)
_COLUMNS = {
    "bag": st.column_config.TextColumn(width=170),
    "bags opened": st.column_config.NumberColumn(format="%.1f"),
    **dict.fromkeys(("score", "loss", "adds"), st.column_config.NumberColumn(format="%.3f")),
    **dict.fromkeys(("features", "opened", "chance", "beats_guessing")),  # hidden
}


def show_bags(scene: Scene) -> None:
    workspace = scene.workspace
    if scene.recipe.bags.members:
        st.caption(BAG)
        view = st.segmented_control(
            "View of the bags",
            _VIEWS,
            required=True,
            label_visibility="collapsed",
            **kept(workspace, "bags_view", "Map", _VIEWS),
        )
        _VIEWS[view](scene)
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(f"{BAG} This fit has none.", width="content")
        if workspace.bags.members:
            st.button("Turn the bags on", type="primary", on_click=setattr, args=(workspace, "bags_on", True))
        else:
            st.page_link("pages/bags.py", label="Make some", icon=":material/arrow_forward:")
    show_bag_map(scene)


def _show_alone(scene: Scene) -> None:
    n_bags = len(scene.recipe.bags.members)
    heading(
        "How well does each bag predict alone?",
        "A filled dot cannot be told from the best."
        + f" The chart has the first {MOST_BAGS}." * (n_bags > MOST_BAGS),
    )
    _offer(scene, bags_alone, _FOLDS * n_bags, n_folds=_FOLDS)


def _show_ladder(scene: Scene) -> None:
    heading(
        "What does each bag add to those before it?",
        "In the order in which this fit opened them. Each row is plain boosting on the bags so far, "
        "scored on the validation rows.",
    )
    _offer(scene, bag_ladder, n_rungs(scene.model), scene.fitted_on, key=scene.key, model=scene.model)


def _show_shuffles(scene: Scene) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        heading(
            "Are my bags informative?",
            "Your bags against shuffled ones, with the same sizes, overlaps and costs but random members. "
            "It ends early if a few of those do as well.",
        )
        keeping = kept(scene.workspace, "shuffles", _SHUFFLES[0], _SHUFFLES)
        shuffles = st.segmented_control("Most shuffles", _SHUFFLES, required=True, **keeping)
    _offer(scene, shuffle_test, _FOLDS * (shuffles + 1), n_shuffles=shuffles, n_folds=_FOLDS)


def _offer(scene: Scene, study: Study[..., Any], fits: int, rows: str = "", **options: Any) -> None:
    rows = rows or all_rows_of(scene.recipe.dataset, f"in {_FOLDS} folds")

    def show(answer: Answer, is_whole: bool) -> None:
        st.markdown(with_bold_lead(*answer.finding) if is_whole else "These are the results so far.")
        (figure,), (table,) = answer.figures, answer.tables.values()
        chart, numbers = st.columns([3, 2], gap="medium")
        with chart:
            scene.chart(figure, study.name, answer.title, fitted_on=rows, numbers=table)
        height = min(figure["layout"]["height"], 38 + 35 * len(table))
        numbers.dataframe(table, hide_index=True, placeholder="", height=height, column_config=_COLUMNS)
        for note in answer.notes if is_whole else ():
            st.caption(escape_markdown(note))

    offer_study(
        scene.workspace, study, show, scene.recipe, label=f"Run {fits:,} fits", start=False, **options
    )


_VIEWS = {
    "Map": show_bag_map,
    "Each bag alone": _show_alone,
    "What each adds": _show_ladder,
    "Are they informative?": _show_shuffles,
}
