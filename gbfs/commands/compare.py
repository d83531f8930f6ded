"""`gbfs compare`: GBFS beside every other method that applies, for people or as JSON."""

import argparse
import json
from typing import Any

import pandas as pd

from gbfs.commands.console import answer, finite, printable, remark, show_progress
from gbfs.commands.data_options import add_data_arguments, load_data
from gbfs.commands.setting_options import add_setting_arguments, flag_of, settings_from
from gbfs.model.parameters import SIZES
from gbfs.studies.baselines.methods import GBFS, METHODS, methods_for
from gbfs.studies.compare import SLOW_SECONDS, Comparison, compare, forecast
from gbfs.studies.comparison import OWN, Plan
from gbfs.studies.fit import Recipe
from gbfs.studies.forecast import roughly
from gbfs.studies.standings import findings, how_judged, size_text

LONGEST_SECONDS = 600  # a method that is forecast to take longer runs only if it is named


def add_arguments(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("comparison")
    for name, read, text, many in compare.options:
        flag, default = flag_of(name.removeprefix("n_")), compare.__signature__.parameters[name].default
        if read is bool:
            group.add_argument(flag, action=argparse.BooleanOptionalAction, default=default, help=text)
        else:
            group.add_argument(flag, type=read, nargs="+" if many else None, default=default, help=text)
    parser.set_defaults(jobs=-1)
    add_data_arguments(parser)
    add_setting_arguments(parser, without=SIZES)
    parser.add_argument("--json", action="store_true", help="print one JSON list, and nothing else")


def run(args: argparse.Namespace) -> int:
    def work() -> str:
        result = _compare(args)
        return json.dumps(_records(result), allow_nan=False) if args.json else _as_text(result)

    return answer("compare", work)


def _compare(args: argparse.Namespace) -> Comparison:
    if args.jobs == 0:
        raise ValueError("--jobs cannot be 0.")
    show_progress("Reading")
    dataset, bags, notes = load_data(args)
    recipe = Recipe(dataset, bags, settings_from(args))
    plan = Plan.of(recipe, args.k, args.judge, args.folds, args.capped_epsilon, args.own_size)
    methods = methods_for(plan.recipe, args.methods)
    if not args.methods:
        notes += filter(None, (one.lack or one.refusal(recipe) for one in METHODS if one.applies(recipe)))
    if args.k and max(args.k) > plan.ks[-1]:
        notes.append(f"There are only {plan.ks[-1]:,} features, so k stops there.")
    for method, seconds in zip(list(methods), forecast(plan, methods).values(), strict=True):
        if seconds > LONGEST_SECONDS and not args.methods and method is not GBFS:
            methods.remove(method)
            notes.append(
                f"{method.name} is left out: it would take {roughly(seconds)}. Name it in --methods."
            )
        elif seconds > SLOW_SECONDS:
            notes.append(f"{method.name} will take {roughly(seconds)} of one core.")
    for note in notes:
        remark("compare", note)

    for progress in compare.steps(plan, methods, args.jobs):
        show_progress(f"Comparing: {progress.done} of {progress.total} selections")
    assert progress.result
    for failure in progress.result.notes:
        remark("compare", failure)
    if not progress.result.finished:
        raise ValueError("No method ran to its end.")
    return progress.result


def _commonest(result: Comparison) -> pd.Series:
    """By method and k: the features, those that most folds chose first."""
    shares = result.features.sort_values("share", ascending=False, kind="stable")
    return shares.groupby(["method", "k"])["feature"].agg(list)


def _records(result: Comparison) -> list[dict[str, Any]]:
    chosen, by_itself = _commonest(result), _commonest(result.at_own_size)
    own = {
        row.method: {
            "n_features": row.n_features,
            "score": finite(row.score),
            "seconds": row.seconds,
            "standard_error": finite(row.standard_error),
            "features": by_itself.get((row.method, OWN), [])[: round(row.n_features)],
            "rule": row.rule,
        }
        for row in result.own_size.itertuples()
    }
    return [
        {
            "method": row.method,
            "k": row.k,
            "score": finite(row.score),
            "seconds": row.seconds,
            "scoring": result.recipe.dataset.scoring,
            "chance": result.chance,
            "standard_error": finite(row.standard_error),
            "features": chosen.get((row.method, row.k), [])[: row.k],
            "own_size": own.get(row.method),
        }
        for row in result.scores.itertuples()
    ]


def _as_text(result: Comparison) -> str:
    lines = [f"{'':<14}" + "".join(f"{f'k = {k}':>9}" for k in result.plan.ks) + f"{'seconds':>10}"]
    for method, rows in result.scores.groupby("method", sort=False):
        scores = "".join(f"{score:9.3f}" for score in rows["score"])
        lines.append(f"{method:<14}{scores}{rows['seconds'].iloc[-1]:10.2f}")
    lines.append(f"{'guessing':<14}" + f"{result.chance:9.3f}" * len(result.plan.ks))
    if result.plan.own_size:
        lines += ["", f"{'own size':<14}{'features':>9}{'score':>9}{'seconds':>10}  chosen by"]
        lines += [
            f"{row.method:<14}{size_text(row.n_features):>9}{row.score:9.3f}{row.seconds:10.2f}  {row.rule}"
            for row in result.own_size.itertuples()
        ]
    own = ", or its own size" * result.plan.own_size
    timed = f"Seconds are one core's, to choose {result.plan.ks[-1]} features once{own}."
    return printable([*lines, "", *findings(result), how_judged(result), timed])
