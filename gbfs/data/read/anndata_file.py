"""AnnData's .h5ad files: a matrix with a row for each cell or sample, and `obs` about them."""

from dataclasses import replace
from importlib import import_module
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from scipy.sparse import csc_array, csr_array

from gbfs.data.read import limits
from gbfs.data.read.cells import Converter
from gbfs.data.read.files import unpacking
from gbfs.data.read.isolation import as_array, read_isolated
from gbfs.data.read.matrix import with_samples
from gbfs.data.read.sparse import frame_of_entries
from gbfs.data.read.table import FileTable, Reading
from gbfs.data.read.text import Unpacked
from gbfs.data.read.typed import factor, typed_table
from gbfs.words import counted, find_name, listed, quoted


def is_hdf5(content: Unpacked) -> bool:
    return content.stored.startswith(b"\x89HDF\r\n\x1a\n")


def read_anndata(content: Unpacked, reading: Reading) -> FileTable:
    try:
        import_module("h5py")
    except ImportError as error:
        raise ValueError(
            'AnnData needs h5py. In the folder of GBFS, run: pip install ".[anndata]"'
        ) from error
    stored = read_isolated("HDF5", content.stored, reading.sheet)
    sheets = stored["sheets"]
    sheet = find_name(reading.sheet, sheets, "matrix") if reading.sheet else sheets[0]
    if "matrix" not in stored:  # its name was misspelt
        stored = read_isolated("HDF5", content.stored, sheet)
    with unpacking("AnnData file"):
        obs = pa.table([_column(column) for _, column in stored["obs"]], [name for name, _ in stored["obs"]])
        samples, names = _names(obs.column(0)), _names(_column(stored["features"]))
        limits.check_rows(len(samples))
        features = _features(stored.pop("matrix"), names, reading)
        features.index = pd.RangeIndex(len(samples))  # refuses another number of rows

    note = (
        f"Read {counted(len(samples), 'sample')} and {counted(len(names), 'feature')} from {quoted(sheet)}."
    )
    if len(sheets) > 1 and not reading.sheet:
        note += f" The file also has {listed(sheets[1:])}."
    table = with_samples(
        features, samples, typed_table(obs.column_names[1:], obs.columns[1:], reading, [note])
    )
    sheets = sheets if len(sheets) > 1 else []
    return replace(table, reading=replace(reading, sheet=sheet), sheets=tuple(sheets), sequenced=True)


def _features(stored: dict[str, Any], names: pd.Index, reading: Reading) -> pd.DataFrame:
    values, shape = as_array(stored["data"]), tuple(stored["shape"])
    values = values.astype(np.result_type(values, np.float32))
    if stored["layout"] == "dense":
        values[np.isin(values, Converter(reading).marked)] = np.nan
        return pd.DataFrame(values.reshape(shape), columns=names, copy=False)
    places = (as_array(stored[part]).copy() for part in ("indices", "indptr"))
    matrix = {"csr": csr_array, "csc": csc_array}[stored["layout"]]((values, *places), shape=shape)
    matrix.check_format(full_check=True)  # SciPy follows an index without looking
    matrix.sum_duplicates()
    return frame_of_entries(matrix, names, reading)


def _column(stored: dict[str, Any]) -> pa.Array:
    values = as_array(stored["values"])
    if "levels" in stored:
        return factor(values, _names(_column(stored["levels"])).tolist(), stored["ordered"])
    cells = pa.array(values, pa.string() if isinstance(values, list) else None)
    return pc.if_else(as_array(stored["mask"]), None, cells) if "mask" in stored else cells


def _names(column: pa.Array) -> pd.Index:
    return pd.Index(column.cast(pa.string()).fill_null("").to_pandas(), dtype=str)
