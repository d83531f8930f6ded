"""The studies of bags, each run on request: alone, one after another, and against shuffles."""

from collections.abc import Callable, Hashable, Iterator
from typing import Any

import pandas as pd
import streamlit as st

from gbfs.export.rows import all_rows_of
from gbfs.export.section import Section
from gbfs.studies.bag_ladder import MOST_RUNGS, iter_bag_ladder, ladder_finding
from gbfs.studies.bags_alone import alone_finding, iter_bags_alone
from gbfs.studies.progress import Progress
from gbfs.studies.shuffled_bags import ShuffleTest, iter_shuffle_test
from gbfs.ui.export.studies import report_study
from gbfs.ui.figures.bag_studies import MOST_BAGS, alone_figure, ladder_figure, shuffle_figure
from gbfs.ui.study import show_study
from gbfs.ui.text import escape_markdown
from gbfs.ui.views.scene import Scene, finding, heading

_FOLDS = 5
_SHUFFLES = (19, 39, 99)
_SECONDS_BESIDES_TREES = 0.03
_DIGITS = st.column_config.NumberColumn(format="%.3f")
_COLUMNS = {
    "bag": st.column_config.TextColumn(width=170),
    "score": _DIGITS,
    "loss": _DIGITS,
    "adds": _DIGITS,
    "total_cost": "total cost",
    "n_bags": st.column_config.NumberColumn("bags opened", format="%.1f"),
    "n_features": None,
    "opened": None,
}


def show_bags_alone(scene: Scene) -> None:
    recipe = scene.recipe
    method = f"Each bag was fitted on its own members, in {_FOLDS}-fold cross-validation."

    def describe(table: pd.DataFrame) -> Section:
        figure = alone_figure(table, scene.colors, recipe.dataset.scoring)
        return Section("Each bag alone", alone_finding(table), [figure], {"Each bag alone": table}, method)

    heading(
        "How well does each bag predict alone?",
        f"A filled dot cannot be told from the best. The chart has the first {MOST_BAGS}."
        if len(recipe.bags.members) > MOST_BAGS
        else "A filled dot cannot be told from the best.",
    )
    fits = _FOLDS * len(recipe.bags.members)
    _offer(scene, "bags_alone", recipe.key, fits, lambda: iter_bags_alone(recipe, _FOLDS), describe)


def show_ladder(scene: Scene) -> None:
    recipe, model = scene.recipe, scene.model
    method = "Bags were added in the order of their opening, with a refit on the training rows for each."

    def describe(table: pd.DataFrame) -> Section:
        figure = ladder_figure(table, scene.colors, recipe.dataset.scoring)
        words = ladder_finding(recipe, model, table)
        return Section("What each bag adds", words, [figure], {"What each bag adds": table}, method)

    heading(
        "What does each bag add to those before it?",
        "The bags come in the order in which this fit opened them. Scores are on the validation rows.",
    )
    fits = 1 + min(len(scene.story.openings), MOST_RUNGS)
    _offer(
        scene,
        "bag_ladder",
        scene.key,
        fits,
        lambda: iter_bag_ladder(recipe, model),
        describe,
        scene.fitted_on,
    )


def show_shuffle_test(scene: Scene) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        heading(
            "Are my bags informative?",
            "Your bags against shuffled ones, with the same sizes, overlaps and costs but random members.",
        )
        shuffles = st.segmented_control(
            "Shuffles",
            _SHUFFLES,
            default=_SHUFFLES[0],
            required=True,
            key="shuffles",
            persist_state="session",
        )
    method = f"The bags were compared with {shuffles} shuffles of them by {_FOLDS}-fold cross-validated loss."

    def describe(test: ShuffleTest) -> Section:
        tables = {"Shuffle 0 is the real bags": test.table}
        return Section("Are the bags informative?", test.finding, [shuffle_figure(test)], tables, method)

    key, fits = (scene.recipe.key, shuffles), _FOLDS * (shuffles + 1)
    _offer(
        scene, "shuffle_test", key, fits, lambda: iter_shuffle_test(scene.recipe, shuffles, _FOLDS), describe
    )


def _offer(
    scene: Scene,
    slot: str,
    key: Hashable,
    fits: int,
    steps: Callable[[], Iterator[Progress[Any]]],
    describe: Callable[[Any], Section],
    fitted_on: str = "",
) -> None:
    """A study's Run button, which says what it will take. The page and the report get the same section."""
    dataset = scene.recipe.dataset
    rows = fitted_on or all_rows_of(dataset, f"in {_FOLDS} folds")

    def show(result: Any, is_whole: bool) -> None:
        section = describe(result)
        lead, *rest = section.paragraphs
        if is_whole:
            finding(lead, rest[0])
        else:
            st.markdown(escape_markdown("These are the results so far."))
        (table,) = section.tables.values()
        chart, numbers = st.columns([3, 2], gap="medium")
        with chart:
            scene.chart(section.figures[0], slot, section.title, fitted_on=rows, numbers=table)
        height = min(section.figures[0]["layout"]["height"], 38 + 35 * len(table))
        table = table.dropna(axis="columns", how="all")
        numbers.dataframe(table, hide_index=True, placeholder="", height=height, column_config=_COLUMNS)
        for remark in rest[1:] if is_whole else ():
            st.caption(escape_markdown(remark))

    seconds = fits * (scene.seconds + _SECONDS_BESIDES_TREES)
    wait = f"{seconds / 60:,.0f} minutes" if seconds > 100 else f"{5 * (1 + seconds // 5):.0f} seconds"
    show_study(scene.workspace, slot, key, steps, show, label=f"Run {fits:,} fits (roughly {wait})")
    report_study(scene.workspace, slot, key, describe)
