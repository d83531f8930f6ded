import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from scipy import sparse

import gbfs
from gbfs import GBFSClassifier, GBFSClassifierCV, GBFSRegressor, GBFSSurvival, bin_table, load_model
from gbfs.data.model_file import model_bytes, model_from
from gbfs.model.saved_format import sealed

VERSION_1 = Path(__file__).parent / "version_1"
NAMES = sorted(path.stem for path in VERSION_1.glob("*.json"))


def every_kind(n, seed):
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(
        {
            "number": np.where(rng.random(n) < 0.1, np.nan, rng.normal(size=n)),
            "endless": rng.choice([-np.inf, 0, 1, np.inf], n),
            "city": rng.choice([*(f"città {k}" for k in range(70)), None], n),
            "sex": rng.choice(["F", "M", None], n),
            "grade": pd.Categorical(rng.choice(list("cab"), n), list("cdab"), ordered=True),
            "large": 2**62 + rng.integers(0, 9, n),
            "when": pd.Timestamp("2020", tz="Asia/Tokyo") + pd.to_timedelta(rng.integers(0, 10**15, n)),
            "day": pd.Timestamp("1950") + pd.to_timedelta(rng.integers(0, 900, n), "D"),
            "lasted": pd.to_timedelta(rng.integers(0, 900, n), "s"),
            "flag": rng.random(n) < 0.5,
            "empty": np.nan,
        }
    )
    ranks = X.assign(city=X["city"].str[-1], sex=X["sex"].fillna("G")).rank(pct=True).fillna(0.9)
    return X, ((ranks - 0.5).abs() > 0.2).sum(axis=1) + ranks["number"] * 3 + ranks["sex"] * 3


def reopened(model, path):
    model.save(path / "model.json")
    return load_model(path / "model.json")


TARGETS = {
    "two classes": (GBFSClassifier, lambda y: y > y.median()),
    "three classes": (GBFSClassifier, lambda y: pd.qcut(y, 3, ["low", "mid", "top"]).astype(str)),
    "a quantity": (GBFSRegressor, lambda y: 1e6 + y / 3),
    "survival": (GBFSSurvival, lambda y: pd.DataFrame({"dead": y.index % 3 > 0, "days": 99 - y})),
}


@pytest.mark.parametrize(("estimator", "target"), TARGETS.values(), ids=TARGETS)
def test_predictions_survive_saving_exactly(tmp_path, estimator, target):
    (X, y), new = every_kind(900, 0), every_kind(500, 1)[0]
    bags = {"times": ["when", "day"]}
    model = estimator(
        mu=0, n_estimators=25, min_split_gain=0.2, max_depth=6, bags=bags, adjust_for=["sex", "empty"]
    )
    loaded = reopened(model.fit(X, target(y)), tmp_path)
    assert len(model.columns_) >= 10 and type(loaded) is estimator
    assert (loaded.selected_, loaded.selected_bags_) == (model.selected_, ["times"])
    for method in ("predict", "predict_proba", "decision_function"):
        if hasattr(model, method):
            assert np.array_equal(getattr(loaded, method)(new.iloc[:, ::-1]), getattr(model, method)(new))
    assert np.array_equal(list(loaded.staged_predict(new)), list(model.staged_predict(new)))
    assert loaded.contributions(new).to_numpy() == pytest.approx(model.contributions(new).to_numpy())
    assert model_bytes(loaded) == model_bytes(model)


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array, bin_table])
def test_a_model_of_an_array_is_saved_too(tmp_path, form):
    X = np.random.default_rng(0).poisson(0.3, (300, 9)).astype(float)
    model = GBFSClassifier(n_estimators=9).fit(form(X), X[:, 4] + X[:, 7] > 0)
    loaded = reopened(model, tmp_path)
    assert np.array_equal(loaded.predict_proba(X), model.predict_proba(X))
    assert np.array_equal(loaded.transform(X), X[:, [4, 7]])


def test_the_threshold_is_saved_and_the_rows_are_not(tmp_path):
    X = pd.DataFrame(np.random.default_rng(0).normal(size=(300, 3)), columns=list("abc"))
    y = np.where(X["a"] + X["b"] / 2 > 0, "ill", "well")
    model = GBFSClassifierCV(mus=2, n_estimators=9, pos_label="ill", threshold=0.3).fit(X, y)
    loaded, text = reopened(model, tmp_path), (tmp_path / "model.json").read_text()
    assert np.array_equal(loaded.predict(X) == "ill", model.predict_proba(X)[:, 0] >= 0.3)
    assert sum(repr(value) in text for value in X["a"].tolist()) == 2  # the ends of its range
    assert not hasattr(loaded, "history_") and len(loaded.fit(X, y).history_) > 1


@pytest.mark.parametrize("name", NAMES)
def test_files_of_version_1_still_give_their_predictions(name):
    """These files were written once. Never write them again: a release that fails here must change."""
    scored = gbfs.predict_file(load_model(VERSION_1 / f"{name}.json"), VERSION_1 / f"{name}.rows.csv")
    expected = pd.read_csv(VERSION_1 / f"{name}.predicted.csv")
    pd.testing.assert_frame_equal(
        scored.table[expected.columns].astype(expected.dtypes), expected, rtol=1e-12, atol=1e-12
    )


def test_a_file_may_be_indented_sorted_and_given_a_byte_order_mark():
    content = (VERSION_1 / "clinic.json").read_bytes()
    whole = json.loads(content, parse_float=lambda text: int(n) if (n := float(text)).is_integer() else n)
    again = json.dumps(whole, indent=4, sort_keys=True, ensure_ascii=False).replace("\n", "\r\n")
    assert model_from(again.encode("utf-8-sig"))._saved() == model_from(content)._saved()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "not a model file"),
        (b"a,b\n1,2\n", "not a model file"),
        (b"\x80\x04\x95cos\nsystem\n", "not a model file"),
        (b"[" * 100_000, "not a model file"),
        (b'{"format": "gbfs-model", "version": 1, "ta', "cut short"),
        (b'{"format": "gbfs-model", "version": 2}', "version 2.*Upgrade"),
        (b'{"format": "gbfs-model", "version": 1}', "checksum"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_what_is_no_model_is_refused_by_name(tmp_path, content, cause):
    (tmp_path / "m.json").write_bytes(content)
    with pytest.raises(ValueError, match=f"m.json: .*{cause}"):
        load_model(tmp_path / "m.json")


PROPERTY = settings(
    max_examples=150, deadline=None, derandomize=True, suppress_health_check=list(HealthCheck)
)


@PROPERTY
@given(
    st.sampled_from(NAMES), st.floats(0, 1), st.integers(0, 9), st.text('0123456789-.,e"[]{} a', max_size=2)
)
def test_damaged_bytes_are_refused_or_change_nothing(name, where, length, text):
    content = (VERSION_1 / f"{name}.json").read_bytes()
    at = int(where * len(content))
    try:
        model = model_from(content[:at] + text.encode() + content[at + length :])
    except ValueError as error:
        assert "model file" in str(error)
    else:
        assert model._saved() == model_from(content)._saved()


def places(part, path=()):
    yield path
    inside = part.items() if isinstance(part, dict) else enumerate(part) if isinstance(part, list) else ()
    for key, child in inside:
        if not isinstance(key, int) or key < 3 or isinstance(child, dict):
            yield from places(child, (*path, key))


def at(document, path):
    return at(document[path[0]], path[1:]) if path else document


def assert_within_bounds(model):
    """All that the kernels take for granted."""
    predictor = model._predictor
    (nodes, values), columns = predictor.forest, predictor.coding.bins.columns
    assert ((columns["bins"] >= 1) & (columns["bins"] <= 255)).all() and nodes.shape[1] <= 511
    assert (columns["first"] + columns["bins"] <= len(predictor.coding.bins.edges)).all()
    assert values.shape[2] == len(predictor.start) and np.isfinite(values).all()
    assert (nodes["feature"] < len(columns)).all() and (nodes["slot"] < min(256, values.shape[1])).all()
    for tree, index in np.argwhere(nodes["feature"] >= 0):
        node = nodes[tree, index]
        if node["sloped"]:
            assert index == 0 and columns["bins"][node["feature"]] < values.shape[1]
        else:
            assert nodes["rows"][tree, [2 * index + 1, 2 * index + 2]].all()


ODD = [None, True, -1, 0, 1, 2, 254, 255, 256, 2**70, 0.5, 1e308, float("nan"), "", "inf", "x", [], [[]], {}]


def check_edited(name, edit):
    """Even with a checksum to match, a file is refused or gives sound predictions."""
    document = json.loads((VERSION_1 / f"{name}.json").read_bytes())
    edit(document)
    try:
        model = model_from(json.dumps(sealed(document)).encode())
        assert_within_bounds(model)
        scored = gbfs.predict_file(model, VERSION_1 / f"{name}.rows.csv")
    except ValueError as error:
        assert "model file" in str(error) or str(error).startswith(f"{name}.rows.csv: ")
    else:
        assert scored.to_csv() and scored.table.filter(regex=r"^(P\(|risk|predicted)").notna().all(axis=None)


@PROPERTY
@given(st.sampled_from(NAMES), st.randoms(use_true_random=False))
def test_no_edit_gives_a_traceback_or_reaches_past_an_array(name, random):
    def edit(document):
        paths = [path for path in places(document) if path]
        part = random.choice(list(document))
        *above, key = random.choice([path for path in paths if path[0] == part])
        parent, how = at(document, above), random.random()
        if how < 0.2:
            del parent[key]
        elif how < 0.3 and isinstance(parent, list):
            parent.append(parent[key])
        elif how < 0.6:
            parent[key] = random.choice(ODD)
        else:
            alike = [path for path in paths if type(at(document, path)) is type(parent[key])]
            parent[key] = json.loads(json.dumps(at(document, random.choice(alike))))

    check_edited(name, edit)


def test_a_tree_that_is_too_deep_for_a_byte_is_refused():
    document = json.loads((VERSION_1 / "clinic.json").read_bytes())
    tree = next(saved for saved in document["rounds"] if saved["type"] == "cut")
    for _ in range(8):
        tree["left"] = json.loads(json.dumps(tree | {"right": {"type": "leaf", "rows": 1, "value": [0]}}))
    with pytest.raises(ValueError, match="deeper than 8"):
        model_from(json.dumps(sealed(document)).encode())
