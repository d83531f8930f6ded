"""Tells GMT, JSON and tables apart, and reads the first two."""

import json
import re
from collections import Counter
from typing import Any

from gbfs.bags.contents import Contents, NameMatcher, Priced
from gbfs.bags.tables import read_lists, read_rows
from gbfs.data import text_rows
from gbfs.data.read.text import Unpacked
from gbfs.words import quoted

MOST_FILE_BYTES = 100_000_000

_JSON_START = re.compile(r'\s*(\{|\[\s*[\[{"])')
_GMT_LINE = re.compile(r'[^\t\n]+\t"?https?://[^\t\n]*\t')
_MEMBER_KEYS = ("members", "features", "columns", "genes", "geneSymbols")  # the last is MSigDB's
_COST_KEYS: dict[str, Priced] = {"bag_costs": "bag", "feature_costs": "feature", "costs": "either"}


def read_contents(name: str, content: bytes, known: NameMatcher) -> Contents:
    """What one file says. `known` holds the table's columns, which settle what a layout leaves open."""
    file = Unpacked(content)
    if len(content := file.stored) > MOST_FILE_BYTES:
        raise ValueError(f"It is over {MOST_FILE_BYTES // 10**6} MB, the limit for a file of bags.")
    text = "" if file.is_workbook else file.text.decode()
    suffixes = name.lower().split(".")[1:]
    if "json" in suffixes or ("gmt" not in suffixes and _JSON_START.match(text)):
        contents = _read_json(text, known)
    elif "gmt" in suffixes or _GMT_LINE.match(text):
        contents = read_lists(_gmt_rows(text) if "\t" in text else text_rows(content), known)
        contents.only_bagged = True
    else:
        contents = read_rows(text_rows(content), known)
    contents.members = {bag: members for bag, members in contents.members.items() if bag and members}
    if not (contents.members or contents.costs):
        raise ValueError("It holds no bags and no costs.")
    contents.note_blank_costs()
    return contents


def _gmt_rows(text: str) -> list[list[str]]:
    """GMT has no quoting, so a lone quote in a description is text; a spreadsheet adds pairs of them."""
    rows = [[cell.strip() for cell in line.split("\t")] for line in re.split(r"[\r\n]+", text)]
    if '"' not in text:
        return rows
    return [[c[1:-1].replace('""', '"') if c[:1] == '"' == c[1:][-1:] else c for c in row] for row in rows]


def _read_json(text: str, known: NameMatcher) -> Contents:
    try:
        # Numbers stay as they were written, since a column may be called 7 or 1.50.
        top = json.loads(text, object_pairs_hook=_no_repeats, parse_int=_Number, parse_float=_Number)
    except json.JSONDecodeError as error:
        raise ValueError(
            f"It is not valid JSON: {error.msg} at line {error.lineno}, column {error.colno}."
        ) from error
    except RecursionError as error:
        raise ValueError("Its brackets are nested too deeply to be bags.") from error
    if isinstance(top, list) and top and all(isinstance(record, dict) for record in top):
        header = list(dict.fromkeys(key for record in top[:100] for key in record))
        return read_rows([header, *([_cell(record.get(key)) for key in header] for record in top)], known)
    if not isinstance(top, dict):
        raise ValueError('JSON bags look like {"liver": ["ALT", "AST"]}, and costs like {"liver": 12.5}.')

    contents = Contents()
    parts = {key: top[key] for key in ("members", "bags", *_COST_KEYS) if isinstance(top.get(key), dict)}
    if not parts:
        _read_entries(contents, top, "either", known)
    for key, entries in parts.items():
        _read_entries(contents, entries, _COST_KEYS.get(key, "bag"), known)
    if parts:
        contents.only_bagged = top.get("only_bagged") is True
        contents.learned = _names("learned", top.get("learned", []))
    return contents


def _read_entries(contents: Contents, entries: dict[str, Any], priced: Priced, known: NameMatcher) -> None:
    texts = {key.strip(): value.strip() for key, value in entries.items() if isinstance(value, str)}
    if len(texts) == len(entries) and not any(isinstance(value, _Number) for value in entries.values()):
        # {"ALT": "liver"}, or costs in quotes: a table without its header.
        if rows := list(texts.items()):
            read = read_rows(rows, known)
            contents.members |= read.members
            for costs in read.costs.values():
                contents.add_costs(priced, list(costs), list(costs.values()))
        return
    for key, value in entries.items():
        name = key.strip()
        if isinstance(value, dict):
            members = next((value[key] for key in _MEMBER_KEYS if key in value), None)
            contents.add_members(name, _names(name, members))
            _read_cost(contents, "bag", name, value.get("cost"))
        elif isinstance(value, list) or (name in texts and known.share(known.split(value))):
            contents.add_members(name, known.split(value) if name in texts else _names(name, value))
        else:
            _read_cost(contents, priced, name, value)


class _Number(str):
    """A JSON number's own text."""


def _read_cost(contents: Contents, priced: Priced, name: str, value: Any) -> None:
    costs = [float(value)] if isinstance(value, _Number) else contents.read_costs([name], [_cell(value)])
    contents.add_costs(priced, [name], costs)


def _names(bag: str, members: Any) -> list[str]:
    if not (isinstance(members, list) and all(isinstance(name, str | None) for name in members)):
        raise ValueError(f'Bag {quoted(bag)} must be a list of names, such as ["ALT", "AST"].')
    return [str(name) for name in members if name]


def _cell(value: Any) -> str:
    if isinstance(value, list):
        return "\t".join(map(str, value))
    return "" if value is None else str(value).strip()


def _no_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(entries := dict(pairs)) < len(pairs):
        [(key, _)] = Counter(key for key, _ in pairs).most_common(1)
        raise ValueError(f"{quoted(key)} is listed twice. Keep one, or join the two.")
    return entries
