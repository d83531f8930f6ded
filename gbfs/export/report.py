"""One HTML file that holds a fit, the studies that were run, and the methods. It needs no network."""

from collections.abc import Sequence
from dataclasses import replace
from importlib.resources import files
from typing import Any

import pandas as pd
from plotly.offline import get_plotlyjs

from gbfs import __version__
from gbfs.export.charts import fit_charts
from gbfs.export.methods import methods_paragraph
from gbfs.export.result import Result
from gbfs.export.tables import selected_features
from gbfs.model.parameters import SETTINGS
from gbfs.model.story import impasse
from gbfs.studies.fit import Recipe, fit
from gbfs.studies.q_values import MEANING, readable
from gbfs.studies.section import Section, cell_text, template
from gbfs.studies.study import Answer
from gbfs.words import counted, listed


def html_report(result: Result | Recipe, studies: Sequence[Answer] = ()) -> str:
    """A fit, and a section for the result of each study. A recipe is fitted first."""
    if isinstance(result, Recipe):
        result = Result.of(result, fit(result))
    run = [_study(answer, result.recipe) for answer in studies]
    sections = [_selection(result), _fit(result), *run, *_inputs(result)]
    return template("gbfs.export", "report.html").render(
        result=result,
        sections=sections,
        methods=[methods_paragraph(result), *(section.method for section in run if section.method)],
        files=result.source.files.values() if result.source else (),
        version=__version__,
        plotly_js=get_plotlyjs(),
        picture_js=(files("gbfs.export") / "static" / "picture.js").read_text(encoding="utf-8"),
    )


def _selection(result: Result) -> Section:
    if stuck := impasse(result.model):
        return Section("Selected features", [f"Nothing was admitted. {stuck.reason}"])
    table = selected_features(result, most_stand_ins=8).replace({"free rider": {False: None}})
    table = readable(table.drop(columns=["well supported", "bag's q"], errors="ignore"))
    caption = "In order of admission. Gain and price are in nats, at the split or slope that admitted it."
    tables = {caption: table.rename(columns={"iteration": "round"}).dropna(axis="columns", how="all")}
    if bags := result.model.selected_bags_:
        tables["The bags, in order of admission."] = readable(result.support.of_bags(bags))
    return Section(
        "Selected features", [f"{result.support.tally} {MEANING}"] * bool(len(table)), tables=tables
    )


def _fit(result: Result) -> Section:
    return Section("The fit, round by round", figures=[chart.figure for chart in fit_charts(result).values()])


def _study(answer: Answer, shown: Recipe) -> Section:
    shown = shown.without_price() if answer.sets_price else shown
    section, then, now = answer.section, answer.recipe.settings, shown.settings
    differences = [
        f"{setting.label.lower()} = {_setting(getattr(then, name))}"
        for name, setting in SETTINGS.items()
        if getattr(then, name) != getattr(now, name)
    ]
    if (bags := answer.recipe.bags) != shown.bags:
        differences.append("other bags or costs" if bags else "no bags or costs")
    if not differences:
        return section
    remark = f"When this was run, the knobs were not as for the fit above: {'; '.join(differences)}."
    return replace(section, paragraphs=[*section.paragraphs, remark])


def _setting(value: Any) -> str:
    return {None: "not set", "auto": "the noise floor", "best": "what predicts best"}.get(value) or cell_text(
        value
    )


def _inputs(result: Result) -> list[Section]:
    bags, tables = result.recipe.bags, {}
    if ignored := result.dataset.ignored:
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
    return [Section("What went in", tables=tables)] if tables else []
