"""How a file was read, with a control for each thing that was worked out."""

import re
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import streamlit as st

from gbfs.data import DataFile, Reading, Source
from gbfs.data.read.layout import HEAD_ROWS
from gbfs.data.read.reader import read_file, sheet_names
from gbfs.data.read.table import FileTable
from gbfs.data.read.text import CODE_PAGES
from gbfs.figures.text import escape_markdown
from gbfs.ui.data.desk import adopt, amend
from gbfs.ui.data.drops import take_source, take_step
from gbfs.ui.kept import holding, showing
from gbfs.ui.workspace import Workspace

_MATRICES = ("GEO series matrix", "GCT", "QIIME", "featureCounts")
_PARTS = {"R": "Data frame", "AnnData": "Matrix"}
_SEPARATORS = {",": "comma", ";": "semicolon", "\t": "tab", "|": "bar", " ": "space"}
_DECIMALS = {".": "point (1.5)", ",": "comma (1,5)"}
_DAY_FIRST = {None: "automatic", True: "day first", False: "month first"}
_ENCODINGS = {"utf-8": "UTF-8", "utf-16": "UTF-16", **CODE_PAGES, "mac-roman": "Mac Western"}


def describe_reading(table: FileTable) -> str:
    found = table.reading
    if table.form not in ("text", "workbook"):
        return ", ".join(filter(None, [table.form, found.sheet]))
    separator = _SEPARATORS.get(found.separator or "", found.separator)
    parts = [f"sheet {found.sheet}" if found.sheet else f"{separator}-separated text"]
    parts.append(f"names in row {found.header_row}" if found.header_row else "no column names")
    parts += ["decimal comma"] * (found.decimal == ",")
    parts += [f"{', '.join(found.missing)} for missing"] * bool(found.missing)
    return ", ".join(parts)


def show_reading(workspace: Workspace, source: Source, place: str) -> None:
    _show_controls(workspace, source, source.file, "reading", place)
    if source.samples:
        st.markdown(f"**File of samples:** {escape_markdown(source.samples.name)}")
        _show_controls(workspace, source, source.samples, "samples_reading", place)
    with st.container(horizontal=True, vertical_alignment="center"):
        is_refused = place == "refused"
        if is_refused or not read_file(source.file, source.choices.reading).annotations:
            turned = bool(source.choices.turn) if is_refused else source.table().turned
            st.toggle(
                "Turn the table: its rows are features, and its columns samples",
                **showing(
                    f"data_{place}_turn",
                    turned,
                    lambda turn: amend(workspace, source, source.choosing(turn=turn)),
                ),
            )
        if source.samples:
            alone = replace(source, samples=None).choosing(turn=None, samples_reading=Reading())
            st.button(
                "Remove the file of samples",
                key=f"data_{place}_alone",
                on_click=adopt,
                args=(workspace, alone),
            )
        else:
            with st.popover("Add a file of samples", key=f"data_{place}_add"):
                ask_for_file(
                    workspace, source, "samples", "A row per sample, joined to the table by name", place
                )


def ask_for_file(workspace: Workspace, source: Source, part: str, label: str, place: str = "") -> None:
    """An uploader for the source's `samples` or `validation` file."""

    def take(files: list[DataFile]) -> None:
        file: dict[str, Any] = {part: files[0]}
        take_step(workspace, lambda: take_source(workspace, replace(source, **file)))

    uploader(label, f"{place}_{part}", take)


def uploader(label: str, name: str, take: Callable[[list[DataFile]], None], **options: Any) -> None:
    """A file uploader that hands its files to `take`, and is empty again."""
    count = f"data_{name}_drops"
    key = f"data_{name}_{st.session_state.setdefault(count, 0)}"

    def hand_over() -> None:
        st.session_state[count] += 1
        if uploads := st.session_state[key]:
            uploads = uploads if isinstance(uploads, list) else [uploads]
            take([DataFile(upload.name, upload.getvalue()) for upload in uploads])

    st.file_uploader(label, key=key, on_change=hand_over, **options)


def _show_controls(workspace: Workspace, source: Source, file: DataFile, part: str, place: str) -> None:
    given: Reading = getattr(source.choices, part)
    # A file that was refused is not read again just to be described.
    table = None if place == "refused" else read_file(file, given)
    found, form = (table.reading, table.form) if table else (given, "text")
    sheets = table.sheets if table else sheet_names(file)

    def control(name: str, value: Any, clean: Any = lambda value: value) -> dict[str, Any]:
        def change(new: Any) -> None:
            # Another sheet or separator makes other columns, and puts the header elsewhere.
            fresh: dict[str, Any] = (
                {"kinds": {}, "header_row": None} if name in ("sheet", "separator") else {}
            )
            amend(workspace, source, source.choosing(**{part: replace(given, **fresh, **{name: clean(new)})}))

        return holding(f"data_{place}_{part}_{name}", value, change) | {"width": 170}

    def choose(label: str, name: str, options: dict[Any, str], value: Any) -> None:
        codes = {text: code for code, text in options.items()}
        st.selectbox(label, codes, placeholder="automatic", **control(name, options.get(value), codes.get))

    with st.container(horizontal=True):
        if sheets:
            st.selectbox(_PARTS.get(form, "Sheet"), sheets, **control("sheet", found.sheet))
        elif form == "text":
            choose("Separator", "separator", _SEPARATORS, found.separator)
        if form in ("text", "workbook"):
            st.number_input(
                "Row of names",
                0,
                HEAD_ROWS,
                None,
                help="0 if the columns have no names.",
                **control("header_row", found.header_row),
            )
        if form in ("text", "workbook", *_MATRICES):
            choose("Decimal mark", "decimal", _DECIMALS, found.decimal)
        choose("Dates", "day_first", _DAY_FIRST, given.day_first)
        if form in ("ARFF", "SPSS", "R", *_MATRICES) or (form == "text" and not sheets):
            choose("Encoding", "encoding", {None: "automatic"} | _ENCODINGS, given.encoding)
        st.text_input(
            "Missing markers",
            placeholder="-200; unknown",
            help="More texts that stand for a missing value, with semicolons between them. Empty cells, ?, "
            "NA among numbers and spreadsheet errors always do.",
            **control("missing", "; ".join(given.missing), _markers),
        )


def _markers(text: str) -> tuple[str, ...]:
    return tuple(marker.strip() for marker in re.split(r";|, |,(?!\d)", text) if marker.strip())
