import re

import numpy as np
import pandas as pd
from playwright.sync_api import expect

from tests.browser.driver import go_fit, refit, upload, wait_for_fit

# Gives the visible texts that are smaller than 14 px, or not wholly inside the window.
BADLY_SET = """() => [...document.querySelectorAll(".st-key-first_screen *")].filter((node) => {
  const box = node.getBoundingClientRect();
  const hasText = [...node.childNodes].some((child) => child.nodeType === 3 && child.data.trim());
  const outside = box.left < 0 || box.right > innerWidth || box.bottom > innerHeight;
  return hasText && box.width && (outside || parseFloat(getComputedStyle(node).fontSize) < 14);
}).map((node) => node.textContent)"""


def admitted(page):
    wait_for_fit(page)
    return page.locator(".timeline .ytick").all_text_contents()


def price(page):
    return page.get_by_role("slider", name="Price of a feature")


def result(page):
    return page.locator(".st-key-result")


def test_the_first_screen_shows_a_fitted_demo_whole_at_1280_by_600(page):
    assert {"pump temp", "valve flow", "fan load"} <= set(admitted(page))
    sentence = r"\d+ of 60 features: \d+% accuracy \(\d+ to \d+\) on 750 validation rows\. "
    sentence += r"Guessing gives \d+%\. All 60 give \d+%"
    expect(result(page)).to_contain_text(re.compile(sentence))
    expect(page.locator(".market .y2tick", has_text="admitted")).not_to_have_count(0)
    expect(page.get_by_role("button", name="Play")).to_be_in_viewport(ratio=1)
    assert page.evaluate(BADLY_SET) == []


def test_one_cursor_moves_the_charts_the_caption_and_the_table_below(page):
    wait_for_fit(page)
    cursor = page.get_by_role("slider", name="Round", exact=True)
    cursor.fill("2")  # the square root of round 4
    left = page.locator(".timeline .future").bounding_box()["x"]
    page.get_by_role("button", name="Next round").click()
    expect(page.locator(".caption")).to_contain_text("Round 5, ")
    expect(page.locator(".market .note")).to_have_text("at round 5")
    expect(page.get_by_role("heading", name="Selected by round 5")).to_be_attached()
    lines = [page.locator(f".{name} .future").bounding_box()["x"] for name in ("loss", "timeline")]
    assert lines[0] == lines[1] > left
    page.get_by_role("button", name="Play").click()
    expect(page.locator(".caption")).to_contain_text(re.compile(r"Round \d\d+, "))


def test_the_cursor_returns_to_the_whole_fit_by_its_button_or_past_the_last_round(page):
    wait_for_fit(page)
    cursor = page.get_by_role("slider", name="Round", exact=True)
    for way_back in (
        page.get_by_role("button", name="Back to the whole fit").click,
        lambda: cursor.press("End"),
    ):
        cursor.fill("2")
        expect(page.get_by_role("heading", name="Selected by round 4")).to_be_attached()
        way_back()
        expect(page.get_by_role("heading", name="Selected features")).to_be_attached()
        expect(page.locator(".market .note")).to_contain_text("last bought at round")
        expect(page).not_to_have_url(re.compile("tree="))
    cursor.press("ArrowLeft")
    expect(cursor).to_have_attribute("aria-valuetext", re.compile(r"round \d+"))
    cursor.press("ArrowRight")
    expect(cursor).to_have_attribute("aria-valuetext", "the whole fit")


def test_an_emptied_setting_gets_its_value_back(visit):
    page = visit("/?data=wine&n_estimators=30")
    wait_for_fit(page)
    page.get_by_role("button", name="Settings").click()
    box = page.get_by_role("spinbutton", name="Most rounds")
    expect(box).to_have_value("30")
    expect(page.get_by_role("button", name="Clear value")).to_have_count(0)
    for _ in range(2):
        box.fill("")
        box.press("Enter")
        expect(box).to_have_value("30")
    with refit(page):
        box.fill("7")
        box.press("Enter")
    expect(page).to_have_url(re.compile("n_estimators=7"))


def test_a_knob_redraws_in_place_and_keeps_the_zoom(page):
    before = admitted(page)
    chart = page.locator(".loss .js-plotly-plot").element_handle()
    box = page.locator(".loss .nsewdrag").bounding_box()
    page.mouse.move(box["x"] + 20, box["y"] + 20)
    page.mouse.down()
    page.mouse.move(box["x"] + 120, box["y"] + 100, steps=3)
    page.mouse.up()
    page.wait_for_function("chart => !chart.layout.xaxis.autorange", arg=chart)
    zoom = chart.evaluate("chart => chart.layout.xaxis.range")
    with refit(page):
        price(page).fill("22")
    assert 0 < len(admitted(page)) < len(before)
    assert chart.evaluate("chart => chart.isConnected && chart.layout.xaxis.range") == zoom


def test_too_high_a_price_offers_the_one_that_lets_a_feature_in(page):
    with refit(page):
        price(page).press("End")
    expect(result(page)).to_contain_text(re.compile("Nothing was admitted. .* came closest"))
    with refit(page):
        page.get_by_role("button", name="Lower μ").click()
    assert admitted(page)


def test_too_high_a_lambda_is_blamed_but_not_for_hiding_the_best_k(visit):
    page = visit("/?data=sensors&lam=500")
    expect(result(page)).to_contain_text("a round's price of λ = 500")
    expect(page.get_by_role("button", name="Lower λ to 0.4")).to_be_visible()
    with refit(page):
        page.get_by_role("button", name="Best k features").click()
    expect(result(page)).to_contain_text("5 of 60 features")


def test_the_best_k_takes_the_place_of_mu_until_reset(page):
    with refit(page):
        page.get_by_role("button", name="Best k features").click()
    expect(price(page)).to_have_count(0)
    with refit(page):
        page.get_by_role("slider", name="Number of features").press("ArrowLeft")
    assert len(admitted(page)) == 4
    page.get_by_role("button", name="Reset").click()
    expect(price(page)).to_be_visible()


def test_titanic_is_fitted_follows_mu_and_is_kept_for_this_visitor_alone(visit, data_dir):
    page = visit()
    upload(page, data_dir / "wild" / "titanic.csv", "Survived")
    go_fit(page)
    best = page.get_by_role("button", name="predicts best")
    assert "Sex" in admitted(page)
    expect(best).to_have_attribute("aria-pressed", "true")
    with refit(page):
        page.get_by_role("button", name="noise floor").click()
    at_the_floor = admitted(page)
    with refit(page):
        price(page).press("Home")
    assert set(free := admitted(page)) > set(at_the_floor)

    page.get_by_role("link", name="Bags", exact=True).click()
    expect(price(page)).to_have_count(0)
    page.reload()
    go_fit(page)
    assert admitted(page) == free
    expect(price(page)).to_have_attribute("aria-valuetext", "0")
    page.get_by_role("button", name="Reset").click()
    expect(best).to_have_attribute("aria-pressed", "true")
    assert "pump temp" in admitted(visit())


def test_names_stay_text_and_a_leak_is_pointed_out_on_a_dark_page(visit, tmp_path):
    name, rng = "![a](b) <b>x</b>", np.random.default_rng(0)
    x = rng.normal(size=400)
    table = pd.DataFrame({name: x, "other": rng.normal(size=400), "label": np.where(x > 0, "yes", "no")})
    table.to_csv(tmp_path / "odd.csv", index=False)
    page = visit(color_scheme="dark")
    upload(page, tmp_path / "odd.csv", "label")
    go_fit(page)
    assert admitted(page) == [name]
    expect(page.locator(".timeline .ytick text")).to_have_css("fill", "rgb(232, 235, 240)")
    expect(result(page)).to_contain_text("gives it away")
    price(page).press("End")
    expect(result(page)).to_contain_text(f"{name} came closest")
