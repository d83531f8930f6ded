"""Users' text stays text: column, class, bag and file names pass through here on their way to the page."""

import html
import re
import string
from collections.abc import Collection
from itertools import islice

_PUNCTUATION = re.compile(f"[{re.escape(string.punctuation)}]")
# Streamlit turns these into icons, links and arrows after it has removed the backslashes.
_REWRITTEN = re.compile(
    r"(?<=:)(?=[\w+/-]\S*[:.])|(?<=www)(?=\.)|(?<=\w@)(?=\w)|(?<=[-<>~])(?=[->=])", re.IGNORECASE
)
_WORD_JOINER = "\u2060"


def escape_markdown(text: object) -> str:
    """For anything that Streamlit renders as Markdown: text, labels, captions, errors, options."""
    one_line = " ".join(str(text).split())
    return _PUNCTUATION.sub(r"\\\g<0>", _REWRITTEN.sub(_WORD_JOINER, one_line))


def escape_plotly(text: object) -> str:
    """For Plotly's titles, tick labels and hover text, where tags and `%{...}` have a meaning."""
    return html.escape(str(text), quote=False).replace("%{", "&#37;{")


def some(names: Collection[str], most: int) -> str:
    """The first few names, without the quotes that an error would give them."""
    return ", ".join([*islice(names, most), *["…"] * (len(names) > most)])


def with_bold_lead(lead: object, rest: object) -> str:
    """Markdown for a finding and what qualifies it, both of them plain text."""
    return f"**{escape_markdown(lead)}** {escape_markdown(rest)}"
