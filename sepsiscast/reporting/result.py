"""What `report` returns, and how its verdict reads as text."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True, repr=False)
class Report:
    numbers: dict[str, Any]  # What the JSON file holds.

    @property
    def verdict(self) -> str:
        lines = []
        for model in [self.numbers, *self.numbers["others"]]:
            lines.append(f"{model['subject']}: {model['about']}")
            if seen := model["trained_on_stays"]:
                lines.append(
                    f"  It was trained on {seen:,} of these {self.numbers['stays']:,} stays, which flatters it."
                )
            lines += [f"  {answer['headline']} {answer['evidence']}" for answer in model.get("verdict", {}).values()]
            if "verdict" not in model:
                load = model["alerts"]["load"]["value"]
                lines.append(f"  {load:.1f} alerts per 100 patient-days. A verdict needs septic and non-septic stays.")
        return "\n".join([*lines, *(pair["conclusion"] for pair in self.numbers.get("comparisons", ()))])

    def __repr__(self) -> str:
        return self.verdict
