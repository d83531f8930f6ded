import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gbfs.bags import (
    BagSet,
    add,
    by_correlation,
    by_prefix,
    by_region,
    by_separator,
    by_suffix,
    by_tiles,
    by_wildcard,
    cluster_columns,
    correlation,
    mean_image,
    pixel_grid,
    price,
    relearn,
    rename,
    suggest_rules,
)

NAMES = ["lab_na_max", "Lab_k_max", "lab2_k_min", "vital_hr_min", "vital_bp_max", "age", "mass [kg]"]
PIXELS = [f"px_{row}_{column}" for row in range(5) for column in range(7)]


def test_a_separator_bags_the_names_that_share_a_part():
    assert by_separator(NAMES).members == {"lab": tuple(NAMES[:2]), "vital": tuple(NAMES[3:5])}
    assert by_separator(NAMES, "_", "last").members["min"] == ("lab2_k_min", "vital_hr_min")


def test_a_column_goes_to_its_longest_prefix_or_suffix():
    assert by_prefix(NAMES, ["lab", "lab2", "x"]).members == {"lab": tuple(NAMES[:2]), "lab2": (NAMES[2],)}
    assert by_suffix(NAMES, ["MIN", "k_min"]).members == {"MIN": (NAMES[3],), "k_min": (NAMES[2],)}


def test_wildcards_overlap_and_take_brackets_as_text():
    bags = by_wildcard(NAMES, ["*_k_*", "lab?_*", "*[kg]"])
    assert list(bags.members.values()) == [tuple(NAMES[1:3]), (NAMES[2],), ("mass [kg]",)]


def test_numbered_names_are_suggested_and_unrelated_ones_are_not():
    [(_, bags)] = suggest_rules([f"{stem}{i}" for stem in ("q", "qol") for i in range(1, 12)])
    assert {name: len(held) for name, held in bags.members.items()} == {"q": 11, "qol": 11}
    assert suggest_rules(["age", "sex", "blood_type", "height"]) == []


def test_the_first_suggestion_for_mfeat_is_its_six_sources(load_set, data_dir):
    sources = json.loads((data_dir / "sets" / "mfeat.bags.json").read_text(encoding="utf-8"))
    _, bags = suggest_rules(list(load_set("mfeat")[0].columns))[0]
    assert set(bags.members.values()) == set(map(tuple, sources.values()))


def planted(groups, size, seed=0, rows=150):
    """Column `g{k}_{i}` follows factor k, with either sign."""
    rng = np.random.default_rng(seed)
    factors = rng.normal(size=(rows, groups, 1)) * rng.choice([-1, 1], size)
    values = (factors + 0.4 * rng.normal(size=factors.shape)).reshape(rows, -1)
    return pd.DataFrame(values, columns=[f"g{k}_{i}" for k in range(groups) for i in range(size)])


def partition(bags):
    return set(map(frozenset, bags.members.values()))


@pytest.mark.parametrize("anchors", [2000, 25])
def test_correlation_finds_planted_groups_through_signs_gaps_and_skew(anchors, monkeypatch):
    monkeypatch.setattr(correlation, "MOST_ANCHORS", anchors)
    X = planted(4, 20)
    messy = np.exp(3 * X).mask(np.random.default_rng(1).random(X.shape) < 0.1)
    messy = messy.assign(text="a", constant=1.0, empty=np.nan)
    assert partition(by_correlation(messy, 4)) == partition(by_separator(X.columns))


def test_the_heatmap_holds_spearman_correlations_with_each_bag_together():
    X = planted(3, 4).round()
    heatmap = cluster_columns(X.astype(pd.SparseDtype(float, 0))).heatmap()
    np.testing.assert_allclose(heatmap, X[heatmap.index].corr("spearman").abs(), atol=1e-5)
    assert (heatmap.index.str[1][1:] != heatmap.index.str[1][:-1]).sum() == 2


def test_every_number_of_bags_can_be_had_even_among_copies():
    tree = cluster_columns(pd.DataFrame({name: [1, 2, 4, 3] for name in "abcde"}))
    assert [len(tree.cut(n).members) for n in range(1, 7)] == [1, 2, 3, 4, 5, 5]


def test_correlation_needs_two_numeric_columns():
    with pytest.raises(ValueError, match="two numeric columns"):
        by_correlation(pd.DataFrame({"a": [1, 2], "b": ["x", "y"]}), 2)


def test_learned_bags_are_found_again_from_other_rows_and_keep_name_and_cost():
    X = planted(2, 5)
    bags = by_correlation(X, 2)
    first = next(name for name, held in bags.members.items() if "g0_0" in held)
    bags = add(price(rename(bags, {first: "zero"}), {"zero": 3}), BagSet({"mine": ("g0_0", "g1_0")}))
    again = relearn(bags, X.assign(g1_4=X["g0_0"]))
    assert set(again.members["zero"]) == {*bags.members["zero"], "g1_4"}
    assert again.members["mine"] == ("g0_0", "g1_0")
    assert again.bag_costs == {"zero": 3}


@pytest.mark.parametrize("name", ["px_{r}_{c}", "pixel_{r}_{c}", "{R}x{C}", "pixel{n}", "Pixel {N}"])
def test_pixels_are_laid_out_by_name_whatever_their_order(name):
    grid = [
        [name.format(r=r, c=c, R=r + 1, C=c + 1, n=4 * r + c, N=4 * r + c + 1) for c in range(4)]
        for r in range(4)
    ]
    assert pixel_grid(["age", *sorted(np.ravel(grid).tolist(), reverse=True)]).tolist() == grid


@pytest.mark.parametrize("names", [NAMES, ["px_0_0", "px_9999_9999"], [f"pixel{i}" for i in range(10)]])
def test_other_columns_are_no_image(names):
    assert pixel_grid(names) is None


def test_a_border_that_was_left_out_keeps_its_place_and_joins_no_bag():
    grid = pixel_grid(PIXELS[7:], left_out=PIXELS[:7])
    assert by_region(grid, "corner", np.s_[:2, :2]).members == {"corner": ("px_1_0", "px_1_1")}
    mean = mean_image(grid, pd.DataFrame([range(28), range(2, 30)], columns=PIXELS[7:]))
    np.testing.assert_array_equal(mean[:2, 1], [np.nan, 2])


@given(st.integers(1, 5), st.integers(1, 7))
def test_tiles_hold_each_pixel_once(down, across):
    tiles = by_tiles(pixel_grid(PIXELS), down, across).members
    assert len(tiles) == down * across
    assert sorted(pixel for tile in tiles.values() for pixel in tile) == PIXELS
    assert "px_4_0" in tiles[f"tile {down}-1"]
