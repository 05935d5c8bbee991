"""The validation report."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from sepsiscast.api.contenders import load_contenders
from sepsiscast.evaluation.alerts import WINDOW_HOURS
from sepsiscast.evaluation.terms import Terms
from sepsiscast.reporting.numbers import report_numbers
from sepsiscast.reporting.page import check_report_path, report_files
from sepsiscast.reporting.result import Report
from sepsiscast.reporting.review import check_review_path, review_file
from sepsiscast.schema.mapping import Mapping, MappingChoice, resolve_mapping
from sepsiscast.schema.variables import CHALLENGE, GCS
from sepsiscast.utility import Utility
from sepsiscast.workers import Workers
from sepsiscast.writing.files import write_together


def report(
    data: Any,
    path: str | os.PathLike[str] | None = None,
    models: Any = None,
    *,
    predictions: Any = None,
    labels: Any = None,
    by: str | Sequence[str] = (),
    review: str | os.PathLike[str] | None = None,
    window: int = WINDOW_HOURS,
    threshold: float | None = None,
    snooze: int | None = None,
    alerts_per_100_days: float | None = None,
    utility: Utility | None = None,
    mapping: MappingChoice = None,
    declared: Mapping | None = None,
    jobs: int | None = None,
) -> Report:
    """Judge models or predictions, as `compare` takes them. With a `path`, write the page there and JSON beside it.

    `by` names columns for subgroups. `review` is a CSV file of missed cases and false alerts. It names patients.
    """
    terms, workers = Terms(window, threshold, snooze, alerts_per_100_days), Workers(jobs)
    if path:
        check_report_path(Path(path))
    if review:
        check_review_path(Path(review))
    mapping, by = resolve_mapping(mapping, declared), [by] if isinstance(by, str) else list(by)
    variables = CHALLENGE.plus([GCS, *mapping.variables]).names
    by = [meaning if (meaning := mapping.meaning(name)) in variables else name for name in by]
    mapping = replace(mapping, kept=[name for name in by if name not in variables])
    contenders = load_contenders(
        data, models, predictions, terms, labels=labels, utility=utility, mapping=mapping, workers=workers
    )
    lists = {Path(review): review_file(contenders, window)} if review else {}
    numbers = report_numbers(contenders, window, by, workers)
    write_together((report_files(numbers, Path(path)) if path else {}) | lists, private=lists)
    return Report(numbers)
