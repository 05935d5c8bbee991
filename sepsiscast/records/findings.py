"""`Findings`: what reading has to tell about a cohort."""

from dataclasses import astuple, dataclass


@dataclass(frozen=True)
class Findings:
    """What reading found, in aggregate: no identifier and no path."""

    flow: tuple[tuple[str, int], ...] = ()  # Each step that counted or left out stays, and how many.
    problems: tuple[str, ...] = ()
    filled: tuple[str, ...] = ()  # Variables whose gaps were filled.
    unused: tuple[str, ...] = ()  # Columns that were not read.
    converted: tuple[str, ...] = ()  # Variables that were stated to be in another unit.

    def merged(self, other: "Findings") -> "Findings":
        flow = dict(self.flow)
        for step, stays in other.flow:
            flow[step] = flow.get(step, 0) + stays
        lists = (
            tuple(dict.fromkeys(ours + theirs))
            for ours, theirs in zip(astuple(self)[1:], astuple(other)[1:], strict=True)
        )
        return Findings(tuple(flow.items()), *lists)
