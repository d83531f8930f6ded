"""Follows the link that a tab was opened with, and keeps the address up to date for copying."""

import time
from collections.abc import Callable
from dataclasses import replace
from urllib.parse import urlencode

import streamlit as st

from gbfs.bags import BagSet
from gbfs.export.corrections import corrections
from gbfs.export.links import MOST_CHARACTERS, FitLink, LessonLink, Query, own_part
from gbfs.figures.text import escape_markdown
from gbfs.ui.bags.preview import change_bags
from gbfs.ui.server.components import mount
from gbfs.ui.server.visitor import came_back
from gbfs.ui.workspace import Workspace
from gbfs.words import shorten

_FOLLOWED, _TREE = "link_followed", "link_tree"


def follow_fit_link(workspace: Workspace) -> None:
    def take(query: Query) -> None:
        link = FitLink.read(query)
        if workspace.source is None:
            open_fit(workspace, link)
            if link.is_old and (corrected := corrections(workspace.recipe)):
                st.info(f"This link opens as it was made, with slopes off. {corrected}")
        else:
            st.info(f"This tab keeps your own data. [Open the link in a new tab](./?{urlencode(query)}).")

    _follow(workspace, take)


def follow_lesson_link(workspace: Workspace) -> None:
    def take(query: Query) -> None:
        link = LessonLink.read(query)
        workspace.lesson, workspace.lesson_values[link.lesson] = link.lesson, dict(link.values)

    _follow(workspace, take)


def _follow(workspace: Workspace, take: Callable[[Query], None]) -> None:
    """Once a session. After a refresh the workspace is newer than the address, unless it has been lost."""
    notice = st.container(key="link_notice")  # always there, so that what follows keeps its place
    is_first, st.session_state[_FOLLOWED] = _FOLLOWED not in st.session_state, True
    is_new, workspace.was_shown = not workspace.was_shown, True
    if not (is_first and (query := own_part(st.query_params.to_dict()))):
        return
    if came_back() and not is_new:
        _ask_for_cursor(query.get("tree"))  # only the browser knows the cursor
        return
    with notice:
        try:
            take(query)
        except ValueError as error:
            cause = escape_markdown(shorten(error, 200))
            instead = "the default" if is_new else "what you had"
            st.warning(f"This link is garbled, so here is {instead}. {cause}", icon=":material/link_off:")


def open_fit(workspace: Workspace, link: FitLink) -> None:
    workspace.use(link.dataset)
    change_bags(workspace, link.bags)
    workspace.settings, workspace.bags_on = link.settings, link.bags_on
    _ask_for_cursor(link.tree)


def _ask_for_cursor(tree: object) -> None:
    st.session_state[_TREE] = {"id": time.time(), "tree": tree}  # the browser heeds each id once


def show_fit_link(workspace: Workspace) -> None:
    if workspace.source is not None:
        _show(None)
        return
    link = FitLink(workspace.dataset, workspace.bags, workspace.bags_on, workspace.settings)
    query, remark = link.query(), ""
    if len(query) > MOST_CHARACTERS:
        query = replace(link, bags=BagSet.natural_to(link.dataset), bags_on=False).query()
        remark = "Your bags are too many for a link. The workspace file, under Export, holds them."
    _show(query, remark, hasCursor=True, asked=st.session_state.get(_TREE))


def show_lesson_link(link: LessonLink) -> None:
    _show(link.query())


def _show(query: str | None, remark: str = "", **cursor: object) -> None:
    mount("link", "link", {"query": query, "remark": remark, **cursor})
