from gbfs.figures.by_tree import TreeAxis

__all__ = ["TreeAxis"]
