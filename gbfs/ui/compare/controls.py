"""What to compare: the methods, the numbers of features and the judge."""

import re

import streamlit as st

from gbfs.figures.text import escape_markdown
from gbfs.studies.baselines.methods import GBFS, METHODS, Method, methods_for
from gbfs.studies.baselines.training import EPSILON
from gbfs.studies.compare import SLOW_SECONDS, forecast
from gbfs.studies.comparison import Plan, default_ks
from gbfs.studies.forecast import roughly
from gbfs.studies.judges import JUDGES, SVM_ROWS
from gbfs.ui.kept import kept
from gbfs.ui.workspace import Workspace

_AT_FIRST = ("L1 logistic", "Lasso", "L1 Cox", "Random forest")


def show_controls(workspace: Workspace) -> tuple[Plan, list[Method]] | None:
    """The plan and its methods, or None once it has said what is wrong."""
    recipe = workspace.recipe
    n_columns = len(recipe.candidates)
    ticks = st.container(gap="xsmall")
    cap = st.container()
    typed = st.text_input(
        "Numbers of features, k",
        help=f"Every method chooses exactly this many, out of {n_columns:,}.",
        **kept(workspace, "compare_ks", ", ".join(map(str, default_ks(n_columns)))),
    )
    own_size = st.checkbox(
        "Also at its own size",
        help="Each method also decides how many features to keep, from the training rows alone.",
        **kept(workspace, "compare_own_size", True),
    )
    judge = st.selectbox(
        "Score the features with",
        list(JUDGES),
        format_func=lambda name: JUDGES[name][0].upper() + JUDGES[name][1:],
        help="The model that is refitted on the chosen features and scored. Plain boosting is GBFS's, with "
        f"no prices. The SVM is the paper's neutral check, on at most {SVM_ROWS:,} rows. mRMR and HSIC Lasso "
        "have no model of their own, and keep plain boosting.",
        **kept(workspace, "compare_judge", next(iter(JUDGES)), JUDGES),
    )
    methods = [GBFS]
    with ticks:
        st.markdown("**Compare GBFS with**")
        for method in methods_for(recipe)[1:]:
            keeping = kept(workspace, f"compare_{method.name}", method.name in _AT_FIRST)
            if st.checkbox(method.name, help=method.about, **keeping):
                methods.append(method)
        if not recipe.bags.members:
            st.checkbox("Group Lasso", disabled=True, help="It needs bags, switched on.")
        for method in METHODS:
            if why := method.lack or method.applies(recipe) * method.refusal(recipe):
                st.checkbox(method.name, disabled=True, help=why)
    epsilon = EPSILON
    if any(method.name == "Capped L1" for method in methods):
        epsilon = cap.number_input(
            "Capped L1's ε",
            min_value=0.001,
            step=0.05,
            format="%g",
            help="A weight pays the penalty up to this size. Columns have a standard deviation of 1.",
            **kept(workspace, "compare_epsilon", EPSILON),
        )
    try:
        plan = Plan.of(recipe, _whole_numbers(typed), judge, epsilon=epsilon, own_size=own_size)
    except ValueError as error:
        st.error(escape_markdown(error))
        return None
    times = forecast(plan, methods_for(recipe))
    if slow := [f"{name}: {roughly(seconds)}" for name, seconds in times.items() if seconds > SLOW_SECONDS]:
        st.caption("  \n".join([":material/hourglass_top: **Slow on this table**", *slow]))
    return plan, methods


def _whole_numbers(text: str) -> list[int]:
    words = [word for word in re.split(r"[\s,;]+", text) if word]
    if not words or not all(word.isdecimal() and len(word) < 10 for word in words):
        raise ValueError("Give the numbers of features as whole numbers, such as 5, 10, 20.")
    return [int(word) for word in words]
