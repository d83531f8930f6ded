"""From a model file to an estimator.

Kernels check no bounds. So every number that one will use as an index is made or checked here, whatever the
checksum says.
"""

import math
from collections.abc import Sequence
from itertools import count
from typing import Any

import numpy as np
import pandas as pd

from gbfs.core.edges import Bins
from gbfs.core.forest import Forest
from gbfs.core.table import COLUMN
from gbfs.core.tree import MAX_DEPTH, NODE
from gbfs.model.by_task import ESTIMATORS, Model
from gbfs.model.columns import Conversion, Grades, Levels, Origin
from gbfs.model.inputs import Coding
from gbfs.model.predictor import Census, Predictor
from gbfs.model.saved_format import (
    SavedClasses,
    SavedCut,
    SavedFeature,
    SavedGrades,
    SavedLeaf,
    SavedLevels,
    SavedLookup,
    SavedModel,
    SavedNode,
    SavedNumber,
    SavedOrigin,
    SavedQuantity,
    SavedRound,
    damaged,
)
from gbfs.model.tasks import CLASSIFICATION, REGRESSION, SURVIVAL, Classes, EventOrder, Scale
from gbfs.words import quoted

_MOST_BYTES = 1 << 30  # of the forest's arrays, which are padded and so may be far larger than the file
_MOST_UNNAMED = 1 << 24
_ORIGINS = {None: 2**64, "s": 2.5e11, "ms": 2.5e14, "us": 2.5e17, "ns": 2**63}  # within the year 9999


def restore(saved: SavedModel) -> Model:
    """It predicts as the model that was saved, and knows nothing of the fit's history."""
    model, labels = _estimator(saved)
    n_outputs = len(labels.labels) if isinstance(labels, Classes) and len(labels.labels) > 2 else 1
    _require(len(saved.start) == n_outputs, "it does not start with a score for each output")
    given = saved.training_columns
    _require(isinstance(given, list) or given <= _MOST_UNNAMED, "it has too many columns")
    names = pd.Index(given if isinstance(given, list) else [f"x{k}" for k in range(given)], object)
    _require(names.is_unique, "two columns share a name")

    def positions(some: list[str]) -> np.ndarray:
        found = names.get_indexer(pd.Index(some, object)).astype(np.int64)
        _require((found >= 0).all(), "it uses a column that it was not fitted on")
        return found

    features = saved.features
    used = positions([feature.name for feature in features])
    listed = np.sort(positions(saved.selected + saved.covariates))
    _require(np.array_equal(used, listed) and np.diff(used).all(), "its features are not those that it lists")
    _check_table(saved)
    coding = Coding(used, list(map(_conversion, features)), _bins(features))
    forest = _forest([*saved.covariate_rounds, *saved.rounds], features, n_outputs)
    unit = labels.spread if isinstance(labels, Scale) else 1.0
    reach = sum(map(abs, saved.start)) + float(np.abs(forest.values).max(axis=(1, 2), initial=0).sum())
    _require(math.isfinite(4 * reach * unit + abs(getattr(labels, "centre", 0))), "its predictions overflow")
    predictor = Predictor(
        names=names.to_numpy(),
        coding=coding,
        start=np.array(saved.start),
        unit=unit,
        forest=forest,
        n_base=len(saved.covariate_rounds),
        selected=positions(saved.selected),
        covariates=positions(saved.covariates),
        bags=saved.bags,
        bag_members=positions(saved.bag_members),
    )
    ranges = [getattr(feature, "range", None) or (np.nan, np.nan) for feature in features]
    census = Census([np.array(feature.rows) for feature in features], np.array(ranges, float).reshape(-1, 2))
    model.set_params(adjust_for=saved.covariates or None, whole_bags=saved.whole_bags)
    target_names = saved.target.name, getattr(saved.target, "event", None)
    model._begin(predictor.names, isinstance(given, list), labels, target_names)
    model._adopted = predictor, census
    return model


def _require(holds: Any, cause: str) -> None:
    if not holds:
        raise damaged(cause)


def _estimator(saved: SavedModel) -> tuple[Model, Any]:
    target = saved.target
    if isinstance(target, SavedQuantity):
        return ESTIMATORS[REGRESSION](), Scale(target.centre, target.spread)
    if not isinstance(target, SavedClasses):
        return ESTIMATORS[SURVIVAL](), EventOrder()
    are_text = {isinstance(label, str) for label in target.classes}
    _require(len(are_text) == 1, "its classes mix text and numbers")
    labels = np.array(target.classes, object if True in are_text else None)
    _require(True in are_text or labels.dtype != object, "its classes are too large")
    _require((labels[1:] > labels[:-1]).all(), "its classes are repeated or out of order")
    _require(target.positive in (None, *labels.tolist()), "its positive class is not one of its classes")
    _require(target.threshold is None or len(labels) == 2, "it has a threshold, and more than two classes")
    _require(target.score in [metric.name for metric in CLASSIFICATION.metrics], "its score is unknown")
    model = ESTIMATORS[CLASSIFICATION](
        pos_label=target.positive, threshold=target.threshold, scoring=target.score
    )
    return model, Classes(labels)


def _check_table(saved: SavedModel) -> None:
    if (table := saved.table) is None:
        return
    numbers = {feature.name for feature in saved.features if isinstance(feature, SavedNumber)}
    _require(isinstance(saved.training_columns, list), "it was fitted on a file, and has no column names")
    _require(numbers >= table.dates.keys(), "it makes a part of a date that is not one of its numbers")
    _require(len(set(table.unnamed)) == len(table.unnamed), "two columns share a name")
    if counts := table.counts:
        _require(
            0 < len(counts.columns) == len(set(counts.columns) - {counts.depth}), "its counts are repeated"
        )


def _conversion(feature: SavedFeature) -> Conversion | None:
    if isinstance(feature, SavedGrades):
        return Grades(tuple(feature.levels))
    if isinstance(feature, SavedLevels):
        return Levels(tuple(feature.levels), feature.pooled, feature.by_case)
    return Origin(_start(feature.origin)) if feature.origin else None


def _start(origin: SavedOrigin) -> Any:
    start = int(origin.start)
    _require((origin.kind == "integer") == (origin.unit is None), "an origin has the wrong unit")
    _require(abs(start) < _ORIGINS[origin.unit], "an origin is out of range")
    if origin.unit is None:
        return start
    if origin.kind == "duration":
        return pd.Timedelta(np.timedelta64(start, origin.unit))
    return pd.Timestamp(np.datetime64(start, origin.unit), tz="UTC" if origin.kind == "utc date" else None)


def _bins(features: Sequence[SavedFeature]) -> Bins:
    columns, every = np.zeros(len(features), COLUMN), [np.empty(0)]
    for feature, column in zip(features, columns, strict=True):
        if isinstance(feature, SavedLevels):
            edges = np.arange(max(1, len(feature.levels) + feature.pooled) - 1) + 0.5
        else:
            edges = np.array(feature.edges, np.float64)
        name = quoted(feature.name)
        _require(len(feature.rows) == len(edges) + 2, f"{name} does not have a count for each of its bins")
        _require(any(feature.rows), f"{name} has no training rows")
        _require((edges[1:] > edges[:-1]).all(), f"the edges of {name} do not ascend")
        if known := getattr(feature, "range", None):
            _require(float(known[0]) <= float(known[1]), f"the range of {name} is empty")
        column["bins"], column["categorical"] = len(edges) + 1, isinstance(feature, SavedLevels)
        every.append(np.append(edges, 0.0))
    columns["first"], columns["common"] = np.cumsum(columns["bins"]) - columns["bins"], -1
    return Bins(columns, np.concatenate(every), np.zeros(columns["bins"].sum(), np.float32))


def _forest(rounds: Sequence[SavedRound], features: Sequence[SavedFeature], n_outputs: int) -> Forest:
    place_of = {feature.name: place for place, feature in enumerate(features)}
    sizes = np.array([(1, 1), *map(_size, rounds)]).max(axis=0).tolist()
    n_nodes, n_slots = 2 ** (sizes[0] + 1) - 1, sizes[1]
    size = len(rounds) * (n_nodes * NODE.itemsize + n_slots * n_outputs * 8)
    _require(size <= _MOST_BYTES, "its rounds would take more than 1 GB")
    forest = Forest(np.zeros((len(rounds), n_nodes), NODE), np.zeros((len(rounds), n_slots, n_outputs)))
    forest.nodes["feature"] = forest.nodes["bag"] = -1

    def use(node: np.void, name: str) -> SavedFeature:
        _require(name in place_of, f"a round uses {quoted(name)}, which is not one of its features")
        node["feature"] = place_of[name]
        return features[place_of[name]]

    def write(values: np.ndarray, slot: int, value: list[float]) -> None:
        _require(len(value) == n_outputs, "a round does not have a value for each output")
        values[slot] = value

    def plant(
        saved: SavedNode, nodes: np.ndarray, values: np.ndarray, index: int, slot: int, free: Any
    ) -> int:
        node = nodes[index]
        if isinstance(saved, SavedLeaf):
            write(values, slot, saved.value)
            rows = saved.rows
        else:
            _write_split(node, saved, use(node, saved.feature))
            rows = plant(saved.left, nodes, values, 2 * index + 1, slot, free)
            rows += plant(saved.right, nodes, values, 2 * index + 2, next(free), free)
        node["slot"], node["rows"] = slot, rows
        return rows

    for saved, nodes, values in zip(rounds, *forest, strict=True):
        if isinstance(saved, SavedLookup):
            feature = use(nodes[0], saved.feature)
            _require(len(saved.values) == len(feature.rows), "a round does not have a value for each bin")
            nodes[0]["sloped"], nodes[0]["rows"] = True, sum(feature.rows)
            for code, value in enumerate(saved.values):
                write(values, code, value)
        else:
            plant(saved, nodes, values, 0, 0, count(1))
    return forest


def _size(saved: SavedRound, depth: int = 0) -> tuple[int, int]:
    """A round's depth, and its number of values."""
    _require(depth <= MAX_DEPTH, f"a tree is deeper than {MAX_DEPTH}")
    if isinstance(saved, SavedLeaf | SavedLookup):
        return depth, 1 if isinstance(saved, SavedLeaf) else len(saved.values)
    left, right = _size(saved.left, depth + 1), _size(saved.right, depth + 1)
    return max(left[0], right[0]), left[1] + right[1]


def _write_split(node: np.void, saved: Any, feature: SavedFeature) -> None:
    missing, wrong = len(feature.rows) - 1, f"a split does not suit {quoted(feature.name)}"
    _require(isinstance(saved, SavedCut) != isinstance(feature, SavedLevels), wrong)
    if isinstance(saved, SavedCut):
        _require(saved.last_left < missing, wrong)
        node["cut"], node["missing_left"] = saved.last_left, saved.missing_left
        return
    left = set(saved.bins_left)
    _require(max(left, default=0) <= missing, wrong)
    node["left_levels"] = np.frombuffer(sum(1 << code for code in left).to_bytes(32, "little"), "<u8")
