"""The options of `train` and `crossval`."""

import argparse
import logging
from typing import TYPE_CHECKING

from sepsiscast.cli.options import add_seed, add_utility, mapping_of, positive, utility_of, workers_of

if TYPE_CHECKING:
    from sepsiscast.training.fitting import Trainer
log = logging.getLogger(__name__)


def add_recipe(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--recipe", default="robust", metavar="NAME", help="robust (the default), leaderboard or paper")
    parser.add_argument("--window", type=positive, metavar="HOURS", help="the paper recipe's window (default: 20)")
    parser.add_argument(
        "--keep-one-in",
        type=positive,
        metavar="N",
        help="fit on one in N negative hours, weighted back up; 1 keeps them all (default: the recipe's own)",
    )
    add_utility(parser)
    add_seed(parser)


def trainer_of(options: argparse.Namespace) -> "Trainer":
    from sepsiscast.training.fitting import Trainer
    from sepsiscast.training.recipes import choose_recipe
    from sepsiscast.training.study import load_study

    recipe = choose_recipe(
        options.recipe, utility=utility_of(options), window=options.window, keep_one_in=options.keep_one_in
    )
    workers = workers_of(options)
    study = load_study(options.data, mapping_of(options), recipe.utility, workers)
    log.info(
        f"Fitting {recipe.name} to {len(study.cohort):,} stays, of which {study.cohort.septic.sum():,} are septic."
    )
    return Trainer(study, recipe, options.seed, workers)
