"""The reasons to stop that the first pass over an export shows."""

from collections import Counter

import numpy as np

from sepsiscast.errors import SepsiscastError, Setting
from sepsiscast.events import decoding
from sepsiscast.events.codebook import UNKNOWN_UNIT, UNMAPPED, Codebook, has_no_unit
from sepsiscast.events.losses import by_concept, listed, lost, unknown_units
from sepsiscast.events.roster import Roster
from sepsiscast.events.stays import AS_WRITTEN, stay_variables
from sepsiscast.events.tally import NO_STAY_THEN, NO_SUCH_STAY, EventTally
from sepsiscast.records.sense import unit_problem
from sepsiscast.schema import units
from sepsiscast.schema.concepts import LABEL_CONCEPTS, VASOPRESSORS
from sepsiscast.schema.mapping import DECIMAL_ADVICE

TIME_ADVICE = 'Export times as 2024-03-25 14:05, or give their form in the mapping: time_format = "%d %b %Y %H%M".'
_ENOUGH = 20  # Fewer losses than this are slips, even where they are most of what there was.
_FEW_STAYS = 3
_UNUSABLE = (UNKNOWN_UNIT, decoding.NOT_A_NUMBER, decoding.IMPOSSIBLE)
_UNTIMED = (decoding.NO_TIME, decoding.UNREADABLE_TIME, decoding.NO_TIME_OF_DAY)
_MONITORED = ("HR", "O2Sat", "SBP", "MAP", "Resp")  # A temperature alone may be a blood gas's.


def problems(book: Codebook, roster: Roster, tally: EventTally, remedy: list[object]) -> list[SepsiscastError]:
    """Each would make the result wrong. `remedy` is the advice for an export of unknown codes, if there is a better."""
    found = [*_clock_problems(roster, tally), *_value_problems(book, tally), *_stay_problems(book, roster)]
    causes = tally.by_cause()
    are_vitals_unmapped = causes[UNMAPPED] and not tally.has(book, *_MONITORED)
    if not found and (are_vitals_unmapped or not tally.is_measured.any()):
        are_unplaced = causes[NO_SUCH_STAY] + causes[NO_STAY_THEN] > causes[None]
        advice = [" Inspect the export, to list its codes and draft their mapping."] * bool(causes[UNMAPPED])
        advice += [" Check that its tables agree on identifiers and times."] * are_unplaced
        facts = f"no vital sign was found in any stay. Events left out: {listed(lost(tally)) or 'none'}."
        found.append(SepsiscastError(facts, *(remedy or advice)))
    return found


def _clock_problems(roster: Roster, tally: EventTally) -> list[SepsiscastError]:
    found = []
    clocks = {zoned: "the stays" for zoned, name in ((True, "zoned"), (False, "unzoned")) if roster.stays[name].any()}
    if len(clocks := tally.clocks | clocks) > 1:
        found.append(
            SepsiscastError(
                f"there are times with an offset from UTC in {clocks[True]}, and with none in {clocks[False]}. "
                'In the mapping, name the zone of those with none, as in time_zone = "America/Chicago".'
            )
        )
    causes = tally.by_cause()
    untimed = Counter({cause: causes[cause] for cause in _UNTIMED})
    if untimed.total() >= (max(_ENOUGH, causes[None]) if causes[None] else 1):
        example = f", such as {tally.unreadable_time[:40]!r}" * bool(tally.unreadable_time)
        found.append(SepsiscastError(f"most events have no usable time ({listed(untimed)}{example}). {TIME_ADVICE}"))
    return found


def _value_problems(book: Codebook, tally: EventTally) -> list[SepsiscastError]:
    found = {}
    for (code, concept), sample in tally.samples.items():
        variable = book.concepts.variables[concept]
        if len(sample.values) and (problem := unit_problem(variable, sample.values, sample.stays)):
            if variable in LABEL_CONCEPTS:  # The setting `units` is for the models' variables.
                entry = f'{{ variable = "{variable.name}", unit = "{variable.telltale.unit or variable.unit}" }}'
                problem = SepsiscastError(f"it does not look like {variable.unit}. Give its unit in [codes]: {entry}.")
            found[variable.name] = problem.at(f"the code {code!r} has no unit")
    for name, rows in by_concept(book, tally).items():
        causes: Counter[str | None] = Counter()
        for (_, cause), count in rows.items():
            causes[cause] += count
        unusable = Counter({cause: causes[cause] for cause in _UNUSABLE})
        if name not in VASOPRESSORS and unusable.total() >= max(_ENOUGH, causes[None] + causes[NO_STAY_THEN]):
            advice = unknown_units(book, name, rows) or "Check what its codes hold, and in which unit."
            found.setdefault(
                name, SepsiscastError(f"most values of {name} cannot be used ({listed(unusable)}). {advice}")
            )
        if causes[decoding.AMBIGUOUS]:
            found["decimal"] = SepsiscastError(
                f"{name} has values such as 1,200 or 1.200, which could be decimals or hold a thousands separator. ",
                *DECIMAL_ADVICE,
                ".",
            )
        given = {units.spelling(kind.unit): kind.unit for kind, _ in rows if kind.unit}
        if has_no_unit(book.concepts[name]) and len(given) > 1:
            found[name] = SepsiscastError(
                f"{name} comes in {' and '.join(sorted(given.values()))}. In the mapping, under [variables.{name}], "
                "give its `unit`, and what to multiply each other one by in `units`."
            )
    return list(found.values())


def _stay_problems(book: Codebook, roster: Roster) -> list[SepsiscastError]:
    found = []
    for variable in stay_variables(book):
        if variable.name in roster.stays.columns:
            values = roster.stays[AS_WRITTEN + variable.name].to_numpy()
            stays = np.flatnonzero(np.isfinite(values))
            if len(stays) and (problem := unit_problem(variable, values[stays], stays)):
                found.append(problem.at("the stays"))
            elif np.isinf(values).sum() > max(len(stays), _FEW_STAYS):
                advice = [" Declare its codes with ", Setting("sex"), "."] * (variable.name == "Gender")
                found.append(SepsiscastError(f"the stays: most values of {variable.name} cannot be read.", *advice))
    return found
