"""Building and checking bags: named groups of features that are paid for together."""

from gbfs.bags.bagset import BagSet

__all__ = ["BagSet"]
