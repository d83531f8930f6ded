"""A fitted model in the terms of its file."""

import math
from typing import Any

import numpy as np
import pandas as pd

from gbfs.model.columns import Grades, Levels, Origin
from gbfs.model.predictor import Census, Predictor
from gbfs.model.saved_format import (
    Label,
    Number,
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
    SavedRound,
    SavedSubset,
    SavedTable,
    SavedTarget,
)
from gbfs.words import counted, listed


def as_saved(
    predictor: Predictor,
    census: Census,
    target: SavedTarget,
    table: SavedTable | None,
    *,
    needs: str,
    is_named: bool,
    whole_bags: bool,
) -> SavedModel:
    names = predictor.names
    features = [_feature(predictor, census, place) for place in range(len(predictor.coding.positions))]
    columns = predictor.coding.bins.columns
    rounds = [_round(features, columns, *tree) for tree in zip(*predictor.forest, strict=True)]
    return SavedModel(
        needs=needs,
        target=target,
        selected=names[predictor.selected].tolist(),
        covariates=names[predictor.covariates].tolist(),
        bags=[bag if type(bag) in (str, int) else str(bag) for bag in predictor.bags],
        bag_members=names[np.unique(predictor.bag_members)].tolist(),
        whole_bags=whole_bags,
        features=features,
        start=predictor.start.tolist(),
        covariate_rounds=rounds[: predictor.n_base],
        rounds=rounds[predictor.n_base :],
        table=table,
        training_columns=list(map(str, names)) if is_named else len(names),
    )


def needs_text(columns: list[str]) -> str:
    if not columns:
        return "It uses no column, and predicts the same for every row."
    return f"It needs {counted(len(columns), 'column')}, by name: {listed(columns, 12)}."


def as_labels(classes: np.ndarray) -> list[Label]:
    labels = [label.item() if isinstance(label, np.generic) else label for label in classes.tolist()]
    if classes.dtype.kind in "mM" or not all(isinstance(label, str | int | float) for label in labels):
        raise ValueError("A model file takes classes that are text or numbers. Fit on y.astype(str).")
    return labels


def _feature(predictor: Predictor, census: Census, place: int) -> SavedFeature:
    coding = predictor.coding
    conversion, edges = coding.conversions[place], list(map(_number, coding.bins.edges_of(place).tolist()))
    shared: Any = {
        "name": str(predictor.names[coding.positions[place]]),
        "rows": census.counts[place].tolist(),
    }
    if isinstance(conversion, Levels):
        return SavedLevels(
            **shared, levels=list(conversion.names), pooled=conversion.pooled, by_case=conversion.by_case
        )
    if isinstance(conversion, Grades):
        return SavedGrades(**shared, levels=list(conversion.names), edges=edges)
    low, high = census.ranges[place].tolist()
    known = None if math.isnan(low) else (_number(low), _number(high))
    return SavedNumber(**shared, edges=edges, range=known, origin=_origin(conversion) if conversion else None)


def _number(value: float) -> Number:
    return value if math.isfinite(value) else "inf" if value > 0 else "-inf"


def _origin(origin: Origin) -> SavedOrigin:
    start = origin.start
    if isinstance(start, int):
        return SavedOrigin(kind="integer", start=str(start), unit=None)
    kind: Any = "duration" if isinstance(start, pd.Timedelta) else "utc date" if start.tz else "date"
    return SavedOrigin(kind=kind, start=str(start.asm8.view(np.int64)), unit=start.unit)


def _round(
    features: list[SavedFeature], columns: np.ndarray, nodes: np.ndarray, values: np.ndarray
) -> SavedRound:
    if nodes[0]["sloped"]:
        feature = features[nodes[0]["feature"]]
        return SavedLookup(feature=feature.name, values=values[: len(feature.rows)].tolist())

    def below(index: int) -> SavedNode:
        node = nodes[index]
        if node["feature"] < 0:
            return SavedLeaf(rows=int(node["rows"]), value=values[node["slot"]].tolist())
        feature, cut, missing_left = features[node["feature"]], int(node["cut"]), bool(node["missing_left"])
        shared: Any = {"feature": feature.name, "left": below(2 * index + 1), "right": below(2 * index + 2)}
        if not isinstance(feature, SavedLevels):
            return SavedCut(**shared, last_left=cut, missing_left=missing_left)
        bins = range(len(feature.rows))
        if not columns["categorical"][node["feature"]]:  # the engine cuts two levels as it does numbers
            return SavedSubset(
                **shared, bins_left=[k for k in bins if k <= cut or (missing_left and k == bins[-1])]
            )
        bits = int.from_bytes(node["left_levels"].astype("<u8").tobytes(), "little")
        return SavedSubset(**shared, bins_left=[k for k in bins if bits >> k & 1])

    return below(0)
