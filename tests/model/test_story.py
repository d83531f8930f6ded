import pytest

from gbfs.data import DEMOS
from gbfs.model.story import Story
from gbfs.studies.fit import Recipe, fit, iter_fit
from gbfs.words import nats


def test_the_story_has_every_admission_and_every_use(sensors):
    model = fit(sensors)
    story, nodes = Story.of(model), model.nodes_
    assert [entry.feature for entry in story.admissions] == model.selected_
    for entry in story.admissions:
        assert entry.used_in == tuple(nodes.loc[nodes["feature"] == entry.feature, "iteration"].unique())
        assert story.captions[entry.tree].startswith(
            f"Round {entry.tree}, a {'slope' if entry.by_slope else 'tree'}, admits"
        )
    latest = story.admissions[-1]
    assert f"{latest.feature}: it gains {nats(latest.gain)}" in story.captions[latest.tree]


def test_a_running_fit_has_a_story_and_no_ending(sensors):
    steps = iter_fit(sensors)
    model = next(model for model in steps if hasattr(model, "history_") and len(model.history_) > 3)
    story = Story.of(model, running=True)
    assert (story.trees, story.stop_reason, len(story.captions)) == (3, None, 4)


def test_a_pair_is_told_as_admitted_together_and_its_gain_counted_once():
    story = Story.of(fit(Recipe(DEMOS["xor"].load())))
    first = story.admissions[0]
    assert f"{first.feature} and {first.partner} together" in story.captions[first.tree]
    assert first.gain + story.admissions[1].gain == pytest.approx(first.pair_gain)
    assert (
        f"they gain {nats(first.pair_gain)} for a price of {nats(2 * story.mu)}" in story.captions[first.tree]
    )


def test_a_bag_is_named_when_it_is_paid_for(bagged_sensors):
    story = Story.of(fit(bagged_sensors))
    latest = [entry for entry in story.admissions if entry.price][-1]
    assert f"{latest.feature} (opening bag {latest.bag})" in story.captions[latest.tree]


def test_the_refused_tree_has_the_last_word(sensors):
    story = Story.of(fit(sensors.with_settings(lam=50)))
    net = f"would gain {nats(story.refused.net_gain)}, no more than a round's price of λ = 50"
    assert story.captions[-1] == f"Round {story.trees + 1} {net}, so the fit ends."
    assert "finds nothing" in Story.of(fit(sensors.with_settings(mu=1e4))).captions[1]


def test_all_of_the_best_k_are_in_the_story_even_when_unused(sensors):
    story = Story.of(fit(sensors.with_settings(max_features=20, n_estimators=2)))
    assert len(story.admissions) == 20
    assert story.admissions[-1].used_in == ()
