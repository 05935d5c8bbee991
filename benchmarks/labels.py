"""Our hours and labels for the MIMIC-IV demo, against mimic-code's concepts for the same tables."""

import argparse
import tempfile
from pathlib import Path

import numpy as np
import polars as pl

import sepsiscast
from benchmarks.common import print_table
from sepsiscast.events.source import scanned
from sepsiscast.events.stamps import HOUR_US, SECOND_US, as_datetimes
from sepsiscast.labels.sofa import ORGANS, Sofa
from sepsiscast.labels.suspicion import mimic_code_suspicions
from sepsiscast.records.timeline import Timeline
from sepsiscast.schema.mapping import resolve_mapping
from sepsiscast.schema.variables import ONSET, VITALS
from sepsiscast.workers import Workers


def reference(folder: Path, concept: str) -> pl.DataFrame:
    table = pl.read_csv(
        folder / "mimic-iv-reference" / f"{concept}.csv.gz", try_parse_dates=True, infer_schema_length=None
    )
    return table.drop_nulls("stay_id").with_columns(patient=pl.col("stay_id").cast(pl.String))


def onsets(folder: Path) -> pl.DataFrame:
    """A row a stay: the hour of onset by us, and by the reference."""
    table = sepsiscast.prepare(folder / "mimic-iv", mapping="mimic-iv", sepsis="mimic-code").table
    stays = table.filter(ICULOS=1).join(reference(folder, "sepsis3"), on="patient", how="left")
    onset = pl.min_horizontal("suspected_infection_time", "sofa_time")
    return stays.select("patient", ours=ONSET, theirs=(onset - pl.col("time")).dt.total_seconds() / 3600 + 1)


def concepts(folder: Path) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Our hourly SOFA, and each stay's first suspicion."""
    hours, suspicions = [], []
    with scanned(folder / "mimic-iv", resolve_mapping("mimic-iv"), Workers()) as export:
        for stays, events in (run.events() for run in export.runs):
            history, admitted = (
                Timeline(events, export.book.concepts.names, stays["leaves"].to_numpy()),
                stays["admitted"].to_numpy(),
            )
            sofa, found = Sofa(history, as_mimic_code=True), mimic_code_suspicions(history)
            scores = dict(zip(ORGANS, np.maximum(sofa.points, 0), strict=True)) | {"sofa": sofa.total}
            times = as_datetimes(admitted[sofa.stay] + sofa.hour * HOUR_US)
            hours.append(pl.DataFrame({"patient": stays["stay"].gather(sofa.stay), "time": times} | scores))
            times = as_datetimes(admitted[found.stay] + found.at.astype(np.int64) * SECOND_US)
            suspicions.append(pl.DataFrame({"patient": stays["stay"].gather(found.stay), "time": times}))
    return pl.concat(hours), pl.concat(suspicions).group_by("patient").agg(pl.col("time").min())


def sofa_beside_reference(folder: Path, ours: pl.DataFrame) -> pl.DataFrame:
    """The reference's hours follow the clock on the wall. Each is held against ours that ends nearest to it."""
    theirs = reference(folder, "sofa").select("patient", pl.col("^.*_24hours$"), time="endtime").sort("time")
    nearest = {"by": "patient", "strategy": "nearest", "tolerance": "30m", "check_sortedness": False}
    return theirs.join_asof(ours.sort("time"), on="time", **nearest).drop_nulls("sofa")


def vital_signs(folder: Path, name: str) -> pl.DataFrame:
    table = sepsiscast.prepare(folder / name, mapping=name).table
    return table.select("patient", "ICULOS", "time", *VITALS).sort("patient", "ICULOS")


def scores_are_identical(folder: Path) -> bool:
    direct = sepsiscast.predict(folder / "mimic-iv", mapping="mimic-iv").probability
    with tempfile.TemporaryDirectory() as scratch:
        tables = [Path(scratch) / name for name in ("hours.csv", "hours.parquet")]
        for table in tables:
            sepsiscast.prepare(folder / "mimic-iv", table, mapping="mimic-iv")
        return all(np.array_equal(direct, sepsiscast.predict(table).probability) for table in tables)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("external", type=Path, help="holds mimic-iv, mimic-iv-meds and mimic-iv-reference")
    folder = parser.parse_args().external
    stays, (hours, suspicions) = onsets(folder), concepts(folder)
    differing = stays.filter(pl.col("ours").is_null() != pl.col("theirs").is_null())
    shared = stays.drop_nulls()
    apart = shared.filter((pl.col("ours") - pl.col("theirs")).abs() > 2)
    theirs = (
        reference(folder, "suspicion_of_infection").group_by("patient").agg(pl.col("suspected_infection_time").min())
    )
    first = stays.join(suspicions, on="patient", how="left").join(theirs, on="patient", how="left")
    sofa = sofa_beside_reference(folder, hours)
    gaps = (sofa["sofa"] - sofa["sofa_24hours"]).abs()
    organs = {organ: (sofa[organ] == sofa[f"{organ}_24hours"]).mean() for organ in ORGANS}
    raw, meds = vital_signs(folder, "mimic-iv"), vital_signs(folder, "mimic-iv-meds")
    rows = [
        ("Septic or not", f"{len(stays) - len(differing)} of {len(stays)} stays"),
        ("Onset within 2 hours", f"{len(shared) - len(apart)} of {len(shared)} shared cases"),
        (
            "First suspicion, to the minute, or none",
            f"{first['time'].eq_missing(first['suspected_infection_time']).sum()} of {len(first)} stays",
        ),
        ("SOFA equal; within a point", f"{(gaps == 0).mean():.1%}; {(gaps <= 1).mean():.1%} of {len(sofa):,} hours"),
        ("Each organ equal", ", ".join(f"{organ} {share:.1%}" for organ, share in organs.items())),
        ("Hourly vital signs from the raw tables and from MEDS", "equal" if raw.equals(meds) else "NOT equal"),
        (
            "Scores from events and from their prepared table",
            "identical" if scores_are_identical(folder) else "NOT identical",
        ),
    ]
    print_table(["Check", "Agreement"], rows)
    if len(differing) or len(apart):
        print_table(["Stay", "Our onset", "The reference's"], pl.concat([differing, apart]).rows())


if __name__ == "__main__":
    main()
