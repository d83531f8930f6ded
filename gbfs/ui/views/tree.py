"""The tree at the cursor, and the objective's three terms."""

from typing import Any

import streamlit as st

from gbfs.figures.by_tree import term_figure
from gbfs.figures.tree import LEVELS, hidden_branches, tree_figure
from gbfs.ui.views.scene import Scene, choose, heading


def show_tree(scene: Scene) -> None:
    story = scene.story
    tree = scene.tree if scene.cursor is not None else story.last_paid or min(1, story.trees)
    if tree:
        heading(
            story.captions[tree],
            "A split with a heavy border paid a price. Rows for which a rule holds go left. "
            f"A leaf shows what it adds to {_what_leaves_add(scene)}.",
        )
        _show_nodes(scene, tree)
    else:
        heading("No tree yet", f"{story.captions[0]} {scene.way_on}")
    if story.trees:
        _show_objective(scene, tree)


def _what_leaves_add(scene: Scene) -> str:
    if not scene.recipe.dataset.task.has_classes:
        return "the prediction"
    if len(scene.model.classes_) > 2:
        return "the score of the class that it favours"
    return f"the log odds of {_positive(scene)}"


def _positive(scene: Scene) -> Any:
    positive = scene.recipe.dataset.positive
    return scene.model.classes_[1] if positive is None else positive


def _show_nodes(scene: Scene, tree: int) -> None:
    """A deep tree is shown a few levels at a time."""
    nodes, classes = scene.model.nodes_, list(getattr(scene.model, "classes_", ()))
    nodes = nodes[nodes["iteration"] == tree]
    if len(classes) == 2 and _positive(scene) == classes[0]:
        nodes = nodes.assign(value=-nodes["value"])
    root, key = 0, f"branch_of_tree_{tree}"
    if branches := hidden_branches(nodes):
        names = {0: "The top of the tree"} | branches
        root = choose(
            "Branch", list(names), key, format_func=names.get, label_visibility="collapsed", width=420
        )
    figure = tree_figure(nodes, scene.colors, classes, root)
    with st.container(key="bushy_tree" if len(figure["layout"]["annotations"]) > 2**LEVELS else "small_tree"):
        clicked = scene.chart(figure, "tree", f"Tree {tree}", selectable=True, numbers=nodes)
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
        f"The objective at tree {tree}",
        "In nats, on the training rows. A tree must lower the loss by more than it adds to the rest. "
        f"Its prices count at the step size, α = {scene.recipe.settings.learning_rate:g}.",
    )
    panels = {
        "objective": "J",
        "loss": "= loss",
        "lam_term": "+ λ term, for trees",
        "mu_term": "+ μ term, for features",
    }
    for column, (term, label) in zip(st.columns(len(panels)), panels.items(), strict=True):
        name = label.lstrip("=+ ")
        figure = term_figure(name, terms[term], scene.axis, tree, in_steps=term == "mu_term")
        with column, st.container(gap=None):
            st.markdown(f"\u2060{label}: **{terms[term][tree]:z,.1f}**")
            scene.chart(figure, term, name, 200, numbers=terms)
