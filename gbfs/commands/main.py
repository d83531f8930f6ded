"""The `gbfs` command. It imports nothing heavy until it knows what is asked, so `--help` answers at once."""

import argparse
import atexit
import gc
import io
import sys
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path
from typing import NoReturn

from gbfs import __version__

# Each is a module in gbfs.commands, with add_arguments(parser) and run(args) -> int.
COMMANDS = {
    "select": "select the features of a table, without the app",
    "predict": "predict the rows of a file with a saved model",
    "compare": "compare GBFS with other methods, at equal numbers of features",
    "study": "run a study, such as the score at each price or what can be dropped",
}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        """One line, like any other bad input, and not the whole usage."""
        self.exit(2, f"{self.prog}: {message}. See {self.prog} --help.\n")


def main(argv: Sequence[str] | None = None) -> int:
    arguments = list(sys.argv[1:] if argv is None else argv)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")  # a cp1252 pipe has no λ

    parser = _Parser(
        prog="gbfs",
        description="Gradient Boosted Feature Selection. With no command, opens the app in a browser.",
        epilog="The app takes Streamlit's flags, such as --server.port 8502.",
    )
    parser.add_argument("--version", action="version", version=f"gbfs {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="[COMMAND]", required=True)
    for name, summary in COMMANDS.items():
        subparser = commands.add_parser(name, help=summary, description=f"{summary[0].upper()}{summary[1:]}.")
        if arguments[:1] == [name]:
            command = import_module(f"gbfs.commands.{name}")
            command.add_arguments(subparser)
            subparser.set_defaults(run=command.run)

    # Streamlit's flags are the ones with a dot in their name.
    if not arguments or (arguments[0].startswith("--") and "." in arguments[0]):
        return open_app(arguments)
    args = parser.parse_args(arguments)
    # Full garbage collections, during the imports and at exit, would take a third of a small job's time.
    gc.set_threshold(*gc.get_threshold()[:2], 1000)
    atexit.register(gc.freeze)
    return args.run(args)


def open_app(flags: Sequence[str]) -> int:
    """Streamlit reads the .streamlit/config.toml beside app.py, whatever the working folder."""
    from streamlit.web.cli import main as streamlit

    package = Path(__file__).parents[1]
    # A wheel has app.py inside the package; a checkout has it beside the package.
    app = next(path for path in (package / "app" / "app.py", package.parent / "app.py") if path.exists())
    return streamlit(["run", str(app), *flags], prog_name="gbfs")
