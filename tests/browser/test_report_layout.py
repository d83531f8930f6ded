from gbfs.bags import BagSet
from gbfs.export.report import html_report
from gbfs.studies.fit import Recipe


def test_long_names_push_no_column_off_the_report(browser, sensors):
    long = "GOBP_POSITIVE_REGULATION_OF_TRANSCRIPTION_FROM_RNA_POLYMERASE_II_PROMOTER_IN_"
    bags = BagSet({long + name: held for name, held in sensors.dataset.bags.items()})
    recipe = Recipe(sensors.dataset, bags).with_settings(n_estimators=5)
    with browser.new_page(viewport={"width": 900, "height": 600}) as page:
        page.set_content(html_report(recipe.with_settings(mu=10.0)))
        spills = page.locator(".table").evaluate_all(
            "all => all.map((box) => box.scrollWidth - box.clientWidth)"
        )
    assert len(spills) >= 3 and not any(spills)
