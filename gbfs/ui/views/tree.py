"""The tree at the cursor, and the objective's three terms."""

import streamlit as st

from gbfs.ui.figures.by_tree import by_tree_figure, tree_line
from gbfs.ui.figures.tree import tree_figure
from gbfs.ui.views.scene import Scene, heading

_OPENED = "opened_node"


def show_tree(scene: Scene) -> None:
    story = scene.story
    tree = scene.tree if scene.cursor is not None else story.last_paid or min(1, story.trees)
    if tree:
        heading(
            story.captions[tree],
            "A split with a heavy border paid for its feature. Rows for which a rule holds go left. "
            f"A leaf shows what it adds to {_what_leaves_add(scene)}.",
        )
        _show_nodes(scene, tree)
    else:
        heading("No tree yet", story.captions[0])
    _show_objective(scene, tree)


def _what_leaves_add(scene: Scene) -> str:
    if scene.recipe.dataset.task == "regression":
        return "the prediction"
    classes = scene.model.classes_
    return f"the log odds of {classes[1]}" if len(classes) == 2 else "the score of the class that it favours"


def _show_nodes(scene: Scene, tree: int) -> None:
    """A deep tree is shown a few levels at a time."""
    place, root = st.session_state.get(_OPENED, (None, 0))
    root = root if place == (scene.key, tree) else 0
    nodes = scene.model.nodes_
    nodes = nodes[nodes["iteration"] == tree]
    figure = tree_figure(nodes, scene.colors, getattr(scene.model, "classes_", ()), root)
    for point in scene.chart(figure, "tree", f"Tree {tree}", selectable=True, numbers=nodes):
        if point.customdata is not None:
            st.session_state[_OPENED] = (scene.key, tree), point.customdata
            st.rerun(scope="fragment")
    if root:
        st.button(
            "Back to the root", icon=":material/arrow_upward:", on_click=st.session_state.pop, args=[_OPENED]
        )


def _show_objective(scene: Scene, tree: int) -> None:
    history = scene.story.history
    terms = history[["iteration", "objective", "lam_term", "mu_term"]].assign(
        loss=history["objective"] - history["lam_term"] - history["mu_term"]
    )
    heading(
        f"The objective at tree {tree}",
        "In nats, on the training rows. A tree must lower the loss by more than it adds to the rest.",
    )
    panels = {
        "objective": "J",
        "loss": "= loss",
        "lam_term": "+ λ term, for trees",
        "mu_term": "+ μ term, for features",
    }
    for column, (term, label) in zip(st.columns(len(panels)), panels.items(), strict=True):
        name = label.lstrip("=+ ")
        line = tree_line(name, terms[term], ",.1f", shape="hv" if term == "mu_term" else "linear")
        figure = by_tree_figure([line], scene.axis, "", tree, label_room=0)
        with column, st.container(gap=None):
            st.markdown(f"\u2060{label}: **{terms[term][tree]:z,.1f}**")
            scene.chart(figure, term, name, 200, numbers=terms)
