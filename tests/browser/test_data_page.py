"""The Data page in a real browser."""

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect


@pytest.fixture
def page(visit):
    return visit("/data", viewport={"width": 1280, "height": 1000})


def upload(page, *files):
    """Each file is a path, or a name and its text."""
    files = [(file.name, file.read_text("utf-8")) if hasattr(file, "name") else file for file in files]
    page.locator("input[type=file]").first.set_input_files(
        [{"name": name, "mimeType": "text/plain", "buffer": text.encode()} for name, text in files]
    )


def choose(page, label, option):
    box = page.get_by_role("combobox", name=label)
    box.click()
    box.fill(option)
    page.get_by_role("option", name=option, exact=True).click()


def sees(page, text):
    expect(page.get_by_text(text).first).to_be_visible()


def visits():
    rng = np.random.default_rng(0)
    patient = np.arange(400) // 4
    dose, frailty = rng.normal(size=(2, 100))[:, patient]
    table = pd.DataFrame({"patient": patient, "<b>dose</b>": dose + rng.normal(size=400) / 5})
    table["ill"] = np.where(dose + frailty > 0, "yes", "no")
    table["![bill](x)"] = (table["ill"] == "yes") * 50 + rng.random(400)
    return "visits.csv", table.to_csv(index=False)


def test_a_failed_upload_and_a_refresh_keep_the_work(page):
    upload(page, visits())
    sees(page, "400 rows, 4 columns")
    choose(page, "Target", "ill")
    sees(page, "2 features on 300 training rows")
    upload(page, ("broken.csv", "a,b\n1,2\n3,4\n5,6,7\n8,9\n"))
    sees(page, "Row 4 has 3 values")
    page.reload()
    sees(page, "2 features on 300 training rows")
    choose(page, "Or take a demo", "Wine")
    sees(page, "178 rows")
    page.get_by_role("button", name="Back to visits").click()
    sees(page, "2 features on 300 training rows")


def test_a_role_is_changed_by_keyboard(page):
    upload(page, visits())
    sees(page, "Now choose the target.")
    choose(page, "Target", "ill")
    sees(page, "2 features on 300 training rows")
    expect(page.locator("[data-test-script-state=notRunning]")).to_be_visible()
    page.get_by_test_id("data-grid-canvas").first.focus()
    for key in ("ArrowDown", "ArrowRight", "Enter"):
        page.keyboard.press(key, delay=200)
    expect(page.get_by_role("option", name="left out")).to_be_visible()
    for key in ("ArrowDown", "Enter"):
        page.keyboard.press(key, delay=200)
    sees(page, "1 feature on 300 training rows")


def test_advice_beside_the_result_is_taken_with_one_click(page):
    upload(page, visits())
    choose(page, "Target", "ill")
    sees(page, "training rows")
    page.get_by_role("link", name="Fit", exact=True).click()
    for headline, action in (("gives it away", "Leave it out"), ("Split by groups", "Split at random")):
        page.get_by_role("button", name=headline).click()
        page.get_by_role("button", name=action, exact=True).click()
        expect(page.get_by_role("button", name=headline)).to_have_count(0)
        page.keyboard.press("Escape")
    sees(page, "of 1 feature")
    page.get_by_role("button", name="left out").click()
    sees(page, 'Left out "![bill](x)": by your choice.')
    page.get_by_role("button", name="Use it").first.click()
    sees(page, "of 2 features")


@pytest.mark.slow
def test_a_missing_marker_is_typed_in(page, data_dir):
    upload(page, data_dir / "wild" / "AirQualityUCI.csv")
    choose(page, "Target", "CO(GT)")
    page.get_by_text("Read as semicolon-separated text, names in row 1, decimal comma").click()
    page.get_by_role("textbox", name="Missing markers").fill("-200")
    page.keyboard.press("Enter")
    sees(page, "Dropped 1,683 rows")


def test_a_matrix_its_phenotypes_and_bags_are_dropped_together(page, data_dir):
    wild = data_dir / "wild"
    bags = "set.gmt", "cytokines\tabout\tAFFX-MurIL2_at\tAFFX-MurIL4_at\tabsent\n"
    upload(page, wild / "pData.txt", bags, wild / "exprsData.txt")
    sees(page, "Turned the table: 26 samples, 500 features.")
    choose(page, "Target", "type")
    sees(page, "2 of 3 names matched")
