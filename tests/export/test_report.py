import json
import subprocess
import sys
from html.parser import HTMLParser

import pandas as pd
import plotly.graph_objects as go
import pytest

from gbfs import __version__
from gbfs.commands.main import main
from gbfs.data import DEMOS
from gbfs.export.methods import methods_paragraph
from gbfs.export.report import html_report
from gbfs.studies.study import Answer, Finding


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.texts, self.attributes = [], [], {}
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.attributes |= dict(attributes)

    def handle_data(self, text):
        if self.lasttag not in ("script", "style"):
            self.texts.append(text)

    @property
    def text(self):
        return "".join(self.texts)


def test_names_stay_text_and_nothing_is_fetched(result, names):
    page = Page(html_report(result))
    assert {*names, "@<em>bag</em>"} <= set(page.texts)
    assert not {"b", "i", "u", "s", "em", "img", "a", "link"} & set(page.tags)
    assert not {"src", "href"} & set(page.attributes)
    assert (page.tags.count("script"), page.tags.count("figure")) == (2, 4)
    assert result.verdict.sentence in page.text
    assert result.source.file.fingerprint in page.text


def test_the_methods_give_rows_split_settings_seed_version_and_citation(result_of, source):
    result = result_of(
        source.choosing(split="group", split_by="patient", seed=5), random_state=7, epsilon=0.3
    )
    text, dataset = methods_paragraph(result), result.dataset
    for fact in (
        f"GBFS Explorer {__version__}",
        "KDD 2014",
        "598 rows",
        f"{len(dataset.train)} training rows, and {len(dataset.valid)} were kept",
        'whole groups of "patient" (seed 5)',
        f"μ = {result.model.mu_:.4g} nats, the noise floor",
        "in up to 3 rounds (ε = 0.3)",
        "λ = 0.4",
        "the seed was 7",
        "jackknife over groups",
    ):
        assert fact in text


def test_a_small_table_is_said_to_be_cross_validated_and_an_empty_fit_to_be_empty(result_of):
    text = Page(html_report(result_of(DEMOS["wine"].load(), mu=1e6))).text
    assert "by 5-fold cross-validation on all rows" in text
    assert "Nothing was admitted" in text


class Folds(Answer):
    title, finding, method = "Folds", Finding("It", "held."), "Five folds were used."
    figures = (go.Figure(go.Bar(y=[1])),)

    def __init__(self, recipe, sets_price=False):
        self.recipe, self.sets_price = recipe, sets_price

    @property
    def tables(self):
        return {"<b>By fold</b>": pd.DataFrame({"<i>": ["<u>"], "score": [0.12345]})}


def test_a_study_that_sets_the_price_is_true_of_any_price(result):
    dearer = result.recipe.with_settings(mu=9.0)
    assert "When this was run" not in Page(html_report(dearer, [Folds(result.recipe, sets_price=True)])).text


def test_a_study_brings_its_section_its_method_and_the_knobs_it_was_run_with(result):
    same = Page(html_report(result, [Folds(result.recipe)]))
    assert {"Folds", "It held.", "<b>By fold</b>", "<i>", "<u>", "0.123", "Five folds were used."} <= {
        *same.texts
    }
    assert same.tags.count("figure") == 5
    assert "When this was run" not in same.text
    earlier = Folds(result.recipe.with_settings(mu=3.0))
    assert "fit above: price of a feature = 3." in Page(html_report(result, [earlier])).text


@pytest.fixture
def file(source, tmp_path):
    (tmp_path / "lab.csv").write_bytes(source.file.content)
    return tmp_path / "lab.csv"


def test_the_command_writes_the_report_without_streamlit(file, tmp_path):
    code = "import sys; from gbfs.commands.main import main; sys.exit(main() or 'streamlit' in sys.modules)"
    arguments = ["select", file, "--target", "=y", "--json", "--report", tmp_path / "out.html"]
    done = subprocess.run([sys.executable, "-c", code, *arguments], capture_output=True, check=True)
    page = Page((tmp_path / "out.html").read_text(encoding="utf-8"))
    assert set(json.loads(done.stdout)["selected"]) <= set(page.texts)
    assert "448 training rows" in page.text


@pytest.mark.parametrize(
    ("name", "cause"), [("lab.csv", "overwrite"), ("no/out.html", "folder"), ("", "folder")]
)
def test_a_report_that_has_no_place_is_refused_before_the_fit(file, source, capsys, name, cause):
    assert main(["select", str(file), "--target", "=y", "--report", str(file.parent / name)]) == 1
    output = capsys.readouterr()
    assert (output.out, output.err.count("\n")) == ("", 1)
    assert cause in output.err
    assert file.read_bytes() == source.file.content
