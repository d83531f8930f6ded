"""A flag for each setting, from its declaration."""

import argparse
from collections.abc import Collection
from dataclasses import replace
from functools import partial
from typing import Any

from gbfs.model.parameters import SETTINGS, SIZES, Parameter, Settings


def add_setting_arguments(parser: argparse.ArgumentParser, without: Collection[str] = ()) -> None:
    """`without` names the settings that the command chooses itself."""
    prices, trees = parser.add_argument_group("prices"), parser.add_argument_group("trees")
    rivals = set(SIZES) - set(without)
    either = prices.add_mutually_exclusive_group() if rivals else prices
    for name, declared in SETTINGS.items():
        if name in without:
            continue
        if name == "mu":  # a command is always about the user's own table
            declared = replace(declared, default="best")
        how: dict[str, Any] = {"action": argparse.BooleanOptionalAction}
        if not isinstance(declared.default, bool):
            number = ["N" if declared.kind is int else "X"] if declared.kind else []
            metavar = "|".join([*number, *filter(None, declared.words)])
            how = {"type": partial(_read, declared), "metavar": metavar}
        text = declared.explanation + ("" if declared.default is None else f" Default: {declared.default}.")
        group = either if name in rivals else prices if declared.is_price else trees
        group.add_argument(flag_of(name), default=declared.default, help=text.replace("%", "%%"), **how)


def flag_of(name: str) -> str:
    return f"--{name.replace('_', '-')}"


def settings_from(args: argparse.Namespace) -> Settings:
    return Settings(**{name: vars(args)[name] for name in SETTINGS if name in args})


def _read(declared: Parameter, text: str) -> Any:
    try:
        return declared.read(text)
    except ValueError as error:  # argparse shows the words of no other error
        raise argparse.ArgumentTypeError(str(error).rstrip(".")) from error
