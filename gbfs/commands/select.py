"""`gbfs select`: one fit, for people or as JSON."""

import argparse
import json
import sys
from typing import TYPE_CHECKING, Any

from gbfs.commands.console import (
    add_output_arguments,
    answer,
    check_report_path,
    finite,
    printable,
    show_progress,
    write_report,
)
from gbfs.commands.data_options import add_data_arguments, load_data, load_source
from gbfs.commands.setting_options import add_setting_arguments, flag_of, settings_from
from gbfs.words import listed, quoted

if TYPE_CHECKING:
    from gbfs.studies.fit import Model, Recipe


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_data_arguments(parser)
    add_setting_arguments(parser)
    add_output_arguments(parser)


def run(args: argparse.Namespace) -> int:
    def work() -> str:
        result = _select(args)
        return json.dumps(result, allow_nan=False) if args.json else _as_text(result)

    return answer("select", work)


def _select(args: argparse.Namespace) -> dict[str, Any]:
    settings = settings_from(args)
    check_report_path(args)
    show_progress("Reading")
    source = load_source(args)
    dataset, bags, notes = load_data(args, source)

    show_progress("Preparing (the very first fit also compiles the engine)")
    from gbfs.studies.fit import Recipe, iter_fit

    recipe = Recipe(dataset, bags, settings)
    for step, model in enumerate(iter_fit(recipe)):
        if step % 5 == 0 and sys.stderr.isatty() and hasattr(model, "history_"):
            trees = f"tree {len(model.history_) - 1} of at most {settings.n_estimators}"
            show_progress(f"Fitting: {trees}, {len(model.selected_)} admitted")
    show_progress("Scoring")
    result = _result(recipe, model, notes)
    if args.report:
        show_progress("Writing the report")
        from gbfs.export.report import html_report
        from gbfs.export.result import Result

        write_report(args.report, html_report(Result.of(recipe, model, source, result["notes"])))
    return result


def _result(recipe: "Recipe", model: "Model", notes: list[str]) -> dict[str, Any]:
    from gbfs.model.story import impasse
    from gbfs.studies.leaks import find_leaks
    from gbfs.studies.stand_ins import stand_ins
    from gbfs.studies.verdict import iter_estimate, verdict_of
    from gbfs.validation.progress import last

    dataset = recipe.dataset
    estimate = last(iter_estimate(recipe, model))
    assert estimate is not None
    leaks, found = find_leaks(recipe, model), stand_ins(recipe, model)
    if stuck := impasse(model):
        flags = " ".join(f"{flag_of(name)} {value:g}" for name, value in stuck.way_in.items())
        notes.append(f"Nothing was admitted. {stuck.reason} {flags} would let a feature in.")
    return {
        "summary": verdict_of(recipe, model, estimate, None, found).sentence,
        "rows": len(dataset.y),
        "train_rows": len(dataset.train),
        "columns": len(recipe.columns),
        "target": dataset.y.name,
        "task": dataset.task,
        "positive": dataset.positive,
        "selected": list(model.selected_),
        "selected_bags": list(model.selected_bags_),
        "admissions": json.loads(model.admissions_.to_json(orient="records")),
        "stand_ins": json.loads(found.table().to_json(orient="records")),
        "ignored": dict(dataset.ignored),
        "mu": finite(model.mu_),
        "scoring": dataset.scoring,
        "valid_score": finite(estimate.value),
        "valid_interval": estimate.interval and [finite(end) for end in estimate.interval],
        "valid_rows": estimate.rows,
        "folds": estimate.folds,
        "external": estimate.external,
        "interval_basis": estimate.basis,
        "chance_score": finite(estimate.chance),
        "beats_guessing": estimate.beats_guessing,
        "leaks": [leak.name for leak in leaks],
        "notes": [leak.sentence for leak in leaks] + notes,
    }


def _as_text(result: dict[str, Any]) -> str:
    lines = [result["summary"]]
    if result["admissions"]:
        lines += ["", f"{'tree':>4}  {'gain':>9}  {'price':>7}  feature"]
    for row in result["admissions"]:
        numbers = [
            ("" if row[key] is None else f"{row[key]:.{digits}f}").rjust(width)
            for key, width, digits in (("iteration", 4, 0), ("gain", 9, 1), ("price", 7, 1))
        ]
        lines.append("  ".join([*numbers, row["feature"], *([f"[{row['bag']}]"] if row["bag"] else [])]))
    if result["stand_ins"]:
        lines += ["", *_stand_in_lines(result["stand_ins"])]
    left_out = [f'Left out "{name}": {why}.' for name, why in result["ignored"].items()]
    if len(left_out) > 20:
        left_out[20:] = [f"Left out {len(left_out) - 20:,} more; --json lists them all."]
    if remarks := result["notes"] + left_out:
        lines += ["", *remarks]
    return printable(lines)


def _stand_in_lines(rows: list[dict[str, Any]]) -> list[str]:
    others: dict[str, list[str]] = {}
    for row in rows:
        others.setdefault(f"{row['kind']} {quoted(row['selected'])}", []).append(row["stand_in"])
    return [f"As good as {pick}: {listed(names)}." for pick, names in others.items()]
