"""Reading a source so as to meet all of its problems, where a run stops at the first that blocks it."""

from typing import Any

from sepsiscast.errors import SepsiscastError, Setting
from sepsiscast.events.kinds import is_events
from sepsiscast.events.survey import Survey, survey
from sepsiscast.loading.cohorts import as_one, read_all
from sepsiscast.loading.opening import open_source
from sepsiscast.loading.refusals import refusal
from sepsiscast.records.cohort import Cohort
from sepsiscast.records.evidence import Evidence
from sepsiscast.records.verdict import findings_in, synonym_notes
from sepsiscast.schema.mapping import EVERY_VARIABLE, Mapping
from sepsiscast.schema.variables import Needs
from sepsiscast.workers import Workers

_MOST_READINGS = 6
_MOST_BAD_FILES = 20


def try_reading(data: Any, mapping: Mapping, workers: Workers, needs: Needs) -> Survey:
    return (survey if is_events(data, mapping) else _survey_hours)(data, mapping, workers, needs)


def _survey_hours(data: Any, mapping: Mapping, workers: Workers, needs: Needs) -> Survey:
    """One problem can hide another, so it reads again with each likely remedy, until no new one turns up."""
    problems: dict[str, SepsiscastError] = {}
    tried: set[Setting] = set()
    for _ in range(_MOST_READINGS):
        cohorts, evidence = list[Cohort](), Evidence()
        try:
            source = open_source(data, mapping, needs, labels=True, lists_faults=True)
            cohorts, evidence = read_all(source, workers)
            met = [*source.problems(evidence), *_of_files(evidence)]
        except SepsiscastError as error:
            if not problems and not error.settings:
                raise
            met = error.lines()
        problems |= {str(problem): problem for problem in met}
        remedies = {
            remedy: None for problem in met if (remedy := _way_past(problem, bool(cohorts))) and remedy not in tried
        }
        if not remedies:
            break
        tried |= remedies.keys()
        mapping = with_settings(mapping, list(remedies))
    cohort = as_one(cohorts, evidence, findings_in(evidence)) if cohorts else None
    sources = {name: (found.column, found.unit or "") for name, found in evidence.found.items()}
    notes = [*synonym_notes(evidence), *(cohort.findings.problems if cohort else ())]
    return Survey(cohort, sources, list(problems.values()), notes, [])


def _of_files(evidence: Evidence) -> list[SepsiscastError]:
    lines = refusal(evidence.refused).lines() if evidence.refused else []
    more = len(lines) - _MOST_BAD_FILES
    return lines[:_MOST_BAD_FILES] + [SepsiscastError(f"{more:,} more files cannot be read.")] * (more > 0)


def _way_past(problem: SepsiscastError, was_read: bool) -> Setting | None:
    """The likely remedy, or else, to get past a header, leaving the column out."""
    ways = (way for way in problem.settings if way.likely or (way.name == "ignore" and way.value and not was_read))
    return next(ways, None)


def with_settings(mapping: Mapping, settings: list[Setting]) -> Mapping:
    for name, value, key, _ in settings:
        key = key or EVERY_VARIABLE * (name == "missing")
        given: Any = {key: value} if key else value
        mapping = mapping.overridden(Mapping(**{name: given}))
    return mapping
