import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sepsiscast import Mapping, SepsiscastError
from sepsiscast.records.live import RowReader
from sepsiscast.schema.variables import CHALLENGE
from tests.records.helpers import read

MAPPING = Mapping(
    {"Puls": "HR"}, {"Creatinine": "umol/L", "ICULOS": "min"}, missing=[-1, "n.d."], sex={"female": 2, "male": 1}
)
LINES = st.fixed_dictionaries(
    {"ICULOS": st.sampled_from([60, 90.0, "120"]), "Puls": st.sampled_from([80, "80,5", 9999, None, "n.d."])},
    optional={
        "temperature": st.floats(30, 110),
        "Creatinine": st.floats(10, 900) | st.just(-1),
        "Lactate (mg/dL)": st.sampled_from(["<4", 20]),
        "sex": st.sampled_from([1, 2.0, "2", "F", 0]),
        "BaseExcess": st.sampled_from([-1, -1.0, "-1", -2]),
    },
)


@given(LINES)
def test_a_live_row_is_read_as_a_tables_row(line):
    np.testing.assert_array_equal(
        RowReader(MAPPING, CHALLENGE).read(line).values, read(pd.DataFrame([line]), mapping=MAPPING).values[0]
    )


@pytest.mark.parametrize(
    ("line", "cause"),
    [({"Pulse": 80}, 'columns.Pulse = "HR"'), ({"HR": 80, "heart_rate": 80}, "twice"), ({"AST": "1,200"}, "thousands")],
)
def test_a_doubtful_row_is_refused(line, cause):
    with pytest.raises(SepsiscastError, match=cause):
        RowReader(Mapping(), CHALLENGE).read(line)
