"""Who won a comparison, and whether the held-out rows can tell."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from gbfs.model.metrics import Metric
from gbfs.studies.baselines.methods import GBFS
from gbfs.studies.comparison import Selections
from gbfs.studies.judges import JUDGES
from gbfs.validation.paired import paired_interval
from gbfs.words import joined

_SAME = 5e-5  # a gap that would print as 0


def standings(result: Selections) -> pd.DataFrame:
    """A row per k: the best `rival` that has finished, GBFS's `lead` over it, and the `winner` if any.

    The intervals, from `low` to `high`, allow for there being one for every rival and size, its own
    among them. A winner's excludes 0, and a winner does better than guessing.
    """
    rivals = [name for name in result.finished if name != GBFS.name and GBFS.name in result.finished]
    scores = result.scores[result.scores["method"].isin(rivals)].dropna(subset="score")
    comparisons = len({(s.method, s.k) for s in result.selections if s.method in rivals})
    able, rows = better_than_guessing(result), []
    for k, at_k in scores.groupby("k"):
        rival, score = at_k.loc[at_k["score"].idxmax(), ["method", "score"]]
        lead, low, high = _lead(result, GBFS.name, rival, k, comparisons)
        winner = GBFS.name if low > 0 else rival if high < 0 else None
        is_won = winner in able and score + max(lead, 0) > result.chance
        rows.append((k, rival, lead, low, high, winner if is_won else None))
    return pd.DataFrame(rows, columns=["k", "rival", "lead", "low", "high", "winner"])


def better_than_guessing(result: Selections) -> list[str]:
    """The finished methods whose mean score over all sizes is clearly above guessing's."""
    return [name for name in result.finished if _lead(result, name)[1] > 0]


def findings(result: Selections) -> list[str]:
    """The standings in sentences, the baselines' wins first. A gap within the noise is nobody's win."""
    table, metric = standings(result), result.plan.recipe.dataset.metric
    if not result.finished:
        return []
    able = better_than_guessing(result)
    guess = f"Guessing's {metric.label} is {metric.text(result.chance)}"
    if not able:
        return ["No method clearly does better than guessing.", f"{guess}."]
    sentences = [
        f"{rival} scores better than GBFS at {_at(lost)}, by {_gap(lost, metric)}."
        for rival, lost in table[table["winner"] == table["rival"]].groupby("rival", sort=False)
    ]
    if len(won := table[table["winner"] == GBFS.name]):
        sentences.append(f"GBFS scores best at {_at(won)}, by {_gap(won, metric)}.")
    level = table[table["winner"].isna()]
    if (level["lead"].abs() > _SAME).any():
        sentences += [
            f"Too close to call at {_at(level)}.",
            f"The difference from the best other method, {_gap(level, metric)}, could be chance.",
        ]
    elif len(level):
        sentences.append(f"GBFS ties for best at {_at(level)}.")
    unable = [name for name in result.finished if name not in able]
    verb = "does" if len(unable) == 1 else "do"
    return [
        *sentences,
        *_at_own_size(result),
        f"{guess}, which {joined(unable)} {verb} not clearly beat." if unable else f"{guess}.",
    ]


def _at_own_size(result: Selections) -> Iterator[str]:
    metric, own = result.plan.recipe.dataset.metric, result.own_size.set_index("method")
    for rival, lead, winner in standings(result.at_own_size)[["rival", "lead", "winner"]].to_numpy():
        ours, theirs = (
            f"{metric.text(own.at[name, 'score'])} with {size_text(own.at[name, 'n_features'])}"
            for name in (GBFS.name, rival)
        )
        level = "too close to call" if abs(lead) > _SAME else "a tie"
        yield (
            f"At their own sizes, GBFS scores {ours} {'feature' if ours.endswith(' 1') else 'features'}, and "
            f"{rival}{', the best of the others,' * (len(result.finished) > 2)} {theirs}: "
            f"{level if pd.isna(winner) else f'{winner} wins'}."
        )


def size_text(n_features: float) -> str:
    """A mean over the folds."""
    return f"{round(n_features, 1):g}" if n_features < 10 else f"{n_features:,.0f}"


def how_judged(result: Selections) -> str:
    plan = result.plan
    text = (
        f"Each method chose its features{', and its own size,' * plan.own_size} on the training rows alone. "
        "Scores are the "
        f"{plan.recipe.dataset.metric.label} of {JUDGES[plan.judge]}, refitted on those features, "
        f"on {result.held_out}."
    )
    if plan.recipe.dataset.covariates:
        text += " The covariates are in every model, and are not counted."
    if plan.own_size and plan.judge == "own":
        text += " At its own size, a method that chose it with a model is scored by that very model."
    if plan.recipe.bags.has_costs:
        text += " GBFS also weighs your costs, which the other methods and the score ignore."
    elif plan.recipe.bags.members:
        text += " GBFS also tries to use few bags, which the score does not reward."
    return text


def _lead(
    result: Selections, method: str, rival: str | None = None, k: int | None = None, comparisons: int = 1
) -> tuple[float, ...]:
    """The lead over `rival`, or over guessing, and its interval. With no k, that of the mean over all."""

    def scores(name: str) -> tuple[np.ndarray, ...]:
        picks = [pick for pick in result.selections if pick.method == name and k in (None, pick.k)]
        folds = [(pick.score, pick.rows) for pick in picks]
        parts = [part for pick in picks for part in pick.parts]
        n_ks = len(picks) // result.n_folds
        return *np.reshape(folds, (n_ks, -1, 2)).mean(0).T, *np.reshape(parts, (n_ks, -1, 2)).mean(0).T

    ours, sizes, our_parts, part_sizes = scores(method)
    theirs, their_parts = scores(rival)[::2] if rival else (result.chance, result.chance)
    interval = paired_interval(ours - theirs, sizes, comparisons, (our_parts - their_parts, part_sizes))
    return tuple(map(float, interval.values()))


def _gap(rows: pd.DataFrame, metric: Metric) -> str:
    gap = rows["lead"].abs().max()
    amount = f"{100 * gap:.{1 if gap >= 0.001 else 2}f} points" if metric.is_percent else f"{gap:.2g}"
    return f"up to {amount}" if len(rows) > 1 else amount


def _at(rows: pd.DataFrame) -> str:
    return "k = " + joined([str(k) for k in rows["k"]])
