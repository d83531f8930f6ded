"""Work outlasts a reload, a duplicated tab, and a server that has lost it."""

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from tests.browser.driver import refit, wait_for_fit
from tests.browser.test_bags_page import LAST, saved_json, type_in_cell
from tests.browser.test_data_page import choose, sees, upload

KEPT = "JSON.stringify({ ...localStorage })"
ROWS = pd.DataFrame(np.random.default_rng(0).normal(size=(60, 3)).round(6), columns=["age", "dose", "pulse"])
CLINIC = "clinic.csv", ROWS.assign(ill=ROWS["age"] > 0).to_csv(index=False)


def go(page, name):
    page.get_by_role("link", name=name, exact=True).click()


def settle(page):
    expect(page.locator("[data-test-script-state=notRunning]")).to_be_visible()


def test_a_lost_table_is_named_and_its_work_comes_back_until_the_copy_is_erased(visit):
    page = visit("/data", viewport={"width": 1280, "height": 720})
    upload(page, CLINIC, ("bags.json", '{"vitals": ["age", "pulse"]}'))
    sees(page, "Now choose the target.")
    go(page, "Fit")
    sees(page, "Its target, the column to predict, is not chosen.")
    go(page, "Data")
    choose(page, "Target", "ill")
    sees(page, "2 of 2 names matched")
    go(page, "Bags")
    sees(page, "1 bag of 2 features")
    type_in_cell(page, 1, 0, LAST, "7,5")
    page.wait_for_function(f"{KEPT}.includes(': 7.5')")
    assert str(ROWS["dose"][0]) not in page.evaluate(KEPT)

    page.evaluate("sessionStorage.setItem('gbfs-visitor', 'unknown to the server')")
    page.reload()
    sees(page, 'The server no longer has "clinic.csv"')
    page.get_by_role("link", name="Go to the Data page").click()
    sees(page, "Or take a demo")
    upload(page, CLINIC)
    sees(page, 'Restored your work on "clinic.csv"')
    go(page, "Bags")
    assert saved_json(page)["bag_costs"] == {"vitals": 7.5}

    go(page, "Data")
    page.get_by_role("button", name="Kept in this browser").click()
    sees(page, 'It has the work on "clinic.csv".')
    page.get_by_text("Keep my work in this browser").click()
    page.wait_for_function(f"!{KEPT}.includes('clinic')")


def test_a_duplicated_tab_starts_with_the_work_and_goes_its_own_way(page):
    with refit(page):
        page.get_by_role("slider", name="Price of a feature").fill("22")
    result = page.locator(".st-key-result").inner_text()
    with page.expect_popup() as opened:
        page.evaluate(
            "void open(location.pathname)"
        )  # it is given a copy of sessionStorage, as a duplicate is
    duplicate = opened.value
    expect(duplicate.locator(".st-key-result")).to_have_text(result, use_inner_text=True)
    with refit(duplicate):
        choose(duplicate, "Demo", "Wine")
    duplicate.close()
    page.reload()
    wait_for_fit(page)
    assert page.locator(".st-key-result").inner_text() == result


def test_a_reload_keeps_the_study_and_its_options_and_another_table_has_its_own(visit):
    page = visit("/tune")
    page.get_by_text("Best set for a budget").click()
    budget = page.get_by_role("spinbutton")
    budget.fill("2")
    budget.press("Enter")
    page.wait_for_function("JSON.stringify({ ...sessionStorage }).includes('tune_budget')")
    page.reload()
    expect(budget).to_have_value("2")
    choose(page, "Demo", "Wine")
    expect(page.get_by_role("radio", name="How many features?")).to_be_checked()
    choose(page, "Demo", "Sensors (generated)")
    expect(budget).to_have_value("2")


@pytest.mark.slow
def test_a_reload_keeps_a_finished_comparison(visit):
    page = visit("/compare")
    choose(page, "Demo", "Wine")
    ks = page.get_by_role("textbox", name="Numbers of features")
    expect(ks).to_have_value("1, 2, 4, 8")  # until then, the controls are the last table's
    settle(page)
    page.get_by_text("Random forest", exact=True).first.click()
    ks.fill("3")
    ks.press("Enter")
    sees(page, "k = 3")
    finding = page.locator(".st-key-compare_finding p")
    expect(page.locator(".st-key-compare_stop")).to_have_count(0)
    said = finding.inner_text()
    page.reload()
    expect(finding).to_have_text(said)
    expect(ks).to_have_value("3")
    expect(page.get_by_role("checkbox", name="Random forest")).not_to_be_checked()


def test_a_second_role_on_a_wide_table_changes_only_its_own_column(visit):
    wide = pd.DataFrame(np.random.default_rng(0).normal(size=(12, 2010)).round(3)).add_prefix("g")
    page = visit("/data", viewport={"width": 1280, "height": 1000})
    upload(page, ("wide.csv", wide.assign(target=["a", "b"] * 6).to_csv(index=False)))
    sees(page, "2,010 features")
    grid = page.get_by_test_id("data-grid-canvas").first
    for row, left in ((5, "2,009"), (2, "2,008")):
        settle(page)
        grid.scroll_into_view_if_needed()
        box = grid.bounding_box()
        page.mouse.click(box["x"] + 150, box["y"] + 35 * (row + 1.5), delay=50)
        page.keyboard.press("Enter", delay=200)
        page.get_by_role("option", name="left out").click()
        sees(page, f"{left} features")
    go(page, "Fit")
    page.get_by_role("button", name="2 columns left out").click()
    expect(page.get_by_text("by your choice")).to_have_text(
        ['Left out "g4": by your choice.', 'Left out "g1": by your choice.']
    )
