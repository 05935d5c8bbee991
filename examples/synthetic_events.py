"""A synthetic warehouse export: local codes, mixed units, late results and no labels. No real patient is behind it.

Run `python -m examples.synthetic_events` to write the tables in `warehouse/` again.
"""

import gzip
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path
from zoneinfo import ZoneInfo

import numpy as np
import polars as pl

from examples.synthetic import COLUMNS, make_stays

ZONE = ZoneInfo("America/Chicago")
# Variable -> the warehouse's code and name for it, and each unit that it comes in, with its scale and offset.
_ITEMS = {
    "HR": ("FS-8", "Pulse", {"bpm": (1, 0)}),
    "O2Sat": ("FS-10", "SpO2", {"%": (1, 0)}),
    "Temp": ("FS-6", "Temperature", {"degC": (1, 0), "degF": (1.8, 32)}),
    "SBP": ("FS-51", "Systolic BP", {"mmHg": (1, 0)}),
    "MAP": ("FS-53", "Mean BP", {"mmHg": (1, 0)}),
    "DBP": ("FS-52", "Diastolic BP", {"mmHg": (1, 0)}),
    "Resp": ("FS-9", "Resp rate", {"/min": (1, 0)}),
    "FiO2": ("FS-30", "FiO2", {"%": (100, 0)}),
    "BUN": ("LAB-140", "Urea nitrogen", {"mg/dL": (1, 0)}),
    "Creatinine": ("LAB-66", "Creatinine", {"mg/dL": (1, 0), "umol/L": (88.42, 0)}),
    "Glucose": ("LAB-82", "Glucose", {"mg/dL": (1, 0), "mmol/L": (1 / 18.016, 0)}),
    "Lactate": ("LAB-95", "Lactate", {"mmol/L": (1, 0)}),
    "Potassium": ("LAB-114", "Potassium", {"mEq/L": (1, 0)}),
    "Hgb": ("LAB-291", "Hemoglobin", {"g/dL": (1, 0), "g/L": (10, 0)}),
    "WBC": ("LAB-299", "WBC", {"K/uL": (1, 0)}),
    "Platelets": ("LAB-301", "Platelet count", {"K/uL": (1, 0)}),
}
_EVENT_COLUMNS = ("stay", "time", "code", "description", "value", "unit", "available", "route")
Event = tuple[float, str, str, object, str | None, float | None, str | None]  # Its times are hours since admission.


def _measurements(random: np.random.Generator, stay: np.ndarray) -> Iterator[Event]:
    for name, (code, description, units) in _ITEMS.items():
        column = stay[:, COLUMNS.index(name)]
        unit, (scale, offset) = list(units.items())[random.integers(len(units))]
        for hour in np.flatnonzero(~np.isnan(column)).tolist():
            at = hour + random.uniform(0.05, 0.95)
            available = at + random.uniform(0.3, 1.5) if code.startswith("LAB") else None
            yield at, code, description, f"{round(column[hour] * scale + offset, 2):g}", unit, available, None


def _nursing(random: np.random.Generator, hours: int, failing_from: float) -> Iterator[Event]:
    for hour in range(0, hours, 4):
        yield hour + 0.5, "FS-77", "Pain score", random.integers(6), None, None, None
        yield hour + 0.5, "FS-61", "Urine output", random.integers(15, 40) * 10, "mL", None, None
        yield hour + 0.5, "FS-40", "Glasgow coma scale", 12 if hour >= failing_from else 15, None, None, None


def _treatment(random: np.random.Generator, onset: float | None, hours: int) -> Iterator[Event]:
    if onset is not None:
        yield onset - 0.5, "MIC-1", "Blood culture", "drawn", None, None, None
        for dose in range(13):
            yield onset + 8 * dose, "RX-2041", "Piperacillin-tazobactam", 4.5, "g", None, "IV"
        yield onset + 1, "RX-3310", "Norepinephrine", 0.08, "mcg/kg/min", None, "IV"
    elif random.random() < 0.2:  # A fever that came to nothing.
        at = random.uniform(0, hours - 1)
        yield at, "MIC-1", "Blood culture", "drawn", None, None, None
        yield at + 1, "RX-1877", "Ceftriaxone", 2, "g", None, "IV"


def make_export(count: int, seed: int = 0) -> dict[str, pl.DataFrame]:
    """Times are what the clock on the wall showed."""
    random, stays, events = np.random.default_rng(seed), [], []
    for number, stay in enumerate(make_stays(count, seed), 1):
        admitted = datetime(2025, 1, 1, tzinfo=UTC) + timedelta(minutes=int(random.integers(365 * 24 * 60)))

        def clock(hours: float | None, admitted: datetime = admitted) -> str | None:
            return None if hours is None else f"{(admitted + timedelta(hours=hours)).astimezone(ZONE):%Y-%m-%d %H:%M}"

        name, onset = f"synthetic-{number:03}", len(stay) - 3 if stay[-1, -1] else None
        age, male, medical, _, hospital = stay[0, COLUMNS.index("Age") : -2].tolist()
        times = {"admitted": clock(0), "discharged": clock(len(stay)), "hospital_admitted": clock(hospital)}
        about = {"Age": int(age), "Gender": "FM"[int(male)], "care_unit": "MICU" if medical else "SICU"}
        stays.append({"stay": name, "subject": f"person-{number - (number % 12 == 0):03}"} | times | about)
        happened = [
            *_measurements(random, stay),
            *_nursing(random, len(stay), np.inf if onset is None else onset),
            *_treatment(random, onset, len(stay)),
        ]
        for at, code, description, value, unit, available, route in sorted(happened, key=lambda event: event[0]):
            events.append((name, clock(at), code, description, str(value), unit, clock(available), route))
    schema = dict.fromkeys(_EVENT_COLUMNS, pl.String)
    return {"stays": pl.DataFrame(stays), "events": pl.DataFrame(events, schema=schema, orient="row")}


def main() -> None:
    folder, export = Path(__file__).parent / "warehouse", make_export(120, seed=4)
    export["stays"].write_csv(folder / "stays.csv")
    (folder / "events.csv.gz").write_bytes(gzip.compress(export["events"].write_csv().encode(), mtime=0))


if __name__ == "__main__":
    main()
