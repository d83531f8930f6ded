"""Gradient Boosted Feature Selection: boosted trees that pay for each new feature."""
# ruff: noqa: F401

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from gbfs.bags import read_bags
    from gbfs.data import read_table
    from gbfs.data.model_file import load_model
    from gbfs.export.report import html_report
    from gbfs.export.result import Result
    from gbfs.export.scored import predict_file
    from gbfs.export.script import python_script
    from gbfs.export.tables import predictions, reduced_table, selected_features
    from gbfs.model.estimators import GBFSClassifier, GBFSRegressor
    from gbfs.model.estimators_cv import GBFSClassifierCV, GBFSRegressorCV, GBFSSurvivalCV
    from gbfs.model.inputs import bin_table
    from gbfs.model.survival import GBFSSurvival

__version__ = "0.3.0"

# Imported on first use, so that `gbfs --help` does not wait for numba and scikit-learn.
_NAMES = {
    "gbfs.model.estimators": ("GBFSClassifier", "GBFSRegressor"),
    "gbfs.model.estimators_cv": ("GBFSClassifierCV", "GBFSRegressorCV", "GBFSSurvivalCV"),
    "gbfs.model.survival": ("GBFSSurvival",),
    "gbfs.model.inputs": ("bin_table",),
    "gbfs.bags": ("read_bags",),
    "gbfs.data": ("read_table",),
    "gbfs.data.model_file": ("load_model",),
    "gbfs.export.scored": ("predict_file",),
    "gbfs.export.report": ("html_report",),
    "gbfs.export.result": ("Result",),
    "gbfs.export.script": ("python_script",),
    "gbfs.export.tables": ("predictions", "reduced_table", "selected_features"),
}
_HOMES = {name: home for home, names in _NAMES.items() for name in names}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'gbfs' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
