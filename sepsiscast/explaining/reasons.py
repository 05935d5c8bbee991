"""An alert's reasons, for the live service."""

from typing import Any

import numpy as np

from sepsiscast.explaining.drivers import explain_stay
from sepsiscast.model.model import Model
from sepsiscast.records.cohort import Cohort

_MOST = 5


def reasons_for(model: Model, rows: np.ndarray) -> list[dict[str, Any]]:
    """What raises the risk of the last of one stay's rows most. `rows` has the columns of the model's schema."""
    name = np.array([""], dtype=object)
    stay = Cohort(rows, np.array([0, len(rows)]), name, name, np.array([np.nan]), schema=model.schema)
    raising = [driver for driver in explain_stay(model, stay, int(stay.hours[-1])).drivers if driver.contribution > 0]
    return [
        {"group": each.kind, "variable": each.variable, "text": each.text, "contribution": round(each.contribution, 3)}
        for each in raising[:_MOST]
    ]
