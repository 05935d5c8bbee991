"""What an export lacks for its labels: all of them, or some of the cases."""

from collections import Counter

import numpy as np
import polars as pl

from sepsiscast.events.codebook import UNMAPPED, Codebook
from sepsiscast.events.roster import Roster
from sepsiscast.events.suggestions import likely_treatment
from sepsiscast.events.tally import TREATED_LATER, EventTally
from sepsiscast.labels.onset import DEFINITIONS
from sepsiscast.labels.sofa import ORGANS
from sepsiscast.schema.concepts import TREATMENTS, VASOPRESSORS, whole_body

_SURELY_TREATED = 50  # No ICU has this many stays without one culture or antibiotic.


def why_unlabelled(book: Codebook, roster: Roster, tally: EventTally) -> str | None:
    """Stays whose cultures or antibiotics were not exported must not pass for stays without sepsis."""
    sepsis = book.mapping.sepsis
    lacking = []
    for names in (DEFINITIONS[sepsis].cultures, DEFINITIONS[sepsis].antibiotics):
        treated = pl.Series("treated", tally.treated @ np.isin(TREATMENTS, names))
        sites = roster.stays.select("site", treated).group_by("site").agg(pl.col("treated").any(), pl.len())
        if not treated.any():
            lacking.append(" or ".join(names))
        elif len(sites.filter(~pl.col("treated"), pl.col("len") >= _SURELY_TREATED)):
            lacking.append(f"{' or '.join(names)}, from every site")
    return (
        f"No labels, since the {sepsis} definition needs events that are {', and '.join(lacking)}." if lacking else None
    )


def label_gaps(book: Codebook, tally: EventTally, stays_scored: Counter[str]) -> list[str]:
    notes = []
    if unscored := [organ for organ in ORGANS if not stays_scored[organ]]:
        notes.append(f"SOFA cannot be scored for {', '.join(unscored)}, so labels miss sepsis that shows only there.")
    by_body = list(map(whole_body, VASOPRESSORS))
    parts = (
        ("respiration", "ventilation", tally.has(book, "Ventilation")),
        ("cardiovascular", "vasopressors", tally.has(book, *VASOPRESSORS, *by_body)),
        ("cardiovascular", "weights for its rates", tally.has(book, "Weight") or not tally.has(book, *by_body)),
        ("renal", "urine", tally.has(book, "Urine")),
    )
    if lacking := [f"{what} ({organ})" for organ, what, is_there in parts if stays_scored[organ] and not is_there]:
        notes.append(f"SOFA goes without {', '.join(lacking)}, and may be too low.")
    definition = DEFINITIONS[book.mapping.sepsis]
    needed = (*definition.antibiotics, *definition.cultures)
    if missed := {kind.code for kind, cause in tally.rows if cause == UNMAPPED and likely_treatment(kind) in needed}:
        notes.append(f"{len(missed):,} unmapped code(s) look like cultures or antibiotics, so labels may miss sepsis.")
    if definition.needs_whole_course and TREATED_LATER not in tally.signs:
        notes.append("No antibiotic is recorded after a discharge, so labels miss sepsis in a stay's last 72 hours.")
    return notes
