"""`sepsiscast explain`."""

import argparse
from pathlib import Path

from sepsiscast.api.explain import explain
from sepsiscast.cli import options as shared
from sepsiscast.cli.mapping_options import add_mapping, mapping_of

EXAMPLES = """
sepsiscast explain examples/synthetic001.psv --plot stay.png
sepsiscast explain export.csv --patient 007 --hour 12
"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "source", metavar="RECORD", type=Path, help="one patient's file, or a table or folder with --patient"
    )
    parser.add_argument(
        "--hour", type=int, metavar="H", help="an ICULOS (default: the first alarm, or the highest risk)"
    )
    parser.add_argument("--patient", metavar="ID", help="which patient, where there are several")
    parser.add_argument("--top", type=shared.positive, default=10, metavar="N", help="drivers to list (default: 10)")
    parser.add_argument("--plot", metavar="OUT.png", type=Path, help="also draw the stay")
    shared.add_model(parser)
    add_mapping(parser)


def run(options: argparse.Namespace) -> None:
    model, mapping = shared.model_of(options), mapping_of(options)
    explanation = explain(options.source, model, hour=options.hour, patient=options.patient, mapping=mapping)
    if options.plot:
        explanation.plot(options.plot)
    print(explanation.describe(options.top))
