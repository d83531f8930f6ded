"""rdata's parser, held to the limits. It is slow to import."""

import struct
from types import SimpleNamespace
from typing import Any

import numpy as np
from rdata.parser import DEFAULT_ALTREP_MAP, RData, RObject
from rdata.parser._ascii import ParserASCII
from rdata.parser._binary import ParserBinary
from rdata.parser._parser import Parser, get_altrep_name
from rdata.parser._xdr import ParserXDR

from gbfs.data.read import limits

_PLACE_BYTES, _NUMBER_BYTES, _OBJECT_BYTES = 16, 40, 400  # as the parser holds each
_TYPE_AND_PARTS, _TEXT, _FLAGS_SHIFT = 0x7FF, 9, 12  # in the number that starts an object
_WHOLE = struct.Struct(">i").unpack


def parse_r(content: bytes) -> RData:
    """The content starts at the letter that names its encoding."""
    kind: Any = {b"X": _XDR, b"A": _ASCII, b"B": _Binary}[content[:1]]
    body = memoryview(content)[content.index(b"\n") + 1 :]
    return kind(body, expand_altrep=True, altrep_constructor_dict=DEFAULT_ALTREP_MAP).parse_all()


class _Counting(Parser):
    unpacked = 0
    _peeked: int | None = None

    def parse_int(self) -> int:
        peeked, self._peeked = self._peeked, None
        return self._next_int() if peeked is None else peeked

    def _next_int(self) -> int:
        return super().parse_int()

    def expand_altrep_to_object(self, info: RObject, state: RObject) -> Any:
        """R stores 1:1e9 as three numbers, and numbers that were made text as the numbers."""
        kind = get_altrep_name(info)
        if kind.startswith(b"compact"):
            self._count(_NUMBER_BYTES * abs(int(state.value[0])))
        elif kind == b"deferred_string":
            numbers = state.value[0]
            numbers.value = np.ma.filled(numbers.value.astype(float), np.nan)
            self._count(_OBJECT_BYTES * len(numbers.value))
        return super().expand_altrep_to_object(info, state)

    def _parse_vector_value(self, reference_list: Any, bytecode_rep_list: Any = None) -> list[Any]:
        """Equal texts share one object, which makes a column of them several times quicker to read."""
        length, items, texts = self.parse_int(), [], dict[tuple[int, bytes | None], Any]()
        self._count(_PLACE_BYTES * abs(length))
        for _ in range(length):
            start = self._next_int()
            if start & _TYPE_AND_PARTS != _TEXT:
                self._count(_OBJECT_BYTES)
                self._peeked = start
                items.append(self.parse_R_object(reference_list, bytecode_rep_list))
                continue
            size = self._next_int()
            key = start, None if size < 0 else self.parse_string(size)
            if key not in texts:
                self._count(_OBJECT_BYTES)
                texts[key] = SimpleNamespace(info=SimpleNamespace(gp=start >> _FLAGS_SHIFT), value=key[1])
            items.append(texts[key])
        return items

    def _count(self, size: int) -> None:
        self.unpacked += size
        limits.check_bytes(self.unpacked)


class _XDR(_Counting, ParserXDR):
    def _next_int(self) -> int:
        return _WHOLE(self.file.read(4))[0]


class _ASCII(_Counting, ParserASCII):
    pass


class _Binary(_Counting, ParserBinary):
    pass
