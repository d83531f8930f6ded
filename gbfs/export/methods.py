"""The methods paragraph: enough for a reader to repeat the work."""

import math

from gbfs import __version__
from gbfs.export.result import Result
from gbfs.model.problem import MANY_ROWS
from gbfs.model.tuning import Tuning
from gbfs.studies.path import RULE
from gbfs.studies.stand_ins import STANDARD_ERRORS
from gbfs.studies.verdict import interval_method
from gbfs.words import counted, quoted

CITATION = "Xu, Huang, Weinberger and Zheng, “Gradient Boosted Feature Selection”, KDD 2014"


def methods_paragraph(result: Result) -> str:
    parts = (_data, _split, _prices, _bags, _rounds, _trees, _score, _stand_ins, _support)
    opening = f"Features were selected with GBFS Explorer {__version__}, which implements {CITATION}."
    return " ".join(filter(None, [opening, *(part(result) for part in parts)]))


def _data(result: Result) -> str:
    dataset = result.dataset
    files = (
        " with ".join(file.name for file in result.source.files.values()) if result.source else dataset.name
    )
    positive = "" if dataset.positive is None else f", with {quoted(dataset.positive)} as the positive one"
    return (
        f"The data, {files}, had {counted(len(dataset.y), 'row')} with a value of the target "
        f"{quoted(dataset.y.name)} ({dataset.task.describe(dataset.y)}{positive}), and "
        f"{counted(len(result.recipe.columns), 'candidate feature')}."
    )


def _split(result: Result) -> str:
    dataset, source = result.dataset, result.source
    seed = source.choices.seed if source else 0
    if source and source.validation:
        how = f"those of {source.validation.name}, on which nothing was fitted, tuned or selected"
    elif dataset.times is not None:
        how = f"the latest in the order of {dataset.split_by or 'time'}"
    elif dataset.groups is not None:
        how = f"drawn at random in whole groups of {dataset.split_by or 'related rows'} (seed {seed})"
    else:
        how = f"drawn at random, stratified by {dataset.task.strata_text} (seed {seed})"
    return (
        f"The model was fitted on {counted(len(dataset.train), 'training row')}, and "
        f"{len(dataset.valid):,} were kept for validation: {how}."
    )


def _prices(result: Result) -> str:
    settings = result.recipe.settings
    if settings.max_features:
        price = (
            f"A set of {counted(settings.max_features, 'feature')} was sought by lowering the price μ and "
            "then dropping the weakest, and the final model was fitted on that set with μ = 0"
        )
    elif (tuning := result.model.tuning_) is not None:
        price = _chosen_price(result, tuning)
    else:
        floor = ", the noise floor of the training rows" if isinstance(settings.mu, str) else ""
        floor += ", which were too few to cross-validate" * result.recipe.chooses_price
        price = f"The price of a feature was μ = {result.story.mu:.4g} nats{floor}"
    times = {1: "once", math.inf: "in every round that used it"}.get(
        settings.times_paid, f"in up to {settings.times_paid:g} rounds"
    )
    epsilon = f"{settings.epsilon or settings.learning_rate:.4g}".replace("inf", "∞")
    return (
        f"{price}. A feature paid {times} (ε = {epsilon}), and the price of a round was λ = {settings.lam:g}."
    )


def _chosen_price(result: Result, tuning: Tuning) -> str:
    how = (
        "on one held-out part of the training rows"
        if len(result.dataset.train) >= MANY_ROWS
        else "by cross-validation within the training rows"
    )
    tried = f"{counted(len(tuning.losses) - 1, 'price')} of a feature were compared {how}"
    if tuning.chose_nothing:
        return f"{tried}, and none beat the constant model by more than chance would, so nothing was selected"
    return f"{tried}, and μ = {tuning.mu:.4g} nats was taken as {RULE}"


def _bags(result: Result) -> str:
    bags, sentences = result.recipe.bags, []
    if bags.members:
        found = f" ({len(bags.learned):,} found by correlation in the training rows)" if bags.learned else ""
        rest = "were left out" if bags.only_bagged else "paid for themselves"
        sentences.append(
            f"Features were paid for in {counted(len(bags.members), 'bag')}{found}; those in no bag {rest}."
        )
        if share := result.recipe.settings.member_share:
            sentences.append(f"Each member paid a share of {share:g} of its bag's price for itself.")
    if bags.has_costs:
        sentences.append("Prices were in proportion to given costs.")
    return " ".join(sentences)


def _rounds(result: Result) -> str:
    settings, used = result.recipe.settings, result.model.min_split_gain_
    kinds = (
        "Each round added a regression tree or, if that netted more, a linear term in one feature, which "
        "extends the published method."
        if settings.slopes
        else "Each round added a regression tree."
    )
    chosen = f", which predicted better within the training rows than {settings.min_split_gain:g}"
    toll = (
        f" Every split was charged a least gain of {used:g} nats{chosen * (used != settings.min_split_gain)}."
    )
    return kinds + toll * bool(used or settings.min_split_gain)


def _trees(result: Result) -> str:
    settings, story = result.recipe.settings, result.story
    auto = ", as set automatically" * (settings.min_samples_leaf == "auto")
    leaves = f"Leaves held at least {counted(result.model.record_.settings.min_leaf, 'row')}{auto}."
    ending = "it was stopped by hand" if story.stop_reason == "cancelled" else story.ending
    return (
        f"Trees had a depth of at most {settings.max_depth}, a step size of α = {settings.learning_rate:g}, "
        f"{'Newton' if settings.step == 'newton' else 'gradient'} steps and at most {settings.max_bins} "
        f"bins; the search was {settings.search}, {'with' if settings.find_pairs else 'without'} pairs, and "
        f"the seed was {settings.random_state}. {leaves} The fit ended after {story.trees} of at most "
        f"{counted(settings.n_estimators, 'round')} ({ending})."
    )


def _stand_ins(result: Result) -> str:
    if not (result.verdict.stand_ins and result.verdict.stand_ins.sentence):
        return ""
    return (
        "At the split or slope that admitted a feature, another was counted as a stand-in if it gained as "
        f"much, or fell short by less than {STANDARD_ERRORS} standard errors and by less than half, while "
        "beating the noise floor or parting the rows alike. A bag stood in if one of its members did."
    )


def _support(result: Result) -> str:
    return result.support.method if result.model.selected_ else ""


def _score(result: Result) -> str:
    dataset, estimate = result.dataset, result.verdict.estimate
    if estimate is None:
        return ""
    where = "on the validation rows"
    anew = "choosing the price and selecting anew" if result.recipe.chooses_price else "selecting anew"
    if estimate.folds:
        where = f"by {estimate.folds}-fold cross-validation on all rows, {anew} in each fold"
        if dataset.times is not None:
            where = f"on the last {estimate.folds} stretches of time, {anew} from the rows before each"
        where += ", as the mean over the folds" * dataset.metric.ranks
    sentences = [f"The score is {dataset.metric.label}, measured {where}.", interval_method(estimate)]
    return " ".join(filter(None, sentences))
