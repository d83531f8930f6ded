"""Building and checking bags: named groups of features that are paid for together."""
# ruff: noqa: F401

from gbfs.bags.bagset import BagSet, describe, homes
from gbfs.bags.contents import NameMatcher
from gbfs.bags.correlation import ColumnTree, by_correlation, cluster_columns, relearn
from gbfs.bags.editing import add, assign, merge, price, remove, rename
from gbfs.bags.images import by_region, by_tiles, mean_image, pixel_grid
from gbfs.bags.loading import Match, is_bag_file, load_bags, read_bags
from gbfs.bags.naming import NameRule, by_prefix, by_separator, by_suffix, by_wildcard, suggest_rules
from gbfs.bags.saving import to_costs_csv, to_csv, to_gmt, to_json

__all__ = [name for name, held in vars().copy().items() if callable(held)]
