"""Bytes as text."""

import codecs
import re
from functools import cached_property

import chardet

from gbfs.words import quoted

# Given every encoding that it knows, chardet takes a table's few accents for Baltic, Thai or Hebrew.
_UNICODE = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le")
_WINDOWS = {
    "cp1252": "Western",
    "cp1250": "Central European",
    "cp1251": "Cyrillic",
    "cp1253": "Greek",
    "cp1254": "Turkish",
    "cp932": "Japanese",
    "gb18030": "Chinese",
    "cp949": "Korean",
}
_START_BYTES = 200_000


def decode(content: bytes, encoding: str | None = None) -> str:
    """Bytes as text, in the encoding given or else the one that they appear to be in."""
    try:
        return codecs.decode(content, encoding or _encoding_of(content), "replace").removeprefix("\ufeff")
    except (LookupError, TypeError) as error:
        raise ValueError(f"{quoted(encoding)} is not the name of a text encoding.") from error


class Content:
    """An unpacked file, which is decoded only if its format is a text."""

    def __init__(self, stored: bytes, encoding: str | None = None) -> None:
        self.stored = stored
        self.encoding = encoding
        self.notes: list[str] = []

    @cached_property
    def text(self) -> bytes:
        """As UTF-8, which the parsers take without a copy."""
        encoding = self.encoding or _encoding_of(self.stored)
        text = (
            self.stored
            if encoding == "ascii" and not self.encoding
            else decode(self.stored, encoding).encode()
        )
        if not self.encoding and encoding in _WINDOWS and (found := re.search(rb"[\x80-\xff]", text)):
            around = text[max(0, found.start() - 20) : found.start() + 40].decode(errors="ignore")
            word = next(part for part in re.split(r'[\t\r\n,;|"]', around) if not part.isascii())
            self.notes.append(
                f"The text was read as {_WINDOWS[encoding]} ({encoding}). "
                f"If {quoted(word)} is garbled, set the encoding."
            )
        return text

    @cached_property
    def start(self) -> str:
        return self.text[:_START_BYTES].decode(errors="ignore")


def _encoding_of(content: bytes) -> str:
    examined = _START_BYTES if content.isascii() else len(content) + 1  # a lone accent may come last
    known = (*_UNICODE, *_WINDOWS)
    found = chardet.detect(content, max_bytes=examined, include_encodings=known, compat_names=False)[
        "encoding"
    ]
    if found is None:
        raise ValueError("The file is not text, nor a workbook or a Parquet file.")
    return found
