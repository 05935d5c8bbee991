"""No check refuses a real patient. These run when SEPSISCAST_DATA names the challenge's training sets."""

import numpy as np

from sepsiscast.loading.opening import open_table_or_files
from sepsiscast.records.cleaning import Cleaner
from sepsiscast.records.filling import may_be_filled
from sepsiscast.records.intake import take_records, wanted_records
from sepsiscast.records.preprocessing import is_never_zero
from sepsiscast.records.verdict import problems_in
from sepsiscast.schema.mapping import Mapping
from sepsiscast.schema.variables import CHALLENGE
from sepsiscast.workers import Workers
from tests.records.helpers import COUNTING


def odd_hours(stays):
    """A cut can begin to be refused only at an hour with an odd value, or in a stay with repeating tests."""
    counts = Cleaner(CHALLENGE).clean(stays.numbers, stays.offsets)[1]
    is_odd = may_be_filled(CHALLENGE, counts)[stays.stay_of_row] | (stays.column("HR") < 24)
    is_odd |= stays.column("SBP") < stays.column("DBP")
    for each, values in zip(CHALLENGE, stays.numbers, strict=True):
        low, high = each.telltale.beyond
        is_odd |= (values < each.low) | (values > each.high) | ((low <= values) & (values <= high))
        is_odd |= (values == 0) & is_never_zero(each)
    return np.flatnonzero(is_odd)


def test_no_public_stay_is_refused_alone_or_cut_at_any_hour(real_data):
    refusals, cuts, wanted = [], [], wanted_records(Mapping(), COUNTING, labels=False)

    def take(stays):
        for row in odd_hours(stays):
            stay = stays.stay_of_row[row]
            cuts.append((stays.ids[stay], stays.numbers[:, stays.offsets[stay] : row + 1].T.copy()))
        return take_records(stays)

    for folder in real_data:
        source = open_table_or_files(folder, wanted, take)
        for task in source.tasks(Workers(1)):
            for batch in source.reader(task):
                assert not batch.evidence.refused
                assert not problems_in(batch.evidence, COUNTING, is_folder=True)
    for name, hours in cuts:
        (batch,) = open_table_or_files(hours, wanted, take_records).reader(hours)
        refusals += [(name, len(hours), each) for each in problems_in(batch.evidence, COUNTING, is_folder=False)]
    assert cuts and refusals == []
