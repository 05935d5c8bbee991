import pytest

import sepsiscast
from sepsiscast.events.codebook import Codebook
from sepsiscast.schema.variables import CHALLENGE
from sepsiscast.service.event_rows import _decoded


@pytest.mark.parametrize("doubtful", ["03/04/2024 10:00", "Mon 03/04/2024 10:00"])
def test_a_doubtful_date_faults_only_its_own_event(doubtful):
    rows = [{"code": "HR", "value": 80.0, "time": time} for time in (doubtful, "2024-04-03T10:00:00Z")]
    _, doubts = _decoded(rows, Codebook(sepsiscast.Mapping(), CHALLENGE))
    assert "either way round" in doubts[0] and doubts[1] is None
