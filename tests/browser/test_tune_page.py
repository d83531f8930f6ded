import pandas as pd
from playwright.sync_api import expect

from tests.browser.driver import wait_for_fit

N_PRICES = 12  # of the landing demo's path


def finding(page):
    return page.locator(".st-key-tune_finding")


def go(page, name):
    page.get_by_role("link", name=name, exact=True).click()


def test_a_click_on_the_path_fits_at_that_price_and_the_path_is_kept(visit):
    page = visit("/tune")
    expect(finding(page)).to_contain_text("features are enough")
    with page.expect_download() as download:
        page.get_by_role("button", name="Scores").click()
    table = pd.read_csv(download.value.path())
    assert len(table) == N_PRICES

    page.locator(".js-plotly-plot").first.locator(".point").nth(table["n_features"].tolist().index(2)).click(
        force=True
    )
    wait_for_fit(page)
    expect(page.get_by_text("2 of 60 features")).to_be_visible()

    go(page, "Tune")
    page.locator(".js-plotly-plot").first.wait_for()
    assert "features are enough" in finding(page).inner_text()
    page.get_by_role("button", name="Fit at").click()
    expect(page.get_by_role("button", name="predicts best", exact=True)).to_have_attribute(
        "aria-pressed", "true"
    )


def test_the_path_is_drawn_even_if_it_ends_before_plotly_has_loaded(visit):
    page, held = visit("about:blank"), []
    page.route("**/plotly.min.js", lambda route: held.append(route))
    page.goto("/tune")
    expect(finding(page)).to_contain_text("features are enough")
    held[0].continue_()
    expect(page.locator(".st-key-mu_path .point")).to_have_count(N_PRICES)
    page.wait_for_timeout(300)
    assert page.locator(".st-key-mu_path .point").count() == N_PRICES


def test_ticked_rows_are_dropped_together_and_a_budget_is_met(visit):
    page = visit("/tune")
    page.get_by_text("What can I drop?").click()
    page.locator(".st-key-bags_on label").click()
    expect(finding(page)).to_contain_text("of 10 are clearly needed")
    for row in (0, 1):
        page.locator(".st-key-tune_ticks label").nth(row).click()
    expect(page.locator(".st-key-tune_together_finding")).to_contain_text('"valve"')
    expect(page.locator(".st-key-tune_together_finding")).to_contain_text('"pump"')

    page.get_by_text("Best set for a budget").click()
    page.get_by_role("button", name="Find the set").click()
    expect(finding(page)).to_contain_text("Keep 3 of 10")


def test_a_small_table_gets_its_stability(visit):
    page = visit("/tune")
    page.get_by_role("combobox", name="Demo").click()
    page.get_by_role("option", name="Copies").click()
    expect(page.locator(".st-key-kept_at_each_price")).to_contain_text("heat")
    page.get_by_text("How stable is the list?").click()
    expect(page.locator(".st-key-tune_stand_ins")).to_contain_text("wear copy")
