"""The one object that decides alarms and alerts, for batch scoring, live scoring, reports and adapting."""

import math
from dataclasses import dataclass, replace

import numpy as np

from sepsiscast.compiled import compiled
from sepsiscast.errors import SepsiscastError

LONGEST_WAIT = 50_000


def check_threshold(threshold: float) -> float:
    """For a threshold on risks. A policy itself takes any, so that it serves NEWS's points too."""
    if not 0 < threshold < 1:
        raise SepsiscastError(f"The threshold is a risk, above 0 and below 1, and cannot be {threshold:g}.")
    return threshold


@dataclass(frozen=True)
class AlertPolicy:
    """An hour *alarms* when its risk is above `threshold`. An *alert* is a notification.

    An alarm alerts once it has held for `hold` hours. The next alert waits `snooze` hours, unless the risk
    reaches `rise` times what it was at the last alert. With a snooze of 1 or less, every held alarm alerts.
    The defaults are the shipped models', and docs/results.md says how they were chosen.

    >>> AlertPolicy(0.1, hold=2, snooze=3).alerts(np.array([0.2, 0.2, 0.2, 0.2, 0.2]), np.arange(1, 6)).tolist()
    [False, True, False, False, True]
    """

    threshold: float = 0.5
    hold: int = 3
    snooze: int = 24
    rise: float = 3.0

    def __post_init__(self) -> None:
        for name, hours, least in (("hold", self.hold, 1), ("snooze", self.snooze, 0)):
            if not least <= hours <= LONGEST_WAIT or hours != int(hours):
                raise SepsiscastError(f"The {name} must be a whole number of hours from {least} to {LONGEST_WAIT:,}.")
        if not self.rise > 1:
            raise SepsiscastError("The rise that breaks a snooze must be a factor above 1.")

    def overridden(self, threshold: float | None = None, snooze: int | None = None) -> "AlertPolicy":
        """With what a user asked for. The threshold is a risk, and holds to six digits, as risks print."""
        policy = self if snooze is None else replace(self, snooze=snooze)
        if threshold is None:
            return policy
        return replace(policy, threshold=printable_threshold(check_threshold(threshold)))

    def alarms(self, risks: np.ndarray) -> np.ndarray:
        """For an array of risks, or for one."""
        return risks > self.threshold

    def alerts(
        self, risks: np.ndarray, hours: np.ndarray, starts: np.ndarray | None = None, alarms: np.ndarray | None = None
    ) -> np.ndarray:
        """Shape (rows,). `starts` marks each stay's first row. `alarms` stands in for those of this threshold."""
        starts = np.arange(len(risks)) == 0 if starts is None else starts
        return self._decide(risks, hours, starts, alarms, 0, (-math.inf, math.inf))

    def alert_now(self, risks: np.ndarray, hours: np.ndarray, last_alert: tuple[int, float] | None) -> bool:
        """Whether the last of a stay's latest rows alerts, given the hour and risk of the last alert issued.

        The last `hold` rows are enough.
        """
        starts, last = np.zeros(len(risks), dtype=bool), last_alert or (-math.inf, math.inf)
        return bool(self._decide(risks, hours, starts, None, len(risks) - 1, last)[-1])

    def _decide(
        self,
        risks: np.ndarray,
        hours: np.ndarray,
        starts: np.ndarray,
        alarms: np.ndarray | None,
        first: int,
        last_alert: tuple[float, float],
    ) -> np.ndarray:
        risks, hours = np.ascontiguousarray(risks, np.float64), np.ascontiguousarray(hours, np.int64)
        alarms = self.alarms(risks) if alarms is None else np.ascontiguousarray(alarms)
        settings = int(self.hold), int(self.snooze), float(self.rise)
        return _alerts(risks, hours, starts, alarms, first, *settings, float(last_alert[0]), float(last_alert[1]))


@compiled
def _alerts(
    risks: np.ndarray,
    hours: np.ndarray,
    starts: np.ndarray,
    alarms: np.ndarray,
    first: int,
    hold: int,
    snooze: int,
    rise: float,
    alert_hour: float,
    alert_risk: float,
) -> np.ndarray:
    """Rows before `first` only show how long an alarm has held."""
    alerts = np.zeros(len(risks), np.bool_)
    since = 0
    for row in range(len(risks)):
        if starts[row]:
            alert_hour, alert_risk = -np.inf, np.inf
        if row == 0 or starts[row] or not alarms[row - 1]:
            since = hours[row]
        is_held = alarms[row] and hours[row] - since + 1 >= hold
        is_due = hours[row] - alert_hour >= snooze or risks[row] >= rise * alert_risk
        if row >= first and is_held and is_due and hours[row] > alert_hour:
            alerts[row] = True
            alert_hour, alert_risk = hours[row], risks[row]
    return alerts


def printable_threshold(threshold: float) -> float:
    """The greatest risk that prints like `threshold`, so that an alarm always prints above a silence."""
    printed = f"{threshold:.5e}"
    digits, exponent = printed.split("e")
    edge = float(f"{digits}5e{exponent}")
    return edge if f"{edge:.5e}" == printed else math.nextafter(edge, 0)
