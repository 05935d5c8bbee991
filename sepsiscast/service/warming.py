"""Taking a made-up stay to an alert, so that no real one waits for code to be compiled or imported."""

from dataclasses import replace

from sepsiscast.model.model import Model
from sepsiscast.model.policy import AlertPolicy
from sepsiscast.schema.mapping import Mapping
from sepsiscast.service import clock, database
from sepsiscast.service.store import Store
from sepsiscast.service.ward import Ward


def warm_up(model: Model) -> None:
    times = [clock.as_text(minutes * clock.MINUTE_US) for minutes in range(0, 120, 5)]
    with database.in_memory() as connection:
        ward = Ward(Store(connection), replace(model, policy=AlertPolicy(1e-9, hold=1)), Mapping())
        ward.put_stay("a", {"admitted": times[0]})
        ward.add_events([{"id": time, "stay": "a", "time": time, "code": "HR", "value": 80} for time in times])
