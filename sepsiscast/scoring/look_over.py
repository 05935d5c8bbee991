"""Whether some records are plainly not the challenge's, so that a model made for its leaderboard would mislead."""

import contextlib
from dataclasses import replace
from pathlib import Path

from sepsiscast.errors import SepsiscastError
from sepsiscast.events.kinds import is_events
from sepsiscast.loading.cohorts import load_quietly
from sepsiscast.loading.sources import open_source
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
    has_a_file_a_stay = data.is_dir() and not is_events(data, mapping) and not mapping.layout.hourly.files
    sample = _even_sample(data, mapping) if has_a_file_a_stay else _first_stays(data, mapping)
    if sample is None:
        return None
    if sample.findings.filled:
        return "their gaps were filled"
    is_long = sample.last_hours[~sample.septic] > _CUT_OFF
    if len(is_long) >= _FEWEST_STAYS and is_long.mean() > _MOST_PAST_CUT_OFF:
        return f"{is_long.mean():.0%} of the stays not labelled septic pass {_CUT_OFF} hours"
    return None


def _even_sample(folder: Path, mapping: Mapping) -> Cohort | None:
    paths = sorted(entry.path for entry in record_files(folder))
    return load_quietly(even_sample(paths), mapping) if paths else None


def _first_stays(data: Path, mapping: Mapping) -> Cohort | None:
    for labels in (True, False):
        with contextlib.suppress(SepsiscastError, StopIteration):
            source = open_source(data, mapping, labels=labels)
            batch = next(source.reader(next(iter(source.tasks(Workers(1))))))
            return replace(batch.cohort, findings=findings_in(batch.evidence))
    return None
