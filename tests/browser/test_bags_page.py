import json
import re

import pytest
from playwright.sync_api import expect

from gbfs.bags import read_bags
from tests.browser.driver import open_view

ROW = 35  # pixels; the tables are canvases, so cells are found by position
TICK, NAME, LAST = 18, 120, -40


@pytest.fixture
def page(visit):
    page = visit("/bags", viewport={"width": 1280, "height": 720})
    expect(page.get_by_text("10 bags of 6 features")).to_be_visible()
    return page


@pytest.fixture
def open_set(visit, data_dir):
    def on_the_bags_page(name):
        page = visit("/data", viewport={"width": 1280, "height": 720})
        page.locator("input[type=file]").first.set_input_files(data_dir / "sets" / f"{name}.parquet")
        expect(page.get_by_text("Or take a demo")).to_be_visible()
        expect(page.get_by_text(re.compile(f"{name}.parquet")).first).to_be_visible()
        expect(page.get_by_role("combobox", name=re.compile("Task"))).to_be_visible()
        page.get_by_role("link", name="Bags", exact=True).click()
        expect(page.get_by_text("No bags yet")).to_be_visible()
        return page

    return on_the_bags_page


def press(page, name):
    page.get_by_role("button", name=name).click()


def choose_way(page, name):
    page.get_by_text(name, exact=True).click()


def click_cell(page, table, row, x):
    """`x` is from the table's left edge or, if negative, its right."""
    expect(page.locator('[data-test-script-state="notRunning"]')).to_be_visible()
    canvas = page.get_by_test_id("stColumn").nth(table).get_by_test_id("data-grid-canvas").first
    expect(canvas.locator("td").first).to_be_attached()
    box = canvas.bounding_box()
    page.mouse.click(box["x"] + x % box["width"], box["y"] + ROW * (row + 1.5), delay=50)


def type_in_cell(page, table, row, x, text):
    click_cell(page, table, row, x)
    editor = page.locator("#portal .gdg-input")
    page.keyboard.press("Enter", delay=100)
    editor.fill(text)
    page.wait_for_timeout(200)  # the editor hands its value to the table a moment later
    editor.press("Enter")
    expect(editor).to_be_hidden()


def saved(page, label="JSON"):
    page.get_by_role("button", name="Save", exact=True).click()
    with page.expect_download() as download:
        press(page, label)
    page.keyboard.press("Escape")
    return download.value.path()


def saved_json(page):
    return json.loads(saved(page).read_text(encoding="utf-8"))


def expect_a_fit_with_bags(page, features):
    press(page, "Fit with these")
    size = re.compile(rf"of {features} features in \d+ bag|No bag stands out\. \d+ of {features} features")
    expect(page.get_by_text(size).first).to_be_visible()


def run_bag_study(page, name):
    view = open_view(page, "Bags")
    view.get_by_role("radio", name=name).click()
    view.get_by_role("button", name=re.compile(r"Run \d+ fits")).click()
    return view


def test_bags_are_renamed_merged_and_undone_and_outlast_a_refresh(page):
    type_in_cell(page, 1, 0, NAME, "<b>x</b> ![a](b)")
    expect(page.get_by_role("button", name="Undo")).to_be_enabled()
    click_cell(page, 1, 0, TICK)
    expect(page.get_by_role("button", name="Remove 1")).to_be_visible()
    click_cell(page, 1, 1, TICK)
    press(page, "Merge")
    expect(page.get_by_text("9 bags of 6 to 12 features")).to_be_visible()
    page.reload()
    assert len(saved_json(page)["<b>x</b> ![a](b) + valve"]) == 12
    press(page, "Undo")
    expect(page.get_by_text("10 bags of 6 features")).to_be_visible()
    type_in_cell(page, 1, 1, NAME, "fan")
    expect(page.get_by_text('There is already a bag called "fan"')).to_be_visible()


def test_a_bag_is_ticked_by_keyboard(page):
    expect(page.locator('[data-test-script-state="notRunning"]')).to_be_visible()
    page.get_by_test_id("stColumn").last.get_by_test_id("data-grid-canvas").first.focus()
    for key in ("ArrowDown", "ArrowLeft", "Enter"):
        page.keyboard.press(key, delay=200)
    expect(page.get_by_role("button", name="Remove 1")).to_be_visible()


def test_a_bag_is_made_from_picked_and_pasted_columns(page):
    choose_way(page, "Choose")
    page.get_by_label("Or paste their names").fill("FAN LOAD, no such column")
    page.get_by_label("Name of the bag").fill("mine")
    page.get_by_placeholder("Type to search").fill("tank level")
    page.get_by_role("option", name="tank level").click()
    page.keyboard.press("Escape")
    expect(page.get_by_text("No column matches 1 name: no such column")).to_be_visible()
    expect(page.get_by_text("2 of 60 features")).to_be_visible()
    press(page, "Replace my 10 bags")
    expect(page.get_by_text("In no bag: 58 features")).to_be_visible()
    assert saved_json(page) == {"mine": ["tank level", "fan load"]}


def test_typing_in_the_table_is_previewed_and_then_applied(page):
    choose_way(page, "Table")
    expect(page.get_by_role("button", name="Apply changes")).to_be_disabled()
    type_in_cell(page, 0, 0, 250, "pump; heat")
    expect(page.get_by_text("New: heat.")).to_be_visible()
    press(page, "Apply changes")
    expect(page.get_by_text("Shared between bags: 1 feature")).to_be_visible()
    assert read_bags(saved(page, "Table: features"))["heat"] == ["pump temp"]


def test_the_slider_sets_how_many_bags_are_learned(page):
    choose_way(page, "Correlation")
    page.get_by_role("slider").press("ArrowLeft")
    expect(page.locator(".gbfs-chart .shapelayer path")).to_have_count(7)
    press(page, "Replace my 10 bags")
    expect(page.get_by_text("7 bags of")).to_be_visible()
    assert len(saved_json(page)["learned"]) == 7


@pytest.mark.slow
def test_hallmark_sets_on_leukemia_end_with_how_many_pathways_tie(open_set, data_dir):
    page = open_set("leukemia_symbols")
    choose_way(page, "From a file")
    page.locator("input[type=file]").set_input_files(data_dir / "wild" / "h.all.v7.0.symbols.gmt")
    expect(page.get_by_text("3,387 of 4,384 names matched")).to_be_visible()
    press(page, "Add 50 bags")
    expect(page.get_by_role("radio", name="No, leave them out")).to_be_checked()
    expect_a_fit_with_bags(page, "3,387")
    verdict = re.compile(r"\d\d+ other features and \d\d other bags were about as good")
    expect(page.locator(".st-key-result")).to_contain_text(verdict)
    expect(page.locator(".st-key-result")).to_contain_text("No bag stands out")
    expect(open_view(page, "Bags").locator("section.open")).to_contain_text(
        re.compile(r"1 of \d+ members used")
    )
    view = run_bag_study(page, "Each bag alone")
    expect(view).to_contain_text(re.compile(r"\d+ of 50 bags tie for first place"))
    expect(view).to_contain_text("does not show that a pathway is enriched")


@pytest.mark.slow
def test_regions_drawn_on_the_mean_digit_end_with_their_selected_pixels_on_it(open_set):
    page = open_set("mnist_3v8")
    choose_way(page, "On an image")
    expect(page.locator(".gbfs-chart .scatterlayer .point").first).to_be_attached()
    image = page.locator(".gbfs-chart .nsewdrag").bounding_box()
    for number, (top, bottom) in enumerate([(8, 13), (15, 20)], start=1):
        for corner, (column, row) in enumerate([(7, top), (14, top), (14, bottom), (7, bottom), (7, top)]):
            page.mouse.move(
                image["x"] + column * image["width"] / 28, image["y"] + row * image["height"] / 28, steps=3
            )
            if corner == 0:
                page.mouse.down()
        page.mouse.up()
        expect(page.locator(".gbfs-chart .annotation")).to_have_count(number)
    press(page, "Add 2 bags")
    expect(page.get_by_text("2 bags of 35 features")).to_be_visible()
    assert set(saved_json(page)["region 1"]) == {
        f"px_{r:02}_{c:02}" for r in range(8, 13) for c in range(7, 14)
    }
    page.get_by_text("No, leave them out").click()
    expect(page.get_by_role("radio", name="No, leave them out")).to_be_checked()
    expect_a_fit_with_bags(page, "70")
    view = open_view(page, "Bags")
    expect(view.locator("section.open")).to_contain_text([re.compile(r"\d+ of 35 members used")] * 2)
    selected = int(page.locator(".st-key-result").inner_text().split()[0])
    expect(view.locator(".gbfs-chart .shapelayer path")).to_have_count(selected)
    page.get_by_role("slider", name="Cursor").fill("0")
    expect(view.get_by_role("heading", name=re.compile("^0 of .* pixels by round 0"))).to_be_visible()


@pytest.mark.slow
def test_the_six_sources_of_mfeat_are_priced_and_end_with_what_each_adds(open_set):
    page = open_set("mfeat")
    press(page, "Add 6 bags")
    expect(page.get_by_text("6 bags of 6 to 240 features")).to_be_visible()
    type_in_cell(page, 1, 0, LAST, "7.5")
    expect(page.get_by_text("mean of the others, 7.5")).to_be_visible()
    choose_way(page, "From a file")
    costs = b"Bag;Cost\nFAC;20\nkar;5\npix;1,5\nzer;12\nmor;1\n"
    page.locator("input[type=file]").set_input_files(
        {"name": "costs.csv", "mimeType": "text/csv", "buffer": costs}
    )
    press(page, "Set these costs")
    expect(page.get_by_role("button", name="Already yours")).to_be_visible()
    assert saved_json(page)["bag_costs"] == {"fou": 7.5, "fac": 20, "kar": 5, "pix": 1.5, "zer": 12, "mor": 1}
    expect_a_fit_with_bags(page, "649")
    expect(open_view(page, "Bags").locator("section.open", has_text="mor")).to_contain_text("costs 1")
    view = run_bag_study(page, "What each adds")
    expect(view).to_contain_text(re.compile(r"The fit opened \d of 6 bags, at a cost of \d"))
    steps = view.locator(".annotation")
    expect(steps.first).to_have_text("10.0%")
    expect(steps.last).to_have_text(re.compile(r"9\d\.\d% \([+−]"))
