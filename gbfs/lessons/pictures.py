"""The pictures of a fit that several lessons show."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from gbfs.data import Dataset
from gbfs.figures.by_tree import TreeAxis
from gbfs.figures.colors import bag_colors
from gbfs.figures.learned import Sweep, surface_figure
from gbfs.figures.lessons import MARGIN, titled
from gbfs.figures.style import Figure
from gbfs.figures.timeline import timeline_figure
from gbfs.model.story import Story
from gbfs.studies.fit import Model, Recipe

_GRID = 41


def plane(
    title: str, dataset: Dataset, chance: Callable[[pd.DataFrame], np.ndarray], pair: Sequence[str] = ()
) -> Figure:
    """The chance of "yes" over `pair`, or the first two columns. The rest follow by least squares, like z."""
    pair = list(pair or dataset.X.columns[:2])
    X, y = (part.iloc[dataset.train].reset_index(drop=True) for part in (dataset.X, dataset.y))
    across, up = (
        Sweep(name, pd.Series(np.linspace(X[name].min(), X[name].max(), _GRID)), X[name]) for name in pair
    )
    grid = np.column_stack([part.ravel() for part in np.meshgrid(across.stops, up.stops)])
    rows = pd.DataFrame(grid @ np.linalg.lstsq(X[pair], X)[0], columns=X.columns)
    figure = surface_figure(across, up, chance(rows).reshape(_GRID, _GRID), y, dataset.positive)
    figure["data"][0] |= {"zmin": 0, "zmax": 1, "showscale": False}
    figure["layout"]["xaxis"] |= {"constrain": "domain", "constraintoward": "left"}
    figure["layout"]["yaxis"] |= {"constrain": "domain", "constraintoward": "top", "scaleanchor": "x"}
    return titled(figure, title, margin=MARGIN, dragmode=False)


def model_plane(recipe: Recipe, model: Any, pair: Sequence[str] = ()) -> Figure:
    title = "GBFS: shaded by the chance of yes"
    return plane(title, recipe.dataset, lambda rows: model.predict_proba(rows)[:, 1], pair)


def timeline(recipe: Recipe, model: Model) -> Figure:
    story = Story.of(model)
    title = (
        "Used by a tree (● |) or a slope (◢ ╱)" if story.slopes else "Admitted (●) and used again, by round"
    )
    figure = timeline_figure(
        story, TreeAxis.for_story(story, recipe.settings.n_estimators), bag_colors(recipe.bags)
    )
    if len(story.admissions) > 18:  # their names would run into each other
        figure["layout"]["yaxis"]["showticklabels"] = False
    return titled(figure, title, dragmode=False, margin=MARGIN | {"l": 24, "r": 80, "b": 32})
