"""The list to publish: each selected bag and feature, with all that is known of it so far."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from gbfs.figures.colors import bag_colors, color_of
from gbfs.model.discovery import WELL_SUPPORTED
from gbfs.studies.bill import Bill
from gbfs.studies.directions import Direction
from gbfs.studies.fit import Model, Recipe
from gbfs.studies.q_values import MEANING, QValues, q_text
from gbfs.studies.section import template
from gbfs.studies.stand_ins import StandIns, Win
from gbfs.words import BAG, FREE_RIDER, amount, counted, listed

_MOST_ROWS, _MOST_STAND_INS = 500, 50  # that are drawn


@dataclass(frozen=True, eq=False)
class Listing:
    """A value that is still being computed is NaN or None."""

    recipe: Recipe
    model: Model
    directions: Mapping[str, Direction]
    fold_models: Sequence[Model] = ()
    support: QValues | None = None
    stand_ins: StandIns | None = None

    @cached_property
    def features(self) -> pd.DataFrame:
        """In order of admission. `importance` is its share of the gain, and `share` that of the folds."""
        model, names = self.model, self.model.selected_
        return model.admissions_[["feature", "bag"]].assign(
            direction=[self.directions[name].text for name in names],
            contribution=[self.directions[name].share for name in names],
            importance=pd.Series(model.feature_importances_, model.record_.names)[names].to_numpy(),
            q=self.support.of(names) if self.support else np.nan,
            share=self._share_of_folds(names, "selected_"),
            free_rider=model.admissions_["free_rider"],
            stand_ins=_others(names, self.stand_ins.features if self.stand_ins else None),
        )

    @cached_property
    def bags(self) -> pd.DataFrame:
        """The same of the opened bags. A bag's `cost` includes that of the members which are `used`."""
        names, bags = self.model.selected_bags_, self.recipe.bags
        held, bill = [self.features[self.features["bag"] == name] for name in names], Bill(bags)
        costs = [bill.parts(own["feature"], [name]) for name, own in zip(names, held, strict=True)]
        columns = {
            "bag": names,
            "size": [len(bags.members[name]) for name in names],
            "used": [len(own) for own in held],
            "cost": costs if bags.has_costs else np.nan,
            "contribution": [own["contribution"].sum() for own in held],
            "q": self.support.of_bags(names)["q"] if self.support else np.nan,
            "share": self._share_of_folds(names, "selected_bags_"),
            "stand_ins": _others(names, self.stand_ins.bags if self.stand_ins else None),
        }
        return pd.DataFrame(columns)

    def _share_of_folds(self, names: Sequence[str], attribute: str) -> np.ndarray:
        counts = Counter(name for model in self.fold_models for name in getattr(model, attribute))
        return np.array([counts[name] for name in names]) / (len(self.fold_models) or np.nan)

    @property
    def size(self) -> str:
        """As in "2 of 5 bags (7 of 30 features, costing 12 of 80)"."""
        model, recipe = self.model, self.recipe
        candidates = recipe.candidates
        text, cost = f"{len(model.selected_):,} of {counted(len(candidates), 'feature')}", ""
        if recipe.bags.has_costs:
            bill = Bill(recipe.bags)
            spent, whole = bill.total(model.selected_, model.selected_bags_), bill.total(candidates)
            cost = f"costing {amount(spent)} of {amount(whole)}"
        if not model.selected_bags_:
            return f"{text}, {cost}," if cost else text
        bags = f"{len(model.selected_bags_):,} of {counted(len(recipe.bags.members), 'bag')}"
        return f"{bags} ({', '.join(filter(None, [text, cost]))})"

    @property
    def tally(self) -> str:
        """How much of the list is well supported."""
        if not (self.support and len(self.features)):
            return ""
        if not len(self.bags):
            return self.support.tally
        sure = self.bags[self.bags["q"] <= WELL_SUPPORTED].sort_values("contribution", ascending=False)
        named = [f"{listed([row.bag])} (q {_equals(row.q)})" for row in sure.head(3).itertuples()]
        more = f" and {len(sure) - 3:,} more" * (len(sure) > 3)
        lead = f"Well supported: {', '.join(named)}{more}." if named else "No bag is well supported."
        crowded = self.stand_ins and self.stand_ins.no_bag_stands_out
        return lead + " Many other bags were as good, so none stands out." * bool(crowded)

    @property
    def legend(self) -> list[str]:
        """What its columns mean."""
        if not len(self.features):
            return []
        folds = (
            f"Each of {len(self.fold_models)} folds made its own list, so a feature that few selected is a "
            "doubtful member of this one. "
        )
        columns = (
            "A share is the feature's mean absolute contribution to the predictions, among those listed. "
            f"{folds * bool(self.fold_models)}A stand-in was left out, but did about as well where the "
            "feature got in."
        )
        bags = [BAG] * bool(len(self.bags)) + [FREE_RIDER] * bool(self.features["free_rider"].any())
        return list(filter(None, [" ".join(bags), columns, MEANING]))

    def html(self) -> str:
        """The bags and then the features, the largest share first. export/static/listing.css styles it."""
        colors = bag_colors(self.recipe.bags)
        bags, features = (
            table.sort_values("contribution", ascending=False, kind="stable")
            for table in (self.bags, self.features)
        )
        return template("gbfs.studies", "listing.html").render(
            bags=list(bags.head(_MOST_ROWS).itertuples()),
            features=list(features.head(_MOST_ROWS).itertuples()),
            n_more=max(0, len(features) - _MOST_ROWS),
            directions=self.directions,
            largest=max([*bags["contribution"], *features["contribution"]], default=1) or 1,
            has_costs=self.recipe.bags.has_costs,
            n_folds=len(self.fold_models),
            most_stand_ins=_MOST_STAND_INS,
            well_supported=WELL_SUPPORTED,
            color=lambda bag: color_of(None if pd.isna(bag) else bag, colors),
            known=pd.notna,
            q_text=q_text,
            amount=amount,
        )


def _equals(q: float) -> str:
    return text if (text := q_text(q)).startswith("<") else f"= {text}"


def _others(names: Sequence[str], wins: Mapping[str, Win] | None) -> list[list[str] | None]:
    """Each pick's stand-ins, best first."""
    if wins is None:
        return [None] * len(names)
    return [[other.name for other in wins[name].others] if name in wins else [] for name in names]
