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
from gbfs.words import amount, counted, listed, quoted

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
        if step % 5 or not sys.stderr.isatty():
            continue
        if hasattr(model, "history_"):
            rounds = f"round {len(model.history_) - 1} of at most {settings.n_estimators}"
            show_progress(f"Fitting: {rounds}, {len(model.selected_)} admitted")
        elif model.tuning_:
            show_progress(f"Choosing μ: {counted(len(model.tuning_.losses), 'price')} tried")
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
    from gbfs.studies.q_values import q_values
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
    support = q_values(recipe, model.selected_)
    q, sure = support.of(model.selected_).tolist(), set(support.well_supported)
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
        "admissions": [
            row | {"q": q}  # with all its digits
            for row, q in zip(json.loads(model.admissions_.to_json(orient="records")), q, strict=True)
        ],
        "well_supported": [name for name in model.selected_ if name in sure],
        "bag_q": dict(support.of_bags(model.selected_bags_).to_numpy().tolist()),
        "stand_ins": json.loads(found.table().to_json(orient="records")),
        "ignored": dict(dataset.ignored),
        "mu": None if model.stop_reason_ == "no_evidence" else finite(model.mu_),
        "min_split_gain": model.min_split_gain_,
        "price": _price_text(recipe, model),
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


def _price_text(recipe: "Recipe", model: "Model") -> str:
    settings, price = recipe.settings, f"The price is μ = {amount(model.mu_)}"
    if model.stop_reason_ == "no_evidence":
        return "No price predicted clearly better than guessing, so nothing is selected."
    if settings.max_features:
        taken = "The number of features was given, so none paid a price."
    elif model.tuning_:
        floor = amount(model.tuning_.grid.floor)
        taken = f"{price}, which predicts best within the training rows. The noise floor is {floor}."
    else:
        taken = f"{price}, {'the noise floor' if isinstance(settings.mu, str) else 'as given'}."
    is_other = model.min_split_gain_ != settings.min_split_gain
    return taken + f" A least split gain of {amount(model.min_split_gain_)} predicted better." * is_other


def _as_text(result: dict[str, Any]) -> str:
    lines = [result["summary"], result["price"]]
    if result["admissions"]:
        lines += ["", *_feature_lines(result)]
    if result["stand_ins"]:
        lines += ["", *_stand_in_lines(result["stand_ins"])]
    left_out = [f'Left out "{name}": {why}.' for name, why in result["ignored"].items()]
    if len(left_out) > 20:
        left_out[20:] = [f"Left out {len(left_out) - 20:,} more; --json lists them all."]
    if remarks := result["notes"] + left_out:
        lines += ["", *remarks]
    return printable(lines)


def _feature_lines(result: dict[str, Any]) -> list[str]:
    from gbfs.studies.q_values import MEANING, q_text, support_text

    def sureness(q: float) -> str:
        return f"{q_text(q):>7}  {support_text(q):14}"

    lines = [f"round  by     {'gain':>9}  {'price':>7}  {'q':>7}  {'':14}  feature"]
    for row in result["admissions"]:
        by = "slope" if row["by_slope"] else "tree" if row["gain"] else ""
        name = row["feature"] + f"  [{row['bag']}]" * bool(row["bag"])
        deal = f"{row['iteration']:5}  {by:5}  {row['gain']:9.1f}  {row['price']:7.1f}"
        lines.append(f"{deal}  {sureness(row['q'])}  {name}")
    if result["bag_q"]:
        lines += [
            "",
            f"{'q':>7}  {'':14}  bag",
            *(f"{sureness(q)}  {bag}" for bag, q in result["bag_q"].items()),
        ]
    return [*lines, "", MEANING]


def _stand_in_lines(rows: list[dict[str, Any]]) -> list[str]:
    others: dict[str, list[str]] = {}
    for row in rows:
        others.setdefault(f"{row['kind']} {quoted(row['selected'])}", []).append(row["stand_in"])
    return [f"As good as {pick}: {listed(names)}." for pick, names in others.items()]
