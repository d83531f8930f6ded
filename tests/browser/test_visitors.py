import numpy as np
import pandas as pd
from playwright.sync_api import expect

from tests.browser.driver import go_fit, refit, upload, wait_for_fit

# Both in one task, which Streamlit would send as one message and answer with one fragment.
CLICK_AND_TURN = """(slider) => {
  [...document.querySelectorAll("[role=tab]")].find((tab) => tab.textContent === "Tree").click();
  slider.value = 22;
  slider.dispatchEvent(new Event("input"));
}"""
LOSE_A_MESSAGE = """() => {
  const send = WebSocket.prototype.send;
  WebSocket.prototype.send = function (message) {
    if (!new TextDecoder().decode(message).includes('"attempt":0')) send.call(this, message);
  };
}"""


def price(page):
    return page.get_by_role("slider", name="Price of a feature")


def test_two_visitors_with_files_of_one_name_each_see_their_own(visit, tmp_path):
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(300, 2)), columns=["height", "weight"])
    pages = {column: visit() for column in table}
    for column, page in pages.items():
        table.assign(tall=table[column] > 0).to_csv(tmp_path / "class.csv", index=False)
        upload(page, tmp_path / "class.csv", "tall")
        go_fit(page)
    for column, page in pages.items():
        expect(page.locator(".timeline .ytick")).to_have_text([column])


def test_a_turn_and_a_click_in_one_instant_both_count(page):
    with refit(page):
        price(page).evaluate(CLICK_AND_TURN)
    expect(page.get_by_role("tabpanel", name="Tree", exact=True)).to_contain_text("gain")


def test_a_turn_that_is_lost_is_sent_again(page):
    with refit(page):
        page.evaluate(LOSE_A_MESSAGE)
        price(page).press("Home")
    expect(page.locator(".objective")).to_contain_text("0·Σ")


def test_the_board_is_drawn_though_a_knob_was_turned_before_plotly_had_loaded(visit):
    page, held = visit("about:blank"), []
    page.route("**/plotly.min.js", lambda route: held.append(route))
    page.goto("/")
    price(page).press("ArrowRight")
    page.wait_for_timeout(1000)
    held[0].continue_()
    wait_for_fit(page)
    expect(page.locator(".js-plotly-plot .xtick").first).to_be_visible()
