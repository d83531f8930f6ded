"""ReadStat and HDF5 crash or hang on some damaged files, so they read in a process of their own."""

import subprocess
import sys
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from gbfs.data.read.files import unpacking
from gbfs.data.read.limits import Refusal

_SCRIPT = Path(__file__).with_name("isolated.py")
_SECONDS, _BYTES_A_SECOND = 30, 100_000  # far slower than any file is read


def read_isolated(form: str, content: bytes, choice: str | None) -> dict[str, Any]:
    """What the reader of this format in `isolated.py` returns."""
    with unpacking(f"{form} file"):
        done = subprocess.run(
            [sys.executable, "-P", _SCRIPT],
            input=msgspec.msgpack.encode([form, content, choice]),
            capture_output=True,
            timeout=_SECONDS + len(content) / _BYTES_A_SECOND,
            check=True,
        )
    answer = msgspec.msgpack.decode(done.stdout)
    if isinstance(answer, str):
        raise Refusal(answer)
    return answer


def as_array(sent: Any) -> Any:
    """Numbers come as their type and their bytes, and texts as a list."""
    return np.frombuffer(sent["bytes"], sent["type"]) if isinstance(sent, dict) else sent
