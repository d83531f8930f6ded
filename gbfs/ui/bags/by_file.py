"""Bags and costs from files."""

import pandas as pd
import streamlit as st
from streamlit.typing import UploadedFile

from gbfs.bags import BagSet, Match
from gbfs.bags.contents import Contents
from gbfs.bags.formats import MOST_FILE_BYTES
from gbfs.bags.loading import match_files, read_files
from gbfs.data import Dataset
from gbfs.figures.text import escape_markdown
from gbfs.ui.bags.preview import offer, remembered, show_made
from gbfs.ui.work import bag_columns
from gbfs.ui.workspace import Workspace

_FORMATS = """
| File | What is in it |
|---|---|
| Gene sets (.gmt) | A line per set: name, description, genes |
| Table (CSV, TSV, Excel) | Columns `feature` and `bag`, and if you like `bag cost` and `feature cost` |
| Table of costs | Columns `bag` and `cost`, or `feature` and `cost` |
| JSON | `{"liver": ["ALT", "AST"]}`, or costs: `{"liver": 12.5}` |
"""


def show_by_file(workspace: Workspace) -> None:
    uploads = st.file_uploader(
        "Files of bags or costs",
        accept_multiple_files=True,
        key=f"bags_files_{workspace.work.id}",
        label_visibility="collapsed",
        max_upload_size=MOST_FILE_BYTES // 10**6,
    )
    if not uploads:
        st.markdown(_FORMATS)
        return
    try:
        file_ids = [upload.file_id for upload in uploads]
        files = _read(uploads, file_ids, workspace.dataset)
        # Only a table of costs depends on the present bags, so an edit leaves other files matched.
        existing = None if all(file.members for file in files.values()) else workspace.bags
        match = _match(files, file_ids, workspace.dataset, existing)
    except ValueError as error:
        st.error(escape_markdown(error))
        return

    tell = st.warning if match.almost_none else st.markdown
    tell(" ".join(map(escape_markdown, match.notes)))
    offer(workspace, match.bags)
    show_made(match.bags)
    if match.unmatched:
        with st.expander(f"The {len(match.unmatched):,} that did not match"):
            st.dataframe(pd.DataFrame({"Name in the file": match.unmatched}), hide_index=True)


@remembered
def _read(_uploads: list[UploadedFile], file_ids: list[str], dataset: Dataset) -> dict[str, Contents]:
    return read_files({upload.name: upload.getvalue() for upload in _uploads}, bag_columns(dataset))


@remembered
def _match(
    _files: dict[str, Contents], file_ids: list[str], dataset: Dataset, existing: BagSet | None
) -> Match:
    return match_files(_files, bag_columns(dataset), existing)
