"""The result in words: one sentence, and what qualifies it."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gbfs.data import Dataset
from gbfs.studies.estimate import Estimate
from gbfs.studies.folds import folds_method
from gbfs.studies.listing import Listing
from gbfs.studies.nested import SPLIT_ROWS, Repeat, first_feature, mean_estimate
from gbfs.studies.study import Finding
from gbfs.studies.verdict import score_text, with_interval
from gbfs.words import counted, listed, quoted

_NARROW = 0.04
_MOST_OF_IT = 0.8  # of the score's lead over no feature


@dataclass(frozen=True, eq=False)
class Headline:
    listing: Listing
    repeats: Sequence[Repeat]
    second: Estimate | None  # the final model's score on a second file

    @property
    def dataset(self) -> Dataset:
        return self.listing.recipe.dataset

    @cached_property
    def nested(self) -> Estimate:
        return mean_estimate([repeat.estimate for repeat in self.repeats])

    @property
    def added(self) -> Estimate | None:
        """To the score of the covariates alone."""
        gaps = [repeat.added for repeat in self.repeats if repeat.added]
        return mean_estimate(gaps) if gaps else None

    def mean(self, name: str) -> float:
        return float(np.mean([getattr(repeat, name) for repeat in self.repeats]))

    @property
    def _is_fine(self) -> bool:
        """Whether the interval is too narrow for whole points."""
        return bool(self.nested.interval and np.ptp(self.nested.interval) < _NARROW)

    def _text(self, score: float) -> str:
        return score_text(score, self.dataset.metric, self._is_fine)

    @property
    def has_evidence(self) -> bool:
        return bool(self.listing.model.selected_) and self.mean("least_lead") > 0

    @property
    def scores(self) -> tuple[str, str]:
        """The score, and then its interval and what to compare it with. A space joins them."""
        metric = self.dataset.metric
        score, interval = with_interval(self.nested, metric, self._is_fine)
        others = f"guessing gives {self._text(self.nested.chance)}"
        if len(self.listing.recipe.candidates) > 1 and math.isfinite(everything := self.mean("everything")):
            others += f" and all features give {self._text(everything)}"
        return (score, f"{interval}, where {others}.") if interval else (f"{score},", f"where {others}.")

    @property
    def finding(self) -> Finding:
        dataset, model, (score, rest) = self.dataset, self.listing.model, self.scores
        if self.has_evidence:
            verb = "gives" if len(model.selected_bags_ or model.selected_) == 1 else "give"
            covariates = f", with {counted(len(dataset.covariates), 'covariate')}," * bool(dataset.covariates)
            subject = (self.listing.size + covariates).replace(",,", ",")
            return Finding(f"{subject} {verb} {score}", rest)
        which = "any feature" if model.chose_nothing_ else "the selection"
        claim = "adds to the covariates" if dataset.covariates else f"predicts {quoted(dataset.y.name)}"
        return Finding(
            f"These rows give no evidence that {which} {claim}.",
            f"Selecting gives {score} {rest}",
        )

    @property
    def beside(self) -> list[str]:
        """The other scores that belong with the sentence."""
        return list(filter(None, [self.on_second, self.covariates]))

    @property
    def on_second(self) -> str:
        second, metric = self.second, self.dataset.metric
        if second is None:
            return ""
        if math.isnan(second.value):
            return f"On the second file, {metric.label} cannot be measured: {second.basis}."
        score = " ".join(filter(None, with_interval(second, metric, self._is_fine)))
        return (
            f"On the second file's {counted(second.rows, 'row')}, the model gives {score}, where guessing "
            f"gives {self._text(second.chance)}."
        )

    @property
    def covariates(self) -> str:
        if not (names := self.dataset.covariates):
            return ""
        metric = self.dataset.metric
        alone = self._text(self.mean("nothing"))
        text = f"The covariates alone ({listed(names, 4)}) give {alone}"
        if not (added := self.added):
            return f"{text}."
        ends = " ({} to {})".format(*map(metric.gap_number, added.interval)) if added.interval else ""
        return f"{text}, and the selection adds {metric.gap_number(added.value)} {metric.gap_unit}{ends}."

    @property
    def scheme(self) -> str:
        """Where the score comes from. It follows "by"."""
        dataset, first, count = self.dataset, self.repeats[0], len(self.repeats)
        if len(first.trials) > 1:
            repeated = f", repeated {count} times" if count > 2 else ", repeated twice" * (count - 1)
            return f"nested, {folds_method(dataset, len(first.trials))}{repeated}"
        whole = " in whole groups" * (dataset.groups is not None)
        which = "the latest" if dataset.times is not None else "a random"
        rows = f"{self.nested.rows:,} of {len(dataset.learnable):,} rows"
        learned = first.trials[0].model.record_.n_rows
        sample = f" and learned from {learned:,}" * (
            SPLIT_ROWS <= learned < len(dataset.learnable) - self.nested.rows
        )
        return f"one split, which held out {which} {rows}{whole}{sample}"

    @property
    def remarks(self) -> list[str]:
        """What a reader must know before quoting the sentence."""
        nested, metric, remarks = self.nested, self.dataset.metric, []
        if not self.has_evidence:
            if self.mean("least_lead") > 0:
                return ["The folds' selections beat guessing, but on all rows nothing was selected."]
            rival = "that of the covariates alone" if self.dataset.covariates else "that of guessing"
            return [f"The loss on held-out rows is not clearly below {rival}."]
        if nested.beats_guessing is False:
            remarks.append(
                f"The loss is clearly below that of guessing, but the {metric.label} is not clearly above."
            )
        if not nested.interval:
            remarks.append(f"The score has no interval: {nested.basis}.")
        return [*remarks, *filter(None, [self._one_column, self.listing.tally])]

    @property
    def _one_column(self) -> str:
        """Each fold tried its own strongest feature, so no held-out row had a say in which."""
        model = self.listing.model
        firsts = Counter(first_feature(trial.model) for repeat in self.repeats for trial in repeat.trials)
        name, alone, nothing = first_feature(model), self.mean("first_alone"), self.mean("nothing")
        is_most = alone - nothing >= _MOST_OF_IT * (self.nested.value - nothing) > 0
        if len(model.selected_) == 1 or not is_most or firsts[name] <= firsts.total() / 2:
            return ""
        how = "with the covariates" if self.dataset.covariates else "alone"
        score = self._text(alone)
        return f"Most of the score rests on {quoted(name)}: {how} it gives {score}."
