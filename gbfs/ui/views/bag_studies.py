"""The studies of bags, each run on request: alone, one after another, and against shuffles."""

from collections.abc import Callable, Hashable, Iterator
from typing import Any

import pandas as pd
import streamlit as st

from gbfs.export.rows import all_rows_of
from gbfs.export.section import Section
from gbfs.figures.bag_studies import MOST_BAGS, alone_figure, ladder_figure, shuffle_figure
from gbfs.figures.text import escape_markdown
from gbfs.studies.bag_ladder import MOST_RUNGS, iter_bag_ladder, ladder_finding
from gbfs.studies.bags_alone import alone_finding, iter_bags_alone
from gbfs.studies.shuffled_bags import ShuffleTest, iter_shuffle_test
from gbfs.ui.export.studies import report_study
from gbfs.ui.kept import kept
from gbfs.ui.study import show_study
from gbfs.ui.views.scene import Scene, finding, heading
from gbfs.validation.progress import Progress

_FOLDS = 5
_SHUFFLES = (19, 39, 99)
_SECONDS_BESIDES_TREES = 0.03
_DIGITS = st.column_config.NumberColumn(format="%.3f")
_COLUMNS = {
    "bag": st.column_config.TextColumn(width=170),
    "score": _DIGITS,
    "loss": _DIGITS,
    "adds": _DIGITS,
    "bags opened": st.column_config.NumberColumn(format="%.1f"),
    "features": None,
    "opened": None,
    "chance": None,
    "beats_guessing": None,
}
_HEADINGS = {"total_cost": "total cost", "n_bags": "bags opened", "n_features": "features"}


def show_bags_alone(scene: Scene) -> None:
    recipe = scene.recipe
    method = f"Each bag was fitted on its own members, in {_FOLDS}-fold cross-validation."

    def describe(table: pd.DataFrame) -> Section:
        figure = alone_figure(table, scene.colors, recipe.dataset.scoring)
        tables = {"Means over the folds": _readable(table)}
        return Section(
            "Each bag alone", alone_finding(table, recipe.dataset.scoring), [figure], tables, method
        )

    heading(
        "How well does each bag predict alone?",
        "A filled dot cannot be told from the best."
        + f" The chart has the first {MOST_BAGS}." * (len(recipe.bags.members) > MOST_BAGS),
    )
    fits = _FOLDS * len(recipe.bags.members)
    _offer(scene, "bags_alone", recipe.key, fits, lambda: iter_bags_alone(recipe, _FOLDS), describe)


def show_ladder(scene: Scene) -> None:
    recipe, model = scene.recipe, scene.model
    method = "Bags were added in the order of their opening, with a refit on the training rows for each."

    def describe(table: pd.DataFrame) -> Section:
        figure = ladder_figure(table, scene.colors, recipe.dataset.scoring)
        words = ladder_finding(recipe, model, table)
        tables = {"On the validation rows": _readable(table.fillna({"bag": "no bag"}))}
        return Section("What each bag adds", words, [figure], tables, method)

    heading(
        "What does each bag add to those before it?",
        "In the order in which this fit opened them. Each row is plain boosting on the bags so far, "
        "scored on the validation rows.",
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
            "Your bags against shuffled ones, with the same sizes, overlaps and costs but random members. "
            "It ends early if a few of those do as well.",
        )
        shuffles = st.segmented_control(
            "Most shuffles",
            _SHUFFLES,
            required=True,
            **kept(scene.workspace, "shuffles", _SHUFFLES[0], _SHUFFLES),
        )
    method = (
        f"The bags were compared with up to {shuffles} shuffles of them by {_FOLDS}-fold cross-validated "
        "loss, ending early once the p-value could no longer reach 0.05."
    )

    def describe(test: ShuffleTest) -> Section:
        names = ["yours", *map(str, test.table["shuffle"][1:])]
        tables = {"Means over the folds": _readable(test.table.assign(shuffle=names))}
        return Section("Are the bags informative?", test.finding, [shuffle_figure(test)], tables, method)

    key, fits = (scene.recipe.key, shuffles), _FOLDS * (shuffles + 1)
    _offer(
        scene, "shuffle_test", key, fits, lambda: iter_shuffle_test(scene.recipe, shuffles, _FOLDS), describe
    )


def _readable(table: pd.DataFrame) -> pd.DataFrame:
    return table.dropna(axis="columns", how="all").rename(columns=_HEADINGS)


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
            st.markdown("These are the results so far.")
        (table,) = section.tables.values()
        chart, numbers = st.columns([3, 2], gap="medium")
        with chart:
            scene.chart(section.figures[0], slot, section.title, fitted_on=rows, numbers=table)
        height = min(section.figures[0]["layout"]["height"], 38 + 35 * len(table))
        numbers.dataframe(table, hide_index=True, placeholder="", height=height, column_config=_COLUMNS)
        for remark in rest[1:] if is_whole else ():
            st.caption(escape_markdown(remark))

    seconds = fits * (scene.seconds + _SECONDS_BESIDES_TREES)
    show_study(scene.workspace, slot, key, steps, show, label=f"Run {fits:,} fits", seconds=seconds)
    report_study(scene.workspace, slot, key, describe)
