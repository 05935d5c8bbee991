import argparse
import sys

from sepsiscast.cli.options import declarations_of, model_of
from sepsiscast.scoring.monitor import Monitor
from sepsiscast.scoring.stream import serve


def run(options: argparse.Namespace) -> None:
    monitor = Monitor(model_of(options), declared=declarations_of(options))
    serve(monitor, sys.stdin.buffer, sys.stdout, options.patient_column or "patient")
