"""Names as chips, for lists that are read at a glance."""

from collections.abc import Sequence
from html import escape

from gbfs.words import shorten

_IN_VIEW, _MOST = 30, 400


def chip(name: str, color: str, filled: bool = True, hint: str = "") -> str:
    title = escape(f"{name}: {hint}" if hint else name)
    look = f'class="chip{" filled" * filled}" style="--color: {color}"'
    return f'<span {look} title="{title}">{escape(shorten(name, 44))}</span>'


def chip_row(label: str, chips: Sequence[str]) -> str:
    """HTML for a labelled row. The chips beyond the first few are behind a click."""
    if not chips:
        return ""
    rest = ""
    if len(chips) > _IN_VIEW:
        beyond = f"and {len(chips) - _MOST:,} more" if len(chips) > _MOST else ""
        more = " ".join([*chips[_IN_VIEW:_MOST], beyond])
        rest = f"<details><summary>{len(chips) - _IN_VIEW:,} more</summary>{more}</details>"
    return f"<dt>{escape(label)}</dt><dd>{' '.join(chips[:_IN_VIEW])}{rest}</dd>"


def card(title: str, remark: str, color: str, rows: Sequence[str]) -> str:
    """HTML for a heading in plain text above some `chip_row`s."""
    return (
        f'<section class="gbfs-card" style="--color: {color}">'
        f"<p><b>{escape(title)}</b> {escape(remark)}</p><dl>{''.join(rows)}</dl></section>"
    )
