"""CLS files, which give a class or a number for each sample of a matrix, in the matrix's order."""

import re
from dataclasses import replace

from gbfs.data.read.table import FileTable, Reading
from gbfs.data.read.text import Unpacked
from gbfs.data.read.typed import table_of_texts
from gbfs.words import counted, listed, quoted

TARGET = "class"

_CLASSES = re.compile(r'[\s"]*\d+[ \t,;"]+\d+[ \t,;"]+1[ \t,;"]*[\r\n][\s"]*#')
_NUMBERS = re.compile(r'(?i)[\s"]*#numeric[ \t,;"]*[\r\n][\s"]*#')
_SEPARATORS = (r"\s", r"\t", r"[\t,;]")


def is_cls(content: Unpacked) -> bool:
    return bool(_CLASSES.match(content.start) or _NUMBERS.match(content.start))


def read_cls(content: Unpacked, reading: Reading) -> FileTable:
    lines = [bare for line in content.text.decode().splitlines() if (bare := line.strip(' \t,;"'))]
    columns, notes = (_numbers if _NUMBERS.match(content.start) else _classes)(lines)
    table = table_of_texts(columns, reading)
    return replace(table, notes=(*notes, *table.notes), target=table.frame.columns[0], in_order=True)


def _classes(lines: list[str]) -> tuple[list[tuple[str, list[str]]], list[str]]:
    count, n_classes = map(int, re.findall(r"\d+", lines[0])[:2])
    names, labels = _words(lines[1][1:], n_classes), _words("\t".join(lines[2:]), count)
    used = list(dict.fromkeys(labels))
    if len(labels) != count:
        raise ValueError(f"The CLS file declares {counted(count, 'sample')}, but has {len(labels):,} labels.")
    if len(names) != n_classes or len(used) > n_classes:
        raise ValueError(
            f"The CLS file declares {n_classes} classes, but names {listed(names)} and uses {listed(used)}."
        )
    by_name = {name.lower(): name for name in names} | {name: name for name in names}
    by_code = [{str(k): name for k, name in enumerate(names, first)} for first in (0, 1)]
    in_turn = dict(zip(used, names, strict=False))
    spelled = {label: by_name[key] for label in used for key in (label.lower(), label) if key in by_name}
    meaning = next(found for found in (spelled, *by_code, in_turn) if found.keys() >= set(used))
    notes = []
    # GenePattern numbers the names, while GSEA hands them out as the labels first appear.
    if meaning is not spelled and (meaning is in_turn or any(meaning[k] != in_turn[k] for k in used)):
        taken = ", ".join(f"{quoted(label)} for {quoted(meaning[label])}" for label in used[:5])
        notes.append(f"Took {taken}. If that is wrong, write the names in place of the labels.")
    return [(TARGET, [meaning[label] for label in labels])], notes


def _numbers(lines: list[str]) -> tuple[list[tuple[str, list[str]]], list[str]]:
    profiles: list[tuple[str, list[str]]] = []
    for line in lines[1:]:
        if line.startswith("#"):
            profiles.append((line[1:].strip(), []))
        else:
            profiles[-1][1].extend(line.split())
    if len(lengths := {len(values) for _, values in profiles}) > 1 or 0 in lengths:
        raise ValueError("Each name in the CLS file needs one number for each sample.")
    return [(TARGET, profiles[0][1])] if len(profiles) == 1 else profiles, []


def _words(line: str, expected: int) -> list[str]:
    """A name may hold spaces if tabs keep the names apart."""
    ways = [[word for part in re.split(marks, line) if (word := part.strip(' "'))] for marks in _SEPARATORS]
    return next((words for words in ways if len(words) == expected), ways[0])
