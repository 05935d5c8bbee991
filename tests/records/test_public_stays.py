"""No check refuses a real patient. These run when SEPSISCAST_DATA names the challenge's training sets."""

import numpy as np

from sepsiscast.loading.sources import open_table_or_files
from sepsiscast.records.cleaning import BEYOND, IMPOSSIBLE, REPEATED, ZERO, Cleaner
from sepsiscast.records.evidence import Evidence, tallies_of
from sepsiscast.records.intake import take_records, wanted_records
from sepsiscast.records.verdict import problems_in
from sepsiscast.schema.mapping import Mapping
from sepsiscast.schema.variables import CHALLENGE, Needs
from sepsiscast.workers import Workers

STRICT = Needs(counts_measurements=True)
IS_LAB = np.array([variable.kind == "lab" for variable in CHALLENGE])
IS_NEVER_ZERO = np.array([bool(variable.normal and variable.normal[0] > 0) for variable in CHALLENGE])


def refusals_at_any_hour(stays):
    """Only a stay with an odd value, or several repeating tests, could be refused, so only those are cut."""
    cleaner = Cleaner(CHALLENGE)
    counts = cleaner.clean(stays.numbers, stays.offsets)[1]
    is_odd = (counts[..., IMPOSSIBLE] + counts[..., BEYOND] + counts[..., ZERO] * IS_NEVER_ZERO).any(axis=1)
    for stay in np.flatnonzero(is_odd | (((counts[..., REPEATED] >= 6) & IS_LAB).sum(axis=1) > 1)):
        first, end = stays.offsets[stay : stay + 2]
        for hours in range(1, end - first + 1):
            _, cut, examples = cleaner.clean(stays.numbers[:, first : first + hours], np.array([0, hours]))
            evidence = Evidence(1, hours, tallies_of(CHALLENGE, hours, cut, examples))
            yield from (
                f"{stays.ids[stay]} at {hours}: {each}" for each in problems_in(evidence, STRICT, is_folder=False)
            )


def test_no_public_stay_is_refused_alone_or_cut_at_any_hour(real_data):
    refusals = []

    def take(stays):
        refusals.extend(refusals_at_any_hour(stays))
        return take_records(stays)

    for folder in real_data:
        source = open_table_or_files(folder, wanted_records(Mapping(), STRICT, labels=False), take)
        for task in source.tasks(Workers(1)):
            for batch in source.reader(task):
                assert not batch.evidence.refused
                assert not problems_in(batch.evidence, STRICT, is_folder=True)
    assert refusals == []
