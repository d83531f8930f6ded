"""Work belongs to its table."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from gbfs.bags import BagSet, by_correlation, price
from gbfs.data import DEMOS, DataFile
from gbfs.data.demos import scored_by
from gbfs.model.parameters import Settings
from gbfs.studies.fit import fit
from gbfs.studies.pins import Pin
from gbfs.ui import workspace as workspaces
from gbfs.ui.bags.preview import change_bags, try_edit
from gbfs.ui.data.desk import adopt
from gbfs.ui.data.drops import drop_files
from gbfs.ui.result.side import finished_studies
from gbfs.ui.workspace import Workspace
from gbfs.validation.progress import Progress

MINE = BagSet({"mine": ("age", "dose")}, {"mine": 3}, only_bagged=True)


def table(name, columns):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(80, len(columns))), columns=columns)
    return DataFile(name, frame.assign(target=frame["age"] > 0).to_csv(index=False).encode())


CLINIC, SHIP = table("clinic.csv", ["age", "dose", "pulse"]), table("ship.csv", ["age", "fare", "deck"])


@pytest.fixture
def workspace():
    workspace = Workspace.landing()
    drop_files(workspace, [CLINIC])
    change_bags(workspace, MINE)
    return workspace


def pin(workspace):
    workspace.pinned.append(Pin.of(workspace.recipe, fit(workspace.recipe)))
    return list(workspace.pinned)


def test_the_landing_demo_has_its_bags_switched_off():
    workspace = Workspace.landing()
    assert len(workspace.bags.members) == 10
    assert not workspace.active_bags


def test_a_new_table_starts_afresh_and_the_old_one_is_found_as_it_was_left(workspace):
    workspace.settings, workspace.options["budget"] = Settings(mu=5, max_depth=2), 7.0
    pins, done = pin(workspace), workspace.jobs.run("study", 1, iter([1]))
    done.wait(30)
    drop_files(workspace, [SHIP])
    assert workspace.recipe.columns == ["age", "fare", "deck"]
    assert (workspace.bags, workspace.settings) == (BagSet(), Settings(mu="best"))
    assert (workspace.pinned, workspace.options, workspace.jobs.last("study")) == ([], {}, None)
    workspace.use(DEMOS["digits"].load())
    change_bags(workspace, BagSet({"corner": tuple(workspace.dataset.X.columns[:4])}))

    drop_files(workspace, [DataFile(CLINIC.name, CLINIC.content)])
    assert (workspace.active_bags, workspace.settings) == (MINE, Settings(mu=5, max_depth=2))
    assert (workspace.pinned, workspace.options, workspace.jobs.last("study")) == (pins, {"budget": 7}, done)
    workspace.work.undo_bags()
    assert not workspace.bags


def test_the_knobs_and_score_of_one_demo_do_not_follow_to_another():
    workspace = Workspace.landing()
    workspace.use(scored_by(DEMOS["square"].load(), "roc_auc", str(DEMOS["square"].load().positive)))
    workspace.settings = Settings(max_depth=1)
    workspace.open_demo(DEMOS["wine"].load())
    assert workspace.settings == Settings()
    workspace.open_demo(DEMOS["square"].load())
    assert (workspace.settings.max_depth, workspace.dataset.scoring) == (1, "roc_auc")


def test_a_column_that_is_put_back_has_its_bags_though_they_were_edited_meanwhile(workspace):
    adopt(workspace, workspace.source.with_role("dose", "ignored"))
    assert workspace.recipe.columns == ["age"]
    try_edit(workspace, lambda bags: price(bags, {"mine": 4}))
    adopt(workspace, workspace.source.with_role("dose", "feature"))
    assert workspace.active_bags == price(MINE, {"mine": 4})


@pytest.mark.parametrize("change", [{"scoring": "roc_auc"}, {"positive": "False"}])
def test_another_score_or_positive_class_keeps_the_pins_and_undo(workspace, change):
    pins = pin(workspace)
    adopt(workspace, workspace.source.choosing(**change))
    assert workspace.pinned == pins
    workspace.work.undo_bags()
    assert not workspace.bags


def test_pins_and_the_price_stay_with_their_target(workspace):
    workspace.settings = Settings(mu=5, lam=1)
    pins, source = pin(workspace), workspace.source
    adopt(workspace, source.choosing(target="pulse"))
    assert (workspace.pinned, workspace.settings) == ([], Settings(mu="best", lam=1))
    adopt(workspace, source)
    assert workspace.pinned == pins


def test_an_edit_or_its_undoing_leaves_the_bags_switched_off(workspace):
    workspace.bags_on = False
    try_edit(workspace, lambda bags: bags)
    try_edit(workspace, lambda bags: price(bags, {"mine": 4}))
    assert not workspace.bags_on
    workspace.work.undo_bags()
    assert (workspace.bags, workspace.bags_on) == (MINE, False)


def test_a_new_split_finds_the_learned_bags_again_from_its_own_training_rows():
    workspace = Workspace.landing()
    before = workspace.dataset
    after = replace(before, key="another split", train=before.valid, valid=before.train)
    old, new = (by_correlation(data.X.iloc[data.train], 4) for data in (before, after))
    assert set(old.members.values()) != set(new.members.values())
    change_bags(workspace, old)

    workspace.use(replace(before, key="another score", scoring="roc_auc"))
    assert workspace.active_bags == old
    workspace.use(after)
    assert set(workspace.active_bags.members.values()) == set(new.members.values())
    workspace.work.undo_bags()
    assert workspace.bags == old


def test_a_closed_table_starts_afresh_unless_the_closing_is_undone(workspace):
    workspace.close()
    assert workspace.source is None
    workspace.undo()
    assert workspace.active_bags == MINE
    workspace.close()
    drop_files(workspace, [CLINIC])
    assert not workspace.bags


def test_past_the_cap_on_memory_the_oldest_table_goes_and_its_work_returns_with_it(workspace, monkeypatch):
    monkeypatch.setattr(workspaces, "MOST_BYTES", 0)
    drop_files(workspace, [SHIP])
    drop_files(workspace, [table("third.csv", ["age", "x", "y"])])
    assert [work.name for work in workspace.tables if work.source] == ["ship.csv", "third.csv"]
    drop_files(workspace, [CLINIC])
    assert workspace.active_bags == MINE


def test_the_report_has_each_study_that_is_whole_for_the_key_that_was_last_asked(workspace):
    for slot, asked in (("path", 1), ("together", 2)):
        workspace.jobs.run(slot, 1, iter([Progress(1, 1, slot)])).wait(30)
        workspace.reported[slot] = asked
    assert finished_studies(workspace) == ["path"]
