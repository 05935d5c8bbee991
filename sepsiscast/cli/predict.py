import argparse
import logging

from sepsiscast.cli.options import declarations_of, model_of, workers_of
from sepsiscast.errors import SepsiscastError
from sepsiscast.records.folders import list_problems
from sepsiscast.scoring.files import predict_files

log = logging.getLogger(__name__)


def run(options: argparse.Namespace) -> None:
    outcome = predict_files(
        model_of(options), options.source, options.target, declarations_of(options), workers_of(options)
    )
    if outcome.tally.stays:
        log.info(f"Scored {outcome.tally.hours:,} hours of {outcome.tally.stays:,} stay(s) into {options.target}")
    if outcome.problems:
        raise SepsiscastError(
            f"{len(outcome.problems):,} file(s) could not be scored:\n{list_problems(outcome.problems)}"
        )
