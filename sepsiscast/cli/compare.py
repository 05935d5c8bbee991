"""`sepsiscast compare`."""

import argparse

from sepsiscast.api.compare import compare
from sepsiscast.cli.contenders import add_contenders, add_data, settings_of

EXAMPLES = """
sepsiscast compare examples --model robust --model paper
sepsiscast compare export.csv --model robust --predictions theirs=probabilities.csv
"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_data(parser)
    add_contenders(parser)


def run(options: argparse.Namespace) -> None:
    print(compare(options.data, **settings_of(options)))
