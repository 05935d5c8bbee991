"""Small synthetic exports, with times as hours since one admission."""

from datetime import datetime, timedelta

import numpy as np
import polars as pl

from sepsiscast.events.source import event_cohorts
from sepsiscast.records.cohort import concatenate
from sepsiscast.schema.layout import parse_layout
from sepsiscast.schema.mapping import Mapping
from sepsiscast.workers import Workers

START = datetime(2024, 5, 20, 8, 30)


def at(hours):
    return hours if hours is None or isinstance(hours, str) else str(START + timedelta(seconds=round(hours * 3600)))


def stay(name="a", admitted=0, discharged=6, **more):
    return {"stay": name, "admitted": at(admitted), "discharged": at(discharged)} | more


def event(time, code, value=None, unit=None, available=None, end=None, stay="a", **more):
    times = {"time": at(time), "available": at(available), "end": at(end)}
    return {"stay": stay, "code": code, "value": None if value is None else str(value), "unit": unit} | times | more


def export(events, stays=None):
    tables = {"stays": stays or [stay()], "events": events}
    return {name: pl.DataFrame(rows, infer_schema_length=None) for name, rows in tables.items()}


def write(folder, tables):
    folder.mkdir(parents=True, exist_ok=True)
    for name, frame in tables.items():
        frame.write_csv(folder / f"{name}.csv")
    return folder


def load(source, sepsis="challenge", variables=(), **layout):
    mapping = Mapping(layout=parse_layout(layout), sepsis=sepsis, variables=variables)
    return concatenate(list(event_cohorts(source, mapping, Workers(1))))


def measured(cohort, name):
    """Hour -> value, for the hours that have one."""
    values = cohort.column(name)
    return dict(zip(cohort.hours[~np.isnan(values)].tolist(), values[~np.isnan(values)].tolist(), strict=True))


def notes(cohort):
    return " ".join(cohort.findings.problems)
