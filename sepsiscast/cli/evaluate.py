"""`sepsiscast evaluate`."""

import argparse
from pathlib import Path

from sepsiscast.api.evaluate import evaluate
from sepsiscast.cli import options as shared
from sepsiscast.cli.mapping_options import add_mapping, mapping_of
from sepsiscast.evaluation.metrics import SCORES_HEADER
from sepsiscast.writing.files import check_replaceable, head, write_whole

EXAMPLES = """
sepsiscast evaluate examples out
"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("labels", metavar="LABELS", type=Path, help="labelled records: " + shared.DATA)
    parser.add_argument("predictions", metavar="PREDICTIONS", type=Path, help="a folder or table, paired by patient")
    parser.add_argument("target", metavar="OUT", type=Path, nargs="?", help="write the two lines here instead")
    parser.add_argument(
        "--threshold",
        type=float,
        action=shared.Once,
        metavar="RISK",
        help="alarm above this, in place of PredictedLabel",
    )
    shared.add_workers(parser)
    shared.add_utility(parser)
    add_mapping(parser)


def run(options: argparse.Namespace) -> None:
    if options.target:
        check_replaceable(options.target, "a file of scores", lambda old: head(old).startswith(SCORES_HEADER.encode()))
    scores = evaluate(
        options.labels,
        options.predictions,
        utility=shared.utility_of(options),
        threshold=options.threshold,
        mapping=mapping_of(options),
        jobs=options.jobs,
    )
    if options.target:
        write_whole(options.target, f"{scores}\n".encode())
    else:
        print(scores)
