"""A file's bytes, and what is inside when they are packed."""

import bz2
import gzip
import hashlib
import io
import lzma
import re
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any, Self, TypeVar

import pyarrow as pa

from gbfs.data.read import limits
from gbfs.words import listed

T = TypeVar("T")

_WORKBOOK_PARTS = {"[Content_Types].xml", "content.xml"}
_HIDDEN = re.compile(r"(?:^|/)\.[^/]*$|/$")
_PAPERS = re.compile(
    r"(?i)(?:^|/)(?:read_?me[^/]*|licen[cs]e(?:[-_.]\w+)?(?<!\.[ct]sv)(?:\.txt)?)$|\.(?:md|pdf|names)$"
)
_PACKED: dict[bytes, Callable[[io.BytesIO], Any]] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh[1-9]1AY&SY": bz2.open,
    rb"\xfd7zXZ\0": lzma.open,
    rb"\x28\xb5\x2f\xfd": lambda file: pa.CompressedInputStream(file, "zstd"),
}
_PIECE_BYTES = 1 << 24
_ZIP = b"PK\x03\x04"
_OLD_WORKBOOK = b"\xd0\xcf\x11\xe0"


@dataclass(frozen=True, eq=False)
class DataFile:
    name: str
    stored: bytes | Path = field(repr=False)
    _last: dict[str, tuple[Any, Any]] = field(default_factory=dict, repr=False, init=False)

    @classmethod
    def from_path(cls, path: str | PathLike[str]) -> Self:
        path = Path(path)
        try:
            with path.open("rb") as file:
                limits.check_bytes(path.stat().st_size)
                return cls(path.name, path if path.is_file() else file.read(limits.MAX_BYTES + 1))
        except OSError as error:
            raise ValueError(f'Cannot open "{path}": {error.strerror}.') from error

    @property
    def content(self) -> bytes:
        return self.stored if isinstance(self.stored, bytes) else self.stored.read_bytes()

    @cached_property
    def fingerprint(self) -> str:
        """The SHA-256 of the content."""
        return hashlib.sha256(self.content).hexdigest()

    def remember(self, step: str, inputs: object, make: Callable[[], T]) -> T:
        """The last result of a step stays with the file, so a new choice repeats only the later steps."""
        last = self._last.get(step)
        if last is None or last[0] != inputs:
            last = self._last[step] = (inputs, make())
        return last[1]


@contextmanager
def unpacking(what: str = "file") -> Iterator[None]:
    """Around a library that opens a packed file. On a damaged one they raise errors of a dozen types."""
    try:
        yield
    except (MemoryError, limits.Refusal):
        raise
    except Exception as error:
        raise ValueError(f"The {what} cannot be unpacked: it is damaged, cut short or locked.") from error


def unpack(content: bytes) -> bytes:
    """What is in a gzip, bzip2, xz or zstd file, or the one table in a zip file. Anything else stays."""
    limits.check_bytes(len(content))
    if content.startswith(_ZIP) and not is_workbook(content):
        content = _only_member(_archive(content))
    if opener := next((opener for start, opener in _PACKED.items() if re.match(start, content)), None):
        whole = io.BytesIO()
        with unpacking(), opener(io.BytesIO(content)) as stream:
            while whole.write(stream.read(_PIECE_BYTES)):
                limits.check_bytes(whole.tell())
        content = whole.getvalue()
    if content.startswith(_ZIP):
        limits.check_bytes(sum(part.file_size for part in _archive(content).infolist()))
    return content


def is_workbook(content: bytes) -> bool:
    if content.startswith(_ZIP):
        return not _WORKBOOK_PARTS.isdisjoint(_archive(content).namelist())
    return content.startswith(_OLD_WORKBOOK)


@unpacking()
def _archive(content: bytes) -> zipfile.ZipFile:
    return zipfile.ZipFile(io.BytesIO(content))


def _only_member(archive: zipfile.ZipFile) -> bytes:
    files = [member for member in archive.infolist() if not _HIDDEN.search(member.filename)]
    tables = [member for member in files if not _PAPERS.search(member.filename)] or files
    if len(tables) != 1:
        names = listed([member.filename for member in tables]) or "none"
        raise ValueError(f"A zip file must hold one table, and this one holds {names}. Unpack it first.")
    limits.check_bytes(tables[0].file_size)
    with unpacking():
        return archive.read(tables[0])
