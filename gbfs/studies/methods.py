"""The methods: a paragraph for a paper, and one of settings, which is enough to repeat the work."""

import math

from gbfs import __version__
from gbfs.data import Dataset
from gbfs.model.problem import MANY_ROWS
from gbfs.model.tuning import Tuning
from gbfs.studies.covariates import METHOD
from gbfs.studies.headline import Headline
from gbfs.studies.listing import Listing
from gbfs.studies.nested import TUNING_ROWS
from gbfs.studies.path import RULE
from gbfs.studies.stand_ins import STANDARD_ERRORS
from gbfs.studies.verdict import interval_method, with_all_features
from gbfs.words import amount, counted, joined, listed, quoted

CITATION = "Xu, Huang, Weinberger and Zheng, “Gradient Boosted Feature Selection”, KDD 2014"
_REFITS = "How often a feature was selected was counted in further fits on folds, without new tuning."
_MOST_CLASSES = 10  # whose sizes are given


def methods_paragraphs(headline: Headline, tuning: Tuning | None) -> list[str]:
    listing, dataset = headline.listing, headline.dataset
    for_a_paper = [
        f"Features were selected with GBFS Explorer {__version__}, which implements {CITATION}.",
        _data(listing),
        f"The fits minimised {dataset.task.method}.",
        *_design(dataset),
        _bags(listing),
        _size(listing, tuning),
        _score(headline),
        listing.support.method if listing.support else "",
    ]
    settings = [_prices(listing), _rounds(listing), _trees(listing), _list(listing)]
    return [" ".join(filter(None, sentences)) for sentences in (for_a_paper, settings)]


def _data(listing: Listing) -> str:
    dataset = listing.recipe.dataset
    y, n_candidates = dataset.y.iloc[dataset.learnable], len(listing.recipe.candidates)
    positive = "" if dataset.positive is None else f", with {quoted(dataset.positive)} as the positive one"
    sizes = y.value_counts() if 0 < dataset.task.n_classes(y) <= _MOST_CLASSES else {}
    counts = joined([f"{size:,} of {quoted(label)}" for label, size in sizes.items()])
    return (
        f"The data, {dataset.name}, had {counted(len(y), 'row')} with a value of the target "
        f"{quoted(y.name)} ({dataset.task.describe(y)}{': ' * bool(counts)}{counts}{positive}), and "
        f"{counted(n_candidates, 'candidate feature')}."
    )


def _design(dataset: Dataset) -> list[str]:
    sentences = []
    if dataset.scaling:
        sentences.append(
            "Each sample's counts were divided by its total and multiplied by a million, and the base-10 "
            "logarithm of that total was a covariate."
        )
    if dataset.covariates:
        sentences.append(f"The selection was adjusted for {listed(dataset.covariates, 20)}. {METHOD}")
    if dataset.weights is not None:
        by = f" by {quoted(dataset.weighted_by)}" if dataset.weighted_by else ""
        sentences.append(f"Rows were weighted{by} in all fits and scores.")
    return sentences


def _bags(listing: Listing) -> str:
    bags, sentences = listing.recipe.bags, []
    if bags.members:
        found = f" ({len(bags.learned):,} found by correlation, anew in each fold)" if bags.learned else ""
        rest = "were left out" if bags.only_bagged else "paid for themselves"
        sentences.append(
            f"Features were paid for in {counted(len(bags.members), 'bag')}{found}, which are groups with "
            f"one price; those in no bag {rest}."
        )
        if share := listing.recipe.settings.member_share:
            sentences.append(f"Each member paid a share of {share:g} of its bag's price for itself.")
    if bags.has_costs:
        sentences.append("Prices were in proportion to given costs.")
    return " ".join(sentences)


def _size(listing: Listing, tuning: Tuning | None) -> str:
    settings, n_rows = listing.recipe.settings, len(listing.recipe.dataset.learnable)
    price = f"μ = {amount(listing.model.mu_)}"
    sizes = {"feature": settings.max_features, "bag": settings.max_bags}
    if given := [counted(size, unit) for unit, size in sizes.items() if size]:
        return (
            f"The size was set to {joined(given)}, which were sought by lowering the price and then dropping "
            "the weakest."
        )
    if tuning is None:
        how = (
            "the noise floor, which unrelated features seldom beat"
            if isinstance(settings.mu, str)
            else "as given"
        )
        return f"The price of a feature was {price}, {how}."
    how = "on one held-out part" if n_rows >= MANY_ROWS else "by cross-validation"
    if n_rows > TUNING_ROWS:
        how += f" of a sample of {TUNING_ROWS:,} rows, and scaled up by the number of rows"
    tried = counted(len(tuning.losses) - 1, "price")
    return f"The price of a feature, {price}, was chosen among {tried} {how}, as {RULE}."


def _score(headline: Headline) -> str:
    dataset, nested = headline.dataset, headline.nested
    by = ""
    if dataset.split_by:
        how = "in the order of" if dataset.times is not None else "keeping whole groups of"
        by = f" ({how} {dataset.split_by})"
    mean = f" The {dataset.metric.label} is the mean over the folds." * bool(
        dataset.metric.ranks and nested.folds
    )
    sentences = [
        f"Performance was estimated by {headline.scheme}{by}. Binning, tuning and selection were repeated "
        f"without the held-out rows.{mean}",
        f"This procedure reached {' '.join(headline.scores)}",
        interval_method(nested),
        "The score and the ends of its interval are means over the repeats." * (len(headline.repeats) > 1),
        headline.covariates,
        f"Applied to all {len(dataset.learnable):,} rows, it kept {headline.listing.size.rstrip(',')}.",
        _REFITS * (not nested.folds),
        "Nothing was fitted, tuned or selected on the second file." * dataset.external,
        headline.on_second,
    ]
    return " ".join(filter(None, sentences))


def _prices(listing: Listing) -> str:
    settings = listing.recipe.settings
    times = {1: "once", math.inf: "in every round that used it"}.get(
        settings.times_paid, f"in up to {settings.times_paid:g} rounds"
    )
    epsilon = f"{settings.epsilon or settings.learning_rate:.4g}".replace("inf", "∞")
    return (
        f"Prices and gains are in nats (units of summed log likelihood). A feature paid {times} "
        f"(ε = {epsilon}), and the price of a round was λ = {settings.lam:g}."
    )


def _rounds(listing: Listing) -> str:
    settings, used = listing.recipe.settings, listing.model.min_split_gain_
    kinds = (
        "Each round added a regression tree or, if that gained more for its price, a linear term in one "
        "feature, which extends the published method."
        if settings.slopes
        else "Each round added a regression tree."
    )
    chosen = f", which predicted better in cross-validation than {settings.min_split_gain:g}"
    toll = f" Every split was charged a least gain of {used:g}{chosen * (used != settings.min_split_gain)}."
    return kinds + toll * bool(used or settings.min_split_gain)


def _trees(listing: Listing) -> str:
    settings, record = listing.recipe.settings, listing.model.record_
    seed = listing.recipe.dataset.seed
    auto = ", as set automatically" * (settings.min_samples_leaf == "auto")
    return (
        f"Trees had a depth of at most {settings.max_depth}, a step size of α = {settings.learning_rate:g}, "
        f"{'Newton' if settings.step == 'newton' else 'gradient'} steps and at most {settings.max_bins} "
        f"bins; the search was {settings.search}, {'with' if settings.find_pairs else 'without'} pairs. "
        f"Leaves held at least {counted(record.settings.min_leaf, 'row')}{auto}. The final fit ended after "
        f"{len(record.trees)} of at most {counted(settings.n_estimators, 'round')}. The seed was "
        f"{settings.random_state} for the fits and {seed} for the split."
    )


def _list(listing: Listing) -> str:
    bins = with_all_features(listing.recipe).settings.max_bins
    coarser = f", and {bins} bins" * (bins != listing.recipe.settings.max_bins)
    text = (
        f"“All features” is the same boosting with no price on a feature{coarser}. Directions and shares "
        "come from the final model's Shapley contributions."
    )
    if not (listing.stand_ins and listing.stand_ins.sentence):
        return text
    return (
        f"{text} At the split or slope that admitted a feature, another was counted as a stand-in if it "
        f"gained as much, or fell short by less than {STANDARD_ERRORS} standard errors and by less than "
        "half, while beating the noise floor or parting the rows alike."
    ) + " A bag stood in if one of its members did." * bool(len(listing.bags))
