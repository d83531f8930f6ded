"""How stable is the list? How often each feature and bag is selected, and its stand-ins."""

import math

import streamlit as st

from gbfs.export.rows import all_rows_of
from gbfs.export.section import Section
from gbfs.figures.rows import bars_figure
from gbfs.figures.style import Figure
from gbfs.figures.text import escape_markdown, shorten, some
from gbfs.studies.fit import Recipe
from gbfs.studies.forecast import fit_seconds
from gbfs.studies.stability import Stability, iter_selection_stability
from gbfs.ui.chart import show_chart
from gbfs.ui.downloads import table_button
from gbfs.ui.tune.frame import Frame, actions, announce, introduce
from gbfs.words import amount, counted

_ROWS = 12
_GROUPS = 6
_WORDS = (0.75, "stable"), (0.4, "fairly stable"), (-math.inf, "unstable")
_CAVEAT = (
    "The index is 1 if every half gives the same list, and 0 if the lists agree no more than random "
    "ones. Half of the rows can pay for fewer features than all of them, so weak features show up less "
    "often here."
)


def show_stability(frame: Frame) -> None:
    recipe = frame.recipe
    rows = all_rows_of(recipe.dataset, "a random half at a time")

    def show(found: Stability, is_whole: bool) -> None:
        announce(_finding(found) if is_whole else None)
        left, right = st.columns(2, gap="medium")
        for column, (kind, figure) in zip((left, right), _figures(found, recipe).items(), strict=False):
            with column:
                numbers, height = found.table[found.table["kind"] == kind], figure["layout"]["height"]
                show_chart(figure, f"{kind}_stability", height=height, fitted_on=rows, numbers=numbers)
        with right, st.container(key="tune_stand_ins", gap="xsmall"):
            st.markdown("##### Stand-ins that were kept")
            sentences = _stand_ins(found)
            for sentence in sentences[:_GROUPS]:
                st.markdown(escape_markdown(sentence))
            if len(sentences) > _GROUPS:
                st.caption(f"The download has {counted(len(sentences) - _GROUPS, 'more group')}.")
            if not sentences:
                st.caption(
                    "No half kept a stand-in of the Fit page's features."
                    if is_whole
                    else "They come after the last half."
                )
        with actions():
            table_button("How often", found.table, "stability.csv", "stability_table", fitted_on=rows)
            table_button("Stand-ins", found.stand_ins, "stand_ins.csv", "stability_stand_ins", fitted_on=rows)
        st.caption(_CAVEAT)

    introduce(
        "Would other samples have given the same list? This fits 50 times, each on a random half of the "
        "rows, with the Fit page's settings, and counts how often each feature is kept."
    )
    frame.study(
        "stability",
        recipe.key,
        lambda: iter_selection_stability(recipe),
        show,
        lambda found: _section(found, recipe),
        label="Fit on 50 halves",
        seconds=50 * fit_seconds(recipe),
    )


def _figures(found: Stability, recipe: Recipe) -> dict[str, Figure]:
    figures = {}
    for kind in ("feature", "bag")[: 1 + bool(recipe.bags.members)]:
        table = found.table[found.table["kind"] == kind]
        more = f" (first {_ROWS} of {len(table):,})" if len(table) > _ROWS else ""
        shown = table.head(_ROWS)
        labels = [f"{share:.0%}" for share in shown["share"]]
        title = f"How often each {kind} is kept{more}" if len(table) else f"No {kind} was ever kept"
        figures[kind] = bars_figure(title, shown, shown["share"], labels, recipe.bags)
        figures[kind]["layout"]["xaxis"]["range"] = [0, 1]
    return figures


def _stand_ins(found: Stability) -> list[str]:
    sentences = []
    for _, group in found.stand_ins.groupby("group"):
        first, *others = (f"{shorten(row.feature, 30)} ({row.share:.0%})" for row in group.itertuples())
        share = group["group_share"].iloc[0]
        sentences.append(f"{share:.0%} of the halves keep {first} or a stand-in: {some(others, 5)}")
    return sentences


def _finding(found: Stability) -> tuple[str, str]:
    if found.mean_features == 0:
        return "No half kept any feature.", "Lower the price μ on the Fit page to see which come closest."
    if math.isnan(found.index):
        return "Every half kept every feature.", "Raise the price μ on the Fit page to make it choose."
    word = next(word for least, word in _WORDS if found.index >= least)
    bags = "" if math.isnan(found.bag_index) else f", and {found.bag_index:z.2f} for bags"
    return (
        f"The list is {word}:",
        f"index {found.index:z.2f} of 1{bags}. A half keeps {amount(round(found.mean_features, 1))} features "
        "on average.",
    )


def _section(found: Stability, recipe: Recipe) -> Section:
    return Section(
        "How stable is the list?",
        [" ".join(_finding(found)), *_stand_ins(found), _CAVEAT],
        list(_figures(found, recipe).values()),
        {"Share of the halves that kept each": found.table.groupby("kind").head(50)},
        f"Selection was repeated on {found.n_subsamples} random halves of the rows, drawn as "
        "complementary pairs, and summarised by the stability index of Nogueira, Sechidis and Brown.",
    )
