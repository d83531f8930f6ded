"""How sure is each feature? Its false-discovery q, and each bag's."""

from collections.abc import Generator, Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from gbfs.model.discovery import WELL_SUPPORTED, iter_p_values, q_of_bags, q_of_features
from gbfs.studies.fit import Recipe, training_rows
from gbfs.studies.folds import on_rows
from gbfs.studies.forecast import fit_seconds
from gbfs.studies.study import Answer, Finding, Option, Study
from gbfs.validation.progress import Progress, reporting
from gbfs.words import counted, quoted

MEANING = (
    f"Well supported means q ≤ {WELL_SUPPORTED:g}: of such features, about one in ten at most is expected to "
    "be there by luck. The others add no more to those than chance could, though they may help to predict, "
    "or be their near copies. q describes the list, and is no claim of cause."
)
_ROWS = 40  # of a table for a reader


def q_text(q: float) -> str:
    """Rounded up, so that no q looks well supported that is not."""
    if q < 0.001:
        return "< 0.001"
    digits = 3 if q < 0.01 else 2
    return f"{np.ceil(q * 10**digits - 1e-9) / 10**digits:.{digits}f}"


def support_text(q: float) -> str:
    return "well supported" if q <= WELL_SUPPORTED else ""


def readable(table: pd.DataFrame) -> pd.DataFrame:
    """With its `q` as text, and beside it whether that is well supported."""
    shown = table.assign(q=table["q"].map(q_text))
    shown.insert(list(shown).index("q") + 1, "support", table["q"].map(support_text))
    return shown


@dataclass(frozen=True, eq=False)
class QValues(Answer):
    title = "How sure is each feature?"
    sets_price = True

    recipe: Recipe = field(repr=False)
    features: pd.DataFrame
    """Each `feature` and its `q`, the surest first."""
    bags: pd.DataFrame
    """Each `bag` and its `q`, the surest first."""

    @property
    def table(self) -> pd.DataFrame:
        return self.features

    @property
    def well_supported(self) -> list[str]:
        return self.features.loc[self.features["q"] <= WELL_SUPPORTED, "feature"].tolist()

    def of(self, features: Sequence[str]) -> np.ndarray:
        """The q of each of these features."""
        return self.features.set_index("feature")["q"].loc[list(features)].to_numpy()

    def of_bags(self, bags: Sequence[str]) -> pd.DataFrame:
        """The rows of these bags, in their order."""
        return self.bags.set_index("bag").loc[list(bags)].reset_index()

    @property
    def tally(self) -> str:
        """For a list, in a sentence."""
        sure, total = len(self.well_supported), len(self.features)
        if total <= 1:
            return f"The feature is {'not ' * (not sure)}well supported." * total
        if sure == total == 2:
            return "Both features are well supported."
        count = "All" if sure == total else f"{sure:,} of the" if sure else "None of the"
        return f"{count} {total:,} features {'is' if sure < 2 else 'are'} well supported."

    @property
    def finding(self) -> Finding:
        sure = (self.bags["q"] <= WELL_SUPPORTED).sum()
        bags = f"Of {counted(len(self.bags), 'bag')}, {sure or 'none'} {'is' if sure < 2 else 'are'}. "
        return Finding(self.tally, bags * bool(len(self.bags)) + MEANING)

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        tables = {"The surest features": self.features, "The surest bags": self.bags}
        return {
            caption: readable(table.head(max(_ROWS, (table["q"] <= WELL_SUPPORTED).sum())))
            for caption, table in tables.items()
            if len(table)
        }

    @property
    def method(self) -> str:
        dataset = self.recipe.dataset
        related = dataset.groups is not None or dataset.times is not None
        return (
            f"False-discovery q-values were estimated on {len(dataset.learnable):,} rows, and played no part "
            "in the selection. Features entered a boosted model one at a time, and the gain of each on that "
            "model's residuals was compared with the gains of all columns on a shuffled target"
            f"{', allowing for the dependence between rows' if related else ''}. The resulting p-values were "
            f"adjusted by the Benjamini-Hochberg procedure over all {len(self.recipe.candidates):,} columns"
            f"{', and for bags combined by the Simes method' if len(self.bags) else ''}."
        )


def iter_q_values(recipe: Recipe, features: Sequence[str] | None = None) -> Iterator[Progress[QValues]]:
    """Give each feature and bag a false-discovery q, from all rows but a second file's.

    With `features`, such as a model's `selected_`, only those are judged, though still as the pick of all
    columns. Of near copies, the first one listed gets the credit.
    """
    yield Progress(0, 1)
    yield Progress(1, 1, (yield from reporting(iter_support(recipe, features), Progress(0, 1))))


def iter_support(recipe: Recipe, features: Sequence[str] | None) -> Generator[None, None, QValues]:
    dataset = recipe.dataset
    whole = recipe if len(dataset.train) == len(dataset.learnable) else on_rows(recipe, dataset.learnable)
    problem = recipe.new_model().problem(*training_rows(whole))
    names, place = np.array(recipe.columns, object), {name: at for at, name in enumerate(recipe.columns)}
    for name in set(features or ()) - place.keys():
        raise ValueError(f"There is no feature {quoted(name)}.")
    among = np.array(
        [place[name] for name in dict.fromkeys(recipe.candidates if features is None else features)], np.int64
    )
    p = yield from iter_p_values(problem, None if features is None else among)
    among = among[np.argsort(p[among], kind="stable")]
    table = pd.DataFrame({"feature": names[among], "q": q_of_features(p, problem.features)[among]})
    members = recipe.bags.members
    places = [np.array([place[name] for name in bag], np.int64) for bag in members.values()]
    bags = pd.DataFrame({"bag": list(members), "q": q_of_bags(p, problem.features, places)})
    return QValues(recipe, table, bags.sort_values("q", kind="stable", ignore_index=True))


def _seconds(recipe: Recipe, **_: object) -> float:
    return 3 * fit_seconds(recipe.without_price())


_FEATURES = Option("features", str, "the features to judge, if not all", many=True)
q_values = Study(iter_q_values, QValues, _seconds, [_FEATURES])
