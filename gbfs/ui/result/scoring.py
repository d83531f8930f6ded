"""The end of the Result page: save the model, and predict the rows of a dropped file."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import PurePath
from typing import Any

import streamlit as st

from gbfs.data import DataFile, Reading
from gbfs.data.model_file import for_new_rows, intake_for, model_bytes, model_from
from gbfs.data.read.reader import sheet_names
from gbfs.export.scored import Scored, score_file
from gbfs.figures.text import escape_markdown, with_bold_lead
from gbfs.model.by_task import Model
from gbfs.model.saved_format import is_model_file
from gbfs.studies.final import FinalResult
from gbfs.ui.data.reading import uploader
from gbfs.ui.downloads import file_button
from gbfs.ui.kept import showing
from gbfs.ui.workspace import Workspace
from gbfs.words import counted, listed, quoted

_SLOT = "new rows"
_SHOWN = 100  # rows
_CHOICES: dict[str, tuple[str, dict[Any, str]]] = {
    "decimal": ("Decimal mark", {".": "Point: 1,234.5", ",": "Comma: 1.234,5"}),
    "day_first": ("Dates such as 01/02/2024", {True: "Day first", False: "Month first"}),
}


@dataclass(frozen=True, eq=False)
class _Drop:
    """What was dropped. It is kept as its job's result, so it outlasts a reload and follows the model."""

    tables: tuple[DataFile, ...] = ()  # the rows, and then any phenotype file
    saved: DataFile | None = None  # a model, in place of the page's
    reading: Reading = field(default_factory=Reading)
    scored: Scored | None = None
    refusal: str | None = None


def show_scoring(workspace: Workspace, result: FinalResult, threshold: float | None = None) -> None:
    st.subheader("Use the model", anchor="use-the-model")
    dataset = result.recipe.dataset
    source = workspace.source

    def model() -> Model:
        """Made when it is wanted, since it passes over the training rows."""
        ready = for_new_rows(result.model, dataset, source)
        return ready if threshold is None else ready.set_params(threshold=threshold)

    about, zone = st.columns([2, 3], gap="large")
    with about:
        text = f"It was fitted on all {counted(len(dataset.learnable), 'row')}. "
        text += intake_for(result.model, dataset, source).needs
        if threshold is not None:
            text += f" A row is called {quoted(dataset.positive)} from a chance of {threshold:.3g} on."
        if not result.has_evidence:
            text += " These rows give no evidence that it predicts better than guessing."
        st.markdown(escape_markdown(text))
        name = f"{PurePath(dataset.name).stem} model.json"
        file_button("Save the model", lambda: model_bytes(model()), name, "application/json", "export_model")
        st.caption("The file holds none of your rows. Drop it here later, or give it to `gbfs predict`.")

    def start(drop: _Drop) -> Any:
        files = [file and file.fingerprint for file in (*drop.tables, drop.saved)]
        key = None if drop.saved else (result.recipe.key, threshold), *files, repr(drop.reading)
        return workspace.jobs.run(_SLOT, key, _iter_scoring(drop, model), urgent=True)

    def take(files: list[DataFile]) -> None:
        start(_with_files(_last_drop(workspace), files)).wait(0.1)

    with zone:
        label = "Drop a file of new rows to predict. If it has the target, it is scored too."
        uploader(label, "new_rows", take, accept_multiple_files=True)
    with st.container(key="scoring"):
        drop = _last_drop(workspace)
        if drop.tables or drop.saved:
            job = start(drop)
            with st.spinner("Predicting"):
                job.wait(None)
            drop = job.latest or drop
            _show_drop(workspace, replace(drop, refusal=drop.refusal or job.error), start)


def _last_drop(workspace: Workspace) -> _Drop:
    if (job := workspace.jobs.last(_SLOT)) and not job.latest:
        job.wait(None)
    return (job and job.latest) or _Drop()


def _with_files(drop: _Drop, files: list[DataFile]) -> _Drop:
    """A model and a table may come together, or one after the other."""
    models = [file for file in files if is_model_file(file.content)]
    tables = sorted((file for file in files if file not in models), key=lambda file: -len(file.content))
    kept = _Drop(tuple(tables)) if tables else drop
    return replace(kept, saved=models[-1] if models else drop.saved)


def _iter_scoring(drop: _Drop, own: Callable[[], Model]) -> Iterator[_Drop]:
    yield (drop := replace(drop, scored=None, refusal=None))
    try:
        model = model_from(drop.saved.content, drop.saved.name) if drop.saved else own()
        if len(drop.tables) > 2:
            raise ValueError("Drop one table at a time, with its phenotype file if it has one.")
        if drop.tables:
            samples = drop.tables[1] if len(drop.tables) > 1 else None
            yield replace(drop, scored=score_file(model, drop.tables[0], drop.reading, samples))
    except ValueError as error:
        yield replace(drop, refusal=str(error))


def _show_drop(workspace: Workspace, drop: _Drop, start: Callable[[_Drop], Any]) -> None:
    scored = drop.scored
    with st.container(horizontal=True, vertical_alignment="center"):
        rows = listed([file.name for file in drop.tables]) or "Now drop the new rows"
        by = f"the saved model {quoted(drop.saved.name)}" if drop.saved else "this page's model"
        st.caption(escape_markdown(f"{rows}, for {by}."), width="content")
        st.button(
            "Clear", type="tertiary", icon=":material/close:", on_click=workspace.jobs.drop, args=[_SLOT]
        )
    if drop.refusal:
        st.error(escape_markdown(drop.refusal), icon=":material/error:")
    if drop.tables:
        _show_choices(drop, start)
    if not scored:
        return
    lead = f"Predicted {counted(len(scored.table), 'row')}."
    st.markdown(with_bold_lead(lead, scored.sentence.removeprefix(lead).strip()))
    if scored.doubts:
        lines = [escape_markdown(scored.warning), *(f"- {escape_markdown(doubt)}" for doubt in scored.doubts)]
        st.warning("\n".join(lines), icon=":material/warning:")
    if scored.notes:
        st.caption(escape_markdown(" ".join(scored.notes)))
    name = f"{PurePath(drop.tables[0].name).stem} predicted.csv"
    file_button("Download the predictions", scored.to_csv, name, "text/csv", "export_scored", type="primary")
    st.dataframe(
        scored.table[:_SHOWN], hide_index=True, height=min(283, 38 + 35 * len(scored.table)), placeholder=""
    )
    if len(scored.table) > _SHOWN:
        st.caption(f"These are the first {_SHOWN} rows.")


def _show_choices(drop: _Drop, start: Callable[[_Drop], Any]) -> None:
    """Only what the file leaves open."""
    found = drop.scored.guessed if drop.scored else {}
    choices = {
        name: choice
        for name, choice in _CHOICES.items()
        if name in found or getattr(drop.reading, name) is not None
    }
    if len(sheets := sheet_names(drop.tables[0])) > 1:
        choices["sheet"] = "Sheet", {sheet: sheet for sheet in sheets}
    if not choices:
        return
    with st.container(horizontal=True):
        for name, (label, options) in choices.items():

            def choose(value: Any, name: str = name) -> None:
                start(replace(drop, reading=replace(drop.reading, **{name: value})))

            given = getattr(drop.reading, name)
            keeping = showing(f"scoring_{name}", found.get(name) if given is None else given, choose)
            st.selectbox(label, options, format_func=options.__getitem__, width=220, **keeping)
