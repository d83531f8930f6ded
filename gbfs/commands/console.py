"""How a command talks: results on standard output, progress and faults on standard error."""

import math
import sys
from collections.abc import Callable, Iterable


def answer(command: str, work: Callable[[], str]) -> int:
    """Print what `work` returns, or its fault in one line, and give the exit status."""
    try:
        text = work()
    except ValueError as error:
        remark(command, str(error))
        return 1
    except KeyboardInterrupt:
        show_progress("")
        return 130
    show_progress("")
    print(text)
    return 0


def remark(command: str, text: str) -> None:
    show_progress("")
    print(f"gbfs {command}:", printable([" ".join(text.split())]), file=sys.stderr, flush=True)


def show_progress(text: str) -> None:
    if sys.stderr.isatty():
        print(f"\r{text:<70}\r", end="", file=sys.stderr, flush=True)


def printable(lines: Iterable[str]) -> str:
    """A name may hold control characters, which a terminal would obey."""
    return "\n".join("".join(c if c.isprintable() else " " for c in line) for line in lines)


def finite(value: float | None) -> float | None:
    """JSON has no NaN."""
    return float(value) if value is not None and math.isfinite(value) else None
