"""How much is read, at most and at least. Each check runs before the work that it guards."""

MAX_BYTES = 1 << 30
MAX_VALUES = 500_000_000
MAX_COLUMNS = 200_000


class Refusal(ValueError):
    """Our own verdict on a file, as against the error of a library that met a damaged one."""


def check_bytes(size: int, cause: str = "") -> None:
    if size > MAX_BYTES:
        raise Refusal(f"The file is larger than the limit of 1 GB, once unpacked. {cause}".strip())


def check_shape(columns: int, values: int) -> None:
    if columns > MAX_COLUMNS:
        raise Refusal(f"The table has {columns:,} columns, and the limit is {MAX_COLUMNS:,}.")
    if values > MAX_VALUES:
        raise Refusal(f"The table has {values:,} values, and the limit is {MAX_VALUES:,}.")


def check_rows(count: int) -> None:
    if not count:
        raise Refusal("The file has column names but no rows of data.")
