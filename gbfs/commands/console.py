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


def input_paths(args: argparse.Namespace) -> list[str | None]:
    return [args.file, args.samples, args.validation, *args.bags]


def check_report_path(args: argparse.Namespace) -> None:
    if args.report is not None:
        check_output_path("--report", args.report, input_paths(args))


def check_output_path(flag: str, output: Path, inputs: Iterable[str | None]) -> None:
    """Before the work, so that a slip costs neither the wait nor the data."""
    if output.is_dir() or not output.parent.is_dir():
        raise ValueError(f'{flag} needs a file in a folder that exists, and "{output}" is not one.')
    if output.exists() and any(path and Path(path).exists() and output.samefile(path) for path in inputs):
        raise ValueError(f'{flag} would overwrite "{output}", which is one of the files to read.')


def write_report(path: Path, html: str) -> None:
    write_file(path, html.encode(errors="replace"))


def write_file(path: Path, content: bytes) -> None:
    try:
        path.write_bytes(content)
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
