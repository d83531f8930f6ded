"""The manual's tables of parameters and flags. `python -m tests.reference` writes them from the code."""

import argparse
import re
from importlib import import_module
from pathlib import Path

from gbfs.model.by_task import ESTIMATORS
from gbfs.model.parameters import parameters_of

PAGES = [Path(__file__).parents[1] / "docs" / name for name in ("python.md", "command-line.md")]
GENERATED = re.compile(r"(<!-- generated: (.+?) -->\n).*?(<!-- end -->)", re.DOTALL)


def table(*rows):
    head, *body = ("| " + " | ".join(cell.replace("|", r"\|") for cell in row) + " |\n" for row in rows)
    return head + "|---" * len(rows[0]) + "|\n" + "".join(body)


def parameters():
    owners = {estimator.__name__: parameters_of(estimator) for estimator in ESTIMATORS.values()}
    rows = []
    for name, declared in {name: held for own in owners.values() for name, held in own.items()}.items():
        having = [f"`{owner}`" for owner, own in owners.items() if name in own]
        only = f" {' and '.join(having)} only." if len(having) < len(owners) else ""
        values = re.sub(r"'\w+'|None|True|False|{.*}", r"`\g<0>`", declared.values).replace("'", '"')
        default = repr(declared.default).replace("'", '"')
        rows.append((f"`{name}`", f"`{default}`", values, declared.explanation + only))
    return table(("parameter", "default", "takes", "meaning"), *rows)


def parser_of(command):
    parser = argparse.ArgumentParser(add_help=False)
    import_module(f"gbfs.commands.{command}").add_arguments(parser)
    return parser


def flag_rows(actions):
    for action in actions:
        if action.help != argparse.SUPPRESS:
            value = action.metavar or ("|".join(action.choices) if action.choices else action.dest.upper())
            value = "" if action.nargs == 0 else f" {value}" + " ..." * (action.nargs == "+")
            names = ", ".join(f"`{flag}{value}`" for flag in action.option_strings) or f"`{value.strip()}`"
            yield names, action.help % vars(action)


def select_flags():
    return "\n".join(
        f"### {group.title.capitalize()}\n\n"
        + (f"{group.description}\n\n" if group.description else "")
        + table(("option", "meaning"), *flag_rows(group._group_actions))
        for group in parser_of("select")._action_groups
        if group._group_actions
    )


def own_flags(parser):
    shared = parser_of("select")._option_string_actions.keys() | {"-h"}
    return list(flag_rows(action for action in parser._actions if set(action.option_strings[:1]) - shared))


def compare_flags():
    return table(("option", "meaning"), *own_flags(parser_of("compare")))


def study_flags():
    (names,) = parser_of("study")._actions
    rows = []
    for name, parser in sorted(names.choices.items()):
        for place, row in enumerate(own_flags(parser) or [("", "")]):
            rows.append(("" if place else f"`{name}`", *row))
    return table(("study", "option", "meaning"), *rows)


def fresh(page):
    def written(match):
        return f"{match[1]}\n{globals()[match[2]]()}\n{match[3]}"

    return GENERATED.sub(written, page.read_text(encoding="utf-8"))


if __name__ == "__main__":
    for page in PAGES:
        page.write_text(fresh(page), encoding="utf-8")
