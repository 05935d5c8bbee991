"""When an hour closes, and what is then issued for it."""

from collections.abc import Iterable

from sepsiscast.explaining.reasons import reasons_for
from sepsiscast.model.model import Model
from sepsiscast.schema.variables import LAST_HOUR
from sepsiscast.service import clock
from sepsiscast.service.beds import Bed, BedMaker
from sepsiscast.service.store import Issued, Store

_LIVE_WITHIN = 2 * clock.HOUR_US
_SETTLE = 5 * clock.SECOND_US


def hours_due(bed: Bed, now: int) -> int:
    """How many of a stay's hours are over. None after its latest measurement is: silence is never scored.

    On a live feed an hour is over by the clock. In a replay or a backlog the clock passed it long ago, while its
    events may still be coming. It then waits for an event of a later hour, or for a pause in the stay's events.
    """
    if bed.stay.discharged is not None:
        return bed.latest
    by_the_clock = (now - bed.stay.admitted) // clock.HOUR_US
    is_catching_up = now - bed.end_of(bed.latest) > _LIVE_WITHIN and now - bed.heard < _SETTLE
    return max(min(bed.latest - is_catching_up, by_the_clock), 0)


class Issuer:
    """Logs each hour's risk as it closes, and its alert. Use it inside a transaction."""

    def __init__(self, store: Store, model: Model, maker: BedMaker) -> None:
        self._store, self._model, self._maker = store, model, maker

    def issue(self, beds: Iterable[Bed], now: int) -> None:
        lasts = [(bed, max(hours_due(bed, now), min(bed.closed, bed.latest))) for bed in beds]
        work = [(bed, last) for bed, last in lasts if last > bed.closed or bed.changed_from <= last]
        self._maker.build(work)
        model = self._store.model_key(self._model) if work else 0
        for bed, last in work:
            self._issue(bed, last, model, now)
        for bed, _ in lasts:
            bed.changed_from = LAST_HOUR + 1

    def _issue(self, bed: Bed, last: int, model: int, now: int) -> None:
        stay, history, revised = bed.stay, bed.history, last <= bed.closed
        risks = history.risks(last)
        if bed.alerted_elsewhere and history.last_alert and (then := history.last_alert[0]) <= last:
            history.last_alert = then, float(risks[max(then, 1) - 1])  # A new scale is no rise in the patient's risk.
            bed.alerted_elsewhere = False
        for hour in [last] if revised else range(bed.closed + 1, last + 1):
            time, risk = bed.end_of(hour), float(risks[hour - 1])
            alarm, alert = bool(self._model.policy.alarms(risks[hour - 1])), history.decide(hour - 1)
            if revised and risk == stay.risk and not alert:  # A change to the hours before may complete a hold.
                return
            issued = Issued(stay.key, time, now, revised, risk, alarm, alert, model)
            self._store.log_risk(issued)
            if alert:
                self._store.log_alert(issued, stay.stay, hour, reasons_for(self._model, history.rows[:hour]))
        bed.stay = stay._replace(closed=stay.closed if revised else bed.end_of(last), risk=float(risks[-1]))
        self._store.note_progress(bed.stay)
