import argparse
import logging

import numpy as np

from sepsiscast.cli.options import declarations_of, model_of, workers_of
from sepsiscast.evaluation.pairing import predictions_for
from sepsiscast.evaluation.summary import Scored
from sepsiscast.records.loading import load_cohort
from sepsiscast.report.numbers import Subject, report_numbers
from sepsiscast.report.page import check_report_path, write_report
from sepsiscast.scoring.batch import score_cohort
from sepsiscast.utility import Utility

log = logging.getLogger(__name__)


def run(options: argparse.Namespace) -> None:
    check_report_path(options.target)
    workers, model = workers_of(options), None if options.predictions else model_of(options)
    cohort = load_cohort(options.data, declarations_of(options), workers, need_labels=False)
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
