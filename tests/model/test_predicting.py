import itertools
import math

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from gbfs import GBFSClassifier, GBFSRegressor, bin_table
from gbfs.model.predicting import BASELINE


@pytest.fixture(scope="module")
def table():
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(900, 6)), columns=list("abcdef"))
    X["site"] = rng.choice(["North", "South", "East", "West"], 900)
    signal = 3 * X["e"] + 4 * (X["b"] > 0) * (X["d"] > 0) + 3 * X["site"].isin(["North", "West"])
    X.loc[::7, "b"] = np.nan
    return X, signal + rng.normal(size=900) / 2


@pytest.fixture(scope="module")
def model(table):
    model = GBFSRegressor(n_estimators=40, learning_rate=0.3).fit(*table)
    assert sorted(model.selected_) == ["b", "d", "e", "site"] != model.selected_
    assert set(model.nodes_["kind"]) == {"slope", "split", "leaf"}
    return model


def test_the_selected_columns_are_found_by_name_in_any_order_and_among_any_others(table, model):
    X = table[0]
    others = pd.concat([X[["site", "e", "d", "b"]], X[["a", "a"]]], axis=1).assign(note="text")
    for given in (X[model.selected_], X[model.selected_[::-1]], others):
        assert np.array_equal(model.predict(given), model.predict(X))
        assert pd.DataFrame(model.transform(given)).equals(pd.DataFrame(model.transform(X)))


def test_a_model_that_uses_every_column_takes_them_in_any_order(table):
    X, y = table[0][["b", "e"]].fillna(0), table[1]
    model = GBFSRegressor().fit(X, y)
    assert np.array_equal(model.predict(X[["e", "b"]]), model.predict(X))


def test_what_scikit_learn_forbids_is_refused_with_the_way_out(table, model):
    with pytest.raises(ValueError, match=r"scikit-learn forbids .* Pass X\[model.columns_\]"):
        model.predict(table[0].iloc[:, ::-1])


def test_a_missing_or_repeated_column_is_named(table, model):
    with pytest.raises(ValueError, match='lacks 1 column in use: "d"'):
        model.predict(table[0].drop(columns="d"))
    with pytest.raises(ValueError, match='more than one column named "d"'):
        model.predict(table[0][[*model.selected_, "d"]])


def test_a_model_of_nothing_predicts_from_no_columns(table):
    model = GBFSRegressor(mu=1e9).fit(*table)
    assert model.predict(table[0][model.selected_]) == pytest.approx(np.full(900, table[1].mean()))
    assert model.contributions(table[0]).columns.tolist() == [BASELINE]


def test_a_model_of_an_array_takes_its_columns_by_their_names(table):
    X, y = table[0].iloc[:, :6].to_numpy(), table[1]
    model = GBFSRegressor().fit(X, y)
    places = [int(name[1:]) for name in model.columns_]
    with pytest.raises(ValueError, match=r"columns=model.columns_"):
        model.predict(X[:, places])
    assert np.array_equal(model.predict(pd.DataFrame(X[:, places], columns=model.columns_)), model.predict(X))


def as_shap_trees(model):
    """The forest in the shap package's terms, on codes. A slope is a chain of cuts."""
    predictor, trees = model._predictor, []
    for nodes, values in zip(*predictor.forest, strict=True):
        rows = []

        def add(feature, cut, left, right, rows=rows):
            index = len(rows)
            rows.append(None)
            left, right = left(), right()
            sizes = np.array([rows[left][5], rows[right][5]])
            mean = sizes @ [rows[left][4], rows[right][4]] / sizes.sum()
            rows[index] = feature, cut + 0.5, left, right, mean, sizes.sum()
            return index

        def leaf(value, size, rows=rows):
            rows.append((-1, 0, -1, -1, value, size))
            return len(rows) - 1

        def chain(codes, nodes=nodes, values=values):
            feature = nodes[0]["feature"]
            if len(codes) == 1:
                return leaf(values[codes[0]], model._census.counts[feature][codes[0]])
            half = len(codes) // 2
            return add(feature, codes[half - 1], lambda: chain(codes[:half]), lambda: chain(codes[half:]))

        def walk(index, nodes=nodes, values=values):
            node = nodes[index]
            if node["feature"] < 0:
                return leaf(values[node["slot"]], node["rows"])
            return add(node["feature"], node["cut"], lambda: walk(2 * index + 1), lambda: walk(2 * index + 2))

        chain(np.flatnonzero(model._census.counts[nodes[0]["feature"]])) if nodes[0]["sloped"] else walk(0)
        features, cuts, left, right, means, sizes = map(np.array, zip(*rows, strict=True))
        trees.append(
            {"children_left": left, "children_right": right, "children_default": left, "features": features}
            | {"thresholds": cuts, "values": means, "node_sample_weight": sizes.astype(float)}
        )
    return {"trees": trees}


@pytest.mark.filterwarnings("ignore::DeprecationWarning", "ignore::PendingDeprecationWarning")
@pytest.mark.parametrize(("n_classes", "depth"), [(2, 8), (3, 4)])
def test_contributions_agree_with_the_shap_package(table, n_classes, depth):
    shap = pytest.importorskip("shap")
    X, y = table[0].drop(columns="site").fillna(0), pd.qcut(table[1], n_classes, labels=False)
    slopes = GBFSClassifier(mu=0, n_estimators=25, max_depth=depth, min_samples_leaf=3, learning_rate=0.3)
    for model in (slopes.set_params(min_split_gain=0), GBFSClassifier(n_estimators=60, learning_rate=0.3)):
        predictor = model.fit(X, y)._predictor
        codes = predictor.coding.encode(X, 1).codes.T.astype(float)
        explainer = shap.TreeExplainer(as_shap_trees(model), feature_perturbation="tree_path_dependent")
        theirs = explainer.shap_values(codes[:100]).reshape(100, codes.shape[1], -1)
        ours, names = model.contributions(X[:100]), predictor.names[predictor.coding.positions]
        for output in range(theirs.shape[2]):
            own = ours[output] if n_classes > 2 else ours
            assert own[names].to_numpy() == pytest.approx(theirs[:, :, output], abs=1e-9)
    assert "slope" in set(model.nodes_["kind"])


def test_contributions_are_the_shapley_values_with_levels_and_missing_values(table):
    X, y = table
    model = GBFSRegressor(n_estimators=4, learning_rate=0.8, slopes=False).fit(X, y)
    predictor = model._predictor
    coding, n = predictor.coding, len(predictor.selected)

    def expected(nodes, values, codes, known, index=0):
        node, left, right = nodes[index], 2 * index + 1, 2 * index + 2
        if node["feature"] < 0:
            return values[node["slot"], 0]
        code, column = int(codes[node["feature"]]), coding.bins.columns[node["feature"]]
        if node["feature"] not in known:
            share = nodes[left]["rows"] / node["rows"]
        elif column["categorical"]:
            share = int(node["left_levels"][0]) >> code & 1
        else:
            share = int(code <= node["cut"] or (code == column["bins"] and node["missing_left"]))
        sides = [expected(nodes, values, codes, known, child) for child in (left, right)]
        return share * sides[0] + (1 - share) * sides[1]

    found = model.contributions(X[:8])[predictor.names[coding.positions]].to_numpy()
    for codes, ours in zip(coding.encode(X[:8], 1).codes.T, found, strict=True):
        worth = {
            frozenset(known): sum(
                expected(*tree, codes, known) for tree in zip(*predictor.forest, strict=True)
            )
            for size in range(n + 1)
            for known in itertools.combinations(range(n), size)
        }
        for feature in range(n):
            gains = [
                (worth[known | {feature}] - value) / (n * math.comb(n - 1, len(known)))
                for known, value in worth.items()
                if feature not in known
            ]
            assert ours[feature] == pytest.approx(predictor.unit * sum(gains), abs=1e-9)


def test_contributions_sum_to_the_prediction_and_the_baseline_is_the_training_mean(table, model):
    X = pd.concat([table[0]] * 3)
    parts = model.contributions(X)
    assert parts.columns.tolist() == [*model.selected_, BASELINE] and parts.index.equals(X.index)
    assert parts.sum(axis=1).to_numpy() == pytest.approx(model.predict(X))
    assert parts[BASELINE].iloc[0] == pytest.approx(model.predict(X).mean())


@pytest.mark.parametrize("form", [sparse.csr_array, bin_table])
def test_each_class_has_its_own_contributions(table, form):
    X, y = table[0].iloc[:, :6].fillna(0).to_numpy(), pd.qcut(table[1], 3, ["low", "mid", "top"]).to_numpy()
    X = np.where(X > 1.1, X, 0)
    model = GBFSClassifier().fit(form(X), y)
    parts = model.contributions(sparse.csr_array(X))
    for label, scores in zip(model.classes_, model.decision_function(X).T, strict=True):
        assert parts[label].sum(axis=1).to_numpy() == pytest.approx(scores)
        assert parts[label][BASELINE][0] == pytest.approx(scores.mean())


def test_the_positive_class_is_called_from_the_threshold_on(table):
    X, y = table[0], np.where(table[1] > 4, "ill", "well")
    model = GBFSClassifier(pos_label="ill").fit(X, y)
    chances = model.predict_proba(X)[:, 0]
    model.set_params(threshold=np.sort(chances)[500])
    assert np.array_equal(model.predict(X) == "ill", chances >= model.threshold)
    with pytest.raises(ValueError, match="needs two classes"):
        GBFSClassifier(threshold=0.2).fit(X, X["site"])


@pytest.mark.parametrize("respell", [str.lower, str.upper, " {} ".format, "{}.".format])
def test_labels_match_whatever_their_case_and_spaces(table, model, respell):
    X = table[0]
    assert np.array_equal(model.predict(X.assign(site=X["site"].map(respell))), model.predict(X))


def test_a_rare_genotype_is_not_a_spelling_of_the_common_one():
    X = pd.DataFrame({"snp": ["AA"] * 290 + ["Aa", "Aa", "aa", "aa"] + ["AB"] * 100})
    model = GBFSRegressor(mu=0, min_samples_leaf=2).fit(X, X["snp"].map({"AA": 0, "AB": 1}).fillna(5))
    assert model.predict(pd.DataFrame({"snp": ["AA", " AA", "aa"]})) == pytest.approx([0, 0, 5], abs=0.3)


def test_a_code_matches_without_its_leading_zeros():
    X = pd.DataFrame({"ward": ["007", "012", "A1"] * 50})
    model = GBFSRegressor().fit(X, [0, 1, 2] * 50)
    assert model.predict(pd.DataFrame({"ward": [12.0, 7.0]})) == pytest.approx([1, 0], abs=0.01)
