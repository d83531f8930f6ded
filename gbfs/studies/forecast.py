"""About how long work will take, before it starts and while it runs."""

from math import inf

from gbfs.model.problem import MANY_ROWS, N_FOLDS
from gbfs.studies.fit import Recipe
from gbfs.words import counted

_SEARCH_FITS = 6  # the search for `max_features` is about as much work as this many fits
CHOICE_FITS = 15  # and the choice of μ, with five folds
_RELATED = 2  # times as long, for the hurdles of groups or time
_WORKING = 16  # features that trees are usually grown on
UNDER_WAY = 0.2  # of the work; from here on, only its pace counts


def fit_seconds(recipe: Recipe, most_rows: float = inf, most_columns: float = inf) -> float:
    """Of one fit on a fold's training rows, at a known price, if it does not end early."""
    dataset, settings = recipe.dataset, recipe.settings
    rows, columns = min(len(dataset.train), most_rows), min(len(recipe.columns), most_columns)
    n_classes = dataset.task.n_classes(dataset.y)
    sample = dataset.X.iloc[:, :: 1 + dataset.X.shape[1] // 30].iloc[:: 1 + len(dataset.y) // 100]
    nonzero = 1 - (sample.astype(object).fillna(1) == 0).to_numpy().mean()
    growing = rows * (0.2e-6 + 1e-7 * min(columns, _WORKING)) * max(1, n_classes / 3)
    scouting = columns * (1.2e-8 * rows * nonzero + 1.2e-6) * (n_classes if n_classes > 2 else 1)
    seconds = 0.005 + (growing + scouting) * settings.n_estimators / 200
    seconds *= 1 if dataset.groups is None and dataset.times is None else _RELATED
    return seconds * (_SEARCH_FITS if settings.is_counted else 1)


def choice_seconds(recipe: Recipe) -> float:
    """What a fit takes on top of that to choose its price, if it does."""
    share = 1 / N_FOLDS if len(recipe.dataset.train) >= MANY_ROWS else 1
    return CHOICE_FITS * share * fit_seconds(recipe) if recipe.chooses_price else 0.0


def seconds_left(forecast: float, spent: float, share_done: float) -> float:
    """The further the work has got, the more its own pace counts, and the less the forecast."""
    paced = min(1.0, share_done / UNDER_WAY)
    return (1 - share_done) * ((1 - paced) * forecast + spent / max(share_done, UNDER_WAY))


def roughly(seconds: float) -> str:
    if seconds < 7.5:
        return "a few seconds"
    if seconds < 55:
        return f"about {round(seconds, -1):.0f} seconds"
    minutes = round(seconds / 60)
    return f"about {counted(minutes, 'minute') if minutes < 90 else counted(round(minutes / 60), 'hour')}"
