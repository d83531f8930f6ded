import re

from playwright.sync_api import expect

from tests.browser.driver import go_fit, refit, upload, wait_for_fit


def slider(page, name):
    return page.get_by_role("slider", name=name, exact=True)


def copied_link(page):
    page.get_by_role("button", name="Copy link").click()
    expect(page.locator(".gbfs-link")).to_contain_text("Copied. This link works only on this computer.")
    return page.get_by_role("textbox", name="Link").input_value()


def test_a_student_solves_a_challenge_sends_it_on_and_opens_it_in_fit(visit):
    page = visit("/learn?lesson=linear")
    expect(page.get_by_text("Challenge:")).to_be_visible()
    slider(page, "Price of a feature").fill("8")
    expect(page.get_by_text("Solved:")).to_be_visible()
    friend = visit(copied_link(page))
    expect(friend.get_by_text("Solved:")).to_be_visible()
    friend.get_by_role("button", name="Open in Fit").click()
    expect(friend.get_by_text("2 of 3 features")).to_be_visible()
    expect(slider(friend, "Price of a feature")).to_have_attribute("aria-valuetext", "10")


def test_a_lesson_is_whole_on_a_projector_and_its_buttons_change_the_link(visit):
    page = visit("/learn?lesson=bags&mu=120")
    page.get_by_role("radio", name="regions").press("Space")
    expect(page.get_by_text("Solved:")).to_be_in_viewport(ratio=1)
    expect(slider(page, "Price of each")).to_be_in_viewport(ratio=1)
    expect(page).to_have_url(re.compile("unit=regions"))


def test_the_lesson_on_slopes_opens_its_own_fit_on_the_fit_page(visit):
    page = visit("/learn?lesson=slopes&rows=300")
    page.get_by_role("radio", name="on", exact=True).press("Space")
    expect(page.get_by_text("Solved:")).to_be_in_viewport(ratio=1)
    page.get_by_role("button", name="Open in Fit").click()
    expect(page.get_by_text("4 of 54 features")).to_be_visible()
    expect(page).to_have_url(re.compile("slopes=True"))


def test_a_link_restores_the_fit_and_a_refresh_keeps_newer_work(visit):
    page = visit("/?data=copies&bags=on&mu=20&tree=7")
    wait_for_fit(page)
    expect(slider(page, "Round")).to_have_attribute("aria-valuetext", "round 7")
    page.get_by_role("button", name="Next round").click()
    with refit(page):
        slider(page, "Price of a round").press("ArrowRight")
    assert copied_link(page).endswith("/?data=copies&mu=20.0&lam=3&slopes=False&bags=on&tree=8")
    expect(page).to_have_url(re.compile("lam=3&slopes=False&bags=on&tree=8"))
    page.evaluate("history.replaceState(null, '', '/?data=wine&tree=8'), location.reload()")
    expect(page).to_have_url(re.compile("data=copies.*lam=3.*tree=8"))
    page.goto("/?data=square")
    expect(page.get_by_text("of 3 features")).to_be_visible()


def test_a_garbled_link_falls_back_and_says_so(visit):
    page = visit("/?data=disc-99999999-0-0-0-0")
    wait_for_fit(page)
    expect(page.get_by_text("of 60 features")).to_be_visible()
    expect(page.get_by_text("This link is garbled")).to_contain_text("rows must be 50 to 5,000")


def test_own_data_is_in_no_link_and_no_link_replaces_it(page, tmp_path):
    file = tmp_path / "mine.csv"
    file.write_text(
        "a,b,kind\n" + "".join(f"{k % 7},{k % 11},{'pq'[k % 7 > 3]}\n" for k in range(300)), "utf-8"
    )
    upload(page, file, "kind")
    go_fit(page)
    wait_for_fit(page)
    expect(page.get_by_role("button", name="Copy link")).to_be_hidden()
    assert "?" not in page.url
    page.goto("/?data=wine")
    expect(page.get_by_text("mine.csv → kind")).to_be_visible()
    with page.context.expect_page() as opened:
        page.get_by_role("link", name="Open the link in a new tab").click()
    expect(opened.value.get_by_text("of 13 features")).to_be_visible()
