"""Matrices of text whose format says that the columns are samples: GEO, GCT, QIIME and featureCounts."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace
from itertools import islice

import pyarrow.compute as pc

from gbfs.data.read.delimited import DelimitedText
from gbfs.data.read.grid import table_of_columns
from gbfs.data.read.layout import Layout
from gbfs.data.read.matrix import turn
from gbfs.data.read.table import FileTable, Reading
from gbfs.data.read.text import Unpacked
from gbfs.data.read.typed import table_of_texts
from gbfs.words import counted, listed, quoted

_ALIGNMENTS = re.compile(
    r"(?i)(?:[._-]?(?:aligned|sorted(?:ByCoord)?|out|dedup|markdup))*\.(?:bam|sam|cram)$"
)
_GEO_LINE = re.compile(r'(?im)^[ "]*!(?:series|sample)_\w')
_GEO_BEGIN = re.compile(rb'(?im)^[ "]*(!series_matrix_table_begin).*\n|^(?=[ "]*ID_REF)')
_GEO_END = re.compile(rb'(?im)^[ "]*!series_matrix_table_end')
_GEO_PAPERWORK = re.compile(r"contact_|supplementary_file|relation|data_row_count|geo_accession")
_GEO_PAIR = re.compile(r"\s*([^:]+?)\s*:(?!//)\s*(.*)")
_GCT = re.compile(r'(?m)^[ "]*#1\.[23][\s",;]+?^[ "]*(\d+(?:[ \t",;]+\d+){1,3})[ \t",;]*$')
_GENE_PLACE = ("chr", "start", "end", "strand", "length")
# A format's header, and else the comment above it.
_QIIME = (r'^[ "]*# ?(?:OTU|Feature|ASV)[ _]?ID[ "]*[\t,;]', r'^[ "]*# Constructed from biom file.*\n')
_FEATURECOUNTS = (
    '^[ "]*' + r'[ "]*[\t,;][ "]*'.join(("Geneid", *_GENE_PLACE)),
    r'^[ "]*# Program:featureCounts.*\n',
)
_FEATURE_NAMES = re.compile(r"(?i)name|id_ref|geneid|#otu id")
_HEAD_LINES = 30


def is_geo(content: Unpacked) -> bool:
    return len(_GEO_LINE.findall(_head(content))) > 1


def read_geo(content: Unpacked, reading: Reading) -> FileTable:
    text = _with_newlines(content.text)
    begin = _GEO_BEGIN.search(text)
    if begin is None or text.startswith(b"^"):  # SOFT starts so, and has a table for each sample
        raise ValueError("This GEO file is cut short, or is no series matrix. Take *_series_matrix.txt.gz.")
    end = _GEO_END.search(text, max(begin.end(), len(text) - 100_000))
    if begin[1] and not end:
        raise ValueError("The series matrix is cut short: it lacks the line !series_matrix_table_end.")
    matrix = _Matrix(text[: end.start()] if end else text, text.count(b"\n", 0, begin.end()), reading)
    lines = [
        (cells[0][len("!Sample_") :], matrix.padded(cells)[1:])
        for cells in map(matrix.split, text[: begin.start()].decode().split("\n"))
        if cells and cells[0].lower().startswith("!sample_")
    ]
    about = _geo_phenotypes(lines)
    if not matrix.length:
        table = table_of_texts([("geo_accession", matrix.names[1:]), *about], reading)
        note = "This series matrix has no values. It can be the file of samples for the series' counts."
        return replace(table, notes=(note, *table.notes))
    is_sequenced = any(name == "type" and "SRA" in cells for name, cells in lines)
    return replace(matrix.table(0, about), sequenced=is_sequenced)


def _geo_phenotypes(lines: list[tuple[str, list[str]]]) -> list[tuple[str, list[str]]]:
    """Characteristics go by their keys, since a sample that lacks one has its later ones moved up."""
    found = defaultdict[str, dict[int, str]](dict)
    others = []
    for name, cells in lines:
        if name.startswith("characteristics"):
            channel = "" if name.endswith("_ch1") else f" ({name.rpartition('_')[2]})"
            for k, key, value in _geo_pairs(cells, f"characteristic {len(found) + 1}"):
                held = found[key + channel]
                held[k] = f"{held[k]}; {value}" if k in held else value
        elif len(set(cells)) > 1 and not _GEO_PAPERWORK.match(name):
            others.append((name.removesuffix("_ch1"), cells))
    count = len(lines[0][1]) if lines else 0
    return [*((key, [held.get(k, "") for k in range(count)]) for key, held in found.items()), *others]


def _geo_pairs(cells: list[str], unnamed: str) -> Iterator[tuple[int, str, str]]:
    for k, cell in enumerate(cells):
        # Older series have all of a sample's characteristics in one cell.
        pairs = [_GEO_PAIR.fullmatch(part) for part in re.split(r"[;,] ?(?=[^;,:]+: )", cell)]
        for pair in pairs if all(pairs) else [_GEO_PAIR.fullmatch(cell)]:
            if pair:
                yield k, pair[1], pair[2]
            elif cell:
                yield k, unnamed, cell


def is_gct(content: Unpacked) -> bool:
    return _GCT.search(_head(content)) is not None


def read_gct(content: Unpacked, reading: Reading) -> FileTable:
    found = _GCT.search(_head(content))
    assert found
    rows, columns, *more = map(int, re.findall(r"\d+", found[1]))
    described, fields = more if len(more) == 2 else (1, 0)
    matrix = _Matrix(_with_newlines(content.text), _line_of(found) + 1, reading, fields)
    about = [(row[0], ["" if cell == "-666" else cell for cell in row[1:]]) for row in matrix.fields]
    table = matrix.table(described, about)
    width = table.frame.shape[1] - len(table.annotations)
    if rows not in (width, matrix.length) or columns != len(table.frame):
        raise ValueError(
            f"The GCT file declares {counted(rows, 'row')} and {counted(columns, 'sample')}, but has "
            f"{width:,} and {len(table.frame):,}. It may be cut short; if not, correct its second line."
        )
    # The format also serves arrays, whose intensities may be whole but are seldom zero.
    values = table.frame.iloc[:50, len(table.annotations) :].to_numpy()
    return replace(table, sequenced=bool((values == 0).mean() > 0.01))


def is_qiime(content: Unpacked) -> bool:
    return _found(content, _QIIME) is not None


def read_qiime(content: Unpacked, reading: Reading) -> FileTable:
    matrix = _Matrix(_with_newlines(content.text), _line_of(_found(content, _QIIME)), reading)
    return replace(matrix.table(0, [], of_counts=True), sequenced=True)


def is_featurecounts(content: Unpacked) -> bool:
    return _found(content, _FEATURECOUNTS) is not None


def read_featurecounts(content: Unpacked, reading: Reading) -> FileTable:
    matrix = _Matrix(_with_newlines(content.text), _line_of(_found(content, _FEATURECOUNTS)), reading)
    # Further attributes of the genes, which may be numbers too, stand before the first file of alignments.
    first = next((k for k, name in enumerate(matrix.names) if _ALIGNMENTS.search(name)), None)
    described = first - 1 if first else sum(name.lower() in _GENE_PLACE for name in matrix.names[1:6])
    return replace(matrix.table(described, [], of_counts=True, rename=without_paths), sequenced=True)


def without_paths(names: Collection[str]) -> list[str]:
    """Files of alignments, such as mapped/WT_1.sorted.bam, cut down to their samples' names."""
    paths = {
        name: re.split(r"[/\\]", _ALIGNMENTS.sub("", name)) for name in names if _ALIGNMENTS.search(name)
    }
    for level in range(1, min(map(len, paths.values()), default=0) + 1):
        if len({path[-level] for path in paths.values()}) == len(paths):
            return [paths[name][-level] if name in paths else name for name in names]
    return list(names)


class _Matrix:
    """The text from its header on. Under the header come so many `fields` that describe the samples."""

    def __init__(self, text: bytes, line: int, reading: Reading, fields: int = 0) -> None:
        pieces = text.split(b"\n", line + _HEAD_LINES)[line:]
        top = [re.sub(rb'"[^"]*"', b"x", piece) for piece in pieces[:_HEAD_LINES]]
        marks = Counter(b"".join(top).decode())
        separator = reading.separator or ("\t" if marks["\t"] else max(",;", key=marks.__getitem__))
        widths = [len(list(filter(bytes.strip, piece.split(separator.encode())))) for piece in top]
        if not any(widths):
            raise ValueError("The file ends before its table begins.")
        titles = next(k for k, width in enumerate(widths) if 3 * width > 2 * max(widths))
        line += titles
        self.reading = replace(reading, separator=separator)
        # The lines above may hold stray quotes. Emptied, they still count in the number of a faulty row.
        self.text = DelimitedText(b"\n".join([b""] * line + pieces[titles:]), separator, '"')
        names, *self.fields = islice(self.text.rows(), line, line + 1 + fields)
        self.names = [name.strip() for name in names]
        while len(self.names) > 1 and not self.names[-1]:
            self.names.pop()
        if (
            (key := next(filter(_FEATURE_NAMES.fullmatch, self.names), None))
            == self.names[-1]
            != self.names[0]
        ):
            raise ValueError(f"{quoted(key)} names the features, so it must be the first column.")
        self.fields = list(map(self.padded, self.fields))
        self.layout = Layout(line, line + 1 + fields, len(self.names), tuple(self.names), ())
        self.columns, self.short = self.text.checked_columns(self.layout)
        ends = [pc.utf8_trim_whitespace(column) for column in (self.columns[0], self.columns[-1])]
        self.length = max(pc.sum(pc.not_equal(end, ""), min_count=0).as_py() for end in ends)

    def split(self, line: str) -> list[str]:
        if self.text.separator == "\t":  # GEO does not escape a quote within quotes
            return [cell.strip().removeprefix('"').removesuffix('"').strip() for cell in line.split("\t")]
        return [cell.strip() for cell in next(self.text.parse([line]), [])]

    def padded(self, cells: list[str]) -> list[str]:
        return (cells + [""] * len(self.names))[: len(self.names)]

    def table(
        self,
        described: int,
        about: Sequence[tuple[str, list[str]]],
        of_counts: bool = False,
        rename: Callable[[list[str]], list[str]] = list,
    ) -> FileTable:
        """So many columns after the first are not samples. In a table `of_counts`, nor are any of text."""
        names = ("feature", *rename(self.names[1 + described :]))
        if len(names) < 2:
            raise ValueError("The table has no column for a sample. Is the separator right?")
        kinds = dict.fromkeys(() if of_counts else names, "number") | {names[0]: "category"}
        layout = replace(self.layout, width=len(names), names=names, kinds=kinds)
        head = [list[str]()] * layout.start + [row[1 + described :] for row in self.text.head(layout.start)]
        columns = [self.columns[0], *self.columns[1 + described :]]
        decimal = self.reading.decimal or ("," if of_counts and _points_mark_thousands(head) else None)
        stored = table_of_columns(
            columns, self.short, layout, head, replace(self.reading, kinds={}, decimal=decimal)
        )
        notes = [f"Not taken for samples: {listed(self.names[1 : 1 + described], 8)}."] * (described > 1)
        word_rows = (*((name, *cells[described:]) for name, cells in about), *stored.word_rows)
        reading = replace(stored.reading, kinds=self.reading.kinds)
        return turn(replace(stored, reading=reading, notes=(*notes, *stored.notes), word_rows=word_rows))


def _points_mark_thousands(rows: list[list[str]]) -> bool:
    """Among counts, 1.001 is no fraction unless others are."""
    pointed = [cell for row in rows for cell in row[1:] if "." in cell and cell.replace(".", "").isdecimal()]
    return bool(pointed) and all(re.fullmatch(r"[1-9]\d{0,2}(?:\.\d{3})+", cell) for cell in pointed)


def _head(content: Unpacked) -> str:
    """The first lines, among which a format shows itself."""
    return "\n".join(re.split(r"\r\n?|\n", content.start, maxsplit=_HEAD_LINES)[:_HEAD_LINES])


def _found(content: Unpacked, patterns: Sequence[str]) -> re.Match[str] | None:
    head = _head(content)
    return next(filter(None, (re.search(f"(?im){pattern}", head) for pattern in patterns)), None)


def _line_of(found: re.Match[str] | None) -> int:
    assert found
    return found.string.count("\n", 0, found.end())


def _with_newlines(text: bytes) -> bytes:
    return text.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in text else text
