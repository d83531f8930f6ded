"""The options that say which data to fit, and the data set and bags that follow from them."""

import argparse
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from gbfs.commands.setting_options import flag_of
from gbfs.words import find_name

if TYPE_CHECKING:
    from gbfs.bags import BagSet
    from gbfs.data import DataFile, Dataset, Reading, Source


_FLAG = {"action": argparse.BooleanOptionalAction}
_LIST = {"nargs": "+", "action": "extend", "default": [], "metavar": "COLUMN"}
_KINDS = ("number", "category", "date", "time")
_READING: dict[str, tuple[str, dict[str, Any]]] = {
    "sheet": ("Of an Excel file.", {"metavar": "NAME"}),
    "encoding": ("Such as cp1250.", {"metavar": "NAME"}),
    "separator": ("One character, or tab.", {"metavar": "CHAR"}),
    "decimal": ("A point or a comma.", {"metavar": "MARK"}),
    "header_row": ("Counted from 1; 0 for no column names.", {"metavar": "N", "type": int}),
    "day_first": ("How to read 01/02/2024.", _FLAG),
    "missing": ("More markers of a gap, such as -200.", _LIST | {"metavar": "TEXT"}),
    **{f"as_{kind}": (f"Read each of these as a {kind}.", _LIST) for kind in _KINDS},
}


def add_data_arguments(parser: argparse.ArgumentParser) -> None:
    add: Any = parser.add_argument_group("data").add_argument
    add("file", metavar="FILE", help="Delimited text, Excel, Parquet, ARFF or LIBSVM.")
    add("--target", required=True, metavar="COLUMN", help="The column to predict. Required.")
    add("--ignore", **_LIST, help="Leave these out.")
    add("--use", **_LIST, help="Use these, though they are left out by default.")
    add("--samples", metavar="FILE", help="A phenotype file, joined to the table by sample name.")
    add("--turn", **_FLAG, help="Features are in rows. The default if the headers are the sample names.")
    add("--bags", action="append", default=[], metavar="FILE", help="Bags or costs. May be repeated.")
    add("--only-bagged", **_FLAG, help="Leave out the columns in no bag. The default with a GMT file.")

    text = "Worked out from the file unless given. For the file of samples, write --samples-sheet and so on."
    add = parser.add_argument_group("reading", text).add_argument
    for name, (meaning, how) in _READING.items():
        add(flag_of(name), **how, help=meaning)
        add(flag_of(f"samples_{name}"), **how, help=argparse.SUPPRESS)

    validation = parser.add_argument_group("validation", "Worked out from the table unless given.")
    add = validation.add_argument
    add("--task", metavar="NAME", help="Such as classification or regression.")
    add("--positive", metavar="CLASS", help="The positive one of two classes.")
    add("--score", metavar="NAME", help="Such as accuracy, balanced_accuracy, roc_auc or average_precision.")
    add("--validation", metavar="FILE", help="Test on the rows of this file.")
    add("--valid-share", type=float, metavar="X", help="The share of rows to validate on, from 0 to 1.")
    add("--seed", type=int, metavar="N", help="Another seed gives another split.")
    add = validation.add_mutually_exclusive_group().add_argument
    add("--group-by", metavar="COLUMN", help="Keep the rows of a group on one side of the split.")
    add("--time-by", metavar="COLUMN", help="Validate on the latest rows.")
    add("--random-split", action="store_true", help="Split at random, even related rows.")


def load_source(args: argparse.Namespace) -> "Source":
    from gbfs.data import Choices, DataFile, Source

    file, samples, validation = (
        None if path is None else DataFile.from_path(path)
        for path in (args.file, args.samples, args.validation)
    )
    assert file
    splits: Any = {"group": args.group_by, "time": args.time_by, "random": args.random_split, "auto": True}
    choices = Choices(
        target=args.target,
        reading=_reading(args, "", file),
        samples_reading=_reading(args, "samples_", samples),
        turn=args.turn,
        roles={**dict.fromkeys(args.use, "feature"), **dict.fromkeys(args.ignore, "ignored")},
        task=args.task,
        positive=args.positive,
        scoring=args.score,
        split=next(filter(splits.get, splits)),
        split_by=args.group_by or args.time_by,
        valid_share=Choices.valid_share if args.valid_share is None else args.valid_share,
        seed=args.seed or Choices.seed,
    )
    return Source(file, choices, samples, validation)


def _reading(args: argparse.Namespace, prefix: str, file: "DataFile | None") -> "Reading":
    from gbfs.data.read.reader import read_file
    from gbfs.data.read.table import Reading

    given = {name: getattr(args, prefix + name) for name in _READING}
    kinds: Any = {column: kind for kind in _KINDS for column in given.pop(f"as_{kind}")}
    if given["separator"] in ("tab", r"\t"):
        given["separator"] = "\t"
    if file and kinds:  # a reader passes over the type of a column that is not there
        columns = read_file(file, Reading(**given, kinds=kinds)).frame.columns
        kinds = {find_name(column, columns): kind for column, kind in kinds.items()}
    return Reading(**given, kinds=kinds)


def load_data(
    args: argparse.Namespace, source: "Source | None" = None
) -> tuple["Dataset", "BagSet", list[str]]:
    """The data set, its bags, and what the user should know about them."""
    from gbfs.bags import BagSet, load_bags
    from gbfs.data import DataFile
    from gbfs.data.dataset import alternatives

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
