"""The features that a model's trees see."""

from typing import Any

import numpy as np
import polars as pl

from sepsiscast.loading.cohorts import load_source
from sepsiscast.model.catalog import ModelChoice, resolve_model
from sepsiscast.schema.mapping import Mapping, MappingChoice, resolve_mapping
from sepsiscast.scoring.batch import feature_blocks
from sepsiscast.workers import Workers

KEYS = ("patient", "hour")


def features(
    data: Any,
    model: ModelChoice = None,
    *,
    mapping: MappingChoice = None,
    declared: Mapping | None = None,
    jobs: int | None = None,
) -> pl.DataFrame:
    """A row for each row of the input, in its order: `patient`, `hour`, and a named column for each feature."""
    model = resolve_model(model)
    cohort = load_source(data, resolve_mapping(mapping, declared), Workers(jobs), model.needs)
    matrix, first = np.empty((len(cohort.values), model.features.size), np.float32, order="F"), 0
    places = np.argsort(cohort.input_order)
    for block in feature_blocks(model, cohort):
        matrix[places[first : first + len(block)]] = block
        first += len(block)
    patients = pl.Series(cohort.ids.tolist()).gather(cohort.stay_of_row[cohort.input_order])
    keys = pl.DataFrame(dict(zip(KEYS, (patients, cohort.hours[cohort.input_order]), strict=True)))
    return keys.hstack(pl.from_numpy(matrix, list(model.features.names), orient="row"))
