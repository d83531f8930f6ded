"""`gbfs predict`: a saved model's predictions for the rows of a file."""

import argparse
import json
from pathlib import Path
from typing import TYPE_CHECKING, Any

from gbfs.commands.console import answer, check_output_path, finite, printable, show_progress, write_file
from gbfs.commands.data_options import add_reading_arguments, reading_from

if TYPE_CHECKING:
    from gbfs.export.scored import Scored


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("model", metavar="MODEL", help="From gbfs select --save-model, the Result page or model.save.")
    add("table", metavar="TABLE", help="The new rows, in any format that gbfs select reads.")
    text = "The predictions, as CSV. It replaces a file of that name, unless that is one of the inputs."
    add("--output", type=Path, required=True, metavar="FILE", help=f"{text} Required.")
    add("--samples", metavar="FILE", help="A phenotype file, joined to the table by sample name.")
    add("--json", action="store_true", help="Print one JSON object, and nothing else.")
    add_reading_arguments(parser, with_samples=True)


def run(args: argparse.Namespace) -> int:
    def work() -> str:
        scored = _predict(args)
        if args.json:
            return json.dumps(_as_json(scored, args.output), allow_nan=False)
        doubts = [scored.warning, *scored.doubts]
        lines = [scored.sentence, f'Wrote "{args.output}".']
        for paragraph in (doubts if scored.doubts else [], scored.notes):
            lines += ["", *paragraph] if paragraph else []
        return printable(lines)

    return answer("predict", work)


def _predict(args: argparse.Namespace) -> "Scored":
    check_output_path("--output", args.output, [args.model, args.table, args.samples])
    if args.output.suffix.lower() in (".xlsx", ".xls", ".ods", ".parquet", ".tsv", ".json", ".gz", ".zip"):
        raise ValueError(
            f'--output is written as CSV, so "{args.output.with_suffix(".csv")}" suits it better.'
        )
    show_progress("Reading")
    from gbfs.data import DataFile
    from gbfs.data.model_file import load_model
    from gbfs.export.scored import score_file

    model, file = load_model(args.model), DataFile.from_path(args.table)
    samples = None if args.samples is None else DataFile.from_path(args.samples)
    scored = score_file(
        model, file, reading_from(args, "", file), samples, reading_from(args, "samples_", samples)
    )
    write_file(args.output, scored.to_csv())
    return scored


def _as_json(scored: "Scored", output: Path) -> dict[str, Any]:
    score = scored.score
    return {
        "summary": scored.sentence,
        "rows": len(scored.table),
        "output": str(output),
        "scoring": score and score.metric.name,
        "score": score and finite(score.estimate.value),
        "interval": score and score.estimate.interval and [finite(end) for end in score.estimate.interval],
        "scored_rows": score.estimate.rows if score else 0,
        "chance_score": score and finite(score.estimate.chance),
        "doubtful_rows": scored.n_doubtful,
        "doubts": scored.doubts,
        "notes": scored.notes,
    }
