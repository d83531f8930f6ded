import pandas as pd
from playwright.sync_api import expect


def test_a_visitor_compares_stops_adds_a_method_and_downloads(visit):
    page = visit("/compare")
    page.locator(".st-key-compare_stop button").click()
    expect(page.get_by_text("Stopped")).to_be_visible()

    page.get_by_text("Random forest", exact=True).first.click()
    ks = page.get_by_role("textbox", name="Numbers of features")
    ks.fill("few")
    ks.press("Enter")
    expect(page.get_by_text("such as 5, 10, 20")).to_be_visible()
    ks.fill("8; 2")
    ks.press("Enter")
    # A straight line cannot see the curved effects of the landing demo.
    expect(page.get_by_text("GBFS scores best at k = 2, by")).to_be_visible()
    expect(page.locator(".st-key-compare_finding")).to_contain_text("GBFS wins")  # at its own size
    expect(page.locator(".st-key-compare_features")).to_contain_text("pump current")

    page.get_by_text("mRMR", exact=True).first.click()
    expect(page.get_by_test_id("stTable").last).to_contain_text("mRMR")
    expect(page.get_by_test_id("stTable").last).to_contain_text("no rule of its own")
    page.get_by_text("its own size", exact=True).click()
    expect(page.locator(".st-key-compare_overlap")).not_to_contain_text("in common, of")
    expect(page.locator(".st-key-compare_stop")).to_have_count(0)
    with page.expect_download() as download:
        page.locator(".st-key-compare_scores_table button").last.click()
    scores = pd.read_csv(download.value.path())
    assert scores["method"].unique().tolist() == ["GBFS", "L1 logistic", "mRMR"]
    assert scores["k"].unique().tolist() == [2, 8]
    assert scores["score"].between(0.65, 0.9).all()
