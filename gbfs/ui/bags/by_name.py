"""Bags from column names, starting from the best suggestion."""

from typing import Any

import streamlit as st

from gbfs.bags import BagSet, NameRule, suggest_rules
from gbfs.bags.naming import PARTS, SEPARATORS
from gbfs.data import Dataset
from gbfs.data.wording import counted
from gbfs.ui.bags.changes import remembered
from gbfs.ui.bags.preview import offer, show_preview
from gbfs.ui.text import escape_markdown, shorten, some
from gbfs.ui.workspace import Workspace

_PROMPTS = {
    "prefix": ("Names that start with", "lab_, vital_"),
    "suffix": ("Names that end with", "_mean, _max"),
    "wildcard": ("Names like (* is any text, ? one character)", "RPL*, *temp*"),
}


def by_name(workspace: Workspace) -> None:
    dataset = workspace.dataset
    suggestions = _suggestions(dataset)
    key = f"bags_rule_{dataset.key}"

    def adopt(rule: NameRule) -> None:
        st.session_state.update(
            {f"{key}_kind": rule.kind, f"{key}_{rule.kind}": rule.text, f"{key}_part": rule.part}
        )

    if f"{key}_kind" not in st.session_state:
        adopt(suggestions[0][0] if suggestions else NameRule("prefix", ""))
    rule = _rule_controls(key)
    if others := [(other, bags) for other, bags in suggestions if other != rule]:
        with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
            st.caption("Or try", width="content")
            for number, (other, bags) in enumerate(others):
                names = some([shorten(name, 14) for name in bags.members], 2)
                label = escape_markdown(f"{counted(len(bags.members), 'bag')}: {names}")
                st.button(label, f"{key}_{number}", on_click=adopt, args=[other], size="small")

    if rule.text and (made := _made(dataset, rule)):
        offer(workspace, made)
        show_preview(made)
    else:
        advice = "That makes no bag." if rule.text else "Type one or more, with commas between them."
        st.info(f"{advice} The columns are called {escape_markdown(some(dataset.X.columns, 6))}")


def _rule_controls(key: str) -> NameRule:
    def kept(name: str) -> dict[str, Any]:
        return {"key": f"{key}_{name}", "persist_state": "session"}

    with st.container(horizontal=True):
        kind = st.selectbox(
            "Rule", ["separator", *_PROMPTS], format_func=str.capitalize, width=130, **kept("kind")
        )
        if kind != "separator":
            label, example = _PROMPTS[kind]
            return NameRule(
                kind, st.text_input(escape_markdown(label), placeholder=example, live=True, **kept(kind))
            )
        separator = st.selectbox(
            "Split names at",
            list(SEPARATORS),
            format_func=lambda mark: "a space" if mark == " " else mark,
            accept_new_options=True,
            **kept(kind),
        )
        return NameRule(kind, separator, st.selectbox("Part that names the bag", list(PARTS), **kept("part")))


@remembered
def _suggestions(dataset: Dataset) -> list[tuple[NameRule, BagSet]]:
    return suggest_rules(dataset.X.columns.tolist())


@remembered
def _made(dataset: Dataset, rule: NameRule) -> BagSet:
    return rule.apply(dataset.X.columns.tolist())
