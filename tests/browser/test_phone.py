from playwright.sync_api import expect

from tests.browser.driver import wait_for_fit

# Gives the texts in a part of the page that run off its sides, or into the next one.
CRAMPED = """(part) => {
  const texts = [...document.querySelectorAll(`${part} :is(p, span, button, output, text)`)]
    .filter((node) => node.textContent.trim() && node.checkVisibility() && !node.closest(".caption, .katex"))
    .map((node) => [node, node.getBoundingClientRect()]);
  const meet = (a, b) => Math.min(a.right, b.right) - Math.max(a.left, b.left) > 1
    && Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 8;
  return texts.filter(([node, box], at) => box.left < 0 || box.right > innerWidth
    || texts.slice(at + 1).some(([other, its]) => !node.contains(other) && meet(box, its))
  ).map(([node]) => node.textContent);
}"""


def test_on_a_phone_the_landing_page_and_the_lesson_that_it_leads_to_are_readable(visit):
    page = visit(viewport={"width": 390, "height": 844})
    expect(page.get_by_role("link", name="Use your own table")).to_be_in_viewport(ratio=1)
    wait_for_fit(page)
    assert page.evaluate(CRAMPED, ".st-key-first_screen") == []
    page.locator(".market").scroll_into_view_if_needed()
    expect(page.get_by_role("button", name="Play")).to_be_in_viewport(ratio=1)
    page.get_by_role("link", name="Learn how it works").click()
    expect(page.locator(".gbfs-chart .gtitle")).to_have_count(2)
    assert page.evaluate(CRAMPED, ".st-key-lesson") == []
