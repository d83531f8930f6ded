import json
import subprocess
import sys
from html.parser import HTMLParser

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import pytest

from gbfs.commands.main import main
from gbfs.export.report import html_report
from gbfs.studies import recipe_for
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


def test_names_stay_text_and_nothing_is_fetched(final, source, names):
    page = Page(html_report(final, source=source))
    assert {*names, "@<em>bag</em>"} <= {text.strip() for text in page.texts}
    assert not {"i", "u", "s", "em", "img", "a", "link"} & set(page.tags)
    assert not {"src", "href"} & set(page.attributes) and page.tags.count("script") == 2
    assert source.file.fingerprint in page.text


def test_the_report_leads_with_the_sentence_and_the_list_and_ends_with_the_methods(final):
    text = Page(html_report(final)).text
    places = [text.index(part) for part in (str(final.finding), "The list", "The folds", final.methods[0])]
    assert places == sorted(places)


def test_without_evidence_the_list_is_folded_and_there_are_no_methods():
    X = np.random.default_rng(0).normal(size=(260, 8))
    page = Page(html_report(recipe_for(X, np.arange(260) % 2, max_features=2, n_estimators=5)))
    assert "These rows give no evidence" in page.text and "An exploratory list" in page.text
    assert "details" in page.tags and "Features were selected with" not in page.text


class Folds(Answer):
    title, finding, method = "Folds", Finding("It", "held."), "Five folds were used."
    figures = (go.Figure(go.Bar(y=[1])),)

    def __init__(self, recipe, sets_price=False):
        self.recipe, self.sets_price = recipe, sets_price

    @property
    def tables(self):
        return {"<b>By fold</b>": pd.DataFrame({"<i>": ["<u>"], "score": [0.12345]})}


def test_a_study_that_sets_the_price_is_true_of_any_price(final):
    dearer = final.recipe.with_settings(mu=9.0)
    assert "When this was run" not in Page(html_report(final, [Folds(dearer, sets_price=True)])).text


def test_a_study_brings_its_section_its_method_and_the_knobs_it_was_run_with(final):
    same = Page(html_report(final, [Folds(final.recipe)]))
    assert {"Folds", "It held.", "<b>By fold</b>", "<i>", "<u>", "0.123", "Five folds were used."} <= {
        *same.texts
    }
    assert same.tags.count("figure") == Page(html_report(final)).tags.count("figure") + 1
    assert "When this was run" not in same.text
    earlier = Folds(final.recipe.with_settings(mu=3.0))
    assert "result above: price of a feature = 3." in Page(html_report(final, [earlier])).text


@pytest.fixture
def file(source, tmp_path):
    (tmp_path / "lab.csv").write_bytes(source.file.content)
    return tmp_path / "lab.csv"


def test_the_command_writes_the_report_without_streamlit(file, tmp_path):
    code = "import sys; from gbfs.commands.main import main; sys.exit(main() or 'streamlit' in sys.modules)"
    arguments = [
        "select",
        file,
        "--target",
        "=y",
        "--mu=2",
        "--n-estimators=9",
        "--json",
        "--report",
        tmp_path / "out.html",
    ]
    done = subprocess.run([sys.executable, "-c", code, *arguments], capture_output=True, check=True)
    page = Page((tmp_path / "out.html").read_text(encoding="utf-8"))
    printed = json.loads(done.stdout)
    assert set(printed["selected"]) <= {text.strip() for text in page.texts}
    assert printed["summary"] in page.text and "all 598 rows" in page.text


@pytest.mark.parametrize(
    ("name", "cause"), [("lab.csv", "overwrite"), ("no/out.html", "folder"), ("", "folder")]
)
def test_a_report_that_has_no_place_is_refused_before_the_fit(file, source, capsys, name, cause):
    assert main(["select", str(file), "--target", "=y", "--report", str(file.parent / name)]) == 1
    output = capsys.readouterr()
    assert (output.out, output.err.count("\n")) == ("", 1)
    assert cause in output.err
    assert file.read_bytes() == source.file.content
