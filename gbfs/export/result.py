"""A finished fit, with all that the downloads say about it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Self

from gbfs.data import Dataset, Source
from gbfs.export.rows import all_rows_of, training_rows_of
from gbfs.figures.market import ROWS
from gbfs.model.replay import MarketDay
from gbfs.model.story import Story
from gbfs.studies.final import FinalResult
from gbfs.studies.fit import Model, Recipe, training_rows
from gbfs.studies.market import market
from gbfs.studies.q_values import QValues, q_values
from gbfs.studies.verdict import Verdict, whole_verdict


@dataclass(frozen=True, eq=False)
class Result:
    recipe: Recipe
    model: Model
    source: Source | None  # None for a demo
    verdict: Verdict
    market: tuple[MarketDay, ...] = ()
    notes: tuple[str, ...] = ()  # what a reader should know, the most pressing first
    final: FinalResult | None = None  # if the model is its, and so was fitted on all rows

    @classmethod
    def of(
        cls, recipe: Recipe, model: Model, source: Source | None = None, notes: Sequence[str] = ()
    ) -> Self:
        """Work out what the app would have in the background. The market is that of the first tree."""
        first_day = tuple(islice(market(model, *training_rows(recipe), top=ROWS), 1))
        return cls(recipe, model, source, whole_verdict(recipe, model), first_day, tuple(notes))

    @classmethod
    def of_final(cls, final: FinalResult, source: Source | None = None, notes: Sequence[str] = ()) -> Self:
        return cls(final.recipe, final.model, source, final.verdict, notes=tuple(notes), final=final)

    @property
    def dataset(self) -> Dataset:
        return self.recipe.dataset

    @property
    def fitted_on(self) -> str:
        return all_rows_of(self.dataset, "") if self.final else training_rows_of(self.dataset)

    @cached_property
    def support(self) -> QValues:
        """The q of the selected features. It is found when a download asks, so no redraw waits for it."""
        return (self.final and self.final.support) or q_values(self.recipe, self.model.selected_)

    @cached_property
    def story(self) -> Story:
        return Story.of(self.model)
