"""Bags from column names, starting from the best suggestion."""

import streamlit as st

from gbfs.bags import BagSet, NameRule, suggest_rules
from gbfs.bags.naming import PARTS
from gbfs.data import Dataset
from gbfs.data.wording import counted
from gbfs.ui.bags.changes import remembered
from gbfs.ui.bags.preview import offer, show_preview
from gbfs.ui.bags.wording import some
from gbfs.ui.text import escape_markdown, shorten
from gbfs.ui.workspace import Workspace

_PROMPTS = {
    "separator": ("Split names at", "_"),
    "prefix": ("Names that start with", "lab_, vital_"),
    "suffix": ("Names that end with", "_mean, _max"),
    "wildcard": ("Names like (* is any text, ? one character)", "RPL*, *temp*"),
}


def by_name(workspace: Workspace) -> None:
    dataset = workspace.dataset
    suggestions = _suggestions(dataset)
    start = suggestions[0][0] if suggestions else NameRule("prefix", "")
    key = f"bags_rule_{dataset.key}"

    def adopt(rule: NameRule) -> None:
        st.session_state.update(
            {f"{key}_kind": rule.kind, f"{key}_{rule.kind}": rule.text, f"{key}_part": rule.part}
        )

    if f"{key}_kind" not in st.session_state:
        adopt(start)
    with st.container(horizontal=True):
        kind = st.selectbox(
            "Rule",
            list(_PROMPTS),
            format_func=str.capitalize,
            key=f"{key}_kind",
            persist_state="session",
            width=130,
        )
        label, example = _PROMPTS[kind]
        text = st.text_input(
            escape_markdown(label),
            placeholder=example,
            key=f"{key}_{kind}",
            persist_state="session",
            live=True,
        )
        part = "first"
        if kind == "separator":
            part = st.selectbox(
                "Part that names the bag", list(PARTS), key=f"{key}_part", persist_state="session"
            )
    rule = NameRule(kind, text, part)
    if others := [(other, bags) for other, bags in suggestions if other != rule]:
        with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
            st.caption("Suggested:", width="content")
            for number, (other, bags) in enumerate(others):
                label = (
                    f"{counted(len(bags.members), 'bag')}: {some([shorten(n, 14) for n in bags.members], 2)}"
                )
                st.button(
                    escape_markdown(label), f"{key}_{number}", on_click=adopt, args=[other], type="tertiary"
                )

    if text and (made := _made(dataset, rule)):
        offer(workspace, made)
        show_preview(made)
    else:
        advice = "That makes no bag." if text else "Type one or more, with commas between them."
        if kind == "separator" and not text:
            advice = "Type the character that divides the names."
        st.info(f"{advice} The columns are called {escape_markdown(some(dataset.X.columns, 6))}")


@remembered
def _suggestions(dataset: Dataset) -> list[tuple[NameRule, BagSet]]:
    return suggest_rules(dataset.X.columns.tolist())


@remembered
def _made(dataset: Dataset, rule: NameRule) -> BagSet:
    return rule.apply(dataset.X.columns.tolist())
