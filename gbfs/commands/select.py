"""`gbfs select`: the Result page, for people or as JSON."""

import argparse
import json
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
from gbfs.commands.saving import add_saving_argument, check_model_path, save_model
from gbfs.commands.setting_options import add_setting_arguments, flag_of, settings_from
from gbfs.words import amount, listed, quoted

if TYPE_CHECKING:
    import pandas as pd

    from gbfs.studies.estimate import Estimate
    from gbfs.studies.final import FinalResult


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_data_arguments(parser)
    add_setting_arguments(parser)
    add_output_arguments(parser)
    add_saving_argument(parser)


def run(args: argparse.Namespace) -> int:
    def work() -> str:
        return (_as_json if args.json else _as_text)(*_select(args))

    return answer("select", work)


def _select(args: argparse.Namespace) -> "tuple[FinalResult, list[str]]":
    settings = settings_from(args)
    check_report_path(args)
    check_model_path(args)
    show_progress("Reading")
    source = load_source(args)
    dataset, bags, notes = load_data(args, source)

    show_progress("Preparing (the very first fit also compiles the engine)")
    from gbfs.model.story import impasse
    from gbfs.studies.final import final_result
    from gbfs.studies.fit import Recipe

    n_folds = None if args.valid_share is None else 1
    for progress in final_result.run(Recipe(dataset, bags, settings), n_folds=n_folds, keep_mu=True):
        if progress.total:
            show_progress(f"Fitting: {progress.done} of {progress.total} {final_result.unit}")
    result = progress.result
    assert result
    if stuck := impasse(result.model):
        flags = " ".join(f"{flag_of(name)} {value:g}" for name, value in stuck.way_in.items())
        notes.append(f"Nothing was admitted. {stuck.reason} {flags} would let a feature in.")
    if args.report:
        show_progress("Writing the report")
        from gbfs.export.report import html_report

        write_report(args.report, html_report(result, source=source, notes=notes))
    if args.save_model:
        notes.append(save_model(args.save_model, result.model, dataset, source))
    return result, [*(leak.sentence for leak in result.leaks), *notes]


def _as_json(result: "FinalResult", notes: list[str]) -> str:
    model, dataset, listing, support = result.model, result.recipe.dataset, result.listing, result.support
    estimate, nested = result.second_score or result.nested, result.nested
    assert support and listing.stand_ins
    admissions = json.loads(model.admissions_.to_json(orient="records"))
    for admission, row in zip(admissions, result.table.to_dict("records"), strict=True):
        admission |= {name: finite(row[name]) for name in ("q", "contribution", "share")}
        admission["direction"] = row["direction"]
    parts = {
        "summary": str(result.finding),
        "has_evidence": result.has_evidence,
        "rows": len(dataset.y),
        "train_rows": len(dataset.learnable),
        "columns": len(result.recipe.candidates),
        "target": dataset.y.name,
        "task": dataset.task,
        "positive": dataset.positive,
        "covariates": list(dataset.covariates),
        "selected": list(model.selected_),
        "selected_bags": list(model.selected_bags_),
        "admissions": admissions,
        "well_supported": [name for name in model.selected_ if name in support.well_supported],
        "bag_q": dict(support.of_bags(model.selected_bags_).to_numpy().tolist()),
        "stand_ins": json.loads(listing.stand_ins.table().to_json(orient="records")),
        "ignored": dict(dataset.ignored),
        "mu": None if model.chose_nothing_ else finite(model.mu_),
        "min_split_gain": model.min_split_gain_,
        "price": _price_text(result),
        "scoring": dataset.scoring,
        "valid_score": finite(estimate.value),
        "valid_interval": _ends(estimate),
        "valid_rows": estimate.rows,
        "folds": estimate.folds,
        "repeats": result.n_repeats,
        "external": estimate.external,
        "interval_basis": estimate.basis,
        "chance_score": finite(estimate.chance),
        "beats_guessing": estimate.beats_guessing,
        "nested_score": finite(nested.value),
        "nested_interval": _ends(nested),
        "all_features_score": finite(result.headline.mean("everything")),
        "covariates_score": finite(result.headline.mean("nothing")) if dataset.covariates else None,
        "added_interval": _ends(result.headline.added),
        "leaks": [leak.name for leak in result.leaks],
        "notes": [*result.remarks, *notes],
        "methods": result.method,
    }
    return json.dumps(parts, allow_nan=False)


def _ends(estimate: "Estimate | None") -> list[float | None] | None:
    return [finite(end) for end in estimate.interval] if estimate and estimate.interval else None


def _price_text(result: "FinalResult") -> str:
    from gbfs.model.record import NO_EVIDENCE

    model, settings = result.model, result.recipe.settings
    price = f"The price is μ = {amount(model.mu_)}"
    if model.chose_nothing_:
        return NO_EVIDENCE
    if result.recipe.settings.is_counted:
        taken = "The size was given, so no feature paid a price."
    elif result.tuning:
        taken = f"{price}, which predicts best. The noise floor is {amount(result.tuning.grid.floor)}."
    else:
        taken = f"{price}, {'the noise floor' if isinstance(settings.mu, str) else 'as given'}."
    is_other = model.min_split_gain_ != settings.min_split_gain
    return taken + f" A least split gain of {amount(model.min_split_gain_)} predicted better." * is_other


def _as_text(result: "FinalResult", notes: list[str]) -> str:
    lines, listing = [str(result.finding), *result.remarks, result.basis, _price_text(result)], result.listing
    if result.model.selected_:
        lines += ["", *["This list is exploratory, and may be luck."] * (not result.has_evidence)]
        if len(bags := listing.bags):
            lines += [
                *_table_lines(
                    bags, "bag", [f"{row.used} of {row.size} features" for row in bags.itertuples()]
                ),
                "",
            ]
        features = listing.features
        homes = [
            f"  [{'free rider in ' * row.free_rider}{row.bag}]" if isinstance(row.bag, str) else ""
            for row in features.itertuples()
        ]
        lines += _table_lines(features, "feature", (features["direction"] + homes).tolist())
        lines += ["", *listing.legend]
    if listing.stand_ins and (others := _stand_in_lines(listing.stand_ins.table().to_dict("records"))):
        lines += ["", *others]
    left_out = [f'Left out "{name}": {why}.' for name, why in result.recipe.dataset.ignored.items()]
    if len(left_out) > 20:
        left_out[20:] = [f"Left out {len(left_out) - 20:,} more; --json lists them all."]
    if remarks := notes + left_out:
        lines += ["", *remarks]
    return printable(lines)


def _table_lines(table: "pd.DataFrame", kind: str, about: list[str]) -> list[str]:
    from gbfs.studies.q_values import q_text, support_text

    width, has_folds = min(30, max(map(len, [kind, *table[kind]]))), bool(table["share"].notna().any())
    lines = [f"share  {'q':>7}  {'':14}  {'folds  ' * has_folds}{kind}"]
    for row in table.assign(about=about).sort_values("contribution", ascending=False).to_dict("records"):
        sureness = f"{q_text(row['q']):>7}  {support_text(row['q']):14}"
        folds = f"{row['share']:5.0%}  " * has_folds
        lines.append(f"{row['contribution']:5.0%}  {sureness}  {folds}{row[kind]:{width}}  {row['about']}")
    return lines


def _stand_in_lines(rows: list[dict[Any, Any]]) -> list[str]:
    others: dict[str, list[str]] = {}
    for row in rows:
        others.setdefault(f"{row['kind']} {quoted(row['selected'])}", []).append(row["stand_in"])
    return [f"As good as {pick}: {listed(names)}." for pick, names in others.items()]
