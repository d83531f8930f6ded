"""Finds the column that a name in a file means."""

import re
from collections.abc import Iterable

from gbfs.words import plain


class NameMatcher:
    """Matches a name exactly or else, where only one is that close, regardless of case and stray spaces."""

    def __init__(self, names: Iterable[str]) -> None:
        self._exact = set(names)
        self._alike: dict[str, list[str]] = {}
        for name in sorted(self._exact):
            self._alike.setdefault(plain(name), []).append(name)

    def candidates(self, name: str) -> list[str]:
        return [name] if name in self._exact else self._alike.get(plain(name), [])

    def find(self, name: str) -> str | None:
        candidates = self.candidates(name)
        return candidates[0] if len(candidates) == 1 else None

    def share(self, names: Iterable[str]) -> float:
        """The share of these names, blanks and repeats aside, that are known."""
        distinct = set(names) - {""}
        return sum(bool(self.candidates(name)) for name in distinct) / max(1, len(distinct))

    def split(self, text: str) -> list[str]:
        """The names in a typed list such as `ALT, AST`. A known name may itself hold a comma."""
        pieces = [piece.strip() for piece in re.split(r"[,;|\t]", text)]
        is_list = len(pieces) > 1 and not self.candidates(text) and self.share(pieces) > 0
        return list(filter(None, pieces if is_list else [text.strip()]))
