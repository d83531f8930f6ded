"""A flag for each setting, from its declaration."""

import argparse
from collections.abc import Collection
from functools import partial
from typing import Any

from gbfs.model.parameters import SETTINGS, Parameter, Settings


def add_setting_arguments(parser: argparse.ArgumentParser, without: Collection[str] = ()) -> None:
    """`without` names the settings that the command chooses itself."""
    prices, trees = parser.add_argument_group("prices"), parser.add_argument_group("trees")
    rivals = {"mu", "max_features"} - set(without)
    either = prices.add_mutually_exclusive_group() if rivals else prices
    for name, declared in SETTINGS.items():
        if name not in without:
            add_flag(either if name in rivals else prices if declared.is_price else trees, name, declared)


def add_flag(group: Any, name: str, declared: Parameter) -> None:
    how: dict[str, Any] = {"action": argparse.BooleanOptionalAction}
    if not isinstance(declared.default, bool):
        number = {int: ["N"], float: ["X"]}.get(declared.kind, [])  # type: ignore[arg-type]
        how = {
            "type": partial(_read, declared),
            "metavar": "|".join([*number, *filter(None, declared.words)]),
        }
    default = "" if declared.default is None else f" Default: {declared.default}."
    text = f"{declared.explanation}{default}".replace("%", "%%")
    group.add_argument(flag_of(name), default=declared.default, help=text, **how)


def flag_of(name: str) -> str:
    return f"--{name.replace('_', '-')}"


def settings_from(args: argparse.Namespace) -> Settings:
    return Settings(**{name: value for name, value in vars(args).items() if name in SETTINGS})


def _read(declared: Parameter, text: str) -> Any:
    try:
        return declared.read(text)
    except ValueError as error:  # argparse shows the words of no other error
        raise argparse.ArgumentTypeError(str(error).rstrip(".")) from error
