"""What a way of making bags would make, and how that or an edit reaches the table's bags."""

from collections.abc import Callable, Iterable

import pandas as pd
import streamlit as st

from gbfs.bags import BagSet, add
from gbfs.data import Dataset
from gbfs.figures.text import escape_markdown, some
from gbfs.ui.workspace import Workspace
from gbfs.words import counted

# For work that a page would otherwise repeat on every click. It goes when the visitor does.
remembered = st.cache_resource(
    scope="session",
    max_entries=3,
    show_spinner=False,
    hash_funcs={BagSet: lambda bags: bags.key, Dataset: lambda dataset: dataset.key},
)


def change_bags(workspace: Workspace, bags: BagSet) -> None:
    """Make these the table's bags, and have fits use them."""
    workspace.work.change_bags(bags, turn_on=True)


def try_edit(workspace: Workspace, edit: Callable[[BagSet], BagSet]) -> None:
    """Apply an edit, or say why it cannot be made. The bags stay switched on or off."""
    try:
        workspace.work.change_bags(edit(workspace.bags))
    except ValueError as error:
        st.toast(escape_markdown(error), icon=":material/error:", duration="long")


def offer(workspace: Workspace, made: BagSet, then: Callable[[], object] = lambda: None) -> None:
    """Buttons that add `made` to the visitor's bags or put it in their place, and `then` tidy up."""
    bags = workspace.bags

    def accept(keep: bool) -> None:
        change_bags(workspace, add(workspace.bags if keep else workspace.bags.with_members({}), made))
        then()

    is_new = not set(made.members.values()) <= set(bags.members.values())
    is_priced = (
        made.bag_costs.items() <= bags.bag_costs.items()
        and made.feature_costs.items() <= bags.feature_costs.items()
    )
    if is_new:
        label = f"Add {counted(len(made.members.items() - bags.members.items()), 'bag')}"
    else:
        label = "Already yours" if is_priced else "Set these costs"
    with st.container(horizontal=True, vertical_alignment="center"):
        st.button(label, type="primary", disabled=is_priced and not is_new, on_click=accept, args=[True])
        if bags.members and made.members and bags.members != made.members:
            st.button(f"Replace my {counted(len(bags.members), 'bag')}", on_click=accept, args=[False])
        if made.members:
            features = workspace.dataset.X.columns.tolist()
            st.caption(
                f"{len(made.bagged.intersection(features)):,} of {len(features):,} features", width="content"
            )


def show_made(made: BagSet) -> None:
    """The bags with their first members, or else the features with their costs."""
    if made.members:
        table = pd.DataFrame({"New bag": list(made.members), "Size": map(len, made.members.values())})
        if made.bag_costs:
            table["Cost"] = table["New bag"].map(made.bag_costs)
        table["Members"] = [some(held, 4) for held in made.members.values()]
    else:
        table = pd.DataFrame(made.feature_costs.items(), columns=["Feature", "Cost"])
    widths = {name: st.column_config.Column(width=170) for name in ("New bag", "Feature", "Members")}
    height = table_height(len(table), most=7)
    st.dataframe(table, hide_index=True, height=height, placeholder="", column_config=widths)


def cost_cells(costs: Iterable[float | None]) -> list[str]:
    """Costs are typed as text, since a column of numbers drops "1,5" without a word."""
    return ["" if pd.isna(cost) else f"{cost:.12g}" for cost in costs]


def table_height(rows: int, most: int) -> int:
    """Pixels for a header and about `most` rows. Half a row more shows that the table scrolls."""
    return round(35 * (1 + (rows if rows <= most + 1 else most + 0.5))) + 3
