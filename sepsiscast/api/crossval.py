"""A recipe's result on people that it was not fitted to."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from sepsiscast.api.fitting import trainer_for
from sepsiscast.api.predict import predict_cohort
from sepsiscast.evaluation.summary import Summary
from sepsiscast.model.catalog import DEFAULT
from sepsiscast.records.cohort import Cohort
from sepsiscast.schema.mapping import Mapping, MappingChoice, resolve_mapping
from sepsiscast.training.crossval import HeldOut, cross_validate, cross_validate_by_site
from sepsiscast.training.recipes import Recipe, choose_recipe
from sepsiscast.utility import Utility
from sepsiscast.workers import Workers

if TYPE_CHECKING:
    import polars as pl


@dataclass(frozen=True)
class CrossValidation:
    held_out: HeldOut
    whole: Cohort  # With the hours that do not count in the figures too.

    def summary(self) -> Summary:
        """`stays`, `septic`, and the estimates `utility`, `auroc` and `auprc`."""
        return self.held_out.scored.summary()

    def to_frame(self) -> "pl.DataFrame":
        """Every hour's prediction by the model that never saw its person, and that model's `fold`."""
        import polars as pl

        whole, judged = self.whole, self.held_out
        is_judged = whole.per_stay(whole.counted_rows(judged.scored.utility.late)) > 0
        fold_of_person = np.zeros(len(whole), dtype=int)  # No model saw someone who is in no fold.
        fold_of_person[whole.people[is_judged]] = judged.folds
        folds = fold_of_person[whole.people]
        folds[is_judged] = judged.folds
        frames, rows, places = [], [], np.argsort(whole.input_order)
        for fold, model in enumerate(judged.models):
            part = whole.pick(folds == fold)
            frames.append(predict_cohort(model, part, Workers()).to_frame().with_columns(fold=fold))
            rows.append(np.sort(places[(folds == fold)[whole.stay_of_row]]))
        return pl.concat(frames)[np.argsort(np.concatenate(rows))]


def crossval(
    data: Any,
    recipe: str | Recipe = DEFAULT,
    *,
    by_site: bool = False,
    utility: Utility | None = None,
    seed: int = 0,
    window: int | None = None,
    keep_one_in: int | None = None,
    mapping: MappingChoice = None,
    declared: Mapping | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
) -> CrossValidation:
    """In five folds by person or, with `by_site`, training on all sites but one."""
    chosen = choose_recipe(recipe, utility=utility, window=window, keep_one_in=keep_one_in)
    trainer, whole = trainer_for(data, chosen, resolve_mapping(mapping, declared), seed, Workers(jobs, scheduler))
    return CrossValidation((cross_validate_by_site if by_site else cross_validate)(trainer), whole)
