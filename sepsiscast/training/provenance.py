"""What a model file records of its own making. It holds no date, so that equal runs give equal files."""

import hashlib
from dataclasses import asdict
from importlib import metadata
from typing import Any

import numpy as np

from sepsiscast.evaluation.profile import profile
from sepsiscast.records.cohort import Cohort
from sepsiscast.training.crossval import HeldOut
from sepsiscast.training.recipes import Recipe
from sepsiscast.utility import normalised_utility
from sepsiscast.version import __version__


def provenance(recipe: Recipe, seed: int, cohort: Cohort, judged: HeldOut) -> dict[str, Any]:
    return {
        "recipe": {key: value for key, value in asdict(recipe).items() if key != "schema"},
        "seed": int(seed),
        "versions": versions(),
        "data": describe_data(cohort),
        "cross_validation": {
            "utility": round(normalised_utility(judged.scored.gamma, judged.scored.alarms), 4),
            "each_fold": [round(utility, 4) if np.isfinite(utility) else None for utility in judged.fold_utilities],
        },
        "profile": profile(cohort),
    }


def versions() -> dict[str, str]:
    return {"sepsiscast": __version__} | {name: metadata.version(name) for name in ("lightgbm", "numba", "numpy")}


def describe_data(cohort: Cohort) -> dict[str, Any]:
    return {
        "sha256": hashlib.sha256(cohort.digests.tobytes() + np.nan_to_num(cohort.onsets).tobytes()).hexdigest(),
        "stays": len(cohort),
        "septic": cohort.septic_count,
        "hours": len(cohort.values),
        "stays_by_site": np.bincount(cohort.site_numbers).tolist(),  # Their names could be anything, even a patient's.
    }
