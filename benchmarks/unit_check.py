"""How many patients the check for an undeclared unit needs, and how often it cries wolf.

    python -m benchmarks.unit_check data/training_setA data/training_setB

Cohorts are drawn at random from the public stays in which a variable was measured. Each is judged as it is, and
with that variable put into the other unit.
"""

import argparse
import logging
from pathlib import Path

import numpy as np

from sepsiscast.loading.cohorts import load_cohort
from sepsiscast.records.cleaning import Cleaner
from sepsiscast.records.cohort import Cohort
from sepsiscast.records.evidence import Evidence, tallies_of
from sepsiscast.records.sense import value_problems
from sepsiscast.schema.mapping import Mapping
from sepsiscast.schema.units import units_of
from sepsiscast.schema.variables import CHALLENGE, Schema, Variable
from sepsiscast.workers import Workers

SIZES = (1, 2, 3, 5, 10, 15, 20, 30, 50, 100, 300)
OTHERS = (("BUN", "mmol/L"), ("Hgb", "mmol/L"), ("Magnesium", "mEq/L"), ("Calcium", "mEq/L"), ("BUN", "mg/dL urea"))
RELIABLE = 0.95


def refusals(cohort: Cohort, variable: Variable, unit: str, draws: int) -> np.ndarray:
    """For each of SIZES, the share of cohorts that are refused when the variable is in `unit`."""
    scale, offset = units_of(variable)[unit]
    schema, random = Schema((variable,)), np.random.default_rng(0)
    _, counts, examples = Cleaner(schema).clean((cohort.column(variable.name)[None] - offset) / scale, cohort.offsets)
    measured, lengths = np.flatnonzero(counts[:, 0, 0]), cohort.lengths

    def is_refused(size: int) -> bool:
        stays = random.choice(measured, size, replace=False)
        return bool(value_problems(Evidence(tallies=tallies_of(schema, lengths[stays].sum(), counts[stays], examples))))

    return np.array([np.mean([is_refused(size) for _ in range(draws)]) for size in SIZES])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, nargs="+")
    parser.add_argument("--draws", type=int, default=1000, help="cohorts of each size")
    options = parser.parse_args()
    logging.disable(logging.WARNING)
    cohort = load_cohort(options.data, Mapping(), Workers(), need_labels=False)
    print(f"| Variable | Unit | Patients to catch it {RELIABLE:.0%} of the time | Right data refused, at worst |")
    print("| --- | --- | --- | --- |")
    for name, unit in (*((each.name, each.telltale.unit) for each in CHALLENGE if each.telltale.unit), *OTHERS):
        variable = CHALLENGE[name]
        caught = refusals(cohort, variable, unit, options.draws)
        needed = next((size for at, size in enumerate(SIZES) if caught[at:].min() >= RELIABLE), "never")
        print(f"| {name} | {unit} | {needed} | {refusals(cohort, variable, variable.unit, options.draws).max():.1%} |")


if __name__ == "__main__":
    main()
