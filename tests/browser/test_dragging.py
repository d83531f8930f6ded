"""Files dragged from the desktop. The events come from the browser itself, and not from a script."""

from playwright.sync_api import expect


def drop(page, target, *files):
    box = target.bounding_box()
    place = {"x": box["x"] + box["width"] / 2, "y": box["y"] + box["height"] / 2}
    data = {"items": [], "files": [str(file) for file in files], "dragOperationsMask": 1}
    session = page.context.new_cdp_session(page)
    for kind in ("dragEnter", "dragOver", "drop"):
        session.send("Input.dispatchDragEvent", {"type": kind, "data": data, **place})


def test_a_table_and_then_its_bags_are_dragged_onto_the_data_page(visit, tmp_path):
    table, bags = tmp_path / "mine.csv", tmp_path / "sets.gmt"
    rows = "".join(f"{k % 7},{k % 11},{k % 7 > 3}\n" for k in range(300))
    table.write_text(f"a,b,target\n{rows}", "utf-8")
    bags.write_text("both\tabout\ta\tb\tabsent\n", "utf-8")
    page = visit("/data")
    for file, text in ((table, "300 rows, 3 columns"), (bags, "2 of 3 names matched")):
        expect(page.get_by_text("training rows").first).to_be_visible()
        page.locator("[data-test-script-state=notRunning]").wait_for()
        drop(page, page.get_by_test_id("stFileUploaderDropzone").first, file)
        expect(page.get_by_text(text).first).to_be_visible()
