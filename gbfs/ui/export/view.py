"""The Export view: everything that can be taken away from the current fit."""

from gbfs.export.rows import training_rows_of
from gbfs.ui.downloads import table_button
from gbfs.ui.fit.run import Run
from gbfs.ui.workspace import Workspace


def show_export(workspace: Workspace, run: Run) -> None:
    if run.done and run.model is not None:
        rows = training_rows_of(workspace.dataset)
        table_button(
            "Selected features", run.model.admissions_, "selected.csv", "export_selected", fitted_on=rows
        )
