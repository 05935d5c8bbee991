import argparse
import logging

from sepsiscast.cli.options import trainer_of
from sepsiscast.cli.tables import print_held_out, print_stress
from sepsiscast.report.numbers import Subject, report_numbers
from sepsiscast.report.page import check_report_path, write_report
from sepsiscast.training.crossval import cross_validate, cross_validate_by_site

log = logging.getLogger(__name__)


def run(options: argparse.Namespace) -> None:
    if options.report:
        check_report_path(options.report)
    trainer = trainer_of(options)
    held_out = (cross_validate_by_site if options.by_site else cross_validate)(trainer)
    print_held_out(held_out, by_site=options.by_site)
    print_stress(held_out.scored, held_out.stretched_shares(trainer.workers))
    if options.report:
        how = "each site held out" if options.by_site else "out of fold"
        subject = Subject(f"Recipe {trainer.recipe.name}, {how}", held_out.mean_threshold, 0, is_held_out=True)
        write_report(report_numbers(held_out.scored, subject, trainer.workers), options.report)
        log.info(f"Wrote {options.report} and {options.report.with_suffix('.json')}")
