"""The options that say which data to fit, and the data set and bags that follow from them."""

import argparse
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from gbfs.commands.setting_options import flag_of
from gbfs.words import BAG, find_name, quoted

if TYPE_CHECKING:
    from gbfs.bags import BagSet
    from gbfs.data import DataFile, Dataset, Reading, Source


_FLAG = {"action": argparse.BooleanOptionalAction}
_LIST = {"nargs": "+", "action": "extend", "default": [], "metavar": "COLUMN"}
_FORMATS = "CSV, Excel, Parquet, SPSS, Stata, R, AnnData, GEO, GCT, QIIME, featureCounts, ARFF or LIBSVM"
_KINDS = ("number", "category", "date", "time")
_READING: dict[str, tuple[str, dict[str, Any]]] = {
    "sheet": ("Of a workbook. Also an R file's data frame, or an AnnData matrix.", {"metavar": "NAME"}),
    "encoding": ("Such as cp1250.", {"metavar": "NAME"}),
    "separator": ("One character, or tab.", {"metavar": "CHAR"}),
    "decimal": ("A point or a comma.", {"metavar": "MARK"}),
    "header_row": ("Counted from 1; 0 for no column names.", {"metavar": "N", "type": int}),
    "day_first": ("How to read 01/02/2024.", _FLAG),
    "missing": ("More markers of a missing value, such as -200.", _LIST | {"metavar": "TEXT"}),
    **{f"as_{kind}": (f"Read each of these as a {kind}.", _LIST) for kind in _KINDS},
}


def add_data_arguments(parser: argparse.ArgumentParser) -> None:
    add: Any = parser.add_argument_group("data").add_argument
    add("file", metavar="FILE", help=f"{_FORMATS}.")
    add("--target", required=True, metavar="COLUMN", help="The column to predict. Required.")
    add("--ignore", **_LIST, help="Leave these out.")
    add("--use", **_LIST, help="Use these, though they are left out by default.")
    add("--adjust-for", **_LIST, help="Covariates: always in, at no price. Others must add to them.")
    add("--weights", metavar="COLUMN", help="How much each row counts, in fits and in scores.")
    add("--event", metavar="COLUMN", help="Whether the event was seen. The target is then the time to it.")
    add(
        "--scale", **_FLAG, help="Scale raw counts by each sample's total. The default in sequencing formats."
    )
    add(
        "--samples", metavar="FILE", help="A phenotype or mapping file, joined by sample name, or a CLS file."
    )
    add("--turn", **_FLAG, help="Features are in rows. The default if the headers are the sample names.")
    add("--bags", action="append", default=[], metavar="FILE", help=f"Bags or costs. May be repeated. {BAG}")
    add("--only-bagged", **_FLAG, help="Leave out the columns in no bag. The default with a GMT file.")
    add_reading_arguments(parser, with_samples=True)

    validation = parser.add_argument_group("validation", "Worked out from the table unless given.")
    add = validation.add_argument
    add("--task", metavar="NAME", help="One of classification, regression and survival.")
    add(
        "--positive", metavar="CLASS", help="The positive one of two classes, or the value that is the event."
    )
    add("--score", metavar="NAME", help="Such as accuracy, balanced_accuracy, roc_auc or average_precision.")
    add("--validation", metavar="FILE", help="Test on the rows of this file.")
    add("--valid-share", type=float, metavar="X", help="The share of rows to validate on, from 0 to 1.")
    add("--seed", type=int, metavar="N", help="Another seed gives another split.")
    add = validation.add_mutually_exclusive_group().add_argument
    add("--group-by", metavar="COLUMN", help="Keep the rows of a group on one side of the split.")
    add("--time-by", metavar="COLUMN", help="Validate on the latest rows.")
    add("--random-split", action="store_true", help="Split at random, even related rows.")


def add_reading_arguments(parser: argparse.ArgumentParser, with_samples: bool = False) -> None:
    text = "Worked out from the file unless given."
    text += " For the file of samples, write --samples-sheet and so on." * with_samples
    add: Any = parser.add_argument_group("reading", text).add_argument
    for name, (meaning, how) in _READING.items():
        add(flag_of(name), **how, help=meaning)
        if with_samples:
            add(flag_of(f"samples_{name}"), **how, help=argparse.SUPPRESS)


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
        reading=reading_from(args, "", file),
        samples_reading=reading_from(args, "samples_", samples),
        turn=args.turn,
        roles=_roles(args),
        task=args.task,
        positive=args.positive,
        scoring=args.score,
        split=next(filter(splits.get, splits)),
        split_by=args.group_by or args.time_by,
        valid_share=Choices.valid_share if args.valid_share is None else args.valid_share,
        seed=args.seed or Choices.seed,
        event=args.event,
        scale=args.scale,
    )
    return Source(file, choices, samples, validation)


def _roles(args: argparse.Namespace) -> dict[str, Any]:
    weights = [] if args.weights is None else [args.weights]
    roles = dict.fromkeys(args.use, "feature")
    for role, names in (("ignored", args.ignore), ("always", args.adjust_for), ("weight", weights)):
        for name in names:
            if roles.get(name) not in (None, "feature", role):
                raise ValueError(f"{quoted(name)} can be only one of ignored, adjusted for and the weights.")
            roles[name] = role
    return roles


def reading_from(args: argparse.Namespace, prefix: str, file: "DataFile | None") -> "Reading":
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
    from gbfs.data.proposals import proposals

    if args.only_bagged and not args.bags:
        raise ValueError("--only-bagged needs a file of bags: give it with --bags.")
    source = source or load_source(args)
    dataset = source.dataset()
    ways = {
        proposal.note: ", or ".join(f"{way.flags} to {way.action.lower()}" for way in proposal.ways)
        for proposal in proposals(source)
    }
    notes = [f"{note} Use {ways[note]}." if note in ways else note for note in dataset.notes]
    if not args.bags:
        return dataset, BagSet(), notes
    files = {path: DataFile.from_path(path).content for path in args.bags}
    match = load_bags(files, dataset.candidates)
    bags = match.bags if args.only_bagged is None else replace(match.bags, only_bagged=args.only_bagged)
    return dataset, bags, [*notes, f"Bags: {' '.join(match.notes)}"]
