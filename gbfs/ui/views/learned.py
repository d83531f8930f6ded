"""What the model has learned by the cursor's round: its prediction over two features, or along its one."""

from collections.abc import Iterator
from typing import Any

import streamlit as st

from gbfs.figures.learned import effect_figure, surface_figure
from gbfs.figures.style import Figure
from gbfs.studies.learned import Learned
from gbfs.ui.views.scene import Scene, choose, heading
from gbfs.validation.progress import Progress


def show_learned(scene: Scene) -> None:
    if not scene.admitted:
        heading("The model has no feature yet", f"It gives every row the same answer. {scene.way_on}")
        return
    # Chosen among all the fit's features, so that the choice holds still while the cursor moves.
    names = [entry.feature for entry in sorted(scene.story.admissions, key=lambda entry: -entry.total_gain)]
    dataset, label = scene.recipe.dataset, None
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if dataset.task.has_classes:
            classes, positive = scene.model.classes_.tolist(), dataset.positive
            label = choose(
                "Chance of", classes, "shown_class", positive if positive in classes else None, width=200
            )
        if len(names) > 1:
            across = choose("Across", names, "surface_across", width=240)
            names = [
                across,
                choose("Up", [name for name in names if name != across], "surface_up", width=240),
            ]
    outcome = label if isinstance(label, str) else f"{dataset.y.name} = {label}"
    what = (
        f"Prediction of {dataset.task.outcome(dataset.y.name)}" if label is None else f"Chance of {outcome}"
    )

    def show(figure: Figure) -> None:
        about = "Averaged over the other features, with training rows on top." * (len(names) > 1)
        heading(what + scene.by_tree, about)
        scene.chart(figure, "surface", what, 420)

    scene.compute("learned", (scene.tree, label, *names), lambda: _picture(scene, label, names), show)


def _picture(scene: Scene, label: Any, names: list[str]) -> Iterator[Progress[Figure]]:
    learned = Learned(scene.recipe, scene.model, scene.tree, label)
    across, *up = map(learned.sweep, names)
    yield Progress(0, 1)
    if up:
        yield Progress(
            1, 1, surface_figure(across, up[0], learned.surface(across, up[0]), learned.targets, label)
        )
    else:
        yield Progress(1, 1, effect_figure(across, learned.curve(across), label is not None))
