"""How a command talks: results on standard output or in a report, progress and faults on standard error."""

import argparse
import math
import sys
from collections.abc import Callable, Iterable
from pathlib import Path


def add_output_arguments(parser: argparse.ArgumentParser) -> None:
    output = parser.add_argument_group("output")
    output.add_argument("--json", action="store_true", help="Print one JSON object, and nothing else.")
    text = "Also write an HTML report. It replaces a file of that name, unless that is one of the inputs."
    output.add_argument("--report", type=Path, metavar="FILE", help=text)


def check_report_path(args: argparse.Namespace) -> None:
    """Before the fit, so that a slip costs neither the wait nor the data."""
    if (report := args.report) is None:
        return
    if report.is_dir() or not report.parent.is_dir():
        raise ValueError(f'--report needs a file in a folder that exists, and "{report}" is not one.')
    inputs = [Path(path) for path in (args.file, args.samples, args.validation, *args.bags) if path]
    if report.exists() and any(path.exists() and report.samefile(path) for path in inputs):
        raise ValueError(f'--report would overwrite "{report}", which is one of the files to read.')


def write_report(path: Path, html: str) -> None:
    try:
        path.write_text(html, encoding="utf-8", errors="replace")
    except OSError as error:
        raise ValueError(f'Cannot write "{path}": {error.strerror}.') from error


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
