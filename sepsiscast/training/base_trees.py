"""Another model's trees, as the start from which a site's own are grown."""

import re
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from sepsiscast.model.model import Model
from sepsiscast.records.cohort import Cohort
from sepsiscast.schema.variables import Schema
from sepsiscast.training import stand_ins


class BaseTrees(NamedTuple):
    model: Model
    scores: np.ndarray  # (hours,) its raw score for each of the cohort's hours.
    share: float  # How much of that score is kept.

    def model_for(self, cohort: Cohort, stays: np.ndarray, schema: Schema) -> Model:
        """Shrunk, and with room for the features of the variables that `schema` adds."""
        base, features = self.model, self.model.features.widened(schema)
        added = Schema(features.schema.variables[len(base.schema) :])
        return replace(
            base,
            features=features,
            stand_ins=np.append(base.stand_ins, stand_ins.medians(cohort, stays, added)),
            boosters=tuple(_widened(text, base.features.size, features.size) for text in base.boosters),
            weights=tuple(weight * self.share for weight in base.weights),
        )

    def initial_scores(
        self, rows: np.ndarray, labels: np.ndarray, weights: np.ndarray, offsets: np.ndarray | None
    ) -> np.ndarray:
        """Centred on this site's odds, so that new trees need not restore them. Calibration absorbs that constant."""
        scores, odds = self.share * self.scores[rows], weights[labels].sum() / weights[~labels].sum()
        centre = np.log(np.average(np.exp(scores[~labels]), weights=weights[~labels]))
        return scores - centre + (np.log(odds) if offsets is None else offsets)


def _widened(booster: str, old_size: int, size: int) -> str:
    """LightGBM's header lists the columns, and it scores no matrix that has more."""
    added = range(old_size, size)
    booster = re.sub(r"max_feature_idx=\d+", f"max_feature_idx={size - 1}", booster, count=1)
    booster = re.sub(r"feature_names=.*", r"\g<0>" + "".join(f" Column_{at}" for at in added), booster, count=1)
    return re.sub(r"feature_infos=.*", r"\g<0>" + " none" * len(added), booster, count=1)
