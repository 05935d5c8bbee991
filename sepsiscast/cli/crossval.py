"""`sepsiscast crossval`."""

import argparse
import logging
from pathlib import Path

from sepsiscast.api.crossval import crossval
from sepsiscast.cli import options as shared
from sepsiscast.cli.mapping_options import add_mapping, mapping_of
from sepsiscast.cli.recipe_options import add_recipe, recipe_of
from sepsiscast.cli.tables import print_held_out, print_stress
from sepsiscast.reporting.numbers import held_out_numbers
from sepsiscast.reporting.page import check_report_path, numbers_path, report_files
from sepsiscast.writing.files import write_together

log = logging.getLogger(__name__)


EXAMPLES = """
sepsiscast crossval data/training_setA data/training_setB --recipe paper --report paper.html
sepsiscast crossval data/training_setA data/training_setB --by-site
"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("data", metavar="DATA", type=Path, nargs="+", help="labelled records: " + shared.DATA)
    parser.add_argument("--by-site", action="store_true", help="train on all sites but one, and score that one")
    parser.add_argument("--report", metavar="OUT.html", type=Path, help="also write a report on the out-of-fold scores")
    add_recipe(parser)
    shared.add_workers(parser, cluster=True)
    add_mapping(parser)


def run(options: argparse.Namespace) -> None:
    if options.report:
        check_report_path(options.report)
    recipe, workers = recipe_of(options), shared.workers_of(options)
    held_out = crossval(
        options.data,
        recipe,
        by_site=options.by_site,
        seed=options.seed,
        mapping=mapping_of(options),
        jobs=workers.jobs,
        scheduler=workers.scheduler,
    ).held_out
    print_held_out(held_out, by_site=options.by_site)
    print_stress(held_out.scored, held_out.stretched_shares(workers))
    if options.report:
        name = f"Recipe {recipe.name}, {'each site held out' if options.by_site else 'out of fold'}"
        numbers = held_out_numbers(name, held_out.scored, held_out.alerts, held_out.policy, workers)
        write_together(report_files(numbers, options.report))
        log.info(f"Wrote {options.report} and {numbers_path(options.report)}")
