"""Splitting a cohort: by site, sex, age band and unit, by any column, and by the hour of onset."""

import itertools
import math
import re
from collections.abc import Sequence

import numpy as np

from sepsiscast.errors import SepsiscastError
from sepsiscast.evaluation.privacy import are_enough
from sepsiscast.records.cohort import Cohort
from sepsiscast.schema.variables import FEMALE, MALE

REST = "other or unknown"
_AGE_BANDS = {"under 45": (0, 45), "45 to 64": (45, 65), "65 to 79": (65, 80), "80 and over": (80, np.inf)}
_ONSET_EDGES = (12, 24, 48, 72, 120)
_MOST_GROUPS = 50
_MOST_NUMBERS_AS_CODES = 12
_NAME_OF_A_CODE = re.compile(r"(id|code|hospital|site|ward|unit)$", re.IGNORECASE)
_DATE = re.compile(r"\d{4}-\d\d-\d\d")


def subgroups(cohort: Cohort, by: Sequence[str] = ()) -> list[tuple[str, str, np.ndarray]]:
    """Each group's kind, its name and a mask of its stays. `by` names variables, or keys of the cohort's details.

    A group of too few people is never named, as its name could be someone's identifier.
    """
    age, sex, medical, surgical = (cohort.first_values(name) for name in ("Age", "Gender", "Unit1", "Unit2"))
    kinds = {
        "Site": _levels(cohort.sites.tolist()) if len(cohort.site_names) > 1 else {},
        "Sex": {"female": sex == FEMALE, "male": sex == MALE},
        "Age": {name: (age >= low) & (age < high) for name, (low, high) in _AGE_BANDS.items()},
        "Unit": {"medical": medical == 1, "surgical": (surgical == 1) & (medical != 1)},
    }
    kinds |= {name: _split(cohort, name) for name in by if name != "Gender"}  # It is there already, as Sex.
    groups = []
    for kind, masks in kinds.items():
        named = {name: stays for name, stays in masks.items() if are_enough(cohort, stays)}
        rest = ~np.any([np.zeros(len(cohort), dtype=bool), *named.values()], axis=0)
        if named or kind in by:
            groups += [(kind, name, stays) for name, stays in [*named.items(), (REST, rest)] if stays.any()]
    return groups


def _split(cohort: Cohort, name: str) -> dict[str, np.ndarray]:
    """Text and codes by their values, dates by year, and amounts by quartile."""
    if name not in cohort.details and name not in cohort.schema:
        raise SepsiscastError(f"These records have no column {name!r} to make subgroups by.")
    values = cohort.details[name] if name in cohort.details else cohort.first_values(name)
    if values.dtype.kind == "f":
        return _split_numbers(name, values, cohort.people)
    texts = ["" if value is None else str(value).strip() for value in values.tolist()]
    if all(_DATE.match(text) for text in texts if text):
        return _levels([text[:4] for text in texts])
    return _levels(texts)


def _split_numbers(name: str, values: np.ndarray, people: np.ndarray) -> dict[str, np.ndarray]:
    known = values[np.isfinite(values)]
    distinct = len(np.unique(known))
    is_identifier = distinct >= len(np.unique(people[np.isfinite(values)]))
    is_code = (is_identifier or _NAME_OF_A_CODE.search(name)) and not (known % 1).any()
    if is_code or distinct <= _MOST_NUMBERS_AS_CODES:
        return _levels(["" if math.isnan(value) else f"{value:z.15g}" for value in values])
    edges = np.quantile(known, [0.25, 0.5, 0.75])
    edges = np.unique(edges.round(1 - math.floor(math.log10(np.ptp(edges) or np.ptp(known)))))  # No one's own value.
    names = [f"{edge:z.15g}" for edge in edges]
    bands = [f"up to {names[0]}", *(f"over {a}, up to {b}" for a, b in itertools.pairwise(names)), f"over {names[-1]}"]
    return {band: (np.searchsorted(edges, values) == place) & ~np.isnan(values) for place, band in enumerate(bands)}


def _levels(texts: Sequence[str]) -> dict[str, np.ndarray]:
    """The commonest values, in their own order."""
    levels, level_of_stay, counts = np.unique(np.array(texts, dtype=object), return_inverse=True, return_counts=True)
    common = np.sort(np.argsort(-counts, kind="stable")[:_MOST_GROUPS])
    return {levels[level]: level_of_stay == level for level in common if levels[level]}


def onset_bands(cohort: Cohort) -> dict[str, np.ndarray]:
    """Masks of the septic stays by hour of onset. A band of too few people joins its neighbour."""
    bands, after = {}, 0
    for until in _ONSET_EDGES:
        stays = (cohort.onsets > after) & (cohort.onsets <= until)
        if are_enough(cohort, stays) and are_enough(cohort, cohort.onsets > until):
            bands[f"{after + 1} to {until}"], after = stays, until
    return bands | {f"after {after}": cohort.onsets > after} if bands else {}
