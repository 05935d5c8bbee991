"""The paper's five figures for `paper`, and the model card's numbers, all out of fold."""

from typing import Any

from benchmarks.common import IMAGES, Bench, print_table
from sepsiscast.drawing import to_png
from sepsiscast.reporting.numbers import held_out_numbers
from sepsiscast.reporting.paper_figures import draw_paper_figures
from sepsiscast.training.recipes import RECIPES

ALERT_FIGURES = {
    "load": ("Alerts per 100 patient-days", ".0f"),
    "sensitivity": ("Caught", ".0%"),
    "ppv": ("PPV", ".0%"),
    "false_positive_rate": ("Non-septic stays alerted", ".0%"),
}


def paper_facts(numbers: dict[str, Any]) -> None:
    for name, figure in draw_paper_figures(numbers).items():
        (IMAGES / f"paper-{name.replace('_', '-')}.png").write_bytes(to_png(figure))
    points, rises = numbers["operating_points"], numbers["rise_before_onset"]
    facts = {key: points[key][points["best"]] for key in ("false_positive_rate", "median_lead_hours")}
    print_table(["paper", ""], (facts | {key: rises[key] for key in ("patients", "higher_earlier")}).items())


def group_row(group: dict[str, Any]) -> list[object]:
    shares = (f"{group['alerts'][key]['value']:.0%}" for key in ("sensitivity", "false_positive_rate"))
    return [f"{group['kind']}: {group['name']}", group["septic"], f"{group['summary']['auroc']['value']:.2f}", *shares]


def main() -> None:
    bench = Bench(__doc__)
    hours, reports, risks = bench.cohort.hours, {}, {"Hours labelled 1": bench.cohort.labels}
    for name, recipe in RECIPES.items():
        judged = bench.out_of_fold(recipe)
        reports[name] = held_out_numbers(name, judged.scored, judged.alerts, judged.policy, bench.workers)
        risks[name] = judged.scored.risks
        print(f"{name}, each fold:", *(f"{utility:.3f}" for utility in judged.fold_utilities), "\n")
    rows = [
        [title, *(format(numbers["alerts"][key]["value"], form) for numbers in reports.values())]
        for key, (title, form) in ALERT_FIGURES.items()
    ]
    news = (f"{numbers['news_at_equal_load']['sensitivity']['value']:.0%}" for numbers in reports.values())
    print_table(["", *reports], [*rows, ["Caught by NEWS at that load", *news]])
    spans = {"to hour 36": hours <= 36, "after hour 60": hours > 60}
    rows = [[span, *(f"{each[within].mean():.1%}" for each in risks.values())] for span, within in spans.items()]
    print_table(["Mean risk", *risks], rows)
    header = ["robust", "Septic", "AUROC", "Caught", "Non-septic alerted"]
    print_table(header, map(group_row, reports["robust"]["subgroups"]))
    paper_facts(reports["paper"])


if __name__ == "__main__":
    main()
