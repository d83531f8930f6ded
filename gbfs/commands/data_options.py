"""The options that say which data to fit, and the data set and bags that follow from them."""

import argparse
from dataclasses import replace
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from gbfs.bags import BagSet
    from gbfs.data import Dataset, Source


def add_data_arguments(parser: argparse.ArgumentParser) -> None:
    data = parser.add_argument_group("data")
    data.add_argument("file", metavar="FILE", help="delimited text, Excel, Parquet, ARFF or LIBSVM")
    data.add_argument(
        "--target", required=True, metavar="COLUMN", help="the column to predict, by name or number"
    )
    columns = {"nargs": "+", "action": "extend", "default": [], "metavar": "COLUMN"}
    data.add_argument("--ignore", **columns, help="leave these columns out")  # type: ignore[arg-type]
    data.add_argument("--use", **columns, help="use these, though left out by default")  # type: ignore[arg-type]
    data.add_argument("--samples", metavar="FILE", help="a phenotype file, joined to FILE by sample name")
    data.add_argument(
        "--bags", action="append", default=[], metavar="FILE", help="bags or costs; may be repeated"
    )
    data.add_argument(
        "--only-bagged",
        action=argparse.BooleanOptionalAction,
        help="leave out the columns that are in no bag (the default with a GMT file)",
    )

    reading = parser.add_argument_group("reading (worked out from the file unless given)")
    reading.add_argument("--sheet", metavar="NAME", help="of an Excel file")
    reading.add_argument("--encoding", metavar="NAME", help="such as cp1250")
    reading.add_argument("--separator", metavar="CHAR", help="one character, or tab")
    reading.add_argument("--decimal", choices=(".", ","), metavar="MARK", help="a point or a comma")
    reading.add_argument("--header-row", type=int, metavar="N", help="counted from 1; 0 for no column names")
    reading.add_argument("--day-first", action=argparse.BooleanOptionalAction, help="how to read 01/02/2024")
    reading.add_argument(
        "--missing", nargs="+", action="extend", default=[], metavar="TEXT", help="such as -200"
    )

    score = parser.add_argument_group("validation")
    score.add_argument("--task", choices=("classification", "regression"), help="default: by the target")
    score.add_argument("--positive", metavar="CLASS", help="the positive one of two classes")
    score.add_argument(
        "--score", metavar="NAME", help="accuracy, balanced_accuracy, roc_auc or average_precision"
    )
    split = score.add_mutually_exclusive_group()
    split.add_argument(
        "--group-by", metavar="COLUMN", help="keep the rows of a group on one side of the split"
    )
    split.add_argument("--time-by", metavar="COLUMN", help="validate on the latest rows")
    split.add_argument("--random-split", action="store_true", help="split at random, even related rows")
    score.add_argument("--validation", metavar="FILE", help="test on the rows of this file")


def load_source(args: argparse.Namespace) -> "Source":
    from gbfs.data import Choices, DataFile, Reading, Source

    choices = Choices(
        target=args.target,
        reading=Reading(
            sheet=args.sheet,
            encoding=args.encoding,
            separator="\t" if args.separator in ("tab", r"\t") else args.separator,
            header_row=args.header_row,
            decimal=args.decimal,
            day_first=args.day_first,
            missing=args.missing,
        ),
        roles={**dict.fromkeys(args.use, "feature"), **dict.fromkeys(args.ignore, "ignored")},
        task=args.task,
        positive=args.positive,
        scoring=args.score,
        split="group"
        if args.group_by
        else "time"
        if args.time_by
        else "random"
        if args.random_split
        else "auto",
        split_by=args.group_by or args.time_by,
    )
    others = [None if path is None else DataFile.from_path(path) for path in (args.samples, args.validation)]
    return Source(DataFile.from_path(args.file), choices, *others)


def load_data(
    args: argparse.Namespace, source: "Source | None" = None
) -> tuple["Dataset", "BagSet", list[str]]:
    """The data set, its bags, and what the user should know about them."""
    from gbfs.bags import BagSet, load_bags
    from gbfs.data import DataFile
    from gbfs.data.assembly import alternatives

    if args.only_bagged and not args.bags:
        raise ValueError("--only-bagged needs a file of bags: give it with --bags.")
    source = source or load_source(args)
    dataset = source.dataset()
    flags = {
        dataset.guesses[choice]: "--random-split" if choice == "split" else f"--task {other}"
        for choice, other in alternatives(dataset).items()
    }
    notes = [
        f"{note} To change that, add {flags[note]}." if note in flags else note for note in dataset.notes
    ]
    if not args.bags:
        return dataset, BagSet(), notes
    files = {path: DataFile.from_path(path).content for path in args.bags}
    match = load_bags(files, dataset.X.columns.tolist())
    bags = match.bags if args.only_bagged is None else replace(match.bags, only_bagged=args.only_bagged)
    return dataset, bags, [*notes, f"Bags: {' '.join(match.notes)}"]
