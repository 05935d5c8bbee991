"""Every command's arguments and help."""

import argparse
from pathlib import Path
from typing import Any

from sepsiscast.cli import options
from sepsiscast.version import __version__

_DATA = "a folder of one-patient files, one such file, or a CSV, TSV or Parquet table of patients"


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="sepsiscast",
        description="Hourly early warning of sepsis from ICU records.",
        epilog="Run `sepsiscast COMMAND --help` for a command's options and examples.",
    )
    parser.add_argument("--version", action="version", version=f"sepsiscast {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for add in (_predict, _evaluate, _train, _crossval, _report, _explain, _adapt, _stream, _info):
        add(commands)
    return parser


def _command(commands: Any, name: str, summary: str, *examples: str) -> argparse.ArgumentParser:
    parser: argparse.ArgumentParser = commands.add_parser(
        name,
        help=summary,
        description=f"{summary[0].upper()}{summary[1:]}.",
        epilog="examples:\n" + "\n".join(f"  {example}" for example in examples),
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    return parser


def _predict(commands: Any) -> None:
    parser = _command(
        commands,
        "predict",
        "score every hour of some records",
        "sepsiscast predict examples out",
        "sepsiscast predict export.csv risks.csv --column HeartRate=HR --unit Creatinine=umol/L",
    )
    parser.add_argument("source", metavar="IN", type=Path, help=_DATA)
    parser.add_argument(
        "target", metavar="OUT", type=Path, help="a folder for the challenge's files, or a .csv, .tsv or .parquet table"
    )
    options.add_model(parser)
    options.add_workers(parser, cluster=True)
    options.add_declarations(parser)


def _evaluate(commands: Any) -> None:
    parser = _command(
        commands,
        "evaluate",
        "give the challenge's five scores for some predictions",
        "sepsiscast evaluate examples out",
    )
    parser.add_argument("labels", metavar="LABELS", type=Path, help="labelled records: " + _DATA)
    parser.add_argument("predictions", metavar="PREDICTIONS", type=Path, help="a folder or table, paired by patient")
    parser.add_argument("target", metavar="OUT", type=Path, nargs="?", help="write the two lines here instead")
    options.add_workers(parser)
    options.add_utility(parser)
    options.add_declarations(parser)


def _train(commands: Any) -> None:
    parser = _command(
        commands,
        "train",
        "train a model, and print its cross-validated result",
        "sepsiscast train data/training_setA data/training_setB model",
        "sepsiscast train export.csv my-models --recipe paper --tune",
    )
    parser.add_argument("data", metavar="DATA", type=Path, nargs="+", help="labelled records: " + _DATA)
    parser.add_argument(
        "folder", metavar="MODEL_DIR", type=Path, help="the model is saved here, as the folder's default"
    )
    parser.add_argument("--tune", action="store_true", help="search L1 and L2 again; takes four times as long")
    options.add_recipe(parser)
    options.add_workers(parser)
    options.add_declarations(parser)


def _crossval(commands: Any) -> None:
    parser = _command(
        commands,
        "crossval",
        "print a recipe's out-of-fold result",
        "sepsiscast crossval data/training_setA data/training_setB --recipe paper --report paper.html",
        "sepsiscast crossval data/training_setA data/training_setB --by-site",
    )
    parser.add_argument("data", metavar="DATA", type=Path, nargs="+", help="labelled records: " + _DATA)
    parser.add_argument("--by-site", action="store_true", help="train on all sites but one, and score that one")
    parser.add_argument("--report", metavar="OUT.html", type=Path, help="also write a report on the out-of-fold scores")
    options.add_recipe(parser)
    options.add_workers(parser, cluster=True)
    options.add_declarations(parser)


def _report(commands: Any) -> None:
    parser = _command(
        commands,
        "report",
        "write a validation report, as HTML and JSON",
        "sepsiscast report examples report.html",
        "sepsiscast report examples report.html --predictions out",
    )
    parser.add_argument("data", metavar="DATA", type=Path, nargs="+", help=_DATA)
    parser.add_argument("target", metavar="OUT.html", type=Path, help="the page; OUT.json is written beside it")
    either = parser.add_mutually_exclusive_group()
    options.add_model(either)
    either.add_argument("--predictions", metavar="DIR", type=Path, help="report on this folder or table of predictions")
    options.add_workers(parser)
    options.add_declarations(parser)


def _explain(commands: Any) -> None:
    parser = _command(
        commands,
        "explain",
        "list what drives one patient's risk",
        "sepsiscast explain examples/synthetic001.psv --plot stay.png",
        "sepsiscast explain export.csv --patient 007 --hour 12",
    )
    parser.add_argument(
        "source", metavar="RECORD", type=Path, help="one patient's file, or a table or folder with --patient"
    )
    parser.add_argument(
        "--hour", type=int, metavar="H", help="an ICULOS (default: the first alarm, or the highest risk)"
    )
    parser.add_argument("--patient", metavar="ID", help="which patient, where there are several")
    parser.add_argument("--top", type=options.positive, default=10, metavar="N", help="drivers to list (default: 10)")
    parser.add_argument("--plot", metavar="OUT.png", type=Path, help="also draw the stay")
    options.add_model(parser)
    options.add_declarations(parser)


def _adapt(commands: Any) -> None:
    parser = _command(
        commands,
        "adapt",
        "write a new model, fitted to one site",
        "sepsiscast adapt export.csv ours.sepsiscast",
        "sepsiscast adapt unlabelled.csv ours.sepsiscast --alarms-per-100-days 20",
    )
    parser.add_argument("data", metavar="DATA", type=Path, nargs="+", help=_DATA)
    parser.add_argument("target", metavar="OUT_MODEL", type=Path, help="the new model's file")
    parser.add_argument(
        "--alarms-per-100-days",
        type=float,
        metavar="N",
        help="set the threshold to N alarm episodes per 100 patient-days",
    )
    options.add_model(parser)
    options.add_seed(parser)
    options.add_workers(parser)
    options.add_declarations(parser)


def _stream(commands: Any) -> None:
    parser = _command(
        commands,
        "stream",
        "score a live feed of JSON Lines, from standard input to standard output",
        """echo '{"patient": "p1", "ICULOS": 3, "HR": 104}' | sepsiscast stream""",
        "tail -n +1 -f feed.jsonl | sepsiscast stream --model ours.sepsiscast",
    )
    options.add_model(parser)
    options.add_declarations(parser)


def _info(commands: Any) -> None:
    parser = _command(commands, "info", "show a model's provenance, as JSON", "sepsiscast info --model paper")
    options.add_model(parser)
