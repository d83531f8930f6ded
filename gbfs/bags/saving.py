"""Bags and costs as the files that `load_bags` reads."""

import json
import re
from collections.abc import Iterable, Sequence
from itertools import chain

import pandas as pd

from gbfs.bags.bagset import BagSet
from gbfs.data.spreadsheet import to_spreadsheet


def to_json(bags: BagSet) -> bytes:
    """Everything in a BagSet. Bags with nothing more to them are a plain {name: [member, ...]}."""
    values = bags.members if bags == BagSet(bags.members) else bags.to_dict()
    return json.dumps(values, indent=1, ensure_ascii=False).encode()


def to_csv(bags: BagSet) -> bytes:
    """A row for each member of each bag, and for each feature that has only a cost."""
    pairs = [(feature, bag) for bag, held in bags.members.items() for feature in held]
    pairs += [(feature, "") for feature in bags.feature_costs if feature not in bags.bagged]
    if not bags.has_costs:
        return _csv(["feature", "bag"], pairs)
    rows = [(f, bag, bags.bag_costs.get(bag, ""), bags.feature_costs.get(f, "")) for f, bag in pairs]
    return _csv(["feature", "bag", "bag cost", "feature cost"], rows)


def to_costs_csv(bags: BagSet) -> bytes:
    """A row for each cost."""
    if not (bags.bag_costs and bags.feature_costs):
        costs = bags.bag_costs or bags.feature_costs
        return _csv(["bag" if bags.bag_costs else "feature", "cost"], costs.items())
    rows = [("", bag, cost, "") for bag, cost in bags.bag_costs.items()]
    more = [(feature, "", "", cost) for feature, cost in bags.feature_costs.items()]
    return _csv(["feature", "bag", "bag cost", "feature cost"], chain(rows, more))


def fits_gmt(bags: BagSet) -> bool:
    """GMT has no way to write a tab or a line break inside a name."""
    return bool(bags.members) and not re.search(r"[\t\r\n]", "".join(chain(bags.members, bags.bagged)))


def to_gmt(bags: BagSet) -> bytes:
    """A line for each bag. GMT has no place for costs."""
    if not fits_gmt(bags):
        raise ValueError("GMT needs at least one bag, and no tab or line break in a name. Save as JSON.")
    lines = ("\t".join(map(_gmt_cell, [name, "na", *held])) for name, held in bags.members.items())
    return "\n".join([*lines, ""]).encode()


def _gmt_cell(name: str) -> str:
    """A reader drops the quotes that a spreadsheet puts around a cell, so a name with its own gets more."""
    return '"' + name.replace('"', '""') + '"' if name.startswith('"') else name


def _csv(header: list[str], rows: Iterable[Sequence[str | float]]) -> bytes:
    return to_spreadsheet(pd.DataFrame(rows, columns=header))
