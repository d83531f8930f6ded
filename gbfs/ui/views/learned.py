"""What the model has learned by the cursor's round."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from gbfs.figures.colors import color_of
from gbfs.figures.learned import (
    MOST_RESIDUALS,
    confusion_figure,
    effect_figure,
    residual_figure,
    surface_figure,
)
from gbfs.studies.learned import Learned, Sweep, confusion
from gbfs.ui.views.scene import Scene, choose, heading, page_of
from gbfs.validation.progress import Progress

_ACROSS, _CURVES = 4, 8


@dataclass(frozen=True, eq=False)
class _Pictures:
    surface: tuple[Sweep, Sweep, np.ndarray, pd.Series] | None
    validation: pd.DataFrame
    curves: list[tuple[Sweep, np.ndarray]]


def show_learned(scene: Scene) -> None:
    if not scene.admitted:
        heading("The model has no feature yet", f"It gives every row the same answer. {scene.way_on}")
        return
    # Chosen among all the fit's features, so that the choice holds still while the cursor moves.
    names = [entry.feature for entry in sorted(scene.story.admissions, key=lambda entry: -entry.total_gain)]
    label = pair = None
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if scene.recipe.dataset.task.has_classes:
            classes, positive = scene.model.classes_.tolist(), scene.recipe.dataset.positive
            label = choose(
                "Chance of", classes, "shown_class", positive if positive in classes else None, width=200
            )
        if len(names) > 1:
            across = choose("Across", names, "surface_across", width=240)
            pair = across, choose("Up", [name for name in names if name != across], "surface_up", width=240)
        curves = tuple(page_of(names, _CURVES, "effects_page", "Effects"))
    scene.compute(
        "learned",
        (scene.tree, label, pair, curves),
        lambda: _pictures(scene, label, pair, curves),
        lambda pictures: _show_pictures(scene, label, pictures),
    )


def _pictures(
    scene: Scene, label: Any, pair: tuple[str, str] | None, names: tuple[str, ...]
) -> Iterator[Progress[_Pictures]]:
    learned, total = Learned(scene.recipe, scene.model, scene.tree, label), len(names) + 2
    sweeps = {name: learned.sweep(name) for name in {*names, *(pair or ())}}
    curves, surface = [], None
    for name in names:
        curves.append((sweeps[name], learned.curve(sweeps[name])))
        yield Progress(len(curves), total)
    if pair:
        across, up = (sweeps[name] for name in pair)
        surface = across, up, learned.surface(across, up), learned.targets
    yield Progress(total - 1, total)
    yield Progress(total, total, _Pictures(surface, learned.validation(), curves))


def _show_pictures(scene: Scene, label: Any, pictures: _Pictures) -> None:
    target = scene.recipe.dataset.y.name
    outcome = label if isinstance(label, str) else f"{target} = {label}"
    what = f"Predicted {target}" if label is None else f"Chance of {outcome}"
    left, right = st.columns([3, 2], gap="large")
    if pictures.surface:
        with left:
            heading(what + scene.by_tree, "Averaged over the other features, with training rows on top.")
            scene.chart(surface_figure(*pictures.surface, label), "surface", what, 380)
    with right:
        _show_errors(scene, pictures.validation)
    with st.container() if pictures.surface else left:
        heading("Each feature's effect", f"{what} as one feature varies, averaged over training rows.")
        _show_effects(scene, pictures.curves, label is not None)


def _show_errors(scene: Scene, validation: pd.DataFrame) -> None:
    if not scene.recipe.dataset.task.has_classes:
        drawn = f"{MOST_RESIDUALS:,} of " * (len(validation) > MOST_RESIDUALS)
        heading("Residuals", f"On {drawn}the {len(validation):,} validation rows.")
        scene.chart(residual_figure(validation), "residuals", "Residuals", 380, numbers=validation)
        return
    counts = confusion(validation)
    heading("Confusion matrix", f"{np.trace(counts):,} of {len(validation):,} validation rows are right.")
    scene.chart(confusion_figure(counts), "confusion", "Confusion matrix", 380, numbers=counts.reset_index)


def _show_effects(scene: Scene, curves: list[tuple[Sweep, np.ndarray]], is_chance: bool) -> None:
    bag_of = {entry.feature: entry.bag for entry in scene.story.admissions}
    heights = np.concatenate([curve for _, curve in curves])
    limits = float(heights.min()), float(heights.max())
    columns = st.columns(min(_ACROSS, len(curves)))
    for place, (sweep, curve) in enumerate(curves):
        figure = effect_figure(sweep, curve, limits, color_of(bag_of[sweep.feature], scene.colors), is_chance)
        numbers = pd.DataFrame({"value": sweep.values, "effect": curve})
        with columns[place % _ACROSS]:
            height = 190 if len(curves) > 1 else 380
            scene.chart(figure, f"effect_{place + 1}", sweep.feature, height, numbers=numbers)
