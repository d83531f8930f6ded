"""`--save-model`, for a command that ends with a model of all the rows."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from gbfs.commands.console import check_output_path, input_paths, write_file

if TYPE_CHECKING:
    from gbfs.data import Dataset, Source
    from gbfs.model.by_task import Model


def add_saving_argument(parser: argparse.ArgumentParser) -> None:
    text = "Also save the model, fitted on all rows of FILE, as JSON for gbfs predict."
    parser.add_argument_group("saving").add_argument("--save-model", type=Path, metavar="FILE", help=text)


def check_model_path(args: argparse.Namespace) -> None:
    if args.save_model is None:
        return
    check_output_path("--save-model", args.save_model, input_paths(args))
    if args.report and args.report.resolve() == args.save_model.resolve():
        raise ValueError("--save-model and --report name the same file.")


def save_model(path: Path, model: "Model", dataset: "Dataset", source: "Source") -> str:
    """Returns a note that says what the model needs."""
    from gbfs.data.model_file import for_new_rows, intake_of, model_bytes

    model = for_new_rows(model, dataset, source)
    write_file(path, model_bytes(model))
    return f'Saved the model as "{path}". {intake_of(model).needs}'
