"""A dataset in the Medical Event Data Standard, as plain `stays` and `events` frames."""

from collections.abc import Iterator
from pathlib import Path

import polars as pl

from sepsiscast.errors import SepsiscastError
from sepsiscast.reading.tables import Table
from sepsiscast.schema.layout import MEDS_COLUMNS, MedsCodes

_BIRTH = "MEDS_BIRTH"
_OPTIONAL = {"numeric_value": "value", "text_value": "text", "unit": "unit", "route": "route"}


def _frames(shard: Path, wanted: dict[str, str]) -> Iterator[pl.DataFrame]:
    table = Table(shard)
    if lacking := [name for name in MEDS_COLUMNS if name not in table.header]:
        raise SepsiscastError(f"{shard} is not a MEDS shard: it has no column {lacking[0]}.")
    names = {"subject_id": "subject", "time": "time", "code": "code"}
    names |= {theirs: ours for theirs, ours in wanted.items() if theirs in table.header}
    for frame in table.frames(list(names)):
        yield frame.select(pl.col(theirs).alias(ours) for theirs, ours in names.items()).cast({"code": pl.String})


def shard_stays(shard: Path, codes: MedsCodes) -> pl.DataFrame:
    """A shard holds all of a subject's events, and so all of their stays."""
    patterns = [codes.admitted, codes.discharged, codes.hospital_admitted, codes.gender, f"^{_BIRTH}"]
    found = [pl.DataFrame(schema={"subject": pl.Int64, "time": pl.Datetime, "code": pl.String, "stay": pl.String})]
    for frame in _frames(shard, {codes.stay_column: "stay"}):
        distinct = frame["code"].unique()
        wanted = distinct.filter(distinct.str.contains("|".join(f"(?:{pattern})" for pattern in patterns)))
        found.append(frame.filter(pl.col("code").is_in(wanted.implode())))
    events = pl.concat(found, how="diagonal_relaxed").unique().sort("time", "subject", "code")

    def timed(pattern: str, name: str) -> pl.DataFrame:
        return events.filter(pl.col("code").str.contains(pattern)).drop_nulls("time").rename({"time": name})

    stays = timed(codes.admitted, "admitted").unique(["subject", "admitted"], keep="first", maintain_order=True)
    for pattern, name, strategy in (
        (codes.discharged, "discharged", "forward"),
        (codes.hospital_admitted, "hospital_admitted", "backward"),
    ):
        stays = stays.join_asof(
            timed(pattern, name).select("subject", name),
            left_on="admitted",
            right_on=name,
            by="subject",
            strategy=strategy,  # type: ignore[arg-type]
            allow_exact_matches=strategy == "backward",
            check_sortedness=False,
        )
    readmitted_first = pl.col("discharged") > pl.col("admitted").shift(-1).over("subject")
    stays = stays.with_columns(discharged=pl.when(readmitted_first).then(None).otherwise("discharged"))
    people = events.group_by("subject").agg(
        born=pl.col("time").filter(pl.col("code") == _BIRTH).first(),
        Gender=pl.col("code").str.extract(codes.gender).drop_nulls().first(),
    )
    numbered = pl.format("{}-{}", "subject", pl.int_range(1, pl.len() + 1).over("subject"))
    stays = stays.with_columns(pl.col("stay").fill_null(numbered)).rename({"code": "care_unit"})
    return stays.join(people, on="subject", how="left").sort("subject", "admitted")


def code_metadata(root: Path) -> pl.DataFrame:
    """Each code's description, and its parents a line each."""
    known = pl.DataFrame(schema={"code": pl.String, "description": pl.String, "parent_codes": pl.List(pl.String)})
    if (path := root / "metadata" / "codes.parquet").is_file():
        table = Table(path)
        columns = [name for name in known.columns if name in table.header]
        known = pl.concat([known, *(frame.select(columns) for frame in table.frames(columns))], how="diagonal_relaxed")
    return known.unique("code").select("code", "description", aliases=pl.col("parent_codes").list.join("\n"))


def shard_events(shard: Path, codes: MedsCodes, metadata: pl.DataFrame) -> Iterator[pl.DataFrame]:
    for frame in _frames(shard, _OPTIONAL | {codes.stay_column: "stay"}):
        about = frame.select("code").unique().join(metadata, on="code", how="left")
        if codes.item:
            # The mapping's own choice of items stands, whatever their parents.
            about = about.with_columns(aliases=pl.col("code").str.extract(codes.item))
        if codes.unit:
            about = about.with_columns(unit_in_code=pl.col("code").str.extract(codes.unit).replace("UNK", None))
        frame = frame.drop_nulls("time").join(about, on="code", how="left", maintain_order="left")
        if codes.unit:
            frame = frame.with_columns(unit=pl.coalesce(name for name in frame.columns if name.startswith("unit")))
        yield frame
