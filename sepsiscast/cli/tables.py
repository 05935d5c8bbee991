"""Printing out-of-fold results."""

import numpy as np

from sepsiscast.evaluation.plain_tables import aligned
from sepsiscast.evaluation.stress import long_stay_utility, stretched_alarm_rate
from sepsiscast.evaluation.summary import Scored
from sepsiscast.training.crossval import HeldOut


def print_held_out(held_out: HeldOut, *, by_site: bool = False) -> None:
    print("Each site held out" if by_site else "Out of fold", "(95% intervals resample patients):")
    rows = [["", "Stays", "Septic", "Utility", "AUROC", "AUPRC"]]
    for name, stays in _groups(held_out.scored):
        summary = held_out.scored.pick(stays).summary()
        rows.append([name, f"{summary.stays:,}", f"{summary.septic:,}", *map(str, summary[2:])])
    print(aligned(rows))
    if not by_site:
        print("Utility of each fold:", ", ".join(f"{utility:.3f}" for utility in held_out.fold_utilities))


def print_stress(scored: Scored, stretched_shares: np.ndarray) -> None:
    rows = [["", "Long-stay utility", "Stretched alarm rate"]]
    for name, stays in _groups(scored):
        rows.append(
            [name, str(long_stay_utility(scored.pick(stays))), str(stretched_alarm_rate(stretched_shares[stays]))]
        )
    print()
    print(aligned(rows))


def _groups(scored: Scored) -> list[tuple[str, np.ndarray]]:
    cohort = scored.cohort
    sites = cohort.site_names if len(cohort.site_names) > 1 else []
    return [("all", np.ones(len(cohort), dtype=bool)), *((site, cohort.sites == site) for site in sites)]
