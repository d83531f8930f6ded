from playwright.sync_api import expect

from tests.browser.driver import wait_for_fit


def test_the_answer_fits_the_first_screen_follows_k_and_opens_its_fit(visit):
    page = visit("/?data=diabetes&n_estimators=20&learning_rate=0.4", viewport={"width": 1280, "height": 720})
    wait_for_fit(page)
    page.get_by_role("link", name="Result", exact=True).first.click()
    sentence = page.locator(".st-key-result_sentence")
    expect(page.get_by_role("button", name="Report")).to_be_enabled()
    expect(sentence).to_contain_text("where guessing gives")
    expect(page.locator(".gbfs-listing")).to_be_in_viewport(ratio=1)

    page.get_by_text("A number of features").click()
    size = page.get_by_role("spinbutton", name="Number of features")
    expect(page.get_by_text("at the size that was asked for")).to_be_visible()
    size.fill("2")
    size.press("Enter")
    expect(sentence).to_contain_text("2 of 10 features give")
    expect(page.get_by_role("button", name="Report")).to_be_enabled()
    page.get_by_role("button", name="Watch this fit").click()
    expect(page.locator(".st-key-result")).to_contain_text("2 of 10 features")
