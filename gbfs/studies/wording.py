"""Scores, gains and lists of features, as every page, report and command says them."""

import math
from collections.abc import Sequence

SCORE_NAMES = {
    "accuracy": "accuracy",
    "balanced_accuracy": "balanced accuracy",
    "roc_auc": "AUC",
    "average_precision": "average precision",
    "r2": "R²",
}
PERCENT_SCORES = ("accuracy", "balanced_accuracy")


def score_title(scoring: str) -> str:
    name = SCORE_NAMES[scoring]
    return name[0].upper() + name[1:]


def score_format(scoring: str) -> str:
    """Python and Plotly both understand it."""
    return ".1%" if scoring in PERCENT_SCORES else ".3f"


def score_text(value: float, scoring: str) -> str:
    if math.isnan(value):  # such as the AUC of a fold that holds one class
        return "none"
    return f"{value:z{score_format(scoring)}}".replace("-", "−")


def nats(value: float) -> str:
    """A gain or a price, with no more digits than a reader needs."""
    return f"{value:,.0f}" if value >= 99.95 else f"{value:.1f}" if value >= 0.995 else f"{value:.2g}"


def joined(words: Sequence[str]) -> str:
    """As in "a, b and c"."""
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))
