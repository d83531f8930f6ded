"""A file's bytes, and what is inside when they are packed."""

import gzip
import hashlib
import io
import zipfile
import zlib
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from os import PathLike
from pathlib import Path, PurePosixPath
from typing import Any, Self, TypeVar

from gbfs.data import limits
from gbfs.data.wording import listed

T = TypeVar("T")

DAMAGED = (OSError, EOFError, RuntimeError, IndexError, zlib.error, zipfile.BadZipFile)
_WORKBOOK_PARTS = {"[Content_Types].xml", "content.xml"}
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


def unpack(content: bytes) -> bytes:
    """The content of a gzip file, or of the one table in a zip file. Anything else comes back as it is."""
    limits.check_bytes(len(content))
    try:
        if content.startswith(b"\x1f\x8b"):
            limits.check_bytes(_gunzipped_size(content))
            content = gzip.decompress(content)
        elif content.startswith(b"PK\x03\x04") and not is_workbook(content):
            content = _only_member(zipfile.ZipFile(io.BytesIO(content)))
        if is_workbook(content) and not content.startswith(_OLD_WORKBOOK):
            limits.check_bytes(
                sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(content)).infolist())
            )
    except DAMAGED as error:
        raise ValueError(f"The file cannot be unpacked; it may be cut short or locked ({error}).") from error
    return content


def is_workbook(content: bytes) -> bool:
    if content.startswith(b"PK\x03\x04"):
        return not _WORKBOOK_PARTS.isdisjoint(zipfile.ZipFile(io.BytesIO(content)).namelist())
    return content.startswith(_OLD_WORKBOOK)


def _gunzipped_size(content: bytes) -> int:
    """Counted without keeping the bytes, and no further than the limit. The stored size wraps at 4 GB."""
    with gzip.GzipFile(fileobj=io.BytesIO(content)) as stream:
        return stream.seek(limits.MAX_BYTES + 1)


def _only_member(archive: zipfile.ZipFile) -> bytes:
    def is_table(member: zipfile.ZipInfo) -> bool:
        path = PurePosixPath(member.filename.lower())
        beside = path.name.startswith((".", "readme", "licen")) or path.suffix in (".md", ".pdf", ".names")
        return not (member.is_dir() or beside)

    tables = [member for member in archive.infolist() if is_table(member)]
    if len(tables) != 1:
        names = listed([member.filename for member in tables]) or "none"
        raise ValueError(f"A zip file must hold one table, and this one holds {names}. Unpack it first.")
    limits.check_bytes(tables[0].file_size)
    return archive.read(tables[0])
