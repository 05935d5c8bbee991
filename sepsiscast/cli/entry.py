"""The challenge's entry: the commands `predict` and `train`, with the defaults that suit its data."""

import argparse
import logging
import os
from typing import NoReturn

from sepsiscast.cli import run
from sepsiscast.cli.mapping_options import mapping_of

log = logging.getLogger(__name__)


def drive() -> NoReturn:
    run("predict", prepare=choose_model)


def train() -> NoReturn:
    run("train", "--recipe", "leaderboard")  # The user's own comes later, and wins.


def choose_model(options: argparse.Namespace) -> None:
    """Unless the user chose: the entry's model for the challenge's records, and the general one for a hospital's."""
    from sepsiscast.model.catalog import DEFAULT, ENTRY_DEFAULT, VARIABLE
    from sepsiscast.scoring.challenge_likeness import why_not_the_challenges

    if any(options.model) or os.environ.get(VARIABLE):
        return
    logging.disable(logging.WARNING)  # Scoring will give the same notes on the records.
    try:
        reason = why_not_the_challenges(options.source, mapping_of(options))
    finally:
        logging.disable(logging.NOTSET)
    if reason:
        log.warning(f"Using {DEFAULT}, since these records are not like the challenge's: {reason}.")
    options.model = [DEFAULT if reason else str(ENTRY_DEFAULT)]
