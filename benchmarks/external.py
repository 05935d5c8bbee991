"""The shipped models, the bedside scores and adapting, on the eICU demo's sepsis cohort as YAIB distributes it."""

import argparse
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

import sepsiscast
from benchmarks.common import print_table, scored_by
from benchmarks.filling import filling_table
from sepsiscast.evaluation.alerts import alert_load, alerts_under, sensitivity
from sepsiscast.evaluation.baselines import score_baselines
from sepsiscast.evaluation.contenders import Contender, rule_beside
from sepsiscast.evaluation.stress import LONG_STAY_ROWS
from sepsiscast.evaluation.summary import Scored, auroc_gain, utility_gain
from sepsiscast.loading.cohorts import load_cohort
from sepsiscast.model.model import Model
from sepsiscast.records.cohort import Cohort
from sepsiscast.schema.mapping import resolve_mapping
from sepsiscast.schema.variables import CHALLENGE, Schema
from sepsiscast.scoring.batch import tree_scores
from sepsiscast.training.adapt import Budget, adapt_model
from sepsiscast.training.candidates import site_recipe, with_more_trees
from sepsiscast.training.folds import FOLDS, draw_folds
from sepsiscast.training.recipes import RECIPES
from sepsiscast.workers import Workers

HEADER = ["", "Utility", "AUROC", "Late false alarms", "Alerts per 100 days", "Caught"]


def load(folder: Path) -> Cohort:
    """With every column that is not among the challenge's as a variable of the site's own."""
    mapping = resolve_mapping("yaib")
    others = load_cohort([folder], mapping, Workers(), need_labels=True).findings.unused
    cohort = load_cohort([folder], replace(mapping, variables=others), Workers(), need_labels=True)
    return cohort.where(cohort.counted_rows())


def contender(name: str, model: Model, scored: Scored) -> Contender:
    alerts = alerts_under(model.policy, scored.cohort, scored.risks, scored.alarms)
    return Contender(name, scored, alerts, model.policy, model.threshold)


def row(one: Contender) -> list[object]:
    cohort, summary = one.cohort, one.scored.summary()
    late = one.scored.alarms[~cohort.septic[cohort.stay_of_row] & (cohort.hours > LONG_STAY_ROWS)].mean()
    ward = f"{alert_load(cohort, one.alerts):.1f}", f"{sensitivity(cohort, one.alerts):.0%}"
    return [one.name, f"{summary.utility:.2f}", f"{summary.auroc:.3f}", f"{late:.1%}", *ward]


def adapted_out_of_fold(base: Model, cohort: Cohort, schema: Schema, seed: int) -> tuple[Scored, list[str]]:
    """All that `adapt` does, its choice included, is done without the fold that it is scored on."""
    folds = draw_folds(cohort, np.ones(len(cohort), dtype=bool), base.utility, seed)
    risks, alarms, changes = np.empty(len(cohort.values)), np.empty(len(cohort.values), dtype=bool), []
    for fold in range(FOLDS):
        adaptation = adapt_model(base, cohort.pick(folds != fold), schema, Budget(), seed, Workers())
        scored, rows = scored_by(adaptation.model, cohort.pick(folds == fold)), (folds == fold)[cohort.stay_of_row]
        risks[rows], alarms[rows] = scored.risks, scored.alarms
        changes.append(" ".join(adaptation.change.replace(",", "").split()[:3]))
    return Scored(cohort, risks, alarms, base.utility), changes


def adapting_rows(base: Model, cohort: Cohort) -> Iterator[list[object]]:
    before, schemas = scored_by(base, cohort), {"": CHALLENGE, ", own variables": cohort.schema}
    for name, schema in schemas.items():
        after, changes = adapted_out_of_fold(base, cohort, schema, seed=0)
        counts = ", ".join(f"{change}: {changes.count(change)}" for change in sorted(set(changes)))
        yield [*row(contender(f"adapted{name}", base, after)), f"{utility_gain(before, after):.2f}", counts]


def print_what_own_variables_add(base: Model, cohort: Cohort) -> None:
    """To the added trees, whether or not `adapt` would keep those."""
    recipes, scores = (site_recipe(base, schema) for schema in (CHALLENGE, cohort.schema)), tree_scores(base, cohort)
    pair = [with_more_trees(base, scores, cohort, recipe, 0, Workers()).scored for recipe in recipes]
    print(f"Own variables add to more trees: utility {utility_gain(*pair)}, AUROC {auroc_gain(*pair)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder with YAIB's three files")
    parser.add_argument("--adapt", action="store_true", help="also cross-validate adapting, which takes minutes")
    options = parser.parse_args()
    cohort, models = load(options.data), {name: sepsiscast.load_model(name) for name in RECIPES}
    print(
        f"{len(cohort)} stays, {cohort.septic.sum()} septic. Other variables: {cohort.schema.names[len(CHALLENGE) :]}\n"
    )
    ours = [contender(f"`{name}`", model, scored_by(model, cohort)) for name, model in models.items()]
    rules = score_baselines(cohort, models["robust"].utility)
    print_table(
        HEADER, map(row, ours + [rule_beside(ours[0], name, rules[name]) for name in ("NEWS", "SIRS", "qSOFA")])
    )
    gains = (gain(rules["NEWS"], ours[0].scored) for gain in (utility_gain, auroc_gain))
    print("robust less NEWS, paired: utility {}, AUROC {}\n".format(*gains))
    print(sepsiscast.report(options.data, None, "robust", mapping="yaib").verdict, "\n")
    filling_table(cohort, lambda version: scored_by(models["robust"], version))
    if options.adapt:
        print_table([*HEADER, "Gain in utility", "Folds"], adapting_rows(models["robust"], cohort))
        print_what_own_variables_add(models["robust"], cohort)


if __name__ == "__main__":
    main()
