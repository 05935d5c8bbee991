"""Contenders held against each other on the same resamples of people."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from sepsiscast.errors import SepsiscastError
from sepsiscast.evaluation.alerts import alert_estimates, resampled_alert_figures
from sepsiscast.evaluation.contenders import Contender
from sepsiscast.evaluation.intervals import Estimate, estimate, is_mostly_defined, resampled_ratios
from sepsiscast.evaluation.plain_tables import aligned
from sepsiscast.evaluation.privacy import FEWEST_PEOPLE, are_enough, has_enough_outcomes


class ComparedFigure(NamedTuple):
    title: str
    form: str
    is_overall: bool = False  # Then higher is better, with no other figure to trade it against.


FIGURES = {
    "utility": ComparedFigure("Utility", ".3f", is_overall=True),
    "auroc": ComparedFigure("Hourly AUROC", ".3f", is_overall=True),
    "auprc": ComparedFigure("Hourly AUPRC", ".3f", is_overall=True),
    "sensitivity_at_equal_load": ComparedFigure("Caught at equal load", ".1%", is_overall=True),
    "load": ComparedFigure("Alerts per 100 patient-days", ".1f"),
    "sensitivity": ComparedFigure("Caught", ".1%"),
    "ppv": ComparedFigure("PPV", ".1%"),
    "npv": ComparedFigure("NPV", ".1%"),
    "false_positive_rate": ComparedFigure("False-positive rate", ".1%"),
    "alerts_per_case": ComparedFigure("Alerts per case", ".1f"),
}


class Difference(NamedTuple):
    value: float
    low: float
    high: float
    shown: bool  # Whether the interval leaves out 0, with enough people for that to mean something.

    @property
    def estimate(self) -> Estimate:
        return Estimate(*self[:3])

    def __str__(self) -> str:
        return f"{self.estimate:+}, {self.word}"

    @property
    def word(self) -> str:
        return "no difference shown" if not self.shown else "higher" if self.value > 0 else "lower"


def difference(resampled: np.ndarray, has_enough_people: bool) -> Difference:
    value, low, high = estimate(resampled)
    return Difference(value, low, high, has_enough_people and is_mostly_defined(resampled) and (low > 0 or high < 0))


@dataclass(frozen=True, repr=False)
class Comparison:
    figures: dict[str, dict[str, Estimate]]  # By contender, and then by a key of FIGURES.
    notes: list[str]  # What a reader must know first.
    _resampled: dict[str, dict[str, np.ndarray]]
    _has_enough_people: bool
    _flattered: list[str]  # Those that were trained on these stays.

    @property
    def pairs(self) -> list[tuple[str, str]]:
        """Each contender, against each that was named before it."""
        return [(later, earlier) for earlier, later in itertools.combinations(self.figures, 2)]

    def difference(self, figure: str, name: str, less: str) -> Difference:
        """One contender's figure less another's, with its paired interval."""
        for wanted, known in ((name, self.figures), (less, self.figures), (figure, self.figures.get(name, ()))):
            if wanted not in known:
                raise SepsiscastError(f"This comparison has no {wanted!r}. It has: {', '.join(known)}.")
        return difference(self._resampled[name][figure] - self._resampled[less][figure], self._has_enough_people)

    def _table(self, name: str, less: str) -> list[list[str]]:
        """A header, and a row for each figure."""
        rows = [["", less, name, "Difference", f"{name} is"]]
        for key in self.figures[name]:
            (title, form, _), gap = FIGURES[key], self.difference(key, name, less)
            own = [format(self.figures[each][key], form) for each in (less, name)]
            rows.append([title, *own, format(gap.estimate, f"+{form}"), gap.word])
        return rows

    def conclusion(self, name: str, less: str) -> str:
        """In words, for the figures that need no trade-off."""
        by_word: dict[str, list[str]] = {"higher": [], "lower": [], "no difference shown": []}
        for key in self.figures[name]:
            if FIGURES[key].is_overall:
                title = FIGURES[key].title
                by_word[self.difference(key, name, less).word].append(title[0].lower() + title[1:])
        openings = self._lead(name, less), self._lead(less, name), "No difference is shown"
        said = zip(openings, by_word.values(), strict=True)
        sentences = [f"{opening} in: {', '.join(titles)}." for opening, titles in said if titles]
        return " ".join(sentences) or "Without septic and non-septic stays, neither is shown to be better."

    def _lead(self, ahead: str, behind: str) -> str:
        if ahead in self._flattered:
            return f"{ahead} was trained on these stays, so it shows nothing that it scores above {behind}"
        return f"{ahead} is better than {behind}"

    def __str__(self) -> str:
        parts = [f"{aligned(self._table(*pair))}\n{self.conclusion(*pair)}" for pair in self.pairs]
        return "\n\n".join(["\n".join(self.notes), *parts])

    def __repr__(self) -> str:
        return f"Comparison({', '.join(map(repr, self.figures))})"


def compare_contenders(contenders: Sequence[Contender], window: float) -> Comparison:
    first, cohort = contenders[0], contenders[0].cohort
    resampled, figures = {}, {}
    for contender in contenders:
        resampled[contender.name], figures[contender.name] = _figures(contender, first.load, window)
    notes = [f"{len(cohort):,} stays" + f", {cohort.septic.sum():,} septic" * cohort.labelled + "."]
    notes += [f"{each.name}: {each.about}" for each in contenders]
    notes += [
        f"{each.name} was trained on {each.trained_on_stays:,} of these stays, so its figures flatter it."
        for each in contenders
        if each.trained_on_stays
    ]
    is_enough = are_enough(cohort, np.ones(len(cohort), dtype=bool))
    if first.scored.has_outcomes:
        is_enough = has_enough_outcomes(cohort)
        notes.append(f"Caught means alerted in the {window:g} hours before onset. Equal load is {first.name}'s.")
    notes.append("Brackets hold 95% intervals from resampling people, paired for differences.")
    if not is_enough:
        notes.append(f"With under {FEWEST_PEOPLE} people of either outcome, no difference counts as shown.")
    return Comparison(figures, notes, resampled, is_enough, [each.name for each in contenders if each.is_flattered])


def _figures(contender: Contender, load: float, window: float) -> tuple[dict[str, np.ndarray], dict[str, Estimate]]:
    scored, cohort, counts = contender.scored, contender.cohort, contender.counts(window)
    resampled, estimates = resampled_alert_figures(cohort, counts), alert_estimates(cohort, counts)
    if not scored.has_outcomes:
        return resampled, {"load": estimates["load"]}
    overall = {"utility": resampled_ratios(*scored.utility_terms(), cohort.people)}
    overall["auroc"], overall["auprc"] = scored.areas
    estimates |= {key: estimate(figure) for key, figure in overall.items()}
    matched = contender.counts_at_load(load, window)
    overall["sensitivity_at_equal_load"] = resampled_alert_figures(cohort, matched)["sensitivity"]
    estimates["sensitivity_at_equal_load"] = alert_estimates(cohort, matched)["sensitivity"]
    return resampled | overall, {key: estimates[key] for key in FIGURES}
