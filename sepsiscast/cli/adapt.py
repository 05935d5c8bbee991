"""`sepsiscast adapt`."""

import argparse
import logging
import math
from pathlib import Path

from sepsiscast.api.adapt import adapt
from sepsiscast.cli import options as shared
from sepsiscast.cli.mapping_options import add_mapping, mapping_of
from sepsiscast.errors import SepsiscastError
from sepsiscast.evaluation.alerts import WINDOW_HOURS
from sepsiscast.evaluation.plain_tables import aligned
from sepsiscast.model.catalog import find_model
from sepsiscast.training.adapt import Adaptation
from sepsiscast.writing.models import check_model_path, save_model

log = logging.getLogger(__name__)

EXAMPLES = """
sepsiscast adapt export.csv ours.sepsiscast --variable GCS
sepsiscast adapt unlabelled.csv ours.sepsiscast --alerts-per-100-days 20
"""
_EFFECTS = {
    f"Caught in the {WINDOW_HOURS} hours before onset": ".0%",
    "Alerts per 100 patient-days": ".1f",
    "Alarm episodes per 100 patient-days": ".1f",
    "Hours that alarm": ".1%",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("data", metavar="DATA", type=Path, nargs="+", help=shared.DATA)
    parser.add_argument("target", metavar="OUT_MODEL", type=Path, help="the new model's file")
    budget = parser.add_mutually_exclusive_group()
    for flag, counted in (("--alerts-per-100-days", "alerts"), ("--alarms-per-100-days", "alarm episodes")):
        budget.add_argument(
            flag, type=float, metavar="N", help=f"set the threshold to N {counted} per 100 patient-days"
        )
    shared.add_model(parser)
    shared.add_seed(parser)
    shared.add_workers(parser)
    add_mapping(parser)


def run(options: argparse.Namespace) -> None:
    base = shared.model_of(options)
    if options.target.exists() and options.target.samefile(find_model(*options.model)):
        raise SepsiscastError(f"{options.target} is the model to start from. Choose another path for the new one.")
    check_model_path(options.target)
    adaptation = adapt(
        options.data,
        base,
        alerts_per_100_days=options.alerts_per_100_days,
        alarms_per_100_days=options.alarms_per_100_days,
        seed=options.seed,
        mapping=mapping_of(options),
        jobs=options.jobs,
    )
    save_model(adaptation.model, options.target)
    _print_outcome(adaptation, base.threshold)
    log.info(f"Saved {options.target}")


def _print_outcome(adaptation: Adaptation, old_threshold: float) -> None:
    if seen := adaptation.already_seen:
        print(f"The base model was trained on the people of {seen:,} of these stays, so their labels are not used.")
    print(adaptation.change)
    rows = [["", "Before", "After"], ["Threshold", f"{old_threshold:.4g}", f"{adaptation.model.threshold:.4g}"]]
    for (name, form), *figures in zip(_EFFECTS.items(), adaptation.ward_before, adaptation.ward_after, strict=True):
        if not math.isnan(figures[0]):
            rows.append([name, *(format(figure, form) for figure in figures)])
    if adaptation.gain:
        rows.append(["Utility", str(adaptation.before), str(adaptation.after)])
    print(aligned(rows))
    if adaptation.gain:
        print(f"The gain in utility is {adaptation.gain}. Figures are out of fold, and 95% intervals resample people.")
