"""`sepsiscast adapt`."""

import argparse
import logging
from pathlib import Path

from sepsiscast.cli import options as shared
from sepsiscast.cli.options import mapping_of, model_of, workers_of
from sepsiscast.errors import SepsiscastError
from sepsiscast.loading.cohorts import load_cohort
from sepsiscast.model.catalog import find_model
from sepsiscast.training.adapt import adapt_model
from sepsiscast.writing.models import check_model_path, save_model

log = logging.getLogger(__name__)


EXAMPLES = """
sepsiscast adapt export.csv ours.sepsiscast
sepsiscast adapt unlabelled.csv ours.sepsiscast --alarms-per-100-days 20
"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("data", metavar="DATA", type=Path, nargs="+", help=shared.DATA)
    parser.add_argument("target", metavar="OUT_MODEL", type=Path, help="the new model's file")
    parser.add_argument(
        "--alarms-per-100-days",
        type=float,
        metavar="N",
        help="set the threshold to N alarm episodes per 100 patient-days",
    )
    shared.add_model(parser)
    shared.add_seed(parser)
    shared.add_workers(parser)
    shared.add_mapping(parser)


def run(options: argparse.Namespace) -> None:
    base, budget, workers = model_of(options), options.alarms_per_100_days, workers_of(options)
    if options.target.exists() and options.target.samefile(find_model(*options.model)):
        raise SepsiscastError(f"{options.target} is the model to start from. Choose another path for the new one.")
    check_model_path(options.target)
    cohort = load_cohort(options.data, mapping_of(options), workers, need_labels=False)
    adaptation = adapt_model(base, cohort, budget, options.seed, workers)
    save_model(adaptation.model, options.target)
    if adaptation.already_seen:
        print(
            f"The base model was trained on {adaptation.already_seen:,} of these stays, so their labels are not used."
        )
    print(adaptation.change)
    if adaptation.gain:
        print("Utility, out of fold (95% intervals resample patients):")
        print(f"  before  {adaptation.before}\n  after   {adaptation.after}\n  gain    {adaptation.gain}")
    threshold, rate = adaptation.model.threshold, adaptation.episodes_per_100_days
    print(f"The threshold is {threshold:.4g}, which gives {rate:.1f} alarm episodes per 100 patient-days here.")
    log.info(f"Saved {options.target}")
