import re

from playwright.sync_api import expect

from tests.browser.driver import open_view, refit, wait_for_fit


def test_the_bag_map_follows_the_cursor_and_a_share_keeps_free_riders_out(page):
    view = open_view(page, "Bags")
    with refit(page):
        view.get_by_role("button", name="Turn the bags on").click()
    pump = view.locator("section", has_text="pump")
    expect(pump).to_contain_text("4 of 6 members used")
    expect(pump.locator(".lit.rider")).to_have_count(2)
    with refit(page):
        view.get_by_role("slider", name="share of the price").press("End")
    expect(pump).to_contain_text("2 of 6 members used")
    page.get_by_role("slider", name="Cursor").fill("0")
    expect(pump).to_contain_text("not opened")
    expect(page.locator(".gbfs-board .caption")).to_contain_text("Before the first round")
    page.get_by_role("button", name="Run through the fit").click()
    expect(pump).to_contain_text("1 of 6 members used")


def test_a_pinned_run_shows_what_went_and_outlasts_a_refresh(page):
    view = open_view(page, "Pinned")
    view.get_by_role("button", name="Pin this fit").click()
    expect(view).to_contain_text("This is the present fit")
    with refit(page):
        page.get_by_role("slider", name="Price of a feature").fill("22")
    expect(view.locator("dt:has-text('went') + dd")).to_contain_text("belt speed")
    page.get_by_text("Bags", exact=True).and_(page.locator(".st-key-bags_on *")).click()
    view.get_by_role("button", name="Pin it without bags").click()
    expect(view).to_contain_text(re.compile(r"B: μ = [\d.]+, no bags"))
    page.reload()
    view = open_view(page, "Pinned")
    expect(view.locator(".gbfs-chart").first.locator(".annotation")).to_have_count(3)
    view.get_by_role("button", name="Remove A").click()
    expect(view.locator(".gbfs-card")).to_have_count(1)


def test_the_truth_a_refusal_the_tree_and_the_model_are_explained(page):
    wait_for_fit(page)
    expect(page.get_by_role("heading", name="8 of the 8 true features")).to_be_attached()
    view = open_view(page, "Why not?")
    view.get_by_role("combobox").click()
    view.get_by_role("combobox").fill("motor flow")
    page.get_by_role("option", name="motor flow").click()
    expect(view).to_contain_text("motor flow was never worth its price")

    view = open_view(page, "Tree")
    page.get_by_role("slider", name="Cursor").fill("1")
    expect(view).to_contain_text("Round 1, a tree, admits valve flow and pump temp")
    expect(view.locator(".annotation", has_text="pays")).to_have_count(2)
    expect(view).to_contain_text("λ term, for rounds: 0.0")

    view = open_view(page, "Model")
    expect(view.get_by_role("heading", name="Chance of fault by round 1")).to_be_visible()
    expect(view.locator(".heatmaplayer image")).to_have_count(1)

    view = open_view(page, "Tree")
    page.get_by_role("slider", name="Cursor").press("End")
    page.get_by_role("button", name="Previous round").click()
    expect(view).to_contain_text(re.compile(r"a slope, reuses .* the log odds of fault by [\d.]+ for each"))


def test_a_deep_tree_opens_by_keyboard_and_its_leaves_speak_of_the_positive_class(visit):
    view = open_view(visit("/?data=sensors&max_depth=5&n_estimators=1&mu=1"), "Tree")
    expect(view).to_contain_text("the log odds of fault")
    expect(view.locator(".annotation", has_text="more").first).to_be_visible()
    view.get_by_role("combobox").fill("Branch 1,")
    view.get_by_role("combobox").press("ArrowDown")
    view.get_by_role("combobox").press("Enter")
    expect(view.locator(".annotation", has_text="rows")).to_have_count(2)
