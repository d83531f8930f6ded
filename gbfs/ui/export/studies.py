"""The studies that a visitor has run, for the report."""

from gbfs.studies.study import Answer
from gbfs.ui.workspace import Workspace


def finished_studies(workspace: Workspace) -> list[Answer]:
    """Those that ran to their end, as they were last asked for."""
    jobs = (workspace.jobs.find(slot, key) for slot, key in list(workspace.reported.items()))
    return [job.result.result for job in jobs if job and job.result]
