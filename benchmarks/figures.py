"""The paper's five figures for `paper`, and the model card's numbers, all out of fold."""

from benchmarks.common import IMAGES, Bench, print_table
from sepsiscast.drawing import to_png
from sepsiscast.evaluation.intervals import Estimate
from sepsiscast.reporting.figures import draw_figures
from sepsiscast.reporting.page import held_out_numbers
from sepsiscast.reporting.paper_figures import draw_paper_figures
from sepsiscast.training.recipes import RECIPES

PAPER_FIGURES = ["score_over_time", "roc_and_utility", "scores_at_onset", "detection_time", "rise_before_onset"]


def main() -> None:
    bench = Bench(__doc__)
    IMAGES.mkdir(exist_ok=True)
    for name, recipe in RECIPES.items():
        held_out = bench.out_of_fold(recipe)
        numbers = held_out_numbers(name, held_out.scored, held_out.alerts, held_out.policy, bench.workers)
        figures, points = draw_figures(numbers) | draw_paper_figures(numbers), numbers["operating_points"]
        for figure in PAPER_FIGURES if name == "paper" else []:
            (IMAGES / f"{name}-{figure.replace('_', '-')}.png").write_bytes(to_png(figures[figure]))
        facts = (
            numbers["alerts"] | numbers["burden"] | {"each fold": [round(one, 3) for one in held_out.fold_utilities]}
        )
        facts |= {key: numbers["calibration"][key] for key in ("mean_risk", "prevalence", "brier")}
        facts |= {key: numbers["rise_before_onset"][key] for key in ("patients", "higher_earlier")}
        facts |= {
            f"{key} at best utility": points[key][points["best"]]
            for key in ("false_positive_rate", "median_lead_hours")
        }
        for part, rows in (("to hour 36", bench.cohort.hours <= 36), ("after hour 60", bench.cohort.hours > 60)):
            facts[f"mean risk and prevalence {part}"] = [
                f"{each[rows].mean():.4f}" for each in (held_out.scored.risks, bench.cohort.labels)
            ]
        print_table([name, ""], facts.items())
        if name == "robust":
            header = [
                "Group",
                "Stays",
                "Septic",
                "Utility",
                "AUROC",
                "Caught",
                "False-positive rate",
                "Mean risk",
                "Hours labelled 1",
            ]
            print_table(header, map(group_row, numbers["subgroups"]))


def group_row(group: dict) -> list[object]:
    return [
        f"{group['kind']}: {group['name']}",
        *(f"{group[key]:,}" for key in ("stays", "septic")),
        Estimate(**group["summary"]["utility"]),
        f"{group['summary']['auroc']['value']:.3f}",
        *(f"{group['alerts'][key]['value']:.0%}" for key in ("sensitivity", "false_positive_rate")),
        *(f"{group[key]:.1%}" for key in ("mean_risk", "prevalence")),
    ]


if __name__ == "__main__":
    main()
