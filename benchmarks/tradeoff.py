"""Utility against late alarms, as the stay-length correction grows."""

from dataclasses import replace

from benchmarks.common import IMAGES, Bench, print_table, stretched_rates
from sepsiscast.drawing import BLUE, GREY, ORANGE, legend_above, new_axes, to_png
from sepsiscast.evaluation.stress import long_stay_utility
from sepsiscast.training.crossval import judge_folds
from sepsiscast.training.recipes import LEADERBOARD, ROBUST
from sepsiscast.utility import normalised_utility


def main() -> None:
    bench, rows = Bench(__doc__), []
    figure, axes = new_axes("Stretched alarm rate, worse hospital (share of hours)", "Utility")
    for recipe, style, colour in ((ROBUST, "o-", BLUE), (LEADERBOARD, "s--", ORANGE)):
        fits, points = bench.fits(recipe), []
        for correction in sorted({0.0, 0.25, 0.75, 1.0, ROBUST.correction}):
            held_out = judge_folds(fits, replace(recipe, correction=correction), bench.cohort)
            rates = [rate.value for rate in stretched_rates(bench.cohort, held_out.stretched_shares(bench.workers))]
            utility, long_stay = (
                normalised_utility(held_out.scored.gamma, held_out.scored.alarms),
                long_stay_utility(held_out.scored),
            )
            points.append((max(rates), utility))
            rows.append([recipe.name, correction, *(f"{figure:.3f}" for figure in (utility, long_stay.value, *rates))])
            if correction == recipe.correction:
                axes.plot(
                    *points[-1],
                    "o",
                    markersize=13,
                    fillstyle="none",
                    color="black",
                    label="Shipped" * (recipe is ROBUST),
                )
        axes.plot(*zip(*points, strict=True), style, color=colour, label=recipe.name)
    axes.axvline(0.45, color=GREY, linestyle=":", label="Limit for the default")
    (IMAGES / "tradeoff.png").write_bytes(to_png(legend_above(figure)))
    print_table(["", "Correction", "Utility", "Long-stay", "Stretched A", "Stretched B"], rows)


if __name__ == "__main__":
    main()
