"""The commands, and the parser for one of them.

A command is a module here with `EXAMPLES`, `add_arguments` and `run`. Only the one that was
asked for is imported, so that each pays only for its own libraries.
"""

import argparse
import importlib
import textwrap
from collections.abc import Sequence

from sepsiscast.version import __version__

COMMANDS = {
    "inspect": "show what is found in some records, and draft their mapping",
    "prepare": "turn timestamped events into an hourly table, with Sepsis-3 labels",
    "predict": "score every hour of some records",
    "evaluate": "give the challenge's five scores for some predictions",
    "report": "write a validation report, as HTML and JSON",
    "compare": "hold two or more models against each other, with paired intervals",
    "explain": "list what drives one patient's risk",
    "adapt": "write a new model, fitted to one site",
    "train": "train a model, and print its cross-validated result",
    "crossval": "print a recipe's out-of-fold result",
    "features": "write the features that a model's trees see, as a table",
    "serve": "run the live service",
    "replay": "play an export into the live service",
    "backup": "copy the live service's database",
    "purge": "erase old stays from the live service's database",
    "stream": "score a live feed of JSON Lines, from standard input to standard output",
    "info": "show a model's provenance, as JSON",
}


def build_parser(arguments: Sequence[str]) -> argparse.ArgumentParser:
    """A parser that knows the options of the command which `arguments` opens with."""
    parser = argparse.ArgumentParser(
        prog="sepsiscast",
        description="Hourly early warning of sepsis from ICU records.",
        epilog="Run `sepsiscast COMMAND --help` for a command's options and examples.",
    )
    parser.add_argument("--version", action="version", version=f"sepsiscast {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, summary in COMMANDS.items():
        command = commands.add_parser(
            name,
            help=summary,
            description=f"{summary[0].upper()}{summary[1:]}.",
            formatter_class=argparse.RawDescriptionHelpFormatter,
            allow_abbrev=False,
        )
        if name in arguments[:1]:
            module = importlib.import_module(f"sepsiscast.cli.{name}")
            command.epilog = "examples:\n" + textwrap.indent(module.EXAMPLES.strip(), "  ")
            command.set_defaults(run=module.run)
            module.add_arguments(command)
    return parser
