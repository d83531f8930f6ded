import json
import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gbfs.bags import BagSet, add, assign, describe, homes, merge, price, remove, rename

BAGS = BagSet(
    {"liver": ("ALT", "AST"), "kidney": ("urea", "AST"), "age": ("age",)}, {"liver": 4, "kidney": 8}
)
memberships = st.dictionaries(
    st.sampled_from("ABCDEF"), st.lists(st.sampled_from("stuvwxyz"), min_size=1).map(tuple), min_size=1
)


def test_a_bag_set_survives_json():
    bags = BagSet(BAGS.members, {"age": 1}, {"sex": 2}, only_bagged=True, learned=("liver",))
    assert BagSet(**json.loads(json.dumps(bags.to_dict()))) == bags


def test_order_is_part_of_the_key_since_it_breaks_ties():
    assert BagSet({"a": ("x",), "b": ("y",)}).key != BagSet({"b": ("y",), "a": ("x",)}).key


@pytest.mark.parametrize("cost", [-1, math.inf, math.nan])
def test_an_impossible_cost_is_refused_by_name(cost):
    with pytest.raises(ValueError, match='cost of "liver"'):
        price(BAGS, {"liver": cost})


def test_other_columns_keep_what_still_applies():
    bags = price(BAGS, feature_costs={"ALT": 1, "urea": 2}).within(["ALT", "age"])
    assert bags == BagSet({"liver": ("ALT",), "age": ("age",)}, {"liver": 4}, {"ALT": 1})


def test_columns_that_are_left_out_are_not_priced_in_a_fit():
    bags = BagSet({"a": ("x",)}, feature_costs={"x": 1, "y": 2}, only_bagged=True)
    assert bags.taking_part(["y", "x"]) == ["x"]
    assert bags.parameters()["feature_costs"] == {"x": 1}


def test_removing_the_last_bag_lets_every_column_take_part():
    assert remove(BagSet({"a": ("x",)}, only_bagged=True), ["a"]).taking_part(["x", "y"]) == ["x", "y"]


def test_a_renamed_bag_keeps_its_place_and_cost():
    bags = rename(BAGS, {"liver": " hepatic "})
    assert list(bags.members) == ["hepatic", "kidney", "age"]
    assert bags.bag_costs == {"hepatic": 4, "kidney": 8}


@pytest.mark.parametrize(("name", "cause"), [("kidney", "already a bag"), (" ", "needs a name")])
def test_a_bad_new_name_is_refused(name, cause):
    with pytest.raises(ValueError, match=cause):
        rename(BAGS, {"liver": name})


def test_merged_bags_cost_what_they_did_together():
    bags = merge(BAGS, ["liver", "kidney"], "blood")
    assert bags == BagSet({"blood": ("ALT", "AST", "urea"), "age": ("age",)}, {"blood": 12})
    assert merge(BAGS, ["liver", "age"], "both").bag_costs["both"] == 4 + 6


def test_adding_never_overwrites_another_bag_of_that_name():
    bags = add(BAGS, BagSet({"liver": ("GGT",), "age": ("age",)}, {"liver": 1, "age": 2}))
    assert bags.members == {**BAGS.members, "liver (2)": ("GGT",)}
    assert bags.bag_costs == {"liver": 4, "kidney": 8, "liver (2)": 1, "age": 2}


def test_a_new_clustering_replaces_the_old_one_and_nothing_else():
    old = BagSet({"mine": ("x",), "c1": ("x", "y")}, learned=("c1",))
    new = BagSet({"c1": ("x",), "c2": ("y",)}, learned=("c1", "c2"))
    assert add(old, new) == BagSet({"mine": ("x",), **new.members}, learned=new.learned)


@given(memberships, st.dictionaries(st.sampled_from("wxyz"), st.lists(st.sampled_from("AZ"), unique=True)))
def test_assigned_columns_are_in_exactly_the_bags_named(members, wanted):
    before = homes(BagSet(members), "stuvwxyz")
    after = homes(assign(BagSet(members), wanted), "stuvwxyz")
    assert {c: set(bags) for c, bags in after.items()} == {c: set(b) for c, b in (before | wanted).items()}


@given(memberships)
def test_sizes_and_overlaps_equal_those_of_plain_sets(members):
    sets = {name: set(held) for name, held in members.items()}
    for row in describe(BagSet(members)).itertuples():
        common = {other: sets[row.bag] & held for other, held in sets.items() if other != row.bag}
        assert row.size == len(sets[row.bag])
        assert row.shared == len(set().union(*common.values()))
        assert row.in_common == max(map(len, common.values()), default=0)
        assert len(common.get(row.closest, ())) == row.in_common


def test_overlaps_are_found_across_thousands_of_bags():
    table = describe(BagSet({f"b{i}": (f"own{i}", f"pair{i % 1500}") for i in range(3000)}))
    assert table["closest"].tolist() == [f"b{(i + 1500) % 3000}" for i in range(3000)]
