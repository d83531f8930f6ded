"""A file as the readers of formats get it. Its encoding is chardet's guess, unless one is given."""

import codecs
import re
from functools import cached_property

import chardet

from gbfs.data.read.files import is_workbook, unpack
from gbfs.words import quoted

# Given every encoding that it knows, chardet takes a table's few accents for Baltic, Thai or Hebrew.
_UNICODE = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le")
CODE_PAGES = {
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


class Unpacked:
    """A file's content, unpacked. It is decoded only if its format is a text."""

    def __init__(self, packed: bytes, encoding: str | None = None) -> None:
        self.stored = unpack(packed)
        self.encoding = encoding
        self.notes: list[str] = []

    @property
    def is_workbook(self) -> bool:
        return is_workbook(self.stored)

    @cached_property
    def text(self) -> bytes:
        """As UTF-8, which the parsers take without a copy."""
        encoding = self.encoding or _encoding_of(self.stored)
        if encoding == "ascii" and not self.encoding:
            return self.stored
        try:
            text = codecs.decode(self.stored, encoding, "replace").removeprefix("\ufeff").encode()
        except (LookupError, TypeError) as error:
            raise ValueError(f"{quoted(encoding)} is not the name of a text encoding.") from error
        if not self.encoding and encoding in CODE_PAGES and (found := re.search(rb"[\x80-\xff]", text)):
            around = text[max(0, found.start() - 20) : found.start() + 40].decode(errors="ignore")
            word = next(part for part in re.split(r'[\t\r\n,;|"]', around) if not part.isascii())
            self.notes.append(
                f"The text was read as {CODE_PAGES[encoding]} ({encoding}). "
                f"If {quoted(word)} is garbled, set the encoding."
            )
        return text

    @cached_property
    def start(self) -> str:
        return self.text[:_START_BYTES].decode(errors="ignore")


def _encoding_of(content: bytes) -> str:
    examined = _START_BYTES if content.isascii() else len(content) + 1  # a lone accent may come last
    known = (*_UNICODE, *CODE_PAGES)
    found = chardet.detect(content, max_bytes=examined, include_encodings=known, compat_names=False)
    if found["encoding"] is None:
        raise ValueError("The file is not text, nor in a format that can be read. Save it as CSV.")
    return found["encoding"]
