"""What a model file holds. Every later release must open version 1, so these classes only ever gain a
successor: nothing here may be renamed, removed or given another meaning. It owes nothing to the engine's
arrays, and docs/models.md describes it.
"""

import hashlib
import json
import sys
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta

from gbfs import __version__

FORMAT, VERSION = "gbfs-model", 1
MAX_BYTES = 1 << 28

Finite = Annotated[float, Meta(ge=-sys.float_info.max, le=sys.float_info.max)]
Number = Finite | Literal["-inf", "inf"]
Score = Annotated[float, Meta(ge=-1e100, le=1e100)]  # so that no sum overflows
Count = Annotated[int, Meta(ge=0, le=2**40)]
Bin = Annotated[int, Meta(ge=0, le=255)]
Label = str | bool | int | Finite


class _Part(msgspec.Struct, forbid_unknown_fields=True, kw_only=True, tag_field="type"):
    pass


class _Untagged(msgspec.Struct, forbid_unknown_fields=True, kw_only=True):
    pass


class SavedClasses(_Part, tag="classification"):
    name: str | None
    classes: Annotated[list[Label], Meta(min_length=2, max_length=200)]
    positive: Label | None
    threshold: Annotated[float, Meta(ge=0, le=1)] | None
    score: str


class SavedQuantity(_Part, tag="regression"):
    name: str | None
    centre: Finite
    spread: Annotated[float, Meta(gt=0, le=sys.float_info.max)]


class SavedSurvival(_Part, tag="survival"):
    name: str | None
    event: str | None


class SavedOrigin(_Untagged):
    """What is subtracted from a feature before it is binned. Times then count in seconds."""

    kind: Literal["integer", "date", "utc date", "duration"]
    start: Annotated[str, Meta(pattern=r"^-?[0-9]{1,30}\Z")]  # as text, for a double would lose digits
    unit: Literal["s", "ms", "us", "ns"] | None


class _Feature(_Part):
    name: str
    rows: Annotated[list[Count], Meta(min_length=2, max_length=256)]  # in each bin; the last is "missing"


class SavedNumber(_Feature, tag="number"):
    edges: list[Number]  # a value's bin is the number of them that lie below it
    range: tuple[Number, Number] | None
    origin: SavedOrigin | None


class SavedGrades(_Feature, tag="ordered"):
    levels: list[str]  # a level counts as its place here
    edges: list[Number]


class SavedLevels(_Feature, tag="category"):
    levels: list[str]  # a level's bin is its place here
    pooled: bool  # any other level has the next bin; else it counts as missing
    by_case: bool


class SavedLeaf(_Part, tag="leaf"):
    rows: Annotated[int, Meta(ge=1, le=2**40)]
    value: list[Score]


class _Split(_Part):
    feature: str
    left: "SavedLeaf | SavedCut | SavedSubset"
    right: "SavedLeaf | SavedCut | SavedSubset"


class SavedCut(_Split, tag="cut"):
    last_left: Bin
    missing_left: bool


class SavedSubset(_Split, tag="subset"):
    bins_left: list[Bin]


class SavedLookup(_Part, tag="lookup"):
    """A slope, or a covariate's effect."""

    feature: str
    values: list[list[Score]]  # by bin


SavedNode = SavedLeaf | SavedCut | SavedSubset
SavedRound = SavedNode | SavedLookup
SavedTarget = SavedClasses | SavedQuantity | SavedSurvival
SavedFeature = SavedNumber | SavedGrades | SavedLevels


class SavedDate(_Untagged):
    """A feature that is a part of a date or a time."""

    column: str
    part: Literal["year", "month", "weekday", "hour", "hours"]  # the last is of a time or a duration


class SavedCounts(_Untagged):
    """They become counts per million of their sum, and `depth` is the log10 of that sum."""

    depth: str
    columns: list[str]


class SavedTable(_Untagged):
    """How the training file was read, and its features made."""

    bytes: Count
    sha256: str
    sheet: str | None
    separator: str | None
    header_row: Count | None
    decimal: Literal[".", ","] | None
    day_first: bool | None
    missing: list[str]
    unnamed: list[str]  # all its columns, if the file did not name them
    identifiers: list[str]
    dates: dict[str, SavedDate]
    counts: SavedCounts | None
    event_values: list[str]
    censored_values: list[str]
    weights: str | None
    related_rows: bool  # they came in groups, or in an order


class SavedModel(_Untagged):
    needs: str  # for a person who opens the file
    target: SavedTarget
    selected: list[str]
    covariates: list[str]
    bags: list[Label]
    bag_members: list[str]
    whole_bags: bool
    features: list[SavedFeature]
    start: list[Score]
    covariate_rounds: list[SavedRound]
    rounds: list[SavedRound]
    table: SavedTable | None
    training_columns: Annotated[list[str], Meta(min_length=1)] | Annotated[int, Meta(ge=1, le=2**31)]


def encode(model: SavedModel) -> bytes:
    """A line for each part, and for each feature and round."""
    body = json.loads(json.dumps(msgspec.to_builtins(model)))
    parts = sealed({"format": FORMAT, "version": VERSION, "written_by": __version__, **body})

    def text(part: Any) -> str:
        if isinstance(part, list) and part and isinstance(part[0], dict):
            return "[\n" + ",\n".join(f"  {json.dumps(item)}" for item in part) + "\n]"
        return json.dumps(part)

    content = ("{\n" + ",\n".join(f'"{key}": {text(part)}' for key, part in parts.items()) + "\n}\n").encode()
    if len(content) > MAX_BYTES:
        raise ValueError("The model takes more than 256 MB, which is the limit of a model file.")
    return content


def is_model_file(content: bytes) -> bool:
    """By its look, so also if it is damaged."""
    return content[:9].lstrip(b"\xef\xbb\xbf \r\n").startswith(b"{") and f'"{FORMAT}"'.encode() in content


def decode(content: bytes) -> SavedModel:
    """Each part has its type and range. Whether the parts agree is checked as the model is built."""
    if len(content) > MAX_BYTES:
        raise ValueError("This is larger than 256 MB, which is the limit of a model file.")
    try:
        parts = json.loads(content)
    except (ValueError, RecursionError):
        if is_model_file(content):
            raise damaged("it is cut short, or is no longer JSON") from None
        parts = None
    if not isinstance(parts, dict) or parts.get("format") != FORMAT:
        raise ValueError("This is not a model file, such as gbfs select --save-model or model.save writes.")
    if type(version := parts.get("version")) is int and version > VERSION:
        raise ValueError(
            f"This model file has format version {version}, and this release of GBFS reads up to "
            f"{VERSION}. Upgrade gbfs-explorer."
        )
    try:
        is_whole = version == VERSION and parts == sealed(parts)
        body = {key: parts[key] for key in parts.keys() - {"format", "version", "written_by", "checksum"}}
        model = msgspec.convert(body, SavedModel) if is_whole else None
    except (ValueError, RecursionError, msgspec.ValidationError) as error:
        raise damaged(str(error)[:200]) from None
    if model is None:
        raise damaged("its content does not match its checksum")
    return model


def sealed(parts: dict[str, Any]) -> dict[str, Any]:
    """With a checksum of the content alone, so that a tool may indent it, sort it, or write 1.0 as 1."""

    def by_value(text: str) -> float:
        return int(number) if (number := float(text)).is_integer() else number

    content = json.dumps({key: part for key, part in parts.items() if key != "checksum"})
    plain = json.dumps(
        json.loads(content, parse_float=by_value), sort_keys=True, separators=(",", ":"), ensure_ascii=False
    )
    return parts | {"checksum": hashlib.sha256(plain.encode()).hexdigest()}


def damaged(cause: str) -> ValueError:
    return ValueError(f"This model file is damaged or was edited: {cause}. Use a copy as it was saved.")
