"""Naming sites. The names reach reports and models, so none may be a path or point to a person."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from sepsiscast.errors import SepsiscastError, Setting
from sepsiscast.loading.sources import UNNAMED, Source
from sepsiscast.records.cohort import Cohort

_SHORTEST_IDENTIFIER = 4  # "ward1" does not point to patient 1.
_FEWEST_TO_TELL = 6


def with_sites(cohorts: Sequence[Cohort], sources: Sequence[Source]) -> list[Cohort]:
    """A source with no column of sites is a site, under its own name. Those that hold one person are one site."""
    named, taken = [], list[str]()
    for cohort, source in zip(cohorts, sources, strict=True):
        has_none = cohort.sites == ""
        if _FEWEST_TO_TELL <= len(set(cohort.sites)) > 0.8 * (cohort.people.max() + 1):
            raise SepsiscastError(
                f"{source.origin}: nearly every patient has a site of their own, so that column seems to identify "
                "patients. Pass over it with ",
                *(Setting("ignore"), "."),
            )
        name = source.name
        if not name or not cohort.people.any() or _points_to_someone(name, cohort):
            name = UNNAMED
        elif has_none.any() and name != UNNAMED:
            taken.append(name)
            name += f" ({taken.count(name)})" * (taken.count(name) > 1)
        named.append(replace(cohort, sites=np.where(has_none, name, cohort.sites).astype(object)))
    return named


def _points_to_someone(name: str, cohort: Cohort) -> bool:
    identifiers = (*cohort.ids, *(() if cohort.subjects is None else cohort.subjects))
    return any(each == name or (len(each) >= _SHORTEST_IDENTIFIER and each in name) for each in identifiers)
