"""Bags and costs from rows of text: a table of feature and bag, of costs, or with a row or column per bag."""

import re
from collections.abc import Sequence
from itertools import chain, compress

import numpy as np
import pandas as pd

from gbfs.bags.contents import Contents, NameMatcher, Priced
from gbfs.data.read.numbers import parse_numbers
from gbfs.data.read.survey import Row, filled
from gbfs.data.spreadsheet import from_spreadsheet
from gbfs.words import listed, plain

_FEATURE = "feature|column|variable|member|predictor|attribute|field|gene|symbol|probe|protein"
_BAG = "bag|group|set|gs|geneset|pathway|term|panel|category|cluster|module|source|block|region"
_COST = "cost|price"
_ROLES = {
    "bag cost": rf"({_BAG})({_COST})s?|({_COST})(of|per)({_BAG})",
    "feature cost": rf"({_FEATURE}|own)({_COST})s?|({_COST})(of|per)({_FEATURE})",
    "cost": rf"({_COST})s?(in)?(usd|eur|gbp)?",
    "bag": rf"(feature|data)?({_BAG})(name|id|label)?s?",
    "feature": rf"({_FEATURE})(name|id|symbol)?s?",
}
_HEADER_WITHIN = 30  # rows from the top
_NO_BAG = {"NA", "N/A", "n/a", "#N/A", "NaN", "NULL"}
_HEAD_IT = 'Head its columns "feature" and "bag", and any costs "bag cost" or "feature cost".'


def role_of(heading: str) -> str:
    """One of "feature", "bag", "cost", "bag cost" and "feature cost", or "" for any other heading."""
    word = re.sub(r"[(\[].*|[\W_]", "", plain(heading[:60]))
    return next((role for role, pattern in _ROLES.items() if re.fullmatch(pattern, word)), "")


def _find_header(rows: Sequence[Row], known: NameMatcher) -> int | None:
    """The position of the row that says what the columns are, below any title."""
    head = rows[:_HEADER_WITHIN]
    for position, row in enumerate(head):
        if len({role_of(cell) for cell in row[:50]} - {""}) > 1:
            return position
        if known.share(row):  # the data has begun
            break
    # One known word is weaker evidence: in "age, group", the second may as well be the name of a bag.
    full = max(2, *map(filled, head))
    for position, row in enumerate(head):
        if known.share(row):
            break
        words = {cell for cell in row[:50] if role_of(cell)}
        if words and filled(row) == full and all(map(words.isdisjoint, head[position + 1 :])):
            return position
    return None


def read_rows(rows: Sequence[Row], known: NameMatcher) -> Contents:
    """Tell the columns apart by their header, or else by which of them hold `known` names."""
    top = _find_header(rows, known) if rows else 0
    if top is None:
        return _without_header(rows, known)
    if top >= len(rows) - 1:
        return Contents()
    header, body = rows[top], [row for row in rows[top + 1 :] if row != rows[top]]
    if all(len(row) == len(header) + 1 for row in body) and any(row[-1] for row in body):
        header = ["", *header]  # R gives its row names no heading
    columns = _columns([header, *body])
    headed: dict[str, list[Row]] = {}
    for column in columns:
        headed.setdefault(role_of(column[0]), []).append(column)

    # Of gene_id and gene_symbol, the one that the table's columns are named by.
    chosen = {
        role: max(found, key=known.share) if found[1:] else found[0] for role, found in headed.items() if role
    }
    others = [column for column in headed.get("", []) if column[0]] or headed.get("", [])
    if others and (role := _role_left_over(chosen)):
        chosen[role] = max(others, key=known.share)
        if len(others) > 1 and (role == "bag" or not known.share(chosen[role])):
            raise ValueError(f"It is not clear which of {listed([c[0] for c in others])} to read. {_HEAD_IT}")
    contents = _by_role({role: column[1:] for role, column in chosen.items()}, known, _bag_leads(header))
    if unused := [column[0] for column in columns if column[0] and column not in chosen.values()]:
        contents.notes.append(f"Not used: {listed(unused)}.")
    return contents


def _role_left_over(chosen: dict[str, Row]) -> str | None:
    """What a column with an unknown heading must be, for the table to mean something."""
    has_costs = any("cost" in role for role in chosen)
    if "feature" in chosen:
        return None if has_costs or "bag" in chosen else "bag"
    if "bag" in chosen:
        one_row_each = len(set(chosen["bag"])) == len(chosen["bag"])
        return None if has_costs and one_row_each else "feature"
    return "name"


def _bag_leads(header: Row) -> bool:
    return next(role for role in [*map(role_of, header), "feature"] if role in ("bag", "feature")) == "bag"


def _without_header(with_titles: Sequence[Row], known: NameMatcher) -> Contents:
    rows = [row for row in with_titles if filled(row) > 1]
    columns = _columns(rows)
    if len(columns) < 2:
        raise ValueError(f"It has one column, and needs two. {_HEAD_IT}")
    first, *rest = columns
    shares = [known.share(column) for column in columns]
    contents = Contents()
    is_own_bag = any(name and name == beside for name, beside in zip(first, rest[0], strict=True))
    if known.share(rows[0]) == 0 and min(shares) > 0 and not is_own_bag:
        for bag, *members in _columns(with_titles[with_titles.index(rows[0]) :]):
            contents.add_members(bag, members)
    elif len(columns) > 2 and shares[0] < shares[2] and not _is_numeric(columns[2]):
        return read_lists(rows, known)
    elif len(columns) == 2 and _is_numeric(rest[0]):
        return _by_role(_names_and_costs(first, rest[0]), known)
    elif len(columns) == 2 or (len(columns) == 3 and _is_numeric(columns[2])):
        # Unless the names tell, it is the bags that repeat.
        features, bags = sorted(columns[:2], key=lambda c: (known.share(c), len(set(c))), reverse=True)
        roles = dict(zip(["feature", "bag", "cost"], [features, bags, *columns[2:]], strict=False))
        return _by_role(roles, known, bag_leads=bags is first)
    else:
        raise ValueError(f"It is not clear what its {len(columns):,} columns are. {_HEAD_IT}")
    return contents


def read_lists(rows: Sequence[Row], known: NameMatcher) -> Contents:
    """A row per bag: its name, a description if the rows have one, then its members. GMT is this."""
    contents = Contents()
    named = [row for row in rows if row[0] and filled(row) > 1]
    # "na" is GMT's blank description, even where a column is called Na.
    seconds = [row[1] for row in named if plain(row[1]) not in ("na", plain(row[0]))]
    has_descriptions = 2 * sum(bool(known.candidates(cell)) for cell in seconds) <= len(named)
    bags = contents.one_spelling([row[0] for row in named])
    for bag, row in zip(bags, named, strict=True):
        contents.add_members(bag, row[1 + has_descriptions :])
    return contents


def _names_and_costs(names: Row, numbers: Row) -> dict[str, Row]:
    values = parse_numbers(numbers)
    if all(cell.isdigit() for cell, value in zip(numbers, values, strict=True) if not np.isnan(value)):
        raise ValueError(
            'Its numbers could be costs or the names of bags. Head their column "cost" or "bag".'
        )
    start = int(np.isnan(values[0]))
    return {"name": names[start:], "cost": numbers[start:]}


def _by_role(columns: dict[str, Row], known: NameMatcher, bag_leads: bool = False) -> Contents:
    contents = Contents()
    if "feature" in columns and "bag" in columns:
        bags = _bag_names(contents, columns["feature"], columns["bag"], bag_leads)
        columns = {**columns, "bag": bags}
        names_in = {cell: known.split(cell) for cell in set(columns["feature"])}
        contents.members = {bag: [] for bag in dict.fromkeys(bags)}
        for feature, bag in zip(columns["feature"], bags, strict=True):
            contents.members[bag] += names_in[feature]
    for role in columns:
        if "cost" in role:
            _add_costs(contents, columns, role)
    return contents


def _bag_names(contents: Contents, features: Row, bags: Row, bag_leads: bool) -> Row:
    """Each row's bag, or "" for none."""
    named = list(filter(None, bags))
    has_gaps = "" in compress(bags, features)
    if bag_leads and has_gaps and len(set(named)) == len(named):  # as merged cells are saved
        bags = pd.Series([bag or None for bag in bags], dtype="str").ffill().fillna("").tolist()
        contents.notes.append("A feature with no bag beside it is taken to be in the bag above.")
    if blanks := _NO_BAG.intersection(named):
        bags = ["" if bag in blanks else bag for bag in bags]
        contents.notes.append(f"Taken to mean no bag: {listed(sorted(blanks))}.")
    return contents.one_spelling(bags)


def _add_costs(contents: Contents, columns: dict[str, Row], role: str) -> None:
    features, bags, names = map(columns.get, ["feature", "bag", "name"])
    unclear = ValueError(f"It has costs, but does not say what they are the costs of. {_HEAD_IT}")
    if not (labels := features or bags or names):
        raise unclear
    costs = contents.read_costs(labels, columns[role])
    priced: Priced = "either"
    if role != "cost":
        priced = "bag" if role == "bag cost" else "feature"
    elif features and bags:
        priced = "bag" if _one_each(bags, costs) else "feature"
        other = "feature" if priced == "bag" else "bag"
        contents.notes.append(
            f'The costs are taken to be the {priced}s\' own. If not, head them "{other} cost".'
        )
    elif features or bags:
        priced = "feature" if features else "bag"
    if not (owners := (bags if priced == "bag" else features) or names):
        raise unclear
    contents.add_costs(priced, owners, costs)


def _one_each(bags: Row, costs: Sequence[float | None]) -> bool:
    """Whether these costs go with the bags: each has at most one, and rows without a bag have none."""
    pairs = {(bag, cost) for bag, cost in zip(bags, costs, strict=True) if cost is not None}
    return len({bag for bag, _ in pairs if bag}) == len(pairs)


def _columns(rows: Sequence[Row]) -> list[Row]:
    """Those that hold anything. Short rows are padded."""
    lengths = set(map(len, rows))
    width = max(lengths, default=0)
    padded = ((*row, *[""] * (width - len(row))) for row in rows) if len(lengths) > 1 else rows
    cells = tuple(chain.from_iterable(padded))
    columns = [column for k in range(width) if any(column := cells[k::width])]
    return [tuple(map(from_spreadsheet, column)) if "'" in "".join(column) else column for column in columns]


def _is_numeric(column: Row) -> bool:
    return bool(2 * np.isfinite(parse_numbers(column)).sum() >= filled(column))
