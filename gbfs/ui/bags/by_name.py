"""Bags from column names: by a rule, starting from the best suggestion, or picked and pasted by hand."""

import streamlit as st

from gbfs.bags import BagSet, NameMatcher, NameRule, suggest_rules
from gbfs.bags.editing import free_name
from gbfs.bags.naming import PARTS, SEPARATORS
from gbfs.data import Dataset
from gbfs.figures.text import escape_markdown, some
from gbfs.ui.bags.preview import offer, remembered, show_made
from gbfs.ui.kept import kept
from gbfs.ui.work import bag_columns
from gbfs.ui.workspace import Workspace
from gbfs.words import counted, shorten

_KEY = "bags_rule"
_PROMPTS = {
    "prefix": ("Names that start with", "lab_, vital_"),
    "suffix": ("Names that end with", "_mean, _max"),
    "wildcard": ("Names like (* is any text, ? one character)", "RPL*, *temp*"),
}


def show_by_name(workspace: Workspace) -> None:
    dataset = workspace.dataset
    suggestions = _suggestions(dataset)

    def adopt(rule: NameRule) -> None:
        workspace.options.update(
            {f"{_KEY}_kind": rule.kind, f"{_KEY}_{rule.kind}": rule.text, f"{_KEY}_part": rule.part}
        )

    rule = _rule_controls(workspace, suggestions[0][0] if suggestions else NameRule("prefix", ""))
    if others := [(other, bags) for other, bags in suggestions if other != rule]:
        with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
            st.caption("Or try", width="content")
            for number, (other, bags) in enumerate(others):
                names = some([shorten(name, 14) for name in bags.members], 2)
                label = escape_markdown(f"{counted(len(bags.members), 'bag')}: {names}")
                st.button(label, f"{_KEY}_{number}", on_click=adopt, args=[other], size="small")

    if rule.text and (made := _made(dataset, rule)):
        offer(workspace, made)
        show_made(made)
    else:
        advice = "That makes no bag." if rule.text else "Type one or more, with commas between them."
        st.info(f"{advice} The columns are called {escape_markdown(some(dataset.X.columns, 6))}")


def _rule_controls(workspace: Workspace, first: NameRule) -> NameRule:
    with st.container(horizontal=True):
        kinds = ["separator", *_PROMPTS]
        keeping = kept(workspace, f"{_KEY}_kind", first.kind, kinds)
        kind = st.selectbox("Rule", kinds, format_func=str.capitalize, width=130, **keeping)
        usual = next(iter(SEPARATORS)) if kind == "separator" else ""
        keeping = kept(workspace, f"{_KEY}_{kind}", first.text if kind == first.kind else usual)
        if kind != "separator":
            label, example = _PROMPTS[kind]
            return NameRule(
                kind, st.text_input(escape_markdown(label), placeholder=example, live=True, **keeping)
            )
        separator = st.selectbox(
            "Split names at",
            list(SEPARATORS),
            format_func=lambda mark: "a space" if mark == " " else mark,
            accept_new_options=True,
            **keeping,
        )
        keeping = kept(workspace, f"{_KEY}_part", first.part, PARTS)
        return NameRule(kind, separator, st.selectbox("Part that names the bag", list(PARTS), **keeping))


@remembered
def _suggestions(dataset: Dataset) -> list[tuple[NameRule, BagSet]]:
    return suggest_rules(dataset.X.columns.tolist())


@remembered
def _made(dataset: Dataset, rule: NameRule) -> BagSet:
    return rule.apply(dataset.X.columns.tolist())


def show_by_choice(workspace: Workspace) -> None:
    columns = bag_columns(workspace.dataset)
    key = "bags_choice"
    unnamed = free_name("my bag", workspace.bags.members)
    name = st.text_input("Name of the bag", placeholder=unnamed, **kept(workspace, f"{key}_name", ""))
    picked = st.multiselect(
        "Columns",
        columns,
        placeholder="Type to search",
        filter_mode="contains",
        **kept(workspace, f"{key}_picked", []),
    )
    pasted = st.text_area(
        "Or paste their names",
        placeholder="One on a line, or with commas between them",
        height=68,
        **kept(workspace, f"{key}_pasted", ""),
    )
    matcher = NameMatcher(columns if pasted.strip() else [])
    names = {name: matcher.find(name) for line in pasted.splitlines() for name in matcher.split(line)}
    if missing := [name for name, column in names.items() if column is None]:
        st.warning(escape_markdown(f"No column matches {counted(len(missing), 'name')}: {some(missing, 12)}"))

    if members := (*picked, *filter(None, names.values())):
        made = BagSet({name.strip() or unnamed: members})
        blank = {f"{key}_name": "", f"{key}_picked": [], f"{key}_pasted": ""}
        offer(workspace, made, then=lambda: workspace.options.update(blank))
        show_made(made)
