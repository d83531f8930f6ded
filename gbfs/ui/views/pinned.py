"""Pinned runs: earlier fits beside the present one."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd
import streamlit as st

from gbfs.bags import BagSet
from gbfs.figures.by_tree import TreeAxis, runs_figure
from gbfs.figures.colors import ACCENT, MUTED, SHADE
from gbfs.model.metrics import METRICS
from gbfs.studies.fit import Recipe, iter_fit
from gbfs.studies.pins import MOST_PINS, Pin
from gbfs.ui.views.chips import card, chip, chip_row
from gbfs.ui.views.scene import Scene, heading
from gbfs.validation.progress import Progress, reporting
from gbfs.words import counted, quoted

_LETTERS = "ABCD"
_WITHOUT_BAGS = "pin_without_bags"


def show_pinned(scene: Scene) -> None:
    workspace, now = scene.workspace, Pin.of(scene.recipe, scene.model)
    pins = workspace.pinned[:MOST_PINS]
    is_full = len(pins) == MOST_PINS
    with st.container(horizontal=True, vertical_alignment="center"):
        st.button(
            "Pin this fit",
            icon=":material/keep:",
            type="primary",
            disabled=is_full or any(map(now.is_same, pins)),
            on_click=workspace.pinned.append,
            args=[now],
        )
        if scene.recipe.bags.members and st.button("Pin it without bags", disabled=is_full):
            st.session_state[_WITHOUT_BAGS] = scene.key
        advice = "Remove a pin to make room." if is_full else "Then turn a knob, and see here what changed."
        st.caption(advice, width="content")
    if st.session_state.get(_WITHOUT_BAGS) == scene.key:
        scene.compute(_WITHOUT_BAGS, None, lambda: _without_bags(scene.recipe), lambda pin: _keep(scene, pin))
    if pins:
        _show_curves(scene, dict(zip(_LETTERS, pins, strict=False)) | {"now": now})
    for letter, pin in zip(_LETTERS, pins, strict=False):
        with st.container(horizontal=True, wrap=False):
            st.html(_changes(letter, pin, now))
            st.button(f"Remove {letter}", type="tertiary", on_click=workspace.pinned.remove, args=[pin])


def _without_bags(recipe: Recipe) -> Iterator[Progress[Pin]]:
    recipe = replace(recipe, bags=BagSet()).with_settings(member_share=0.0)
    model = yield from reporting(iter_fit(recipe), Progress[Pin](0, 1))
    yield Progress(1, 1, Pin.of(recipe, model))


def _keep(scene: Scene, pin: Pin) -> None:
    del st.session_state[_WITHOUT_BAGS]
    if not any(map(pin.is_same, scene.workspace.pinned)):
        scene.workspace.pinned.append(pin)
    st.rerun()


def _show_curves(scene: Scene, runs: dict[str, Pin]) -> None:
    metric = scene.recipe.dataset.metric
    axis = TreeAxis(max(5, *(len(pin.loss) - 1 for pin in runs.values())))
    counts = {
        name: np.searchsorted(sorted(pin.trees), range(len(pin.loss)), "right").tolist()
        for name, pin in runs.items()
    }
    scores = {name: pin.score for name, pin in runs.items() if pin.is_scored_as(runs["now"])}
    panels = [
        ("loss", "Validation loss", {name: pin.loss for name, pin in runs.items()}, ".3f"),
        ("score", f"Validation {metric.label}", scores, metric.format),
        ("features", "Features", counts, "d"),
    ]
    for column, (key, title, curves, number) in zip(st.columns(3), panels, strict=True):
        numbers = pd.DataFrame({name: pd.Series(curve) for name, curve in curves.items()})
        with column, st.container(gap=None):
            heading(title)
            figure = runs_figure(curves, axis, scene.mark, number)
            scene.chart(figure, f"pinned_{key}", title, 240, numbers=numbers.reset_index(names="round"))


def _outcome(pin: Pin, name_score: bool) -> str:
    metric = METRICS[pin.scoring]
    score = metric.text(pin.score[-1])
    of_class = f" for {quoted(pin.positive)}" * (metric.follows_positive and bool(pin.positive))
    named = f"{metric.label}{of_class} {score}"
    return f"{counted(len(pin.features), 'feature')}, {named if name_score else score}"


def _changes(letter: str, pin: Pin, now: Pin) -> str:
    before, after = (_outcome(run, name_score=not pin.is_scored_as(now)) for run in (pin, now))
    if pin.is_same(now):
        return card(f"{letter}: {pin.name}.", f"{before}. This is the present fit.", SHADE, [])
    came, went, stayed = pin.changes_to(now)
    rows = [
        chip_row(f"{len(came):,} came", [chip(name, ACCENT) for name in came]),
        chip_row(f"{len(went):,} went", [chip(name, SHADE, filled=False) for name in went]),
        chip_row(f"{len(stayed):,} stayed", [chip(name, MUTED) for name in stayed]),
    ]
    return card(f"{letter}: {pin.name}.", f"{before}. Now, with {now.name}: {after}.", SHADE, rows)
