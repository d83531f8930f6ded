"""A fit as tables: its features, the data reduced to them, and its predictions."""

import numpy as np
import pandas as pd

from gbfs.data.read.layout import unique_names
from gbfs.export.result import Result
from gbfs.model.discovery import WELL_SUPPORTED


def selected_features(result: Result) -> pd.DataFrame:
    """A row per feature, in order of admission. Its stand-ins are listed best first."""
    table = result.model.admissions_[
        ["feature", "bag", "iteration", "gain", "price", "partner", "free_rider"]
    ]
    table = table.rename(columns={"free_rider": "free rider"})
    table.insert(6, "pair's gain", table["gain"].where(table["partner"].notna()))
    table["gain"] = [entry.gain for entry in result.story.admissions]
    table["by"] = np.where(result.model.admissions_["by_slope"], "slope", "tree")
    if result.final:
        table[["direction", "contribution", "share of folds"]] = result.final.table[
            ["direction", "contribution", "share"]
        ]
    table["q"] = result.support.of(result.model.selected_)
    table["well supported"] = table["q"] <= WELL_SUPPORTED
    if len(bags := result.support.bags):
        table["bag's q"] = table["bag"].map(bags.set_index("bag")["q"]).astype(float)
    if found := result.verdict.stand_ins:
        for heading, column, picks in (
            ("stand-ins", "feature", found.features),
            ("bag's stand-ins", "bag", found.bags),
        ):
            names = {
                name: "; ".join(other.name for other in pick.others) or None for name, pick in picks.items()
            }
            table[heading] = [names.get(name) for name in table[column].tolist()]
    return table


def reduced_table(result: Result) -> pd.DataFrame:
    """The model's columns and the target. A date is the file's date, and not the number made of it."""
    dataset, selected = result.dataset, result.model.columns_
    features = dataset.X[selected]
    if result.source:
        kinds = result.source.table().profile["kind"]
        dates = [name for name in selected if kinds.get(name) in ("date", "time")]
        for name, cells in result.source.cells(dates, dataset).items():
            features[name] = cells.map(_clock, na_action="ignore") if cells.dtype.kind == "m" else cells
    return _by_row(
        result,
        pd.concat([features, dataset.task.columns(dataset.y)], axis="columns"),
        pd.DataFrame(),
        _parts(result),
    )


def _clock(time: pd.Timedelta) -> str:
    """As 18:00:00, which a spreadsheet reads as a time. A duration's hours go on past 24."""
    hours, rest = divmod(abs(time), pd.Timedelta(hours=1))
    minutes = f"{pd.Timestamp(0) + rest:%M:%S.%f}".rstrip("0").rstrip(".")
    return f"{'-' * (time < pd.Timedelta(0))}{hours:02}:{minutes}"


def predictions(result: Result) -> pd.DataFrame:
    """Of a final result, the held-out ones. Of a fit, every row's, of which the validation rows' are so."""
    dataset, final = result.dataset, result.final
    task, given, used_for = dataset.task, dataset.task.columns(dataset.y), _parts(result)
    if final is None:
        return _by_row(result, given, task.for_export(task.predict(result.model, result.recipe.X)), used_for)
    for fold, rows in enumerate(final.held_out.tested, 1):
        used_for[rows] = f"testing fold {fold}" if len(final.held_out.tested) > 1 else "testing"
    made = pd.concat(
        task.for_export(held.prediction).set_axis(held.rows)
        for held in (final.held_out, final.second)
        if held
    )
    table = _by_row(result, given, made.reindex(range(len(given))), used_for)
    return table.loc[np.sort(made.index)].astype(
        dict(zip(table.columns[-made.shape[1] :], made.dtypes, strict=True))
    )


def _parts(result: Result) -> np.ndarray:
    """What each row was used for."""
    dataset = result.dataset
    parts = np.full(len(dataset.y), "validation", object)
    parts[dataset.learnable if result.final else dataset.train] = "training"
    return parts


def _by_row(result: Result, given: pd.DataFrame, made: pd.DataFrame, used_for: np.ndarray) -> pd.DataFrame:
    """Each row's number, identifiers and part in the fit, before the user's columns and then ours."""
    dataset, source = result.dataset, result.source
    places = np.arange(len(dataset.y)) if dataset.rows is None else dataset.rows
    is_valid = np.isin(np.arange(len(places)), dataset.valid)
    if source and source.validation:  # its rows are counted on their own
        places = np.where(is_valid, places - len(source.table().frame), places)
    marks = pd.DataFrame({"row": places + 1, "used for": used_for})
    given = given.reset_index(drop=True)
    if source:
        given = pd.concat([source.cells(source.naming_columns(), dataset), given], axis="columns")
    # Where two names clash, the user's column keeps its own.
    ours = unique_names([*given.columns, *marks.columns, *made.columns])[0][given.shape[1] :]
    parts = [marks, given, made] if len(made) else [marks, given]
    return pd.concat(parts, axis="columns").set_axis([*ours[:2], *given.columns, *ours[2:]], axis="columns")
