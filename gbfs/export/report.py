"""One HTML file that holds the result, the studies that were run, and the methods. It needs no network."""

from collections.abc import Sequence
from dataclasses import replace
from importlib.resources import files
from typing import Any

import pandas as pd
from plotly.offline import get_plotlyjs

from gbfs import __version__
from gbfs.data import Source
from gbfs.export.result import Result
from gbfs.model.parameters import SETTINGS
from gbfs.studies.below import sections_below
from gbfs.studies.final import FinalResult, final_result
from gbfs.studies.fit import Recipe
from gbfs.studies.section import Section, cell_text, template
from gbfs.studies.study import Answer
from gbfs.words import counted, listed

LISTING_CSS = files("gbfs.export") / "static" / "listing.css"


def html_report(
    result: FinalResult | Result | Recipe,
    studies: Sequence[Answer] = (),
    *,
    source: Source | None = None,
    notes: Sequence[str] = (),
    threshold: float | None = None,
) -> str:
    """The Result page, and a section for each study. Of a recipe or a fit, the result is computed first."""
    if isinstance(result, Result):
        source, notes = result.source, result.notes
        result = result.final or final_result(result.recipe, keep_mu=True)
    elif isinstance(result, Recipe):
        known = (answer for answer in studies if isinstance(answer, FinalResult))
        result = next(known, None) or final_result(result, keep_mu=not isinstance(result.settings.mu, str))
    below = sections_below(result, threshold)
    run = [_study(answer, result.recipe) for answer in studies if answer is not result]
    return template("gbfs.export", "report.html").render(
        result=result,
        dataset=result.recipe.dataset,
        sections=[*below, *run, _inputs(result, notes)],
        methods=[*result.methods, *(section.method for section in [*below, *run] if section.method)],
        files=source.files.values() if source else (),
        version=__version__,
        listing_css=LISTING_CSS.read_text(encoding="utf-8"),
        plotly_js=get_plotlyjs(),
        picture_js=(files("gbfs.export") / "static" / "picture.js").read_text(encoding="utf-8"),
    )


def _study(answer: Answer, shown: Recipe) -> Section:
    then, now = (
        one.without_price().settings if answer.sets_price else one.settings for one in (answer.recipe, shown)
    )
    section = answer.section
    differences = [
        f"{setting.label.lower()} = {_setting(getattr(then, name))}"
        for name, setting in SETTINGS.items()
        if getattr(then, name) != getattr(now, name)
    ]
    if (bags := answer.recipe.bags) != shown.bags:
        differences.append("other bags or costs" if bags else "no bags or costs")
    if not differences:
        return section
    remark = f"When this was run, the knobs were not as for the result above: {'; '.join(differences)}."
    return replace(section, paragraphs=[*section.paragraphs, remark])


def _setting(value: Any) -> str:
    return {None: "not set", "auto": "the noise floor", "best": "what predicts best"}.get(value) or cell_text(
        value
    )


def _inputs(result: FinalResult, notes: Sequence[str]) -> Section:
    bags, tables = result.recipe.bags, {}
    if ignored := result.recipe.dataset.ignored:
        tables["Columns that were left out"] = pd.DataFrame(ignored.items(), columns=["column", "why"])
    if bags.members:
        rows = [
            (name, bags.bag_costs.get(name), len(held), listed(held, 12))
            for name, held in bags.members.items()
        ]
        table = pd.DataFrame(rows, columns=["bag", "cost", "size", "members"])
        tables[counted(len(rows), "bag")] = table.dropna(axis="columns", how="all")
    if bags.feature_costs:
        tables["Features' own costs"] = pd.DataFrame(bags.feature_costs.items(), columns=["feature", "cost"])
    return Section("The data and the folds", notes, tables=tables | {"The folds": result.readable_folds})
