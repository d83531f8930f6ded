"""Who won a comparison, and whether the folds can tell."""

import numpy as np
import pandas as pd

from gbfs.studies.baselines.methods import GBFS
from gbfs.studies.comparison import Comparison
from gbfs.studies.judges import JUDGES
from gbfs.studies.wording import PERCENT_SCORES, SCORE_NAMES, joined
from gbfs.validation.paired import paired_interval

_SAME = 5e-5  # a gap that would print as 0


def standings(result: Comparison) -> pd.DataFrame:
    """A row per k: the best `rival` that has finished, and GBFS's `lead` over it, from `low` to `high`.

    The interval is paired over the folds. One split has none.
    """
    columns, rows = ["k", "rival", "lead", "low", "high"], []
    rivals = [method for method in result.finished if method != GBFS.name]
    if GBFS.name not in result.finished:
        rivals = []
    scores = result.scores[result.scores["method"].isin(rivals)].dropna(subset="score")
    folds = result.by_fold.set_index(["method", "k"]).sort_index()
    for k, at_k in scores.groupby("k"):
        rival = at_k.loc[at_k["score"].idxmax(), "method"]
        ours, theirs = folds.loc[[(GBFS.name, k)]], folds.loc[[(rival, k)]]
        leads, sizes = ours["score"].to_numpy() - theirs["score"].to_numpy(), ours["rows"].to_numpy()
        if np.isfinite(leads).sum() > 1:
            ends = paired_interval(leads[None], sizes).values()
            rows.append((k, rival, *(float(end[0]) for end in ends)))
        else:
            rows.append((k, rival, np.nansum(leads), np.nan, np.nan))
    return pd.DataFrame(rows, columns=columns)


def findings(result: Comparison) -> list[str]:
    """The standings in sentences, the baselines' wins first. A gap within the noise is nobody's win."""
    table, scoring = standings(result), result.plan.recipe.dataset.scoring
    is_tied = table["lead"].abs() <= _SAME
    is_close = ~is_tied & (table["low"] <= 0) & (table["high"] >= 0)
    apart = table[~is_tied & ~is_close]
    sentences = [
        f"{rival} scores better than GBFS at {_at(lost)}, by {_gap(lost, scoring)}."
        for rival, lost in apart[apart["lead"] < 0].groupby("rival", sort=False)
    ]
    if len(won := apart[apart["lead"] > 0]):
        sentences.append(f"GBFS scores best at {_at(won)}, by {_gap(won, scoring)}.")
    if is_close.any():
        level = table[is_tied | is_close]
        sentences += [
            f"Too close to call at {_at(level)}.",
            f"The gap to the best other method, {_gap(level, scoring)}, is within the noise between folds.",
        ]
    elif is_tied.any():
        sentences.append(f"GBFS ties for best at {_at(table[is_tied])}.")
    if apart["low"].isna().any():
        sentences.append("On one split, a small gap may be chance.")
    return sentences


def how_judged(result: Comparison) -> str:
    plan = result.plan
    text = (
        f"Each method chose its features on the training rows alone. Scores are the "
        f"{SCORE_NAMES[plan.recipe.dataset.scoring]} of {JUDGES[plan.judge]}, refitted on those features, "
        f"on {result.held_out}."
    )
    if plan.recipe.bags.has_costs:
        text += " GBFS also weighs your costs, which the other methods and the score ignore."
    elif plan.recipe.bags.members:
        text += " GBFS also tries to use few bags, which the score does not reward."
    return text


def _gap(rows: pd.DataFrame, scoring: str) -> str:
    gap = rows["lead"].abs().max()
    amount = f"{100 * gap:.{1 if gap >= 0.001 else 2}f} points" if scoring in PERCENT_SCORES else f"{gap:.2g}"
    return f"up to {amount}" if len(rows) > 1 else amount


def _at(rows: pd.DataFrame) -> str:
    return "k = " + joined([str(k) for k in rows["k"]])
