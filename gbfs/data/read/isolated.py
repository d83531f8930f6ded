"""The script that `isolation.py` runs: an SPSS or AnnData file to plain values, within the limits.

It imports nothing of gbfs, which would make it ten times slower to start.
"""

import io
import math
import runpy
import sys
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import msgspec
import numpy as np

limits = SimpleNamespace(**runpy.run_path(str(Path(__file__).with_name("limits.py"))))

_TEXTS_AT_ONCE = 256  # every cell of a column may point to one long text
_TEXT_BYTES = 60  # of an empty one in Python
_LAST_OWN_FILTER, _LZF = 255, 32_000  # for any other, HDF5 would look on the disk for a plug-in


def spss(content: bytes, encoding: str | None) -> dict[str, Any]:
    import pyreadstat

    def load(**options: Any) -> tuple[Any, Any]:
        # Its own conversion would make a time of day of every duration.
        options |= {"encoding": encoding, "disable_datetime_conversion": True}
        return pyreadstat.read_sav(io.BytesIO(content), output_format="dict", **options)

    about = load(metadataonly=True, user_missing=True)[1]
    rows, row_bytes = about.number_rows, sum(max(8, n) for n in about.variable_storage_width.values())
    if rows is None:  # a file need not say
        rows = load(usecols=about.column_names[:1], row_limit=limits.MAX_BYTES // row_bytes + 1)[
            1
        ].number_rows
    limits.check_shape(about.number_columns, about.number_columns * rows)
    limits.check_bytes(rows * row_bytes)
    limits.check_rows(rows)
    return {
        name.strip(): {
            "values": list(cells)
            if about.readstat_variable_types[name] == "string"
            else np.array(cells, float),
            "labels": list(about.variable_value_labels.get(name, {}).items()),
            "meaning": about.column_names_to_labels[name],
            "format": about.original_variable_types[name] or "",
            "ordered": about.variable_measure[name] == "ordinal",
            "declares_missing": name in about.missing_ranges,
        }
        for name, cells in load()[0].items()
    }


def anndata(content: bytes, sheet: str | None) -> dict[str, Any]:
    """In any of its three layouts: before version 0.7, in 0.7, and since."""
    import h5py

    with h5py.File(io.BytesIO(content)) as root:
        if root.visititems_links(lambda _, link: not isinstance(link, h5py.HardLink) or None):
            raise limits.Refusal("The file links to other places or files, which are never opened.")
        layers = [f"layers/{name}" for name in root.get("layers", ())]
        sheets = [name for name in ("X", "raw/X", "raw.X", *layers) if name in root]
        if not (sheets and "obs" in root and "var" in root):
            raise limits.Refusal("This HDF5 file is not AnnData: it lacks X, obs or var.")
        if (sheet := sheet or sheets[0]) not in sheets:
            return {"sheets": sheets}
        file, var = _AnnData(root), sheet[:-1] + "var" if sheet.startswith("raw") else "var"
        return {
            "sheets": sheets,
            "matrix": file.matrix(root[sheet]),
            "features": file.column(var, file.names(var)[0]),
            "obs": [(name, file.column("obs", name)) for name in file.names("obs")],
        }


class _AnnData:
    """Reads an open file's arrays, and keeps count of what they unpack to."""

    def __init__(self, root: Any) -> None:
        self.root = root
        self.unpacked = 0

    def matrix(self, node: Any) -> dict[str, Any]:
        if _is_array(node):
            limits.check_shape(node.shape[1], node.size)
            return {"layout": "dense", "shape": node.shape, "data": self._array(node)}
        shape = list(map(int, node.attrs["shape" if "shape" in node.attrs else "h5sparse_shape"]))
        limits.check_shape(shape[1], node["data"].size)
        layout = _text(node.attrs.get("encoding-type") or node.attrs["h5sparse_format"])[:3]
        parts = {part: self._array(node[part]) for part in ("data", "indices", "indptr")}
        return {"layout": layout, "shape": shape, **parts}

    def names(self, frame: str) -> list[str]:
        """Of the index, and then of the columns."""
        node = self.root[frame]
        if _is_array(node):
            return list(node.dtype.names)
        return [_text(name) for name in (node.attrs["_index"], *node.attrs["column-order"])]

    def column(self, frame: str, name: str) -> dict[str, Any]:
        if not _is_array(node := self.root[frame]):
            return self._element(node[name])
        levels = self.root.get(f"uns/{name}_categories")
        return {"values": self._array(node, name)} | ({} if levels is None else self._levels(levels, levels))

    def _element(self, node: Any) -> dict[str, Any]:
        if _is_array(node):
            levels = self.root[node.attrs["categories"]] if "categories" in node.attrs else None
            return {"values": self._array(node)} | ({} if levels is None else self._levels(levels, levels))
        if "codes" in node:
            return {"values": self._array(node["codes"])} | self._levels(node["categories"], node)
        return {"values": self._array(node["values"]), "mask": self._array(node["mask"])}

    def _levels(self, levels: Any, holder: Any) -> dict[str, Any]:
        return {"levels": self._element(levels), "ordered": bool(holder.attrs.get("ordered", False))}

    def _array(self, node: Any, field: str | None = None) -> Any:
        if node.external or node.is_virtual:
            raise limits.Refusal("The file keeps its values in other files, which are never opened.")
        stored = node.id.get_create_plist()
        if any(_LAST_OWN_FILTER < stored.get_filter(k)[0] != _LZF for k in range(stored.get_nfilters())):
            raise limits.Refusal('The file needs a plug-in to unpack. Save it with compression="gzip".')
        limits.check_bytes(max(node.nbytes, math.prod(node.chunks or ()) * node.dtype.itemsize))
        source = node.fields(field) if field else node
        if source.dtype.kind in "biuf":
            self._count(node.size * max(4, source.dtype.itemsize))
            return source[()]
        self._count(node.size * _TEXT_BYTES)
        texts: list[str] = []
        for start in range(0, len(node), _TEXTS_AT_ONCE):
            some = source[start : start + _TEXTS_AT_ONCE].tolist()
            self._count(sum(map(len, some)))
            texts += map(_text, some)
        return texts

    def _count(self, size: int) -> None:
        self.unpacked += size
        limits.check_bytes(self.unpacked)


def _is_array(node: Any) -> bool:
    return hasattr(node, "dtype")


def _text(stored: str | bytes) -> str:
    return stored.decode(errors="replace") if isinstance(stored, bytes) else str(stored)


def _sent(numbers: np.ndarray) -> dict[str, Any]:
    numbers = np.ascontiguousarray(numbers, numbers.dtype.newbyteorder("="))
    return {"type": numbers.dtype.str, "bytes": numbers.ravel().view(np.uint8).data}


if __name__ == "__main__":
    form, content, choice = msgspec.msgpack.decode(sys.stdin.buffer.read())
    try:
        answer: Any = {"SPSS": spss, "HDF5": anndata}[form](content, choice)
    except limits.Refusal as refusal:
        answer = str(refusal)
    sys.stdout.buffer.write(msgspec.msgpack.encode(answer, enc_hook=_sent))
