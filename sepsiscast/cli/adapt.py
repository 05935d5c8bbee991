import argparse
import logging

from sepsiscast.cli.options import declarations_of, model_of, workers_of
from sepsiscast.errors import SepsiscastError
from sepsiscast.model.catalog import find_model
from sepsiscast.model.storage import check_model_path, save_model
from sepsiscast.records.loading import load_cohort
from sepsiscast.training.adapt import adapt_model

log = logging.getLogger(__name__)


def run(options: argparse.Namespace) -> None:
    base, budget, workers = model_of(options), options.alarms_per_100_days, workers_of(options)
    if options.target.exists() and options.target.samefile(find_model(options.model)):
        raise SepsiscastError(f"{options.target} is the model to start from. Choose another path for the new one.")
    check_model_path(options.target)
    cohort = load_cohort(options.data, declarations_of(options), workers, need_labels=False)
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
