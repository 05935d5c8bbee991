"""The recipes as a scikit-learn classifier. It follows that library's conventions, and does not need it installed."""

from dataclasses import dataclass, fields
from typing import Any, Self

import numpy as np
import polars as pl

from sepsiscast.api.predict import predict
from sepsiscast.api.train import train
from sepsiscast.errors import SepsiscastError
from sepsiscast.loading.cohorts import load_cohort
from sepsiscast.model.catalog import DEFAULT
from sepsiscast.schema.mapping import MappingChoice, resolve_mapping
from sepsiscast.schema.variables import LABEL
from sepsiscast.utility import Utility, normalised_utility
from sepsiscast.workers import Workers


@dataclass(eq=False)
class SepsisClassifier:
    """`X` is a pandas or Polars frame of whole stays, a row an hour, and `y` is each row's `SepsisLabel`.

    Split by person, as `GroupKFold` does: a row's score depends on the earlier rows of its stay.
    """

    recipe: str = DEFAULT
    utility: Utility | None = None
    seed: int = 0
    mapping: MappingChoice = None
    jobs: int | None = None

    def fit(self, X: Any, y: Any = None) -> Self:
        """Without `y`, the labels are those in `X`."""
        self.model_ = train(_labelled(X, y), **self.get_params())
        self.classes_ = np.array([0, 1])
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        """Shape (rows, 2); the second column is the risk."""
        risks = self._predictions(X).probability
        return np.column_stack([1 - risks, risks])

    def predict(self, X: Any) -> np.ndarray:
        """Shape (rows,): 1 for an alarm, at the threshold that `fit` chose for utility."""
        return self._predictions(X).alarm.astype(int)

    def score(self, X: Any, y: Any = None) -> float:
        return utility_scorer(self, X, y)

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {each.name: getattr(self, each.name) for each in fields(self)}

    def set_params(self, **params: Any) -> Self:
        if unknown := params.keys() - self.get_params().keys():
            raise SepsiscastError(f"SepsisClassifier has no parameter {', '.join(sorted(unknown))}.")
        vars(self).update(params)
        return self

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import ClassifierTags, Tags, TargetTags

        return Tags("classifier", TargetTags(required=False), classifier_tags=ClassifierTags(multi_class=False))

    def _predictions(self, X: Any) -> Any:
        if not hasattr(self, "model_"):
            raise SepsiscastError("Call fit first. To score with a shipped model, use sepsiscast.predict.")
        return predict(X, self.model_, mapping=self.mapping, jobs=self.jobs)


def utility_scorer(estimator: Any, X: Any, y: Any = None, *, mapping: MappingChoice = None) -> float:
    """The challenge's utility of any classifier's `predict(X)`, for scikit-learn's `scoring=`. `X` is records."""
    ours = estimator if isinstance(estimator, SepsisClassifier) else SepsisClassifier()
    cohort = load_cohort(
        [_labelled(X, y)], resolve_mapping(mapping or ours.mapping), Workers(ours.jobs), need_labels=True
    )
    alarms = np.asarray(estimator.predict(X)) == 1
    gamma = (ours.utility or Utility()).gamma(cohort.after_onset) * cohort.foreseeable_rows
    return normalised_utility(gamma[cohort.input_order], alarms)


def _labelled(X: Any, y: Any) -> Any:
    if not hasattr(type(X), "columns"):
        raise SepsiscastError("X must be a pandas or Polars frame, with a column that names each row's stay.")
    if y is None:
        return X
    X = X.collect() if isinstance(X, pl.LazyFrame) else X
    if len(y) != len(X):
        raise SepsiscastError(f"y needs a label for each of X's {len(X):,} rows, and has {len(y):,}.")
    labels = np.asarray(y, dtype=float)
    return X.with_columns(pl.Series(LABEL, labels)) if isinstance(X, pl.DataFrame) else X.assign(**{LABEL: labels})
