"""The tree or the slope at the cursor, and the objective's three terms."""

from typing import Any

import pandas as pd
import streamlit as st

from gbfs.figures.by_tree import term_figure
from gbfs.figures.colors import color_of
from gbfs.figures.learned import slope_figure
from gbfs.figures.tree import LEVELS, hidden_branches, tree_figure
from gbfs.studies.learned import Learned
from gbfs.ui.views.scene import Scene, choose, heading
from gbfs.words import NATS


def show_tree(scene: Scene) -> None:
    story = scene.story
    tree = scene.tree if scene.cursor is not None else story.last_paid or min(1, story.trees)
    if tree in story.slopes:
        _show_slope(scene, tree)
    elif tree in story.levels:
        heading(
            story.captions[tree],
            "A feature that goes with a covariate takes over some of its effect. This round gives that back, "
            "level by level, so that no other column gets in by doing so.",
        )
    elif tree:
        heading(
            story.captions[tree],
            "A split with a heavy border paid a price. Rows for which a rule holds go left. "
            f"A leaf shows what it adds to {_what_leaves_add(scene)}.{_toll(scene)}",
        )
        _show_nodes(scene, tree)
    else:
        heading("No round yet", f"{story.captions[0]} {scene.way_on}")
    if story.trees:
        _show_objective(scene, tree)


def _what_leaves_add(scene: Scene) -> str:
    if not scene.recipe.dataset.task.has_classes:
        return "the prediction"
    if len(scene.model.classes_) > 2:
        return "the score of the class that it favours"
    return f"the log odds of {_positive(scene)}"


def _toll(scene: Scene) -> str:
    least = scene.model.min_split_gain_
    return (
        f" Gains are less the {least:g} that every split must gain, so a root's may be negative."
        if least
        else ""
    )


def _positive(scene: Scene) -> Any:
    positive = scene.recipe.dataset.positive
    return scene.model.classes_[1] if positive is None else positive


def _nodes_of(scene: Scene, tree: int) -> tuple[pd.DataFrame, list[Any], int]:
    """Also the classes, and the sign that has turned the values toward the positive one."""
    nodes, classes = scene.model.nodes_, list(getattr(scene.model, "classes_", ()))
    nodes = nodes[nodes["iteration"] == tree]
    sign = -1 if len(classes) == 2 and _positive(scene) == classes[0] else 1
    return nodes.assign(value=sign * nodes["value"]), classes, sign


def _show_slope(scene: Scene, tree: int) -> None:
    nodes, classes, sign = _nodes_of(scene, tree)
    (slope,) = nodes.to_dict("records")
    what = f"the score of {classes[slope['output']]}" if "output" in slope else _what_leaves_add(scene)
    size = format(float(f"{abs(slope['value']):.2g}"), ",g")
    change = f"{'lowers' if slope['value'] < 0 else 'raises'} {what} by {size}"
    heading(
        scene.story.captions[tree],
        f"A slope is one feature's straight-line effect on all rows. This one {change} for each standard "
        f"deviation of {slope['feature']}. It levels off at outlying values.",
    )
    learned = Learned(scene.recipe, scene.model, tree)
    sweep = learned.sweep(slope["feature"])
    color = color_of(None if pd.isna(slope["bag"]) else slope["bag"], scene.colors)
    with st.columns([3, 2])[0]:
        scene.chart(
            slope_figure(sweep, sign * learned.slope(sweep), color, classes), "slope", f"Round {tree}", 280
        )


def _show_nodes(scene: Scene, tree: int) -> None:
    """A deep tree is shown a few levels at a time."""
    nodes, classes, _ = _nodes_of(scene, tree)
    root, key = 0, f"branch_of_tree_{tree}"
    if branches := hidden_branches(nodes):
        names = {0: "The top of the tree"} | branches
        root = choose(
            "Branch", list(names), key, format_func=names.get, label_visibility="collapsed", width=420
        )
    figure = tree_figure(nodes, scene.colors, classes, root)
    with st.container(key="bushy_tree" if len(figure["layout"]["annotations"]) > 2**LEVELS else "small_tree"):
        clicked = scene.chart(figure, "tree", f"Round {tree}", selectable=True, numbers=nodes)
    for point in clicked:
        if point.customdata is not None:
            scene.workspace.options[key] = point.customdata
            st.rerun(scope="fragment")


def _show_objective(scene: Scene, tree: int) -> None:
    history = scene.story.history
    terms = history[["iteration", "objective", "lam_term", "mu_term"]].assign(
        loss=history["objective"] - history["lam_term"] - history["mu_term"]
    )
    heading(
        f"The objective at round {tree}",
        f"{NATS} These are on the training rows. "
        "A round must lower the loss by more than it adds to the rest. "
        f"Its prices count at the step size, α = {scene.recipe.settings.learning_rate:g}.",
    )
    panels = {
        "objective": "J",
        "loss": "= loss",
        "lam_term": "+ λ term, for rounds",
        "mu_term": "+ μ term, for features",
    }
    for column, (term, label) in zip(st.columns(len(panels)), panels.items(), strict=True):
        name = label.lstrip("=+ ")
        figure = term_figure(name, terms[term], scene.axis, tree, in_steps=term == "mu_term")
        with column, st.container(gap=None):
            st.markdown(f"\u2060{label}: **{terms[term][tree]:z,.1f}**")
            scene.chart(figure, term, name, 200, numbers=terms)
