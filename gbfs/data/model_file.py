"""A model together with how its table was read."""

import copy
import re
from dataclasses import replace
from os import PathLike
from pathlib import Path

import pandas as pd

from gbfs.data.dataset import Dataset
from gbfs.data.events import labels_of
from gbfs.data.intake import Intake
from gbfs.data.source import Source
from gbfs.model.by_task import Model
from gbfs.model.loading import restore
from gbfs.model.saved_format import MAX_BYTES, SavedCounts, SavedDate, SavedTable, decode, encode

_PART = re.compile(r"(?s)(.*) \((month|weekday|hour)\)(?: \(\d+\))?")


def load_model(path: str | PathLike[str]) -> Model:
    """Open what `model.save`, `gbfs select --save-model` or the Result page wrote. It runs no code."""
    try:
        with Path(path).open("rb") as file:
            content = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise ValueError(f'Cannot open "{path}": {error.strerror}.') from error
    return model_from(content, Path(path).name)


def model_from(content: bytes, name: str = "The model") -> Model:
    try:
        saved = decode(content)
        model = restore(saved)
    except ValueError as error:
        raise ValueError(f"{name}: {error}") from None
    if saved.table:
        model._preparation = Intake(model._predictor, saved.table)
    return model


def model_bytes(model: Model) -> bytes:
    return encode(model._saved())


def intake_of(model: Model) -> Intake:
    own = model._preparation
    return own if isinstance(own, Intake) else Intake(model._predictor, None)


def for_new_rows(model: Model, dataset: Dataset, source: Source | None = None) -> Model:
    """A copy of a model of this data set, which takes rows as the source's file has them."""
    model = copy.copy(model)
    predictor, census = model._predictor, model._census
    own = dataset.X[predictor.names[predictor.coding.positions]].iloc[dataset.learnable]
    ranges = replace(predictor.coding, positions=predictor.coding.positions.argsort()).encode(own, 1).ranges()
    model._adopted = predictor, census._replace(ranges=ranges)
    model._target_names = None if dataset.y.name is None else str(dataset.y.name), dataset.event
    model._preparation = intake_for(model, dataset, source) if source else None
    return model


def intake_for(model: Model, dataset: Dataset, source: Source | None) -> Intake:
    return Intake(model._predictor, _as_read(source, dataset, model.columns_) if source else None)


def _as_read(source: Source, dataset: Dataset, features: list[str]) -> SavedTable:
    table, choices, scaling = source.table(), source.choices, dataset.scaling
    reading = table.reading
    statuses = labels_of(table.frame[dataset.event]).unique().tolist() if dataset.event else []
    is_unnamed = reading.header_row == 0 and not (table.turned or source.samples)
    return SavedTable(
        bytes=len(source.file.content),
        sha256=source.file.fingerprint,
        sheet=choices.reading.sheet,
        separator=reading.separator,
        header_row=reading.header_row,
        decimal=reading.decimal,  # type: ignore[arg-type]
        day_first=table.day_first,
        missing=list(dict.fromkeys([*choices.reading.missing, *choices.samples_reading.missing])),
        unnamed=table.frame.columns.tolist() if is_unnamed else [],
        identifiers=source.naming_columns(),
        dates={name: date for name in features if (date := _date_of(name, table.frame))},
        counts=SavedCounts(depth=scaling.depth, columns=list(scaling.columns)) if scaling else None,
        event_values=list(dataset.event_values),
        censored_values=sorted(set(statuses) - set(dataset.event_values)),
        weights=dataset.weighted_by,
        related_rows=dataset.groups is not None or dataset.times is not None,
    )


def _date_of(feature: str, frame: pd.DataFrame) -> SavedDate | None:
    if feature in frame:
        part = {"M": "year", "m": "hours"}.get(frame[feature].dtype.kind)
        return part and SavedDate(column=feature, part=part)  # type: ignore[arg-type,return-value]
    found = _PART.fullmatch(feature)
    return found and SavedDate(column=found[1], part=found[2])  # type: ignore[arg-type]
