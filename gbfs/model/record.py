"""What a fit has done so far, and the tables that describe it."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from gbfs.core.forest import Forest
from gbfs.core.prices import Costs, Prices, open_accounts
from gbfs.core.replay import floors_met
from gbfs.core.settings import EngineSettings
from gbfs.core.table import Table
from gbfs.core.tree import Tree
from gbfs.model.columns import Grades, Levels, Origin
from gbfs.model.inputs import Coding
from gbfs.model.predictor import Census, Predictor

NO_EVIDENCE = "No price predicted clearly better than guessing, so nothing is selected."

_LEVELS_IN_A_RULE = 4


@dataclass(frozen=True)
class Closest:
    """The feature that came nearest to getting in, and a μ at which it would: 0 if λ keeps it out."""

    feature: str
    gain: float
    price: float
    mu: float
    floor: float  # the noise floor, where that asks more than the price does
    by_slope: bool


class Step(NamedTuple):
    tree: Tree | None  # None for the constant model
    measures: tuple[float, ...]  # loss and score on the training rows, then on the validation rows if any


@dataclass(eq=False)
class Record:
    """A fit only appends to `steps`, so another thread may ask for the tables at any time."""

    names: np.ndarray
    bag_names: list[Any]
    coding: Coding
    costs: Costs
    settings: EngineSettings
    mu: float
    cap: float
    n_rows: int
    start: np.ndarray  # the constant model's scores
    leaf_unit: float  # of a score, in the target's unit
    features: np.ndarray  # those that take part
    chosen: bool  # whether all of them count as selected, used or not
    base: tuple[Tree, ...] = ()  # the covariates' model, which comes before the first round
    steps: list[Step] = field(default_factory=list)
    stop_reason: str = "cancelled"
    refused: Tree | None = None
    closest: Closest | None = None
    _stacked: Forest | None = None
    training: Table | None = None  # while the fit runs
    _splits: tuple[int, np.ndarray, np.ndarray] | None = None  # of so many rounds
    _predictor: Predictor | None = None
    _census: Census = field(init=False, repr=False)

    @property
    def chose_nothing(self) -> bool:
        return self.stop_reason == "no_evidence"

    @property
    def covariates(self) -> np.ndarray:
        return np.array(sorted({tree.nodes[0]["feature"] for tree in self.base if tree.is_slope}), np.int64)

    @property
    def trees(self) -> list[Tree]:
        return [step.tree for step in self.steps[1:] if step.tree]

    @property
    def offered(self) -> list[Tree]:
        """The trees, and the one that was refused."""
        return self.trees + ([self.refused] if self.refused else [])

    def open_accounts(self) -> Prices:
        """The prices as they were before the first tree."""
        return open_accounts(self.costs, self.mu, self.cap, self.settings)

    def floors(self) -> np.ndarray:
        """By feature, the noise floor where it was above the price: on admission, or else at the end."""
        if not self.mu:
            return np.zeros(len(self.names))
        return floors_met(self.open_accounts(), self.offered)

    def forest(self) -> Forest:
        trees, stacked = self.trees, self._stacked
        if stacked is None or len(stacked.nodes) != len(trees):
            stacked = self._stacked = Forest.of(trees, self.settings.max_depth, len(self.start))
        return stacked

    def predictor(self) -> Predictor:
        known = self._predictor
        if known is None or len(known.forest.nodes) != len(self.base) + len(self.steps) - 1:
            forest = self.forest()
            if self.base:
                trees = [*self.base, *self.trees[: len(forest.nodes)]]
                forest = Forest.of(trees, self.settings.max_depth, len(self.start))
            selected, bags = self.selected(), self._paid_bags()
            coding = self._coding_in_use()
            known = self._predictor = Predictor(
                names=self.names,
                coding=coding,
                start=self.start,
                unit=self.leaf_unit,
                forest=forest_over(forest, coding.positions),
                n_base=len(self.base),
                selected=selected,
                covariates=self.covariates,
                bags=[self.bag_names[bag] for bag in bags],
                bag_members=self.costs.members[np.isin(self.costs.bag_lists, bags)] if len(bags) else bags,
            )
        return known

    def _coding_in_use(self) -> Coding:
        coding, used = self.coding, np.union1d(self.selected(), self.covariates)
        return coding if len(used) == len(coding.positions) else coding.take(used)

    def census(self) -> Census:
        if (training := self.training) is None:
            return self._census
        return Census.of(training.take(self._coding_in_use().positions))

    def forget_training_rows(self) -> None:
        self._census, self.training = self.census(), None

    def splits(self) -> tuple[np.ndarray, np.ndarray]:
        """The nodes that split on no covariate, in the order in which they did, and the iteration of each."""
        nodes, known = self.forest().nodes, self._splits
        if known and known[0] == len(nodes):
            return known[1:]
        trees, places = order_of_splits(nodes)
        splits = nodes.ravel().take(trees * nodes.shape[1] + places)
        kept = ~np.isin(splits["feature"], self.covariates) if self.base else slice(None)
        known = self._splits = len(nodes), splits[kept], trees[kept] + 1
        return known[1:]

    def selected(self) -> np.ndarray:
        used = self.splits()[0]["feature"].astype(np.int64)
        return pd.unique(np.concatenate([used, self.features]) if self.chosen else used)

    def selected_bags(self) -> list[Any]:
        return [self.bag_names[bag] for bag in self._paid_bags()]

    def _paid_bags(self) -> np.ndarray:
        """A feature that was chosen, and that no tree used, brings its first bag unless it has one open."""
        if not self.bag_names:
            return np.empty(0, np.int64)
        splits, costs = self.splits()[0], self.costs
        bags = [bag for bag in pd.unique(splits["bag"]).tolist() if bag >= 0]
        for feature in self.features[~np.isin(self.features, splits["feature"])] if self.chosen else ():
            own = costs.bag_lists[costs.first_bag[feature] : costs.first_bag[feature + 1]].tolist()
            bags += own[:1] if set(own).isdisjoint(bags) else []
        return np.array(bags, np.int64)

    def importances(self) -> np.ndarray:
        splits = self.splits()[0]
        gains = np.bincount(splits["feature"], np.maximum(splits["gain"], 0), len(self.names))
        return gains / (gains.sum() or 1.0)

    def history(self) -> pd.DataFrame:
        steps = self.steps[:]
        splits, split_at = self.splits()
        iterations, rate = np.arange(len(steps)), self.settings.learning_rate
        measures = np.array([step.measures for step in steps]).T
        gain, paid = np.array(
            [(step.tree.gain, step.tree.price) if step.tree else (0.0, 0.0) for step in steps]
        ).T
        lam_term, mu_term = self.settings.lam * rate * iterations, rate * np.cumsum(paid)
        columns = {
            "iteration": iterations,
            "objective": self.n_rows * measures[0] + lam_term + mu_term,
            "train_loss": measures[0],
            "train_score": measures[1],
            "n_features": np.searchsorted(split_at[_first_uses(splits["feature"])], iterations, "right"),
            "n_bags": np.searchsorted(split_at[_first_uses(splits["bag"])], iterations, "right"),
            **dict(zip(("valid_loss", "valid_score"), measures[2:], strict=False)),
        }
        return pd.DataFrame(columns | {"lam_term": lam_term, "mu_term": mu_term, "gain": gain, "paid": paid})

    def admissions(self) -> pd.DataFrame:
        splits, split_at = self.splits()
        first = _first_uses(splits["feature"])
        admitting, iterations, trees = splits[first], split_at[first], self.trees
        features, gains = admitting["feature"], admitting["gain"].copy()
        partners = np.full(len(first), -1)
        for row, (feature, iteration) in enumerate(zip(features.tolist(), iterations.tolist(), strict=True)):
            tree = trees[iteration - 1]
            if tree.pair and feature in tree.pair:
                partners[row], gains[row] = sum(tree.pair) - feature, tree.nodes["gain"][:3].sum()
        best_gains = np.zeros(len(self.names))
        np.maximum.at(best_gains, splits["feature"], splits["gain"])
        alone = self.mu * (self.costs.features[features] + np.append(self.costs.bags, 0.0)[admitting["bag"]])
        free_riders = (admitting["price"] < alone * (1 - 1e-9)) & (
            np.maximum(best_gains[features], gains) <= alone
        )
        table = pd.DataFrame(
            {
                "iteration": iterations,
                "feature": self._named(features),
                "bag": self._bags_named(admitting["bag"]),
                "gain": gains,
                "price": admitting["price"],
                "partner": self._named(partners),
                "free_rider": free_riders,
                "by_slope": admitting["sloped"],
            }
        )
        unused = self.features[~np.isin(self.features, features)] if self.chosen else features[:0]
        if len(unused) == 0:
            return table
        rest = {
            "iteration": len(trees),
            "feature": self._named(unused),
            "gain": 0.0,
            "price": 0.0,
            "free_rider": False,
            "by_slope": False,
        }
        return pd.concat([table, pd.DataFrame(rest)], ignore_index=True)

    def nodes(self) -> pd.DataFrame:
        forest = self.forest()
        trees, places = np.nonzero(forest.nodes["rows"])
        nodes = forest.nodes.ravel().take(trees * forest.nodes.shape[1] + places)
        is_split = nodes["feature"] >= 0
        values = forest.values[trees, nodes["slot"]] * self.leaf_unit
        is_levels = np.array([tree.refits_levels for tree in self.trees], bool)[trees]
        is_slope = nodes["sloped"] & ~is_levels
        values[is_slope] = self._slopes(forest, trees[is_slope])
        favoured, rules = values.argmax(axis=1), np.full(len(nodes), None)
        is_split &= ~nodes["sloped"]
        rules[is_split] = self._rules(nodes[is_split])
        table = {
            "iteration": trees + 1,
            "node": places,
            "kind": np.select([is_levels, is_slope, is_split], ["levels", "slope", "split"], "leaf"),
            "depth": np.log2(places + 1).astype(np.int64),
            "feature": self._named(nodes["feature"]),
            "bag": self._bags_named(nodes["bag"]),
            "gain": nodes["gain"],
            "price": nodes["price"],
            "rule": rules,
            "left": np.where(is_split, 2 * places + 1, -1),
            "right": np.where(is_split, 2 * places + 2, -1),
            "rows": nodes["rows"],
            "value": np.where(is_split | is_levels, np.nan, values[np.arange(len(nodes)), favoured]),
        }
        return pd.DataFrame(
            table | ({"output": np.where(is_split | is_levels, -1, favoured)} if len(self.start) > 1 else {})
        )

    def _slopes(self, forest: Forest, rounds: np.ndarray) -> np.ndarray:
        """(round, output): what each of these slopes adds for one standard deviation of its feature."""
        coding = self.coding
        columns = coding.bins.columns[np.searchsorted(coding.positions, forest.nodes["feature"][rounds, 0])]
        first, last, positions = columns["first"], columns["bins"] - 1, coding.bins.positions
        rise = forest.values[rounds, last] - forest.values[rounds, 0]
        return rise * self.leaf_unit / (positions[first + last] - positions[first])[:, None]

    def _named(self, features: np.ndarray) -> np.ndarray:
        return np.where(features >= 0, self.names[features], np.array(None))

    def _bags_named(self, bags: np.ndarray) -> np.ndarray:
        return np.fromiter([*self.bag_names, None], object)[bags]

    def _rules(self, splits: np.ndarray) -> list[str]:
        coding = self.coding
        places = np.searchsorted(coding.positions, splits["feature"])
        levels = map(bytes, splits["left_levels"].astype("<u8"))
        keys = list(zip(places.tolist(), splits["cut"].tolist(), levels, strict=True))
        known = {key: _rule(coding, *key) for key in set(keys)}
        return [known[key] for key in keys]


def forest_over(forest: Forest, features: np.ndarray) -> Forest:
    """The trees, renumbered for a table of just these columns, which ascend."""
    nodes = forest.nodes.copy()
    nodes["feature"] = np.where(nodes["feature"] >= 0, np.searchsorted(features, nodes["feature"]), -1)
    return Forest(nodes, forest.values)


def order_of_splits(nodes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The tree and the node of each split in a forest's nodes, in the order in which they were made."""
    trees, places = np.nonzero(nodes["feature"] >= 0)
    order = np.lexsort((nodes["slot"][trees, 2 * places + 2], trees))  # a split takes the next free slot
    return trees[order], places[order]


def _first_uses(accounts: np.ndarray) -> np.ndarray:
    distinct, first = np.unique(accounts, return_index=True)
    return np.sort(first[distinct >= 0])


def _rule(coding: Coding, place: int, cut: int, left_levels: bytes) -> str:
    """When a row goes left, in words that follow the feature's name."""
    conversion, edges = coding.conversions[place], coding.bins.edges_of(place)
    if isinstance(conversion, Levels):
        labels = conversion.labels()
        if coding.bins.columns["categorical"][place]:
            bits = int.from_bytes(left_levels, "little")
            left = [label for code, label in enumerate(labels) if bits >> code & 1]
        else:
            left = labels[: cut + 1]
        more = f" or {len(left) - _LEVELS_IN_A_RULE} more" if len(left) > _LEVELS_IN_A_RULE else ""
        return f"is {', '.join(left[:_LEVELS_IN_A_RULE]) or 'missing'}{more}"
    if cut == len(edges):
        return "is not missing"
    if isinstance(conversion, Grades | Origin):
        return f"≤ {conversion.show(edges[cut])}"
    # As few digits as keep the edge apart from its neighbours.
    gaps = np.diff(edges[max(0, cut - 1) : cut + 2])
    detail = abs(edges[cut]) / gaps.min() if len(gaps) and np.isfinite(edges[cut]) else 0.0
    digits = 3 + int(np.log10(detail)) if 1 < detail < np.inf else 4
    return f"≤ {float(f'{edges[cut]:.{digits}g}'):.15g}"
