"""AnnData's .h5ad files, in all three layouts: before its version 0.7, in 0.7, and since."""

import io
import math
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from scipy.sparse import csc_array, csr_array

from gbfs.data.read import limits
from gbfs.data.read.cells import Converter
from gbfs.data.read.files import unpacking
from gbfs.data.read.limits import Refusal
from gbfs.data.read.matrix import with_samples
from gbfs.data.read.sparse import frame_of_entries
from gbfs.data.read.table import FileTable, Reading
from gbfs.data.read.text import Unpacked
from gbfs.data.read.typed import factor, typed_table
from gbfs.words import counted, find_name, listed, quoted

_TEXTS_AT_ONCE = 256  # every cell of a column may point to one long text
_TEXT_BYTES = 60  # of an empty one in Python


def is_hdf5(content: Unpacked) -> bool:
    return content.stored.startswith(b"\x89HDF\r\n\x1a\n")


def read_anndata(content: Unpacked, reading: Reading) -> FileTable:
    try:
        import h5py
    except ImportError as error:
        raise ValueError(
            'AnnData files need h5py. In the project\'s folder: pip install ".[anndata]"'
        ) from error

    with unpacking("HDF5 file"), h5py.File(io.BytesIO(content.stored)) as root:
        if root.visititems_links(lambda _, link: not isinstance(link, h5py.HardLink) or None):
            raise Refusal("The file links to other places or files, which are never opened.")
        layers = [f"layers/{name}" for name in root.get("layers", ())]
        sheets = [name for name in ("X", "raw/X", "raw.X", *layers) if name in root]
        if not (sheets and "obs" in root and "var" in root):
            raise Refusal("This HDF5 file is not AnnData: it lacks X, obs or var. Save it with write_h5ad().")
        try:
            sheet = find_name(reading.sheet, sheets, "matrix") if reading.sheet else sheets[0]
        except ValueError as error:
            raise Refusal(str(error)) from error
        file = _File(root)
        cells, genes = file.index("obs"), file.index(sheet[:-1] + "var" if sheet.startswith("raw") else "var")
        features = file.matrix(sheet, (len(cells), len(genes)), reading).set_axis(genes, axis=1)
        columns = dict(file.columns("obs", len(cells)))

    limits.check_rows(len(cells))
    notes = [
        f"Read {counted(len(cells), 'sample')} and {counted(len(genes), 'feature')} from {quoted(sheet)}."
    ]
    if len(sheets) > 1 and not reading.sheet:
        notes[0] += f" The file also has {listed(sheets[1:])}."
    about = typed_table(list(columns), [pa.chunked_array([c]) for c in columns.values()], reading, notes)
    table = with_samples(features, cells, about)
    sheets = sheets if len(sheets) > 1 else []
    return replace(table, reading=replace(reading, sheet=sheet), sheets=tuple(sheets), sequenced=True)


class _File:
    """Reads an open file's arrays, and keeps count of what they unpack to."""

    def __init__(self, root: Any) -> None:
        self.root = root
        self.unpacked = 0

    def index(self, frame: str) -> pd.Index:
        names = self._column(frame, self._names(frame)[0])
        return pd.Index(names.cast(pa.string()).fill_null("").to_pandas(), dtype=str)

    def columns(self, frame: str, length: int) -> Iterator[tuple[str, pa.Array]]:
        for name in self._names(frame)[1:]:
            column = self._column(frame, name)
            if len(column) != length:
                raise Refusal(f"The file is damaged: {quoted(name)} has not one value for each sample.")
            yield name, column

    def matrix(self, name: str, shape: tuple[int, int], reading: Reading) -> pd.DataFrame:
        node = self.root[name]
        if _is_array(node):
            limits.check_shape(shape[1], node.size)
            values = self._read(node).reshape(shape)
            values = values.astype(np.result_type(values, np.float32), copy=False)
            values[np.isin(values, Converter(reading).marked)] = np.nan
            return pd.DataFrame(values, copy=False)
        limits.check_shape(shape[1], node["data"].size)
        layout = _text(node.attrs.get("encoding-type") or node.attrs["h5sparse_format"])[:3]
        values, indices, ends = (self._read(node[part]) for part in ("data", "indices", "indptr"))
        values = values.astype(np.result_type(values, np.float32), copy=False)
        matrix = {"csr": csr_array, "csc": csc_array}[layout]((values, indices, ends), shape=shape)
        matrix.check_format(full_check=True)  # SciPy follows an index without looking
        matrix.sum_duplicates()
        return frame_of_entries(matrix, list(map(str, range(shape[1]))), reading)

    def _names(self, frame: str) -> list[str]:
        """Of the index, and then of the columns."""
        node = self.root[frame]
        if _is_array(node):
            return list(node.dtype.names)
        return [_text(name) for name in (node.attrs["_index"], *node.attrs["column-order"])]

    def _column(self, frame: str, name: str) -> pa.Array:
        if not _is_array(node := self.root[frame]):
            return self._element(node[name])
        codes = self._array(node, name)
        if (levels := self.root.get(f"uns/{name}_categories")) is None:
            return codes
        return self._factor(codes, levels, ordered=False)

    def _element(self, node: Any) -> pa.Array:
        if _is_array(node):
            if "categories" not in node.attrs:
                return self._array(node)
            levels = self.root[node.attrs["categories"]]
            return self._factor(self._array(node), levels, levels.attrs.get("ordered", False))
        if "codes" in node:
            return self._factor(
                self._array(node["codes"]), node["categories"], node.attrs.get("ordered", False)
            )
        return pc.if_else(self._read(node["mask"]), None, self._array(node["values"]))

    def _factor(self, codes: pa.Array, levels: Any, ordered: bool) -> pa.Array:
        return factor(codes.to_numpy(), self._element(levels).cast(pa.string()).to_pylist(), bool(ordered))

    def _array(self, node: Any, field: str | None = None) -> pa.Array:
        kind = (node.dtype[field] if field else node.dtype).kind
        if kind not in "OS":
            values = self._read(node, field)
            return pa.array(values.astype(values.dtype.newbyteorder("=")))
        self._check(node, node.size * _TEXT_BYTES)
        source, texts = node.fields(field) if field else node, []
        for start in range(0, len(node), _TEXTS_AT_ONCE):
            some = source[start : start + _TEXTS_AT_ONCE].tolist()
            self._check(None, sum(map(len, some)))
            texts += map(_text, some)
        return pa.array(texts, pa.string())

    def _read(self, node: Any, field: str | None = None) -> np.ndarray:
        dtype = node.dtype[field] if field else node.dtype
        if dtype.kind not in "biuf":
            raise Refusal(f"{quoted(field or node.name)} holds neither numbers nor text.")
        self._check(node, node.size * max(4, dtype.itemsize))
        return node.fields(field)[()] if field else node[()]

    def _check(self, node: Any, size: int) -> None:
        self.unpacked += size
        limits.check_bytes(self.unpacked)
        if node is None:
            return
        if node.external or node.is_virtual:
            raise Refusal("The file keeps its values in other files, which are never opened.")
        limits.check_bytes(max(node.nbytes, math.prod(node.chunks or ()) * node.dtype.itemsize))
        stored = node.id.get_create_plist()
        # HDF5 would look on the disk for a plug-in to load. Its own filters are below 256, and LZF is h5py's.
        if any(255 < stored.get_filter(k)[0] != 32_000 for k in range(stored.get_nfilters())):
            raise Refusal('The file needs a plug-in to unpack. Save it with compression="gzip".')


def _is_array(node: Any) -> bool:
    return hasattr(node, "dtype")


def _text(stored: str | bytes) -> str:
    return stored.decode(errors="replace") if isinstance(stored, bytes) else str(stored)
