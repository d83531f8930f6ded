"""Gradient Boosted Feature Selection: boosted trees that pay for each new feature."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from gbfs.bags import read_bags as read_bags
    from gbfs.data import read_table as read_table
    from gbfs.model.estimators import GBFSClassifier as GBFSClassifier
    from gbfs.model.estimators import GBFSRegressor as GBFSRegressor
    from gbfs.model.estimators_cv import GBFSClassifierCV as GBFSClassifierCV
    from gbfs.model.estimators_cv import GBFSRegressorCV as GBFSRegressorCV
    from gbfs.model.inputs import bin_table as bin_table

__version__ = "0.2.0"

# Imported on first use, so that `gbfs --help` does not wait for numba and scikit-learn.
_HOMES = {
    "GBFSClassifier": "gbfs.model.estimators",
    "GBFSRegressor": "gbfs.model.estimators",
    "GBFSClassifierCV": "gbfs.model.estimators_cv",
    "GBFSRegressorCV": "gbfs.model.estimators_cv",
    "bin_table": "gbfs.model.inputs",
    "read_bags": "gbfs.bags",
    "read_table": "gbfs.data",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'gbfs' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
