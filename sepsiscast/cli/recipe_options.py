"""The options of `train` and `crossval`."""

import argparse

from sepsiscast.cli.options import add_seed, add_utility, positive, utility_of
from sepsiscast.model.catalog import DEFAULT
from sepsiscast.training.recipes import PAPER, Recipe, choose_recipe


def add_recipe(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--recipe",
        default=DEFAULT,
        metavar="NAME",
        help="robust, leaderboard or paper (default: robust; leaderboard for train_model.py)",
    )
    parser.add_argument(
        "--window", type=positive, metavar="HOURS", help=f"the paper recipe's window (default: {PAPER.window})"
    )
    parser.add_argument(
        "--keep-one-in",
        type=positive,
        metavar="N",
        help="fit on one in N negative hours, weighted back up; 1 keeps them all (default: the recipe's own)",
    )
    add_utility(parser)
    add_seed(parser)


def recipe_of(options: argparse.Namespace) -> Recipe:
    utility = utility_of(options)
    return choose_recipe(options.recipe, utility=utility, window=options.window, keep_one_in=options.keep_one_in)
