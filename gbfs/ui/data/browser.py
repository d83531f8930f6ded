"""What the Data page says of the work that the browser keeps."""

from dataclasses import replace

import streamlit as st

from gbfs.figures.text import escape_markdown
from gbfs.ui.kept import showing
from gbfs.ui.server.copies import MOST_COPY_BYTES
from gbfs.ui.workspace import Workspace
from gbfs.words import listed


def show_loss(workspace: Workspace) -> None:
    """Name the files that the server has lost, and say what dropping them again brings back."""
    assert workspace.lost
    names, them = listed(workspace.lost.files), "them" if workspace.lost.files[1:] else "it"
    then = "Your choices, bags, knobs and pins then come back from this browser."
    if workspace.copy_of(workspace.lost.id) is None:
        then = "This browser has no copy of your work, so add your workspace file if you saved one."
    why = f"The server no longer has {names}: it was restarted, or this tab was away for long."
    st.warning(
        escape_markdown(f"{why} Drop {them} on the Data page again. {then}"), icon=":material/history:"
    )


def show_copies(workspace: Workspace) -> None:
    popover = st.popover("Kept in this browser", type="tertiary", key="data_copies", on_change="rerun")
    with popover, st.container(width=380):
        st.markdown(
            "This browser keeps your choices, bags, knobs and pins for each table, and restores them when "
            "you drop its file again. It keeps the names of files, columns and classes, but never the data."
        )
        if popover.open and (names := _kept_files(workspace)):
            st.markdown(escape_markdown(f"It has the work on {listed(names, 12)}."))
        st.toggle(
            "Keep my work in this browser",
            **showing("data_keeps", workspace.keeps_copies, workspace.keep_copies),
        )
        st.caption("Switching this off erases what is kept.")


def warn_of_large_work(workspace: Workspace) -> None:
    copies = workspace.for_browser().copies
    if large := [work.name for work in workspace.tables if work.is_ready and not copies.get(work.id, True)]:
        why = f"The work on {listed(large)} is over {MOST_COPY_BYTES // 10**6} MB"
        way_out = "so this browser does not keep it. Save the workspace, under Export on the Fit page."
        st.warning(f"{escape_markdown(why)}, {way_out}", icon=":material/history:")


def _kept_files(workspace: Workspace) -> list[str]:
    """As the browser has them, which leaves out a table whose copy is too large."""
    kept = replace(workspace, copies=workspace.copies | workspace.for_browser().copies)
    return [
        saved.data.files["table"].name
        for table in kept.copies
        if (saved := kept.copy_of(table)) and saved.data
    ]
