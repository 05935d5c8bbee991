"""One hour of one stay, explained."""

import os
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from sepsiscast.errors import SepsiscastError, require
from sepsiscast.explaining.drivers import GROUPS, Driver, drivers_of
from sepsiscast.model.model import Model
from sepsiscast.model.policy import AlertPolicy
from sepsiscast.records.cohort import Cohort
from sepsiscast.scoring.batch import score_cohort


@dataclass(frozen=True)
class Explanation:
    """`baseline` and the drivers' contributions add up to the log odds of `risk`."""

    patient: str
    hour: int
    why_this_hour: str
    risk: float
    alarm: bool
    alert_hours: list[int]  # Of the whole stay.
    baseline: float
    drivers: list[Driver]  # Largest first, whichever its sign.
    policy: AlertPolicy = field(repr=False)
    stay: Cohort = field(repr=False)
    risks: np.ndarray = field(repr=False)  # For each row of the stay.

    @property
    def alert(self) -> bool:
        return self.hour in self.alert_hours

    def plot(self, path: str | os.PathLike[str]) -> None:
        """Write a PNG of the stay: the risk, the alerts, the onset, and the leading variables."""
        require("matplotlib", "report")
        from sepsiscast.explaining.plot import draw_stay, write_plot

        leading = [driver.variable for driver in self.drivers if driver.group == "patient"]
        write_plot(draw_stay(self.stay, self.risks, self.policy, self.hour, leading), Path(path))

    def describe(self, top: int = 10) -> str:
        """The `top` largest drivers, each under its group."""
        lines = [
            f"Patient {self.patient!r}, hour {self.hour} ({self.why_this_hour}): risk {self.risk:.2%}, "
            f"{'above' if self.alarm else 'not above'} the threshold of {self.policy.threshold:.2%}.",
            f"Hours with an alert: {', '.join(map(str, self.alert_hours)) or 'none'}.",
            "Contributions to the log odds; + raises the risk:",
        ]
        for group, heading in GROUPS.items():
            listed, rest = (
                [driver for driver in part if driver.group == group]
                for part in (self.drivers[:top], self.drivers[top:])
            )
            lines.append(f"{_total(listed + rest):+z6.2f}  {heading}")
            lines += [f"{driver.contribution:+z13.2f}  {driver.text}" for driver in listed]
            if listed and rest:
                lines.append(f"{_total(rest):+z13.2f}  {len(rest)} more")
        lines += [f"{self.baseline:+z6.2f}  Baseline", f"{self.baseline + _total(self.drivers):+z6.2f}  In all"]
        return "\n".join(lines)

    __str__ = describe


def _total(drivers: list[Driver]) -> float:
    return sum(driver.contribution for driver in drivers)


def explain_stay(model: Model, stay: Cohort, hour: int | None) -> Explanation:
    risks, alarms = score_cohort(model, stay)
    if hour is None:
        row, why = (alarms.argmax(), "the first alarm") if alarms.any() else (risks.argmax(), "the highest risk")
    elif hour in stay.hours:
        row, why = np.searchsorted(stay.hours, hour), "as asked"
    else:
        raise SepsiscastError(f"There is no row for hour {hour}. ICULOS runs from {stay.hours[0]} to {stay.hours[-1]}.")
    baseline, drivers = drivers_of(model, stay.values_for(model.schema), int(row), bool(stay.findings.filled))
    return Explanation(
        patient=stay.ids[0],
        hour=int(stay.hours[row]),
        why_this_hour=why,
        risk=float(risks[row]),
        alarm=bool(alarms[row]),
        alert_hours=stay.hours[model.policy.alerts(risks, stay.hours)].tolist(),
        baseline=baseline,
        drivers=drivers,
        policy=model.policy,
        stay=stay,
        risks=risks,
    )
