"""What a stay's rows show to have been charted. Explanations quote nothing else."""

from typing import NamedTuple

import numpy as np

from sepsiscast.schema.variables import Schema, Variable

_LABS_EVERY_HOUR = 20  # Nobody draws so many. It shows filling in a live stay, which has no export to be judged.


class Chart(NamedTuple):
    """One variable's values so far, oldest first, and how many hours ago each was charted."""

    variable: Variable
    values: np.ndarray
    ages: np.ndarray
    is_filled: bool = False  # Whether the record fills its gaps. Then only changes are held, and none is sure.

    def taking(self, chosen: np.ndarray) -> "Chart":
        return self._replace(values=self.values[chosen], ages=self.ages[chosen])

    def changes(self) -> "Chart":
        """Without the values that repeat the one before."""
        return self.taking(np.diff(self.values, prepend=np.nan) != 0)


def charts_of(schema: Schema, stay: np.ndarray, row: int, is_filled: bool = False) -> dict[str, Chart]:
    """As of one row of a stay. Later rows only show how gaps are filled, as does `is_filled` for its export."""
    known = ~np.isnan(stay)
    labs = known[:, [variable.kind == "lab" for variable in schema]].sum(axis=1)
    is_filled = is_filled or (len(stay) > 1 and labs.min() >= _LABS_EVERY_HOUR)
    has_stand_ins = (known[0] == known.any(axis=0)).all()  # Filling forwards leaves the gaps before a first value.
    rows, charts = stay[: row + 1], {}
    ages = stay[row, schema.index("ICULOS")] - rows[:, schema.index("ICULOS")]
    for variable, values in zip(schema, rows.T, strict=True):
        chart = Chart(variable, values, ages).taking(~np.isnan(values))
        if is_filled and variable.is_measured and len(chart.values):
            chart = chart.changes()._replace(is_filled=True)
            chart = _without_stand_ins(chart) if has_stand_ins else chart
        charts[variable.name] = chart
    return charts


def _without_stand_ins(chart: Chart) -> Chart:
    """The first row's value may be a constant that fills every gap. A vital sign returns to it by chance."""
    is_later = np.arange(len(chart.values)) > 0
    return chart.taking(is_later if chart.variable.kind == "vital" else chart.values != chart.values[0])
