"""`sepsiscast report`."""

import argparse
import logging
from pathlib import Path

import numpy as np

from sepsiscast.cli import options as shared
from sepsiscast.cli.options import mapping_of, model_of, workers_of
from sepsiscast.evaluation.summary import Scored
from sepsiscast.loading.cohorts import load_cohort
from sepsiscast.loading.predictions import predictions_for
from sepsiscast.reporting.numbers import Subject, report_numbers
from sepsiscast.reporting.page import check_report_path, write_report
from sepsiscast.scoring.batch import score_cohort
from sepsiscast.utility import Utility

log = logging.getLogger(__name__)


EXAMPLES = """
sepsiscast report examples report.html
sepsiscast report examples report.html --predictions out
"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("data", metavar="DATA", type=Path, nargs="+", help=shared.DATA)
    parser.add_argument("target", metavar="OUT.html", type=Path, help="the page; OUT.json is written beside it")
    shared.add_model(parser)
    parser.add_argument("--predictions", metavar="DIR", type=Path, help="report on this folder or table of predictions")
    shared.add_workers(parser)
    shared.add_mapping(parser)


def run(options: argparse.Namespace) -> None:
    check_report_path(options.target)
    workers, model = workers_of(options), None if options.predictions else model_of(options)
    cohort = load_cohort(options.data, mapping_of(options), workers, need_labels=False)
    if model:
        scored = Scored(cohort, *score_cohort(model, cohort, workers), model.utility)
        seen = int(np.isin(cohort.digests, model.trained_on).sum())
        subject = Subject(f"Model {model.name}", model.threshold, seen, model.provenance.get("profile"))
        if seen:
            log.warning(f"The model was trained on {seen:,} of these {len(cohort):,} stays, so the report flatters it.")
    else:
        scored = Scored(cohort, *predictions_for(cohort, options.predictions, workers), Utility())
        subject = Subject(f"Predictions in {options.predictions.resolve().name}")
    write_report(report_numbers(scored, subject, workers), options.target)
    log.info(f"Wrote {options.target} and {options.target.with_suffix('.json')}")
