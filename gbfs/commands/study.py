"""`gbfs study NAME`: any study in `gbfs.studies`, with the flags and the output that it declares."""

import argparse
from dataclasses import asdict
from typing import Any

import pandas as pd

import gbfs.studies
from gbfs.commands.console import (
    add_output_arguments,
    answer,
    check_report_path,
    printable,
    remark,
    show_progress,
    write_report,
)
from gbfs.commands.data_options import add_data_arguments, load_data, load_source
from gbfs.commands.setting_options import add_setting_arguments, flag_of, settings_from
from gbfs.export.report import html_report
from gbfs.model.parameters import SIZES
from gbfs.studies.estimate import Estimate
from gbfs.studies.fit import Recipe, fit
from gbfs.studies.forecast import roughly
from gbfs.studies.section import cell_text
from gbfs.studies.study import Answer, Study

_MOST_ROWS = 50  # of a printed table
_LONG_SECONDS = 20  # a study that is forecast to take longer says so


def add_arguments(parser: argparse.ArgumentParser) -> None:
    names = parser.add_subparsers(title="studies", metavar="NAME", required=True)
    for study in vars(gbfs.studies).values():
        if isinstance(study, Study):
            summary = (study.__doc__ or "").partition("\n")[0]
            name, title = study.name.replace("_", "-"), study.answer.title
            # With abbreviations, --mu would pass for --mus.
            one = names.add_parser(name, help=title, description=summary, allow_abbrev=False)
            one.set_defaults(study=study)
            _add_options(one.add_argument_group("study"), study)
            add_data_arguments(one)
            add_setting_arguments(one, without=SIZES if study.answer.sets_price else ())
            add_output_arguments(one)


def _add_options(group: Any, study: Study) -> None:
    for option in study.options:
        declared = study.__signature__.parameters[option.name]
        is_required = declared.default is declared.empty
        switch = {"action": argparse.BooleanOptionalAction}
        value = {"type": option.read, "nargs": "+" if option.many else None}
        group.add_argument(
            flag_of(option.name),
            **(switch if option.read is bool else value),
            required=is_required,
            default=declared.default,
            help=option.help + " (default: %(default)s)" * (not is_required and declared.default is not None),
        )


def run(args: argparse.Namespace) -> int:
    return answer("study", lambda: (_as_json if args.json else _as_text)(_study(args)))


def _study(args: argparse.Namespace) -> Answer:
    study, settings = args.study, settings_from(args)
    check_report_path(args)
    show_progress("Reading")
    source = load_source(args)
    dataset, bags, notes = load_data(args, source)
    for note in notes:
        remark("study", note)

    recipe = Recipe(dataset, bags, settings)
    options = {option.name: getattr(args, option.name) for option in study.options}
    if "model" in study.__signature__.parameters:
        show_progress("Fitting")
        options["model"] = fit(recipe)
    if (seconds := study.seconds(recipe, **options)) > _LONG_SECONDS:
        remark("study", f"This will take {roughly(seconds)} of one core.")
    for progress in study.run(recipe, **options):
        show_progress(
            f"{progress.done:,} of {progress.total:,} {study.unit}" if progress.done else "Starting"
        )
    if args.report:
        show_progress("Writing the report")
        write_report(args.report, html_report(recipe, [progress.result], source=source, notes=notes))
    return progress.result


def _as_json(found: Answer) -> str:
    """The words, and each of the answer's tables, numbers and estimates under its name in Python."""
    fields = {"table": next(iter(found.tables.values())), **vars(found)}
    fields |= {name: getattr(found, name) for name in found.json_names}
    if isinstance(found.table, pd.DataFrame):
        fields["table"] = found.table
    parts: dict[str, Any] = {"finding": str(found.finding), "notes": found.notes, "method": found.method}
    for name, value in fields.items():
        if isinstance(value, pd.DataFrame):
            parts[name] = value.to_dict("records")
        elif isinstance(value, Estimate):
            parts[name] = asdict(value)
        elif isinstance(value, str | int | float | None) and not name.startswith("_"):
            parts[name] = value
    return pd.Series(parts).to_json(double_precision=15)  # it writes NaN as null


def _as_text(found: Answer) -> str:
    lines = [str(found.finding)]
    for caption, table in found.tables.items():
        if len(table):
            cells = table.head(_MOST_ROWS).map(lambda value: printable([cell_text(value)]))
            lines += ["", *[caption] * bool(caption), *cells.to_string(index=False).splitlines()]
        if len(table) > _MOST_ROWS:
            lines.append(f"And {len(table) - _MOST_ROWS:,} more; --json lists them all.")
    return printable([*lines, "", *found.notes, found.method]).rstrip()
