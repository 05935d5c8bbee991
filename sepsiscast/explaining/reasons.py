"""An alert's reasons, for the live service."""

from typing import Any

import numpy as np

from sepsiscast.explaining.drivers import GROUPS, drivers_of
from sepsiscast.model.model import Model

_MOST = 5


def reasons_for(model: Model, rows: np.ndarray) -> list[dict[str, Any]]:
    """The drivers that most raise the risk of the last of a stay's rows, by group, as JSON holds them."""
    raising = [driver for driver in drivers_of(model, rows, len(rows) - 1)[1] if driver.contribution > 0][:_MOST]
    raising.sort(key=lambda driver: list(GROUPS).index(driver.group))
    return [driver._replace(contribution=round(driver.contribution, 3))._asdict() for driver in raising]
