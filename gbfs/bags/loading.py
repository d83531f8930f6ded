"""From files to the bags and costs of one table, with an account of what matched."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from os import PathLike

import numpy as np

from gbfs.bags.bagset import BagSet
from gbfs.bags.contents import Contents, NameMatcher
from gbfs.bags.editing import add, price
from gbfs.bags.formats import read_contents
from gbfs.bags.tables import role_of
from gbfs.data import DataFile, text_rows
from gbfs.data.read.files import is_workbook, unpack
from gbfs.data.read.numbers import parse_numbers
from gbfs.words import counted, listed, quoted

_ALMOST_NONE = 0.05
_HEADER_BYTES = 2000
_SMALL_WORKBOOK = 200_000  # bytes; it has to be read whole
_TOLD_WITHIN = 5_000_000  # bytes; a larger file is a bag file only if its name says so


@dataclass(frozen=True)
class Match:
    """The bags and costs that some files hold for a table."""

    bags: BagSet
    listed: int
    """How many different names the files give."""
    unmatched: tuple[str, ...]
    notes: tuple[str, ...]
    """Sentences to show: how many names matched, which did not, and whatever had to be judged."""
    almost_none: bool
    """Whether so few matched that the files probably name things in another way than the table does."""

    @property
    def found(self) -> int:
        return self.listed - len(self.unmatched)


def read_bags(path: str | PathLike[str], columns: Sequence[str] | None = None) -> dict[str, list[str]]:
    """Read a GMT file, JSON, or a table of feature and bag, as {name: [member, ...]}.

    Given a table's `columns`, members are spelled as those are, and those that are no column are dropped.
    """
    file = DataFile.from_path(path)
    files = {file.name: file.content}
    if columns is None:
        members = BagSet().with_members(read_files(files, [])[file.name].members).members
    else:
        members = load_bags(files, columns).bags.members
    if not members:
        raise ValueError(f"{file.name}: It holds costs, but no bags.")
    return {name: list(held) for name, held in members.items()}


def is_bag_file(name: str, content: bytes, columns: Sequence[str] = ()) -> bool:
    """Whether a file that came with a table holds bags or costs, and not more data.

    GMT and JSON files do. So does a table that names many of the first table's `columns`, or that is headed
    as bags or costs and lists names. Rows of data repeat, and those of bags do not.
    """
    if is_named_as_bags(name):
        return True
    if len(content) > _TOLD_WITHIN:
        return False
    known = NameMatcher(columns)
    try:
        is_headed = _is_headed_as_bags(content)
        contents = read_contents(name, content, known) if is_headed or len(columns) else Contents()
    except ValueError:
        return False
    lists = [*contents.members.values(), *contents.costs.values()]
    names = list(chain.from_iterable(lists))
    if 2 * sum(len(set(held)) for held in lists) <= len(names):
        return False
    return known.share(names) > 0.2 or (is_headed and bool(np.isnan(parse_numbers(names)).mean() > 0.5))


def is_named_as_bags(name: str) -> bool:
    return not {"gmt", "json"}.isdisjoint(name.lower().split(".")[1:])


def _is_headed_as_bags(content: bytes) -> bool:
    """Only the start of a text is read, since every table that is dropped is asked."""
    content = unpack(content)
    is_short = len(content) <= (_SMALL_WORKBOOK if is_workbook(content) else _HEADER_BYTES)
    try:
        rows = text_rows(content if is_short else content[:_HEADER_BYTES].rpartition(b"\n")[0])
    except ValueError:
        return False
    roles = [role_of(cell) for row in rows[:1] for cell in row if cell]
    return all(roles) and len(set(roles)) > 1


def load_bags(files: Mapping[str, bytes], columns: Sequence[str], existing: BagSet | None = None) -> Match:
    """Read files of bags and of costs, by name and content, and match their names to `columns`.

    A table of costs may also price `existing` bags, which then come along in the result.
    """
    return match_files(read_files(files, columns), columns, existing)


def read_files(files: Mapping[str, bytes], columns: Sequence[str]) -> dict[str, Contents]:
    """The first half of `load_bags`: what each file says."""
    known = NameMatcher(map(str, columns))
    read = {}
    for name, content in files.items():
        try:
            read[name] = read_contents(name, content, known)
        except ValueError as error:
            raise ValueError(f"{name}: {error}") from error
    return read


def match_files(
    files: Mapping[str, Contents], columns: Sequence[str], existing: BagSet | None = None
) -> Match:
    """The second half of `load_bags`: what that comes to for these columns."""
    known, read = NameMatcher(map(str, columns)), files.values()
    names = dict.fromkeys(
        chain.from_iterable(held for contents in read for held in contents.members.values())
    )
    members = {name: known.find(name) for name in names}
    in_files = {bag for contents in read for bag in contents.members}
    priced: dict[str, str | None] = {}
    bags = BagSet()
    for contents in sorted(read, key=lambda contents: not contents.members):
        earlier = {} if contents.members else {**(existing or BagSet()).members, **bags.members}
        bags = add(bags, _with_costs(_matched_bags(contents, members), contents, known, earlier, priced))
    priced = {name: found for name, found in priced.items() if found or name not in in_files}
    matches = members | priced
    unmatched = tuple(name for name, found in matches.items() if found is None)
    n_found = len(matches) - len(unmatched)
    almost_none = n_found < _ALMOST_NONE * min(len(matches), len(columns))
    both_sides = f"The file has names like {listed(unmatched)}, and the table like {listed(columns)}."
    if not n_found:
        raise ValueError(f"{', '.join(files)}: No name in it matches a column or a bag. {both_sides}")

    notes = [f"{n_found:,} of {counted(len(matches), 'name')} matched."]
    if almost_none:
        notes += [both_sides, "They may be different kinds of identifier."]
    elif unmatched:
        notes.append(f"Not found: {listed(unmatched)}.")
    if unclear := [name for name in unmatched if known.candidates(name)]:
        notes.append(
            f"{counted(len(unclear), 'name')} fit several columns and were left out: "
            f"{quoted(unclear[0])} could be any of {listed(known.candidates(unclear[0]))}."
        )
    if empty := sorted(in_files - bags.members.keys()):
        notes.append(f"Left out for having no match: {counted(len(empty), 'bag')} ({listed(empty, 3)}).")
    notes += chain.from_iterable(contents.notes for contents in read)
    return Match(bags, len(matches), unmatched, tuple(notes), almost_none)


def _matched_bags(contents: Contents, column_of: Mapping[str, str | None]) -> BagSet:
    bags = BagSet().with_members(
        {bag: filter(None, map(column_of.get, names)) for bag, names in contents.members.items()}
    )
    learned = tuple(name for name in bags.members if name in contents.learned)
    return replace(bags, only_bagged=contents.only_bagged, learned=learned)


def _with_costs(
    bags: BagSet,
    contents: Contents,
    columns: NameMatcher,
    earlier: Mapping[str, tuple[str, ...]],
    priced: dict[str, str | None],
) -> BagSet:
    """A file's `bags` with its costs, and any `earlier` bag that it prices.

    What each priced name was taken for is recorded in `priced`.
    """
    if not contents.costs:
        return bags
    pool = {**earlier, **bags.members}
    matchers = {"bag": NameMatcher(pool), "feature": columns}
    matched = Contents()
    for said, costs in contents.costs.items():
        # A bag of one column often has that column's name, so the file's other names decide.
        kinds = [said] if said != "either" else sorted(matchers, key=lambda k: -matchers[k].share(costs))
        for name, cost in costs.items():
            kind, found = next(((k, n) for k in kinds if (n := matchers[k].find(name))), (said, None))
            priced[name] = found
            matched.add_costs("bag" if kind == "bag" else "feature", [found or ""], [cost])
    bag_costs = matched.costs.get("bag", {})
    bags = bags.with_members({**bags.members, **{name: pool[name] for name in bag_costs}})
    return price(bags, bag_costs, matched.costs.get("feature"))
