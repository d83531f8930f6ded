"""What the browser keeps is enough to go on with, once the server has lost the rest."""

import pytest

from gbfs.bags import BagSet
from gbfs.data import DEMOS, DataFile
from gbfs.model.parameters import Settings
from gbfs.ui.data.browser import warn_of_large_work
from gbfs.ui.data.desk import adopt
from gbfs.ui.data.drops import cancel_opening, drop_files
from gbfs.ui.server.copies import Copies
from gbfs.ui.workspace import Workspace

ROWS = "".join(f"Patient {k},{k % 7}.125,{k % 5},{k % 2}\n" for k in range(40))
TABLE, HELD_OUT = (
    DataFile(name, f"id,a,b,y\n{ROWS * n}".encode()) for name, n in (("t.csv", 1), ("test.csv", 2))
)
BAGS = BagSet({"mine": ("a", "b")}, {"mine": 2})


def worked_on(*files):
    workspace = Workspace.landing()
    drop_files(workspace, files)
    adopt(workspace, workspace.desk.draft.choosing(target="y"))
    workspace.work.change_bags(BAGS, turn_on=True)
    workspace.settings, workspace.options["budget"] = Settings(mu=3), 4.0
    return workspace


def test_a_lost_file_is_named_and_brings_the_work_back_but_is_not_itself_kept():
    before = worked_on(TABLE)
    browser = before.for_browser()
    assert not any(cell in text for text in browser.copies.values() for cell in ("Patient", ".125"))
    after = Workspace.recovered(browser)
    assert after.lost.files == ["t.csv"]
    assert after.for_browser().in_use is None
    drop_files(after, [DataFile("renamed.csv", TABLE.content)])
    assert (after.lost, after.recipe.key, after.options) == (None, before.recipe.key, {"budget": 4})


@pytest.mark.parametrize("files", [(TABLE, HELD_OUT), (HELD_OUT, TABLE)])
def test_several_lost_files_may_come_in_any_order(files):
    before = worked_on(TABLE, HELD_OUT)
    after = Workspace.recovered(before.for_browser())
    for file in files:
        drop_files(after, [file])
    assert (after.recipe.key, len(after.tables)) == (before.recipe.key, 2)


def test_kept_work_that_waits_for_a_file_can_be_given_up():
    after = Workspace.recovered(worked_on(TABLE, HELD_OUT).for_browser())
    drop_files(after, [TABLE])
    cancel_opening(after)
    assert (after.work.name, after.bags, after.opening) == ("t.csv", BagSet(), None)


def test_demos_come_back_at_once_with_the_one_in_use():
    before = Workspace.landing()
    for name, mu in (("sensors", 7), ("wine", 8), ("square", 9), ("wine", 10)):
        before.open_demo(DEMOS[name].load())
        before.settings = Settings(mu=mu)
    browser = before.for_browser()
    browser.copies = dict(sorted(browser.copies.items(), reverse=True))
    after = Workspace.recovered(browser)
    assert (after.lost, after.recipe.key) == (None, before.recipe.key)
    assert {work.settings.mu for work in after.tables} == {7, 9, 10}


def test_a_copy_that_cannot_be_read_is_passed_over():
    workspace = Workspace.recovered(Copies({TABLE.fingerprint: "{", "demo:Wine": "[]"}))
    drop_files(workspace, [TABLE])
    assert (workspace.work.name, workspace.desk.refusal) == ("t.csv", None)


def test_a_closed_table_is_erased_and_nothing_is_sent_to_a_browser_that_keeps_nothing():
    workspace = worked_on(TABLE)
    workspace.close()
    assert workspace.for_browser().copies[TABLE.fingerprint] is None
    workspace.undo()
    assert workspace.for_browser().copies[TABLE.fingerprint]
    workspace.keep_copies(False)
    assert workspace.for_browser().copies == {}


def test_a_duplicate_changes_apart_from_the_original():
    original = worked_on(TABLE)
    key, duplicate = original.recipe.key, original.copy()
    assert duplicate.recipe.key == key
    duplicate.options["budget"] = 9.0
    adopt(duplicate, duplicate.source.choosing(target="b"))
    duplicate.open_demo(DEMOS["wine"].load())
    assert (original.recipe.key, original.options, original.work.is_ready) == (key, {"budget": 4}, True)


def test_work_that_is_too_large_for_the_browser_is_named(monkeypatch):
    warnings = []
    monkeypatch.setattr("streamlit.warning", lambda text, icon: warnings.append(text.replace("\\", "")))
    workspace = worked_on(TABLE)
    warn_of_large_work(workspace)
    assert warnings == []
    workspace.work.change_bags(BagSet({"all genes": tuple(f"ENSG{k:011}" for k in range(120_000))}))
    warn_of_large_work(workspace)
    assert workspace.for_browser().copies[TABLE.fingerprint] is None
    assert '"t.csv" is over 2 MB' in warnings.pop()
    workspace.keep_copies(False)
    warn_of_large_work(workspace)
    assert warnings == []
