"""`sepsiscast crossval`."""

import argparse
import logging
from dataclasses import replace
from pathlib import Path

from sepsiscast.cli import options as shared
from sepsiscast.cli.recipe_options import add_recipe, trainer_of
from sepsiscast.cli.tables import print_held_out, print_stress
from sepsiscast.evaluation.alerts import alerts_under
from sepsiscast.reporting.page import check_report_path, write_held_out_report
from sepsiscast.training.crossval import cross_validate, cross_validate_by_site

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
    shared.add_mapping(parser)


def run(options: argparse.Namespace) -> None:
    if options.report:
        check_report_path(options.report)
    trainer = trainer_of(options)
    held_out = (cross_validate_by_site if options.by_site else cross_validate)(trainer)
    print_held_out(held_out, by_site=options.by_site)
    print_stress(held_out.scored, held_out.stretched_shares(trainer.workers))
    if options.report:
        how = "each site held out" if options.by_site else "out of fold"
        name, scored = f"Recipe {trainer.recipe.name}, {how}", held_out.scored
        policy = replace(held_out.models[0].policy, threshold=held_out.mean_threshold)
        alerts = alerts_under(policy, scored.cohort, scored.risks, scored.alarms)
        write_held_out_report(options.report, name, scored, alerts, policy, trainer.workers)
        log.info(f"Wrote {options.report} and {options.report.with_suffix('.json')}")
