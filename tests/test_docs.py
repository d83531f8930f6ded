"""The manual's examples run, and its links lead somewhere."""

import re
import shlex
import shutil
from pathlib import Path

import distributed
import numpy as np
import pandas as pd
import pytest
from streamlit.web.cli import main_run

from gbfs.commands import main as cli
from tests import reference

ROOT = Path(__file__).parents[1]
README = ROOT / "README.md"
PAGES = [README, *sorted(ROOT.glob("docs/*.md"))]
FENCED = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)


def text(page):
    return page.read_text(encoding="utf-8")


def blocks(page, *languages):
    return [code for language, code in FENCED.findall(text(page)) if language in languages]


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.+)", FENCED.sub("", text(page)))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


COMMANDS = [
    command
    for page in PAGES
    for code in blocks(page, "sh", "console")
    for command in re.findall(r"(?m)^(?:\$ )?(gbfs\b.*)", code)
]


@pytest.fixture
def named_files(tmp_path, monkeypatch):
    """Work in a folder that holds the files that the examples name."""
    monkeypatch.chdir(tmp_path)
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.normal(size=(240, 10)).round(3)).add_prefix("measure ")
    signal = table["measure 0"] + table["measure 1"]
    table.assign(diagnosis=np.where(signal > 0, "ill", "well")).to_csv("patients.csv", index=False)
    table.assign(Survived=(signal > 0).astype(int)).to_csv("titanic.csv", index=False)
    air = {"Date": pd.date_range("2004-03-10", periods=240), "CO(GT)": signal.mask(signal < -2, -200)}
    table.assign(**air).to_csv("air.csv", index=False)
    shutil.copy(ROOT / "tests/model/version_1/clinic.json", "model.json")
    shutil.copy(ROOT / "tests/model/version_1/clinic.rows.csv", "new.csv")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_block_names_a_language_that_is_checked(page):
    assert {language for language, _ in FENCED.findall(text(page))} <= {"python", "sh", "console"}


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "python")], ids=lambda p: p.name)
def test_a_pages_examples_run_in_order(page, named_files, monkeypatch, capsys):
    client = distributed.Client
    # Whichever scheduler an example names, it gets a cluster inside this process.
    monkeypatch.setattr(distributed, "Client", lambda _: client(processes=False, dashboard_address=None))
    names = {}
    for number, code in enumerate(blocks(page, "python"), 1):
        exec(compile(code, f"{page.name}, example {number}", "exec"), names)
    assert capsys.readouterr().out


@pytest.mark.parametrize("command", COMMANDS)
def test_a_command_runs(command, named_files, monkeypatch):
    def read_flags(flags):
        """In place of serving: Streamlit's parser raises on a flag or a value that it does not know."""
        main_run.make_context("gbfs", ["app.py", *flags])
        return 0

    monkeypatch.setattr(cli, "open_app", read_flags)
    assert cli.main(shlex.split(command, comments=True)[1:]) == 0


def test_the_output_that_is_shown_is_the_real_one(data_dir, monkeypatch, capsys):
    (session,) = blocks(ROOT / "docs" / "command-line.md", "console")
    command, shown = session.split("\n", 1)
    monkeypatch.chdir(data_dir / "wild")
    cli.main(shlex.split(command)[2:])
    assert capsys.readouterr().out == shown


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=lambda page: page.name)
def test_links_and_named_files_exist(page):
    for link in re.findall(r"\]\((?!https?:)([^)]+)\)", FENCED.sub("", text(page))):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        assert target.exists(), link
        assert not anchor or anchor in anchors(target), link
    named = re.findall(r"`((?:gbfs|pages|tests|benchmarks)/[\w/.]*)`", text(page))
    named += [f"benchmarks/{name}.py" for name in re.findall(r"-m benchmarks\.(\w+)", text(page))]
    assert [path for path in named if not (ROOT / path).exists()] == []


@pytest.mark.parametrize("page", reference.PAGES, ids=lambda page: page.name)
def test_the_tables_of_parameters_and_flags_are_those_declared(page):
    assert reference.GENERATED.search(text(page))
    assert text(page) == reference.fresh(page), "Stale. Refresh it with: python -m tests.reference"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_examples_need_only_the_four_public_packages(page):
    imported = re.findall(r"(?m)^(?:from|import) (gbfs\S*)", "".join(blocks(page, "python")))
    assert set(imported) <= {"gbfs", "gbfs.studies", "gbfs.bags", "gbfs.data"}


def test_the_readme_lists_every_page():
    assert set(re.findall(r"(?m)^\| \[.*?\]\(docs/(\S+?)\)", text(README))) == {p.name for p in PAGES[1:]}
