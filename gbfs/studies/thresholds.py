"""Which rows are called right and wrong, at a threshold that the user chooses. The code never chooses one."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from gbfs.figures.curves import confusion_figure
from gbfs.figures.style import Figure
from gbfs.studies.fit import Recipe
from gbfs.studies.predictions import Predictions
from gbfs.studies.study import Answer, Finding
from gbfs.words import amount, quoted

MEASURES = "sensitivity", "specificity", "precision"


@dataclass(frozen=True, eq=False)
class Confusion(Answer):
    title = "Right and wrong calls"

    recipe: Recipe = field(repr=False)
    predictions: Predictions = field(repr=False)
    threshold: float | None
    """A row is called positive if its chance is at least this. With None it gets its likeliest class."""
    table: pd.DataFrame
    """A row per `class`: its `sensitivity`, `specificity` and `precision`, each with its 95% interval, as
    from `precision_low` to `precision_high`. Of two classes it has the positive one."""
    counts: pd.DataFrame
    """A row for each actual class and a column for each predicted one. Rows count by their weights."""

    @property
    def finding(self) -> Finding:
        right = f"{np.trace(self.counts) / self.counts.to_numpy().sum():.1%} of {self.predictions.whose}"
        if self.predictions.positive is None:
            return Finding(f"{right} get the right class.", "Each is given its likeliest one.")
        rates = ", ".join(f"{name} {text}" for name, text in self.readable.iloc[0][list(MEASURES)].items())
        name = self.predictions.named(self.predictions.positive)
        at = amount(100 * (0.5 if self.threshold is None else self.threshold))
        return Finding(
            f"Calling a row {quoted(name)} from a chance of {at}%",
            f"gives {rates}. That is right for {right}.",
        )

    @property
    def figures(self) -> list[Figure]:
        return [confusion_figure(self.counts)]

    @property
    def readable(self) -> pd.DataFrame:
        def text(share: float, low: float, high: float) -> str:
            ends = "" if np.isnan(low) else f" ({low:.0%} to {high:.0%})"
            return "none" if np.isnan(share) else f"{share:.1%}{ends}"

        table = self.table
        cells = {
            name: list(map(text, table[name], table[f"{name}_low"], table[f"{name}_high"]))
            for name in MEASURES
        }
        return pd.DataFrame({"class": table["class"].astype(str), **cells})

    @property
    def notes(self) -> list[str]:
        ranges = " Ranges are 95% intervals." * bool(self.table["sensitivity_low"].notna().any())
        by_hand = (
            " The threshold was set by hand. If it was picked for how it does on these rows, it will do a "
            "little worse on new ones."
        )
        return [f"{self.predictions.source}{ranges}{by_hand * (self.threshold is not None)}"]

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        return {"Each class against the rest": self.readable} if len(self.table) > 1 else {}


def confusion_of(tested: Predictions, threshold: float | None = None) -> Confusion:
    classes, positive, called = tested.values.columns, tested.positive, tested.likeliest
    if threshold is not None:
        if positive is None:
            raise ValueError(f"A threshold needs two classes, and there are {len(classes)}.")
        if not 0 <= threshold <= 1:
            raise ValueError(f"The threshold is a chance, from 0 to 1, and cannot be {threshold!r}.")
        called = np.where(tested.values[positive] >= threshold, positive, classes.drop(positive)[0])
    classes = classes.union(pd.unique(tested.y))  # a rare one may never have been trained on
    actual, given = classes.get_indexer(tested.y), classes.get_indexer(called)
    cells = np.bincount(actual * len(classes) + given, tested.weights, len(classes) ** 2)
    counts = pd.DataFrame(cells.reshape(len(classes), -1), classes.rename("actual"), classes)
    rows = []
    for label in classes if positive is None else [positive]:
        is_so, said_so = actual == classes.get_loc(label), given == classes.get_loc(label)
        shares = tested.share(said_so, is_so), tested.share(~said_so, ~is_so), tested.share(is_so, said_so)
        rows.append((label, *np.ravel(shares)))
    columns = ["class", *(name + end for name in MEASURES for end in ("", "_low", "_high"))]
    return Confusion(tested.recipe, tested, threshold, pd.DataFrame(rows, columns=columns), counts)
