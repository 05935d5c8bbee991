"""Whether some records are plainly not the challenge's, so that a model made for its leaderboard would mislead."""

import contextlib
from pathlib import Path

from sepsiscast.errors import SepsiscastError
from sepsiscast.events.kinds import is_events
from sepsiscast.loading.cohorts import as_one, read_all
from sepsiscast.loading.opening import Files, open_source
from sepsiscast.reading.folders import even_sample, record_files
from sepsiscast.records.cohort import Cohort
from sepsiscast.records.verdict import findings_in
from sepsiscast.schema.mapping import Mapping
from sepsiscast.workers import Workers

_CUT_OFF = 60  # Nearly all of the challenge's non-septic stays end by this hour.
_FEWEST_STAYS = 50
_MOST_PAST_CUT_OFF = 0.15


def why_not_the_challenges(data: Path, mapping: Mapping) -> str | None:
    """The reason, if there is one. Records that cannot be read give none: scoring them will say what is wrong."""
    sample = _sample(data, mapping)
    if sample is None:
        return None
    if sample.findings.filled:
        return "their gaps were filled"
    is_long = sample.last_hours[~sample.septic] > _CUT_OFF
    if len(is_long) >= _FEWEST_STAYS and is_long.mean() > _MOST_PAST_CUT_OFF:
        return f"{is_long.mean():.0%} of the stays not labelled septic pass {_CUT_OFF} hours"
    return None


def _sample(data: Path, mapping: Mapping) -> Cohort | None:
    """With their labels, if those can be read."""
    has_a_file_a_stay = data.is_dir() and not is_events(data, mapping) and not mapping.layout.hourly.files
    read = _even_sample if has_a_file_a_stay else _first_stays
    for labels in (True, False):
        with contextlib.suppress(SepsiscastError, StopIteration):
            if (sample := read(data, mapping, labels)) is not None:
                return sample
    return None


def _even_sample(folder: Path, mapping: Mapping, labels: bool) -> Cohort | None:
    paths = Files(even_sample(sorted(entry.path for entry in record_files(folder))))
    cohorts, evidence = read_all(open_source(paths, mapping, labels=labels), Workers(1))
    return as_one(cohorts, evidence, findings_in(evidence)) if cohorts else None


def _first_stays(data: Path, mapping: Mapping, labels: bool) -> Cohort | None:
    source = open_source(data, mapping, labels=labels)
    batch = next(source.reader(next(iter(source.tasks(Workers(1))))))
    return as_one([batch.cohort], batch.evidence, findings_in(batch.evidence))
