from dataclasses import replace

import numpy as np
import pandas as pd

from examples.synthetic import COLUMNS
from sepsiscast.loading.cohorts import load_cohort
from sepsiscast.schema.mapping import Mapping
from sepsiscast.training.fitting import Trainer
from sepsiscast.training.recipes import RECIPES
from sepsiscast.training.shared_cohort import SharedCohort
from sepsiscast.workers import Workers


def frame_of(stays, **extra):
    frames = [pd.DataFrame(stay, columns=COLUMNS).assign(patient=f"{number:03}") for number, stay in enumerate(stays)]
    return pd.concat(frames, ignore_index=True).assign(**extra)


def cohort_of(stays):
    return load_cohort([frame_of(stays)], Mapping(), Workers(1), need_labels=True)


def blank_stay(hours, first_positive=None, **columns):
    stay = np.full((hours, len(COLUMNS)), np.nan)
    stay[:, -2] = np.arange(1, hours + 1)
    stay[:, -1] = stay[:, -2] >= (first_positive or np.inf)
    for name, values in columns.items():
        stay[:, COLUMNS.index(name)] = values
    return stay


def forward_filled(stay):
    return pd.DataFrame(stay).ffill().to_numpy(copy=True)


def quick_trainer(cohort, name="robust", seed=0, jobs=2, **changes):
    recipe = replace(RECIPES[name].with_settings(num_iterations=12, learning_rate=0.3, min_data_in_leaf=20), **changes)
    return Trainer(SharedCohort(cohort), recipe, seed, Workers(jobs))
