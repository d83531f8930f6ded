"""Why not this feature? A sentence and a small chart, for any column."""

import streamlit as st

from gbfs.figures.text import escape_markdown
from gbfs.studies.why_not import WhyNot, iter_why_not
from gbfs.ui.views.scene import Scene, choose, heading
from gbfs.words import nats


def show_why_not(scene: Scene) -> None:
    dataset = scene.recipe.dataset
    with st.container(horizontal=True, vertical_alignment="center"):
        st.subheader("Why not", anchor=False, width="content")
        columns = list(dict.fromkeys([*dataset.X.columns.tolist(), *dataset.ignored]))
        first = _worth_asking_about(scene)
        feature = choose(
            "Why not this feature?", columns, "why_not", first, label_visibility="collapsed", width=320
        )
    scene.compute(
        "why_not_answer",
        (feature, scene.stand_ins is None),
        lambda: iter_why_not(scene.recipe, scene.model, feature, scene.stand_ins),
        lambda answer: _show_answer(scene, feature, answer),
    )


def _worth_asking_about(scene: Scene) -> str:
    selected = set(scene.model.selected_)
    near_misses = scene.stand_ins.other_features if scene.stand_ins else []
    names = (*scene.recipe.dataset.truth, *near_misses, *scene.recipe.candidates)
    return next((name for name in names if name not in selected), names[0])


def _show_answer(scene: Scene, feature: str, answer: WhyNot) -> None:
    words, picture = st.columns([2, 3], gap="medium")
    with words:
        heading(answer.headline)
        st.markdown(escape_markdown(answer.reason))
        if truth := scene.recipe.dataset.truth:
            st.markdown(
                f"It is {'one' if feature in truth else 'not one'} of this generated table's true features."
            )
        if (offers := answer.table).empty:
            return
        if scene.mark:
            now = offers.iloc[scene.mark - 1]
            kind = "slope" if now["by_slope"] else "cut"
            terms = f"its {kind} gains {nats(now['gain'])}, and its price is {nats(now['price'])}"
            st.markdown(f"At round {scene.mark} {terms}: {now['fate']}.")
        for note in answer.notes:
            st.caption(note)
    with picture:
        figure = answer.figure(scene.axis, scene.mark)
        scene.chart(figure, "gain_against_price", f"{feature}: gain against price", 300, numbers=offers)
