"""A Python script that makes the same fit again. The user's text gets into it only as string literals."""

import math
from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from typing import Any

import numpy as np

from gbfs import __version__
from gbfs.data import DataFile, Source
from gbfs.data.demos import demo_id
from gbfs.export.result import Result
from gbfs.model.parameters import parameters_of

_WIDTH = 100

_SCRIPT = '''\
"""Repeats a fit that was made with GBFS Explorer {version}.

It is fitted on {train:,} training rows, and scored on {valid:,} validation rows.{usage}
"""

{imports}

{loading}
model = {model}

{columns}
X_train, y_train = X.iloc[data.train], data.y.iloc[data.train]
X_valid, y_valid = X.iloc[data.valid], data.y.iloc[data.valid]
{fitting}

SELECTED_THEN = {selected}

if hasattr(sys.stdout, "reconfigure"):  # a console may lack some of the letters in a name
    sys.stdout.reconfigure(errors="backslashreplace")
print(model.admissions_.to_string(index=False))
print("Validation {scoring}:", model.history_["valid_score"].iloc[-1])
print("The same features as then:", model.selected_ == SELECTED_THEN)
'''

_FROM_FILES = """\
{paths}
for path, sha256 in {fingerprints}:
    if hashlib.sha256(Path(path).read_bytes()).hexdigest() != sha256:
        warnings.warn(f"{{path}} is not the file that the fit was made from.", stacklevel=1)

choices = {choices}
data = load_dataset(TABLE, choices{others})
"""

_BAGGED = """\
bagged = {column for members in model.bags.values() for column in members}
bagged.update(data.covariates)
X = data.X[[column for column in data.X.columns if column in bagged]]"""

_WHOLE_FIT = "model.fit(X_train, y_train, eval_set=(X_valid, y_valid{weights}){related})"
_STOPPED_FIT = """\
for _ in model.iter_fit(X_train, y_train, eval_set=(X_valid, y_valid{weights}){related}):
    if len(getattr(model, "history_", ())) > {trees}:  # the fit was stopped here
        break"""


def python_script(result: Result) -> str:
    recipe, source, dataset = result.recipe, result.source, result.dataset
    estimator = type(result.model).__name__
    given = recipe.new_model().get_params() | {"n_jobs": None}  # threads change nothing
    parameters = {name: given[name] for name in parameters_of(result.model) if given[name] is not None}
    standard = (
        "import hashlib\nimport sys\nimport warnings\nfrom pathlib import Path" if source else "import sys"
    )
    loading = _loading(source) if source else f"data = DEMOS[{demo_id(dataset)!r}].load()\n"
    readers = "DEMOS" if source is None else "Choices, Reading, load_dataset"
    fitting = _STOPPED_FIT if result.story.stop_reason == "cancelled" else _WHOLE_FIT
    per_row = {"groups": "groups", "times": "times", "sample_weight": "weights"}
    related = {keyword: name for keyword, name in per_row.items() if getattr(dataset, name) is not None}
    return _SCRIPT.format(
        version=__version__,
        train=len(dataset.train),
        valid=len(dataset.valid),
        usage="\nRun it in the folder that holds the data, or change the paths below." if source else "",
        imports=f"{standard}\n\nfrom gbfs import {estimator}\nfrom gbfs.data import {readers}",
        loading=loading,
        columns=_BAGGED if recipe.bags.only_bagged else "X = data.X",
        model=_call(estimator, parameters),
        fitting=fitting.format(
            trees=result.story.trees,
            related="".join(f", {keyword}=data.{name}[data.train]" for keyword, name in related.items()),
            weights=", data.weights[data.valid]" * ("sample_weight" in related),
        ),
        selected=_literal(result.model.selected_),
        scoring=dataset.scoring,
    )


def _loading(source: Source) -> str:
    files: dict[str, DataFile] = {role.upper(): file for role, file in source.files.items()}
    return _FROM_FILES.format(
        paths="\n".join(f"{name} = {file.name!r}" for name, file in files.items()),
        fingerprints=_literal([_Code(f"({name}, {file.fingerprint!r})") for name, file in files.items()]),
        choices=_literal(source.choices),
        others="".join(f", {name.lower()}={name}" for name in files if name != "TABLE"),
    )


class _Code(str):
    """Our own source text, which is not to be quoted."""


def _literal(value: Any) -> str:
    if isinstance(value, _Code):
        return value
    if is_dataclass(value) and not isinstance(value, type):
        usual, names = type(value)(), [part.name for part in fields(value)]
        changed = {
            name: getattr(value, name) for name in names if getattr(value, name) != getattr(usual, name)
        }
        return _call(type(value).__name__, changed)
    if isinstance(value, Mapping):
        return _wrapped("{", [f"{key!r}: {_literal(held)}" for key, held in value.items()], "}")
    if isinstance(value, list | tuple):
        return _wrapped("[", [_literal(item) for item in value], "]")
    value = value.item() if isinstance(value, np.generic) else value
    return 'float("inf")' if value == math.inf else repr(value)


def _call(name: str, arguments: Mapping[str, Any]) -> str:
    return _wrapped(f"{name}(", [f"{key}={_literal(value)}" for key, value in arguments.items()], ")")


def _wrapped(opening: str, items: list[str], closing: str) -> str:
    line = ", ".join(items)
    if len(line) < _WIDTH - 30 and "\n" not in line:
        return opening + line + closing
    return opening + "".join(f"\n{item}," for item in items).replace("\n", "\n    ") + f"\n{closing}"
