"""An alert's reasons, for the live service."""

from typing import Any

import numpy as np

from sepsiscast.explaining.drivers import GROUPS, raising_drivers
from sepsiscast.model.model import Model

_MOST = 5


def reasons_for(model: Model, rows: np.ndarray) -> list[dict[str, Any]]:
    """The drivers that most raise the risk of the last of a stay's rows, by group, as JSON holds them."""
    raising = sorted(raising_drivers(model, rows, _MOST), key=lambda driver: list(GROUPS).index(driver.group))
    return [driver._replace(contribution=round(driver.contribution, 3))._asdict() for driver in raising]
