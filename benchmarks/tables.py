"""The tables that the engine's benchmarks run on: generated ones, and the public sets."""

from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import expit
from sklearn.model_selection import train_test_split

SHAPES = [(500, 30), (200, 20_000), (5_000, 2_000), (50_000, 500), (500_000, 50)]
CLASSIFICATION_SETS = [
    *("pcmac", "madelon", "arcene", "spambase", "mnist_3v8", "colon", "adult"),
    *("leukemia_symbols", "mfeat", "thyroid", "heart_cleveland", "kddcup99 sample"),
]
REGRESSION_SETS = ["california_housing", "ames"]
N_PLANTED = 10


@dataclass(frozen=True)
class Job:
    X: object
    y: np.ndarray
    X_test: object
    y_test: np.ndarray
    n_classes: int  # 0 for regression
    bags: dict = field(default_factory=dict)


def planted_effects(X):
    """The effect of each of the first ten columns: curved, stepped or straight, each with variance 1."""
    shapes = [
        lambda x: np.sin(2 * x),
        lambda x: x,
        np.abs,
        lambda x: x > 0.5,
        lambda x: np.tanh(3 * x),
        lambda x: np.cos(2 * x),
        lambda x: np.maximum(x, 0),
        lambda x: np.abs(x) < 0.7,
        lambda x: np.minimum(x * x, 3),
        lambda x: np.exp(-((x - 0.5) ** 2)),
    ]
    effects = np.column_stack([shape(X[:, j]) for j, shape in enumerate(shapes)]).astype(float)
    return (effects - effects.mean(axis=0)) / effects.std(axis=0)


def generated(kind, n_rows, n_columns, seed):
    """Gaussian float32 columns, ten of which matter. `kind` is binary, regression, classes, frame or bags."""
    random = np.random.default_rng(seed)
    n_test = min(20_000, 40_000_000 // n_columns)
    X = random.standard_normal((n_rows + n_test, n_columns), np.float32)
    effects = planted_effects(X) * np.geomspace(2.0, 0.4, N_PLANTED)
    signal, n_classes, bags = effects.sum(axis=1), 2, {}
    if kind == "frame":
        X, signal = _with_categories_and_gaps(X, signal, random)
    if kind == "bags":
        bags = {f"bag {j}": list(range(j, n_columns, n_columns // 10)) for j in range(n_columns // 10)}
    if kind == "regression":
        y, n_classes = signal + 1.5 * random.standard_normal(len(X)), 0
    elif kind == "classes":
        logits = effects @ random.standard_normal((N_PLANTED, 10))
        y, n_classes = (logits + random.gumbel(size=logits.shape)).argmax(axis=1), 10
    else:
        y = (random.random(len(X)) < expit(signal)).astype(int)
    return Job(X[:n_rows], y[:n_rows], X[n_rows:], y[n_rows:], n_classes, bags)


def _with_categories_and_gaps(X, signal, random):
    """A tenth of the values go missing, and a tenth of the columns have 12 levels. One of those matters."""
    n_categories = X.shape[1] // 10
    numbers = X[:, :-n_categories]
    numbers[random.random(numbers.shape, np.float32) < 0.1] = np.nan
    levels = random.integers(12, size=(n_categories, len(X)), dtype=np.int8)
    kind = pd.CategoricalDtype(list("abcdefghijkl"))
    categories = {f"c{j}": pd.Categorical.from_codes(codes, dtype=kind) for j, codes in enumerate(levels)}
    frame = pd.concat([pd.DataFrame(numbers).add_prefix("n"), pd.DataFrame(categories)], axis=1)
    return frame, signal + random.standard_normal(12)[levels[0]]


def generated_sparse(n_rows, n_columns, density, seed):
    """Word counts, of which 200 words matter."""
    random = np.random.default_rng(seed)
    X = sparse.random_array(
        (n_rows + 5000, n_columns),
        density=density,
        format="csr",
        dtype=np.float32,
        rng=random,
        data_sampler=lambda size: 1 + random.poisson(0.5, size),
    )
    y = (random.random(X.shape[0]) < expit(X[:, :200] @ random.choice([-4.0, 4.0], 200))).astype(int)
    X = sparse.csr_matrix(X)
    return Job(X[:n_rows], y[:n_rows], X[n_rows:], y[n_rows:], 2)


def public(data, name, seed):
    """A public set with a quarter of its rows held out: a float32 array, or a frame if it has text."""
    table = pd.read_parquet(Path(data) / "sets" / f"{name.split()[0]}.parquet")
    if name == "kddcup99 sample":
        table = table.sample(20_000, random_state=0).assign(target=lambda rows: rows["target"] == "normal")
    X, y, n_classes = table.drop(columns="target"), table["target"].to_numpy(), 0
    text = [column for column, dtype in X.dtypes.items() if not pd.api.types.is_numeric_dtype(dtype)]
    if text:
        X = X.astype({column: "category" if column in text else np.float32 for column in X})
        X.columns = [f"x{j}" for j in range(X.shape[1])]
    else:
        X = np.ascontiguousarray(X.to_numpy(np.float32))
    if name not in REGRESSION_SETS:
        labels, y = np.unique(y, return_inverse=True)
        n_classes = len(labels)
    X, X_test, y, y_test = train_test_split(X, y, random_state=seed, stratify=y if n_classes else None)
    return Job(X, y, X_test, y_test, n_classes)
