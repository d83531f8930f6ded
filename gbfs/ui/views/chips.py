"""Names as chips, for lists that are read at a glance."""

from collections.abc import Sequence
from dataclasses import dataclass
from html import escape

from gbfs.words import shorten

_IN_VIEW, _MOST = 30, 400


@dataclass(frozen=True)
class Chip:
    name: str
    color: str
    filled: bool = True
    hint: str = ""


def chip_row(label: str, chips: Sequence[Chip]) -> str:
    """HTML for a labelled row. The chips beyond the first few are behind a click."""
    if not chips:
        return ""
    shown = [
        f'<span class="chip{" filled" * chip.filled}" style="--color: {chip.color}" '
        f'title="{escape(f"{chip.name}: {chip.hint}" if chip.hint else chip.name)}">'
        f"{escape(shorten(chip.name, 44))}</span>"
        for chip in chips[:_MOST]
    ]
    rest = ""
    if len(chips) > _IN_VIEW:
        beyond = f"and {len(chips) - _MOST:,} more" if len(chips) > _MOST else ""
        more = " ".join([*shown[_IN_VIEW:], beyond])
        rest = f"<details><summary>{len(chips) - _IN_VIEW:,} more</summary>{more}</details>"
    return f"<dt>{escape(label)}</dt><dd>{' '.join(shown[:_IN_VIEW])}{rest}</dd>"


def card(title: str, remark: str, color: str, rows: Sequence[str]) -> str:
    """HTML for a heading in plain text above some `chip_row`s."""
    return (
        f'<section class="gbfs-card" style="--color: {color}">'
        f"<p><b>{escape(title)}</b> {escape(remark)}</p><dl>{''.join(rows)}</dl></section>"
    )
