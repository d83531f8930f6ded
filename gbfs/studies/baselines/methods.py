"""The table of methods: where each applies, its own model, and about how long it takes."""

from collections.abc import Callable, Generator, Iterable
from dataclasses import dataclass
from functools import partial
from importlib.util import find_spec

import numpy as np
import pandas as pd

from gbfs.data import Dataset
from gbfs.model.warmup import warm_up
from gbfs.studies.baselines import boosted, forest, group_lasso, hsic, lars, linear, mrmr
from gbfs.studies.baselines.training import Choice, Selecting, Training
from gbfs.studies.fit import Model, Recipe
from gbfs.words import find_name

_BY_FOLDS = "the penalty with the least cross-validated loss"
_DESIGNS: dict[str, Callable[[Dataset], bool]] = {
    "covariates": lambda dataset: bool(dataset.covariates),
    "weights": lambda dataset: dataset.weights is not None,
    "survival times": lambda dataset: dataset.task.is_censored,
}
_ALL, _UNCENSORED = tuple(_DESIGNS), ("covariates", "weights")


@dataclass(frozen=True)
class Size:
    """What a method's time depends on, for one fold."""

    rows: int
    columns: int
    stored: float  # the share of the values that a sparse table holds
    models: int  # one, or one for each class
    is_regression: bool
    ks: tuple[int, ...]

    @property
    def values(self) -> float:
        return self.rows * self.columns

    @property
    def path(self) -> float:
        """The work of a sparse linear path: passes over the table, and solves on the columns in use."""
        return self.models * (self.stored * self.values + 30 * self.rows * self.ks[-1] + 500_000)


@dataclass(frozen=True)
class Method:
    name: str
    about: str
    choose: Callable[[Training], Selecting]
    seconds: Callable[[Size], float]  # a rough forecast for one fold on one core
    own_judge: str = "trees"  # for a method that has no model of its own
    applies: Callable[[Recipe], bool] = lambda _: True
    prepare: Callable[[], object] = lambda: None  # work that is done once, and not timed
    starts_afresh: bool = False  # whether it shares no work between one k and the next
    rule: str = ""  # how it chooses its own size, if it has a way
    rule_time: float = 2.0  # that choosing its size takes, as a multiple of `seconds`
    package: str = ""  # an optional one that it needs
    takes: tuple[str, ...] = ()  # of `_DESIGNS`, those that it has a form for

    def refusal(self, recipe: Recipe) -> str:
        """Why it cannot run on this recipe, if that is for its design."""
        lacking = [name for name, has in _DESIGNS.items() if has(recipe.dataset) and name not in self.takes]
        return f"{self.name} has no form that takes {' or '.join(lacking)}." if lacking else ""

    @property
    def lack(self) -> str:
        """Why it cannot run here, if it cannot."""
        if self.package and not find_spec(self.package):
            return f"{self.name} is not installed. To add it, run: pip install {self.package}"
        return ""


def _gbfs(training: Training) -> Selecting:
    dataset = training.recipe.dataset

    def fitted(**settings: object) -> Generator[None, None, Model]:
        model = training.recipe.with_settings(**settings).new_refit(1)
        y, structure = dataset.y.iloc[dataset.train], dataset.structure(dataset.train)
        yield from (None for _ in model.iter_fit(training.X, y, training.weights, **structure))
        return model

    for k in training.ks:
        model = yield from fitted(max_features=k)
        yield training.X.columns.get_indexer(model.selected_)
    model = yield from fitted(mu="best")
    yield Choice(training.X.columns.get_indexer(model.selected_), partial(dataset.task.predict, model))


def forest_seconds(size: Size) -> float:
    drawn, tried = min(size.rows, forest.MOST_ROWS), size.columns**0.5
    tried = size.columns / 3 if size.is_regression else tried
    return forest.tree_count(size.rows) * (1e-3 + 3e-8 * drawn * tried * np.log2(drawn) + 2e-8 * size.rows)


GBFS = Method(
    "GBFS",
    "The best k features that it finds, with the Fit page's bags and tree settings.",
    _gbfs,
    lambda size: (
        len(size.ks) * (0.1 + (size.models + 1) * size.rows * (7e-6 + 2e-8 * size.stored * size.columns))
    ),
    prepare=warm_up,
    starts_afresh=True,
    rule="the price that predicts best in cross-validation",
    rule_time=2.0,
    takes=_ALL,
)
METHODS = (
    GBFS,
    Method(
        "L1 logistic",
        "Logistic regression with an ℓ1 penalty, lowered until k features are in.",
        linear.l1,
        lambda size: 6e-8 * size.path,
        "linear",
        lambda recipe: recipe.dataset.task.has_classes,
        rule=_BY_FOLDS,
        rule_time=5.0,
        takes=_UNCENSORED,
    ),
    Method(
        "Lasso",
        "Least squares with an ℓ1 penalty, lowered until k features are in.",
        linear.l1,
        lambda size: 3e-8 * size.path,
        "linear",
        lambda recipe: recipe.dataset.task.is_quantity,
        rule=_BY_FOLDS,
        rule_time=5.0,
        takes=_UNCENSORED,
    ),
    Method(
        "L1 Cox",
        "Cox's model with an ℓ1 penalty, lowered until k features are in.",
        linear.l1,
        lambda size: 1e-7 * size.path,
        "linear",
        lambda recipe: recipe.dataset.task.is_censored,
        rule=_BY_FOLDS,
        rule_time=5.0,
        takes=_ALL,
    ),
    Method(
        "Elastic net",
        "A linear model with an even mix of the ℓ1 and ridge penalties, which keeps like features together.",
        linear.elastic_net,
        lambda size: (3e-8 if size.is_regression else 6e-8) * size.path,
        "linear",
        rule=_BY_FOLDS,
        rule_time=5.0,
        takes=_ALL,
    ),
    Method(
        "Random forest",
        "The k features that lower a forest's impurity most.",
        forest.forest,
        forest_seconds,
        "forest",
        rule="no rule of its own: the features of at least mean importance",
        rule_time=0.0,
        takes=_UNCENSORED,
    ),
    Method(
        "LightGBM",
        "The k features whose splits gain most in LightGBM's boosted trees.",
        boosted.lightgbm,
        lambda size: 0.03 + size.models * (2e-5 * size.rows + 5e-7 * size.values + 3e-4 * size.columns),
        "lightgbm",
        prepare=boosted.load,
        rule="every feature that it uses, when it is stopped early",
        rule_time=1.2,
        package="lightgbm",
        takes=_UNCENSORED,
    ),
    Method(
        "LARS",
        "The first k features that least angle regression takes.",
        lars.lars,
        lambda size: size.values * (4e-8 + 2e-9 * size.models * size.ks[-1]),
        "linear",
        rule="the step with the least cross-validated loss",
        rule_time=8.0,
    ),
    Method(
        "Capped L1",
        "A linear model whose weights stop paying the ℓ1 penalty at ε.",
        linear.capped_l1,
        lambda size: 2e-7 * size.path,
        "linear",
        rule=_BY_FOLDS,
        rule_time=3.0,
        takes=_ALL,
    ),
    Method(
        "Group Lasso",
        "Least squares that takes whole bags. Its solver compiles for some 10 seconds on first use.",
        group_lasso.group_lasso,
        lambda size: 1e-6 * size.models * size.values,
        "linear",
        lambda recipe: bool(recipe.bags.members),
        group_lasso.compile_solver,
        rule=_BY_FOLDS,
        rule_time=5.0,
    ),
    Method(
        "mRMR",
        "Most mutual information with the target, least with the features already chosen.",
        mrmr.mrmr,
        lambda size: size.values * (1e-7 + 4e-9 * size.ks[-1]),
    ),
    Method(
        "HSIC Lasso",
        "A Lasso on kernel matrices, which sees curved effects of single features.",
        hsic.hsic_lasso,
        lambda size: (
            min(max(11 * size.values, min(hsic.ROOMY, 32 * size.values)), hsic.MOST_ENTRIES)
            * (2e-8 + 4e-10 * size.ks[-1])
        ),
    ),
)


def methods_for(recipe: Recipe, wanted: Iterable[str | Method] | None = None) -> list[Method]:
    """GBFS, then the wanted methods, or else all that are installed and apply to this data set."""
    applying = [
        method for method in METHODS if method.applies(recipe) and not (method.lack or method.refusal(recipe))
    ]
    by_name = {method.name: method for method in METHODS}
    methods = [
        method if isinstance(method, Method) else by_name[find_name(method, by_name, "method")]
        for method in (applying if wanted is None else wanted)
    ]
    for method in methods:
        if method.lack:
            raise ValueError(method.lack)
        names = ", ".join(other.name for other in applying)
        if not method.applies(recipe):
            raise ValueError(f"{method.name} does not apply to this target and its bags. These do: {names}.")
        if refusal := method.refusal(recipe):
            raise ValueError(f"{refusal} These do: {names}.")
    return list(dict.fromkeys([GBFS, *methods]))


def size_of(recipe: Recipe, ks: tuple[int, ...]) -> Size:
    dataset = recipe.dataset
    n_classes = dataset.task.n_classes(dataset.y)
    sample = dataset.X.iloc[:, :: max(1, dataset.X.shape[1] // 50)]
    is_sparse = all(isinstance(dtype, pd.SparseDtype) for dtype in sample.dtypes)
    stored = float(sample.sparse.density) if is_sparse else 1.0
    models = n_classes if n_classes > 2 else 1
    return Size(len(dataset.train), len(recipe.columns), stored, models, dataset.task.is_quantity, ks)
