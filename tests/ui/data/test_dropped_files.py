"""Dropped files are told apart by what they hold, and combine in any order."""

from itertools import permutations
from pathlib import Path

import pytest

from gbfs.bags import BagSet
from gbfs.data import DataFile, Reading
from gbfs.ui.data.desk import adopt, amend
from gbfs.ui.data.drops import drop_files, open_alone
from gbfs.ui.workspace import Workspace


def file(name, text):
    return DataFile(name, text.encode())


ROWS = "".join(f"r{k},{k % 7}.5,{k % 5},{k % 3},{k % 2}\n" for k in range(30))
TABLE = file("table.csv", f"id,a,b,c,target\n{ROWS}")
HELD_OUT = file("table_test.csv", f"id,a,b,c,target\n{ROWS}{ROWS}")
MATRIX = file(
    "matrix.csv",
    f"gene,{','.join(f's{k}' for k in range(12))}\n"
    + "".join(f"g{g},{','.join(f'{(k + 2) * (g + 3) % 13}.5' for k in range(12))}\n" for g in range(20)),
)
SAMPLES = file("p.csv", "sample,class\n" + "".join(f"s{k},{'ab'[k % 2]}\n" for k in range(12)))
BAGS = file("bags.json", '{"first": ["a", "b"], "c": ["c"]}')
BAG_TABLE = file("g.csv", "feature,group\na,first\nb,first\nc,c\n")
COSTS = file("costs.json", '{"a": 1, "b": 2, "c": 4}')
BAG_COSTS = file("prices.csv", "bag,cost\nfirst,10\nc,20\n")
MEMBERS = {"first": ("a", "b"), "c": ("c",)}


def dropped(*drops):
    workspace = Workspace.landing()
    for files in drops:
        drop_files(workspace, files if isinstance(files, tuple) else [files])
    return workspace


def in_every_order(*files):
    for order in permutations(files):
        for workspace in (dropped(*order), dropped(order)):
            assert (len(workspace.tables), workspace.waiting, workspace.desk.refusal) == (2, {}, None)
            yield workspace


@pytest.mark.parametrize("bags", [BAGS, BAG_TABLE])
def test_a_table_its_bags_and_their_costs_combine_in_any_order(bags):
    for workspace in in_every_order(TABLE, bags, COSTS, BAG_COSTS):
        got = workspace.active_bags
        assert (workspace.source.file, got.members, got.bag_costs) == (TABLE, MEMBERS, {"first": 10, "c": 20})
        assert got.feature_costs == {"a": 1, "b": 2, "c": 4}


def test_a_matrix_its_samples_and_gene_sets_combine_in_any_order():
    sets = file("sets.gmt", "one\tna\tg1\tg2\n"), file("g.csv", "gene,pathway\ng3,two\ng4,two\n")
    for workspace in in_every_order(MATRIX, SAMPLES, *sets):
        assert (workspace.source.file, workspace.source.samples) == (MATRIX, SAMPLES)
        assert workspace.active_bags.members == {"one": ("g1", "g2"), "two": ("g3", "g4")}


def test_a_test_file_validates_in_any_order_though_it_is_the_larger():
    for order in permutations([TABLE, HELD_OUT]):
        for workspace in (dropped(*order), dropped(order)):
            assert (workspace.source.file, workspace.source.validation) == (TABLE, HELD_OUT)


def test_more_columns_for_the_same_named_rows_are_joined_in_any_order_or_opened_alone():
    more = file("more.csv", "id,ward\n" + "".join(f"r{k},{'xyz'[k % 3]}\n" for k in range(30)))
    for workspace in in_every_order(TABLE, more):
        assert (workspace.source.file, workspace.source.samples) == (TABLE, more)
    workspace = dropped(TABLE, more)
    open_alone(workspace, workspace.step.added)
    assert [list(work.desk.draft.files.values()) for work in workspace.tables[1:]] == [[TABLE], [more]]


@pytest.mark.parametrize(
    "text",
    [
        "a,outcome\n" + "male,yes\nfemale,no\n" * 10,
        "kind,outcome\n" + "a,yes\nb,no\nc,yes\n" * 10,
        "protein,group\n" + "".join(f"{k}.25,{'xy'[k % 2]}\n" for k in range(20)),
    ],
)
def test_a_table_of_two_columns_is_not_taken_for_bags(text):
    workspace = dropped(TABLE, file("two.csv", text))
    assert (workspace.work.name, workspace.waiting, workspace.tables[1].bags) == ("two.csv", {}, BagSet())


def test_bags_that_match_nothing_wait_for_their_own_table():
    workspace = dropped((MATRIX, SAMPLES), BAGS)
    assert (workspace.bags, list(workspace.waiting)) == (BagSet(), [BAGS.name])
    drop_files(workspace, [TABLE])
    assert workspace.active_bags.members == MEMBERS


def test_gene_sets_that_match_one_column_by_chance_do_not_restrict_the_table():
    sets = file("sets.gmt", "\t".join(["set", "na", "g1", *(f"other{k}" for k in range(50))]))
    workspace = dropped((MATRIX, SAMPLES), sets)
    assert (len(workspace.recipe.columns), list(workspace.waiting)) == (20, [sets.name])


@pytest.mark.parametrize(
    "last", [COSTS, HELD_OUT, MATRIX, file("more.gmt", "x\tna\ta\n"), file(TABLE.name, f"id,a,b,c,y\n{ROWS}")]
)
def test_every_drop_can_be_undone_and_redone(last):
    def state():
        return [(work.desk.draft, work.dataset, work.bags, work.bags_on) for work in workspace.tables]

    workspace = dropped(TABLE, BAGS)
    before = state()
    drop_files(workspace, [last])
    after = state()
    workspace.undo()
    assert state() == before != after
    workspace.undo()
    assert state() == after


@pytest.mark.parametrize("bad", [file("bad.json", "{"), file("bad.csv", "a,b\n1,2\n3,4\n5,6,7\n8,9\n")])
def test_a_refused_file_is_named_and_changes_nothing(bad):
    workspace = dropped(TABLE, BAGS, bad)
    assert workspace.desk.refusal.startswith(bad.name)
    assert (workspace.source.file, workspace.bags.members, workspace.waiting) == (TABLE, MEMBERS, {})


def test_a_corrected_file_keeps_its_work_but_not_a_separator_that_no_longer_fits():
    workspace = dropped(file(TABLE.name, TABLE.content.decode().replace(",", ";")), BAGS)
    adopt(workspace, workspace.source.choosing(target="b", reading=Reading(separator=";")))
    drop_files(workspace, [TABLE])
    assert (workspace.source.file, workspace.dataset.y.name) == (TABLE, "b")
    assert (len(workspace.tables), workspace.bags.members) == (2, MEMBERS)


def test_another_table_under_an_old_name_inherits_nothing():
    workspace = dropped(TABLE, BAGS)
    adopt(workspace, workspace.source.choosing(reading=Reading(separator=",")))
    drop_files(workspace, [file(TABLE.name, f"name;a;x;y;label\n{ROWS.replace(',', ';')}")])
    assert (workspace.recipe.columns, workspace.bags) == (["a", "x", "y"], BagSet())
    assert workspace.tables[1].bags.members == MEMBERS


GENES = MATRIX.content.decode().replace(",", "\t").splitlines()
GCT = file(
    "m.gct", "\n".join(["#1.2", "20\t12", *(row.replace("\t", "\tDescription\t", 1) for row in GENES)])
)
CLS = file("m.cls", "12 2 1\n# well ill\n" + "0 1 " * 6)
OTUS = file("otus.txt", "\n".join(GENES).replace("gene", "#OTU ID").replace(".5", ""))
MAPPING = file(
    "map.txt", "#SampleID\tstate\tnote\n" + "".join(f"s{k}\t{k % 2}\t{'-' * 200}x\n" for k in range(12))
)


@pytest.mark.parametrize(("matrix", "samples", "target"), [(GCT, CLS, "class"), (OTUS, MAPPING, None)])
def test_a_matrix_and_its_classes_combine_in_any_order_also_beside_another_table(matrix, samples, target):
    after_another = dropped(TABLE, samples, matrix), dropped(TABLE, matrix, samples)
    for workspace in (*in_every_order(matrix, samples), *after_another):
        assert (workspace.desk.draft.file, workspace.desk.draft.samples) == (matrix, samples)
        assert (workspace.desk.draft.choices.target, workspace.desk.problem) == (target, None)


def test_other_classes_replace_the_first_but_two_at_once_are_refused():
    other = file("other.cls", "12 3 1\n# a b c\n" + "0 1 2 " * 4)
    workspace = dropped((GCT, CLS))
    adopt(workspace, workspace.source.choosing(positive="ill"))
    drop_files(workspace, [other])
    assert workspace.dataset.y.nunique() == 3
    assert "both describe the samples" in dropped((GCT, CLS, other)).desk.refusal


def test_a_saved_model_is_sent_to_the_result_page_and_changes_nothing():
    saved = Path(__file__).parents[2] / "model/version_1/clinic.json"
    workspace = dropped(TABLE, DataFile.from_path(saved))
    assert "is a saved model" in str(workspace.desk.refusal)
    assert (workspace.source.file, workspace.bags) == (TABLE, BagSet())


def test_an_edit_that_comes_before_the_last_one_is_drawn_keeps_it():
    workspace = dropped(TABLE)
    drawn = workspace.desk.draft
    amend(workspace, drawn, drawn.with_target("c"))
    amend(workspace, drawn, drawn.choosing(reading=Reading(missing=("4",))))
    choices = workspace.source.choices
    assert (choices.target, choices.reading.missing) == ("c", ("4",))
    amend(workspace, drawn, drawn)
    assert workspace.source.choices == drawn.choices
