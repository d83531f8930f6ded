"""Columns of text become columns of numbers, dates, times or categories."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from concurrent.futures import ThreadPoolExecutor
from datetime import date
from functools import cached_property
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from gbfs.data.read.casting import CODE, Caster, Cells
from gbfs.data.read.dates import MOMENT, are_versions, parse_dates, parse_times, with_centuries
from gbfs.data.read.numbers import (
    GAPS,
    NUMBER_GAPS,
    UNIT,
    WORD_GAPS,
    decimal_mark,
    parse_numbers,
    reads_two_ways,
    thousands_mark,
    units_of,
)
from gbfs.data.read.table import VERBATIM, Reading
from gbfs.words import counted, listed, quoted

_BATCH_CELLS = 1 << 17
_GENOTYPE = r"(?i:wt|wild[- _]?type|het|heterozygous|hom|homozygous|non[- _]?null|[+-]/[+-])"


class Converter:
    """Gives each column of one file its type, and keeps a note of whatever had to be judged."""

    def __init__(self, reading: Reading, sample: Sequence[str] = ()) -> None:
        self.reading = reading
        separator = reading.separator
        shown = reading.decimal or decimal_mark(sample)
        unsure = [] if shown else [cell for cell in sample if reads_two_ways(cell.strip())]
        comma = next((cell for cell in unsure if "," in cell), None)
        self.decimal = shown or ("," if comma and separator == ";" else ".")
        self.unsure = {"decimal"} if unsure else set()
        self.day_first: bool | None = None
        self.marked = parse_numbers(reading.missing, self.decimal)
        self._caster = Caster(self.decimal, reading.decimal is not None, self.marked)
        self._notes: list[tuple[str, str]] = []  # a column's name, and what is to be said of it
        self._plain: list[Cells] = []  # the columns of plain numbers
        self._general = []
        self._found_thousands = False  # a column has shown that the mark which looked decimal is not
        self._known: dict[Hashable, Any] = {}
        if comma or (unsure and separator == ";"):
            example = comma or unsure[0]
            self._general.append(
                f"Numbers such as {quoted(example)} can be read two ways. This one was read as "
                f"{parse_numbers([example], self.decimal)[0]:g}; set the decimal mark if that is wrong."
            )

    @property
    def notes(self) -> list[str]:
        alike = defaultdict[str, dict[str, None]](dict)
        for name, note in self._notes:
            alike[note][name] = None
        found = [f"{listed(names)}: {note}" for note, names in alike.items()]
        more = [f"There are {len(found) - 8:,} more notes like these."] if len(found) > 9 else []
        return self._general + (found[:8] + more if more else found)

    def convert(self, names: Sequence[str], columns: Sequence[Cells]) -> dict[str, Any]:
        """Most columns are plain numbers. Those go many at a time, which is what makes a wide table quick."""
        if verbatim := {name for name, kind in self.reading.kinds.items() if kind == VERBATIM} & set(names):
            given = dict(zip(names, columns, strict=True))
            labels = {name: _verbatim(given.pop(name)) for name in verbatim}
            found = self.convert(list(given), list(given.values())) | labels
            return {name: found[name] for name in names}
        size = max(1, _BATCH_CELLS // max(1, len(columns[0]))) if columns else 1
        batches = [columns[k : k + size] for k in range(0, len(columns), size)]
        with ThreadPoolExecutor(min(4, pa.cpu_count())) as pool:
            plain = list(chain.from_iterable(pool.map(self._caster.read, batches)))
            self._plain = [
                column for column, values in zip(columns, plain, strict=True) if values is not None
            ]
            rest = {
                name: column
                for name, column, values in zip(names, columns, plain, strict=True)
                if values is None or self.reading.kinds.get(name, "number") != "number"
            }
            parts = pool.map(self._split, rest, rest.values())
            judged = {name: self._joined(name, *part) for name, part in zip(rest, parts, strict=True)}
        if self._found_thousands:
            for name, column in zip(names, columns, strict=True):
                first = pd.Series(column[:200], dtype=str)
                if thousands_mark(first, known=True) == self.decimal and not thousands_mark(first):
                    judged[name] = self._judged(name, column, pc.value_counts(column))
        return dict(zip(names, plain, strict=True)) | judged

    def _split(self, name: str, column: Cells) -> tuple[Cells, pa.StructArray, Any]:
        """The cells to judge, their distinct texts, and the column's plain numbers if nearly all are."""
        if (
            name not in self.reading.kinds
            and len(column) >= 1000
            and self._caster.odd(column[:1000]).sum() <= 20
        ):
            odd = self._caster.odd(column)
            plain = self._caster.read([pc.if_else(odd, None, column)])[0]
            if plain is not None and 0 < odd.sum() <= np.isfinite(plain).sum() / 100:
                cells = column.filter(odd)
                if not pc.any(pc.match_substring_regex(cells, UNIT)).as_py():
                    return cells, pc.value_counts(cells), (plain, odd)
        return column, pc.value_counts(column), None

    def _joined(self, name: str, cells: Cells, distinct: pa.StructArray, among: Any) -> Any:
        """The column's values, from the parts that `_split` made of it."""
        if among is None:
            return self._judged(name, cells, distinct)
        values, odd = among[0].astype(float), among[1]
        raw, counts = distinct.field("values"), distinct.field("counts").to_numpy()
        meanings = self._meanings(name, raw, counts, "number").to_numpy(float, na_value=np.nan)
        values[odd] = meanings[pc.index_in(cells, raw).to_numpy()]
        return narrowed(pd.Series(values)).to_numpy()

    def _judged(self, name: str, column: Cells, distinct: pa.StructArray) -> Any:
        """Decide on the distinct texts, then spread the result over the rows."""
        raw, counts = distinct.field("values"), distinct.field("counts").to_numpy()
        # A wide table of genotypes has the same few words in thousands of columns.
        words = frozenset(raw.to_pylist()) if len(raw) <= 20 and name not in self.reading.kinds else None
        key, noted = (words, _is_named_as_region(name)), len(self._notes)
        if key in self._known:
            raw, meanings, unchanged, notes = self._known[key]
            self._notes += [(name, note) for note in notes]
        else:
            values = self._meanings(name, raw, counts, self.reading.kinds.get(name))
            levels = values.dropna() if isinstance(values.dtype, pd.StringDtype) else None
            meanings = values.array
            unchanged = levels is not None and values.equals(pd.Series(raw, dtype=str))
            if words and not _has_values(levels):
                self._known[key] = raw, meanings, unchanged, [note for _, note in self._notes[noted:]]
        return (
            pd.array(column, dtype=str) if unchanged else meanings.take(pc.index_in(column, raw).to_numpy())
        )

    def _meanings(self, name: str, raw: pa.Array, counts: np.ndarray, kind: str | None) -> pd.Series:
        texts = _trimmed(raw)
        texts = texts.mask(texts.str.lower().isin(GAPS) | texts.isin(self.reading.missing))
        values = None
        if kind != "category":
            present = texts.mask(texts.str.lower().isin(NUMBER_GAPS))
            values = self._numbers(name, present, counts, kind) if kind in (None, "number") else None
            if values is None:
                values = self._moments(name, present, counts, kind)
            if values is not None and len(lost := np.flatnonzero(present.notna() & values.isna())):
                what = {"M": "date", "m": "time"}.get(values.dtype.kind, "number")
                cells = counted(counts[lost].sum(), "cell")
                self._note(name, f"{cells} with no {what} counted as missing ({listed(texts[lost], 3)}).")
        if values is not None and kind is None and values.dtype.kind == "f":
            values = self._in_one_unit(name, texts, values, counts)
        if values is None:
            values = self._categories(name, texts, forced=kind is not None)
            if texts.dropna().duplicated().any():
                self._note(name, "labels that differ only in outer spaces were merged.")
        elif values.dtype.kind in "if":
            values = narrowed(values.mask(values.isin(self.marked[~np.isnan(self.marked)])))
        return values

    def _numbers(self, name: str, texts: pd.Series, counts: np.ndarray, kind: str | None) -> pd.Series | None:
        present = texts.notna().to_numpy()
        if kind is None and texts.head(200).str.contains(r"\d|(?i:inf)|∞").sum() < present[:200].sum() / 4:
            return None
        decimal = self.reading.decimal
        if decimal is None and thousands_mark(texts, self._found_thousands) == self.decimal:
            self._found_thousands = True
            decimal = "," if self.decimal == "." else "."
            note = f'"{self.decimal}" was taken to mark thousands. Set the decimal mark if that is wrong.'
            self._note(name, note)
        values = pd.Series(parse_numbers(texts, decimal or self.decimal, fixed=decimal is not None))
        found = values.notna().to_numpy()
        words = present & ~found
        whole = (values[found] % 1 == 0).all()
        if kind is None:
            if not found.any():
                return None
            if whole and len(codes := texts[texts.str.contains(CODE)]):
                if not codes.str.startswith("0").any() and not words.any():
                    self._note(
                        name,
                        f"read as codes, because of {listed(codes, 3)}. If they are numbers, set the type.",
                    )
                return None
            share = counts[found].sum() / counts[present].sum()
            measured = found.sum() > (25 if whole else 4)  # more than the levels of a grade or a chromosome
            stray = counts[words].sum() <= max(1, counts.sum() / 100) and share >= 0.8
            if words.any() and not (stray or (measured and (share >= 0.95 or words.sum() <= 3))):
                if share > 0.5 and words.sum() <= 10:
                    self._note(name, f"read as categories, because of {listed(texts[words], 3)}.")
                return None
        if values.abs().max() >= 2**53 and texts[found].str.fullmatch(r"-?[0-9]+").all():
            try:
                return texts.where(found).astype("int64[pyarrow]").astype("Int64")
            except pa.ArrowInvalid:  # too long for any measure
                return values if kind else None
        return values

    def _in_one_unit(
        self, name: str, texts: pd.Series, values: pd.Series, counts: np.ndarray
    ) -> pd.Series | None:
        """$12 and €12 are not one number, nor are 12% and 12. But 12 beside $12 is, and 0 has any unit."""
        units = units_of(texts)[values.abs() > 0]
        if len(signs := set(units) - {""}) < 2 and "%" not in signs:
            return values
        if "%" not in signs:
            units = units[units != ""]
        rows = pd.Series(counts)[units.index].groupby(units).sum()
        others = units.index[units != rows.idxmax()]
        if (strays := counts[others].sum()) > rows.sum() / 100:
            mixed = listed(texts[units.drop_duplicates().index], 3)
            self._note(
                name, f"read as categories, because the units differ ({mixed}). Use one unit in the file."
            )
            return None
        if strays:
            cells = counted(strays, "cell")
            self._note(name, f"{cells} in another unit counted as missing ({listed(texts[others], 3)}).")
        return values.mask(values.index.isin(others))

    def _moments(self, name: str, texts: pd.Series, counts: np.ndarray, kind: str | None) -> pd.Series | None:
        some = texts.dropna().head(100)
        if kind is None and sum(MOMENT.fullmatch(text) is not None for text in some) <= len(some) / 2:
            return None
        if kind is None and are_versions(name, texts.dropna()):
            note = f"{quoted(some.iloc[0])} was taken for a version. If it is a date or time, set the type."
            self._note(name, note)
            return None
        given = self.reading.day_first
        usual = self.decimal == "," or some.str.match(r"\d\d?\.").any() if given is None else given
        options = [] if kind == "time" else [parse_dates(texts, usual)]
        if options and given is None and some.str.match(r"\d\d?[-/.]\d").any():
            options.append(parse_dates(texts, not usual))
        if kind != "date" and (kind or some.str.len().max() < 19):
            options.append(parse_times(texts))
        read = [counts[option.notna()].sum() for option in options]
        best = options[np.argmax(read)]
        if kind is None and max(read) < 0.8 * counts[texts.notna()].sum():
            return None
        is_open = best is options[0] and read[1:2] == read[:1] and not best.equals(options[1])
        example = (best.notna() & (best != options[1])).idxmax() if is_open else None
        if best.dtype.kind == "M":
            if some.str.match(r"\d\d?[-/.]\d").any():
                self.day_first = bool(usual) == (best is options[0])
                self.unsure |= {"day_first"} if is_open else set()
            best, years = with_centuries(name, texts, best)
            if len(years) and not 2000 <= years.min() <= years.max() <= date.today().year:
                span = " to ".join(map(str, sorted({years.min(), years.max()})))
                self._note(name, f"two-digit years were read as {span}. Write them in full if that is wrong.")
        if example is not None:
            self._note(
                name,
                f"{quoted(texts[example])} can be read two ways, and was read as "
                f"{best[example]:%d %B %Y}. Set the order of day and month if that is wrong.",
            )
        return best

    def _categories(self, name: str, texts: pd.Series, forced: bool) -> pd.Series:
        gaps = texts.isin(WORD_GAPS)
        levels = texts[~gaps].dropna()
        if not forced and len(levels) and levels.str.lower().isin(["true", "false"]).all():
            return texts.str.lower().map({"true": True, "false": False}).astype("boolean")
        for marker in texts[gaps].unique():
            if self._is_label(marker, name, levels):
                gaps &= texts != marker
                self._note(
                    name,
                    f'"{marker}" was kept as a label. If it marks missing values, add it to the markers.',
                )
        return texts.mask(gaps)

    def _is_label(self, marker: str, name: str, levels: pd.Series) -> bool:
        """Does a word that often marks a gap mean something beside these others?"""
        if marker == "NA":
            return _is_code_list(name, levels)
        if marker.lower() != "null":
            return False
        # A database writes NULL. A program that writes null shows it among the numbers too.
        is_genotype = levels.str.fullmatch(_GENOTYPE).any()
        return is_genotype or (marker == "null" and not self._has_null_among_numbers)

    @cached_property
    def _has_null_among_numbers(self) -> bool:
        return any(pc.index(column, "null").as_py() >= 0 for column in self._plain)

    def _note(self, name: str, note: str) -> None:
        self._notes.append((name, note))


def narrowed(values: pd.Series) -> pd.Series:
    """Whole numbers without gaps as integers, so that a class 1 is not shown as 1.0."""
    if values.notna().all() and (
        values.dtype.kind == "i" or ((values % 1 == 0) & (values.abs() < 2**53)).all()
    ):
        return values.astype(np.int64)
    return values


def _verbatim(column: Cells) -> pd.Categorical:
    """Only an empty cell is missing."""
    coded = column.dictionary_encode().combine_chunks()
    texts = _trimmed(coded.dictionary)
    places, labels = texts.mask(texts == "").factorize()
    codes = np.append(places, -1).astype(np.int32)[coded.indices.fill_null(-1).to_numpy()]
    return pd.Categorical.from_codes(codes, labels, validate=False)


def _trimmed(raw: pa.Array) -> pd.Series:
    return pd.Series(pc.utf8_normalize(raw, "NFC"), dtype=str).str.strip().str.strip("\0\u200b\ufeff")


def _has_values(levels: pd.Series | None) -> bool:
    """Would the same texts, in other proportions, perhaps be read as numbers or dates?"""
    return levels is None or not np.isnan(parse_numbers(levels)).all() or any(map(MOMENT.fullmatch, levels))


def _is_named_as_region(name: str) -> bool:
    return any(word in name.lower() for word in ("region", "continent", "country"))


def _is_code_list(name: str, levels: pd.Series) -> bool:
    """Among EU and APAC, or DE and FR, NA is North America or Namibia."""
    if _is_named_as_region(name):
        return not len(levels) or levels.str.len().min() <= 5
    codes = levels.str.fullmatch("[A-Z]{2,5}") & ~levels.isin(["YES", "NO", "TRUE", "FALSE", "POS", "NEG"])
    return bool(codes.mean() > 0.5)
