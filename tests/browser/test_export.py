"""Downloads and workspace files in a real browser, and names that look like markup on every page."""

import csv
import io
import json
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from playwright.sync_api import expect

from tests.browser.driver import open_view, refit, wait_for_fit

KEPT = Path(__file__).parents[1] / "export" / "version_1"
NAMES = ["=1+1", "<b>x</b>", "![a](b)", 'a"b']
MARKUP = "![a](b)<b>x</b>"
# What those would turn into, in Markdown, in HTML or in a chart.
RENDERED = 'img[alt="a"], a[href="b"], b:text-is("x"), strong:text-is("x"), tspan:text-is("x")'


def drop(page, *files):
    """Each file is a path, or a name and its bytes."""
    files = [(file.name, file.read_bytes()) if isinstance(file, Path) else file for file in files]
    page.locator("[data-test-script-state=notRunning] input[type=file]").first.set_input_files(
        [{"name": name, "mimeType": "text/plain", "buffer": content} for name, content in files]
    )


def sees(page, text):
    expect(page.get_by_text(text).first).to_be_visible()


def go(page, name):
    page.get_by_role("link", name=name, exact=True).click()


def download(page, within, name):
    with page.expect_download() as started:
        within.get_by_role("button", name=name).first.click()
    return started.value.path().read_bytes()


def cells(content):
    return [cell for row in csv.reader(io.StringIO(content.decode("utf-8-sig"))) for cell in row]


def stays_cells(content):
    written = cells(content)
    assert {"'=1+1", *NAMES[1:]} <= set(written)
    assert [cell for cell in written if cell.startswith(("=", "+", "@"))] == []


def stays_text(page, within, name="<b>x</b>"):
    expect(within).to_contain_text(name)
    page.locator("[data-test-script-state=notRunning]").wait_for()
    assert page.locator(RENDERED).count() == 0
    assert page.get_by_test_id("stException").all_inner_texts() == []


@pytest.fixture
def marked_up(visit):
    """A fit in which the file, the target, a class, a level, the features and a bag all look like markup."""
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(300, 5)), columns=[*NAMES, f"{MARKUP} noise"])
    table[f"{MARKUP} twin"] = table[NAMES[1]]
    table["kind"] = rng.choice([MARKUP, "=2"], len(table))
    is_ill = table[NAMES].sum(axis=1) + 3 * (table["kind"] == MARKUP) > 1.5
    table[f"={MARKUP}"] = np.where(is_ill, MARKUP, "@well")
    bags = {f"+{MARKUP}": NAMES[:1], "other": NAMES[2:]}

    page = visit("/data", color_scheme="dark")
    drop(page, ("![a](b).csv", table.to_csv(index=False).encode()), ("b.json", json.dumps(bags).encode()))
    page.get_by_role("combobox", name="Target").click()
    page.get_by_role("option", name=f"={MARKUP}", exact=True).click()
    sees(page, "225 training rows")
    stays_text(page, page.locator("body"), "![a](b).csv")
    go(page, "Fit")
    wait_for_fit(page)
    return page


def test_names_stay_text_on_every_page_and_in_every_download(marked_up, tmp_path):
    page = marked_up
    stays_text(page, page.locator(".gbfs-board"))
    for name in ("Selected", "Why not?", "Tree", "Model", "Bags"):
        stays_text(page, open_view(page, name))
    view = open_view(page, "Pinned")
    view.get_by_role("button", name="Pin this fit").click()
    expect(view).to_contain_text("This is the present fit")
    with refit(page):
        page.get_by_role("slider", name="Price of a feature").press("End")
    stays_text(page, view)
    with refit(page):
        page.get_by_role("button", name="Reset").click()
    go(page, "Bags")
    stays_text(page, page.locator("body"))
    go(page, "Tune")
    sees(page, "enough.")
    stays_text(page, page.locator("body"))
    page.get_by_text("What can I drop?").click()
    sees(page, "clearly needed")
    stays_text(page, page.locator("body"))
    go(page, "Compare")
    stays_text(page, page.locator(".gbfs-chart", has_text="Features chosen"))
    go(page, "Fit")

    view = open_view(page, "Export")
    stays_text(page, view)
    stays_cells(download(page, view, "Numbers"))
    script = download(page, view, "Python script").decode()
    assert all(repr(name) in script for name in NAMES)

    texts = [*ElementTree.fromstring(download(page, view, "SVG")).itertext()]
    assert {*NAMES, "Fitted on the 225 training rows of 300 in ![a](b).csv."} <= set(texts)
    picture = Image.open(io.BytesIO(download(page, view, "PNG")))
    assert (picture.width, round(picture.info["dpi"][0])) == (2100, 300)
    shades = np.asarray(picture.convert("L"))
    assert (np.median(shades), shades.min() < 60) == (255, True)

    go(page, "Result")
    view = page.locator(".st-key-result_screen")
    expect(view.get_by_role("button", name="Report")).to_be_enabled()
    stays_text(page, view)
    expect(view.locator(".st-key-result_sentence")).to_contain_text("2 of 2 bags")
    for name in ("The list", "Your table"):
        stays_cells(download(page, view, name))
    assert {"'@well", f"'={MARKUP}", "testing fold 5"} <= set(cells(download(page, view, "Held-out")))
    (tmp_path / "report.html").write_bytes(download(page, view, "Report"))
    report = page.context.browser.new_page(offline=True)
    requests = []
    report.on("request", lambda request: requests.append(request.url))
    report.goto((tmp_path / "report.html").as_uri())
    expect(report.locator("figure:has(.main-svg)")).to_have_count(report.locator("figure").count())
    assert {"How many features?", "Methods"} <= set(report.locator("h2").all_inner_texts())
    assert set(NAMES) <= set(report.locator("figure text").all_text_contents())
    assert set(NAMES) <= {text.split("\n")[0] for text in report.locator("td.name").all_inner_texts()}
    assert (report.locator(RENDERED).count(), len(requests)) == (0, 1)
    report.close()


def test_a_workspace_waits_for_its_data_and_a_bad_one_changes_nothing(visit):
    saved, table = KEPT / "clinic.gbfs.json", KEPT / "clinic.csv"
    page = visit("/data")
    drop(page, saved)
    sees(page, 'Its data file, "clinic.csv", is missing.')
    drop(page, (table.name, table.read_bytes().replace(b"AST", b"GGT")))
    sees(page, "is different now")
    page.get_by_role("button", name="Open it on the different data").click()
    sees(page, "The bags hold 1 column that")
    drop(page, ("renamed.csv", table.read_bytes()), saved)
    sees(page, 'Opened the workspace "clinic.gbfs.json".')

    drop(page, (saved.name, saved.read_bytes()[:-50]))
    sees(page, "is damaged or cut short")
    drop(page, (saved.name, saved.read_bytes().replace(b'"version": 1', b'"version": 999')))
    sees(page, "saved by a newer GBFS Explorer")
    go(page, "Fit")
    expect(open_view(page, "Pinned")).to_contain_text("most trees = 4")
    again = json.loads(download(page, open_view(page, "Export"), "Workspace"))
    first = json.loads(saved.read_bytes().replace(b'"clinic.csv"', b'"renamed.csv"'))
    first["data"]["choices"] |= {"task": "classification", "event": None, "scale": None}
    first["pinned"][0] |= {"scoring": "roc_auc", "positive": "ill"}
    parts = ("data", "shape", "bags", "bags_on", "settings", "pinned")
    first["settings"] |= {"slopes": False, "min_split_gain": 0, "min_samples_leaf": "auto", "max_bags": None}
    first["settings"]["epsilon"] = first["settings"].pop("times_paid")
    assert [again[part] for part in parts] == [first[part] for part in parts]


def test_a_demo_is_saved_with_the_knobs_as_they_are_on_the_click(page, visit):
    view = open_view(page, "Export")
    with refit(page):
        page.get_by_role("slider", name="Price of a feature").fill("22")
    result = page.locator(".st-key-result").inner_text()
    other = visit("/data")
    drop(other, ("sensors.gbfs.json", download(page, view, "Workspace")))
    sees(other, "Opened the workspace")
    go(other, "Fit")
    wait_for_fit(other)
    assert other.locator(".st-key-result").inner_text() == result
    assert not result.startswith("8 of 60")
