"""Lets a run of a page wait for a job, without making the visitor's next action wait."""

import time
from collections.abc import Iterable

from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.runtime.scriptrunner_utils.script_requests import ScriptRequestType

from gbfs.ui.server.jobs import Job

_LOOK_SECONDS = 0.04


def wait_for(jobs: Iterable[Job], seconds: float) -> None:
    """Until they are all done, the time is up, or the browser has said something more."""
    until = time.monotonic() + seconds
    for job in jobs:
        while (left := until - time.monotonic()) > 0 and not job.wait(min(left, _LOOK_SECONDS)):
            if _is_wanted():
                return


def _is_wanted() -> bool:
    context = get_script_run_ctx(suppress_warning=True)
    requests = context and context.script_requests
    return bool(requests and requests._state is not ScriptRequestType.CONTINUE)
