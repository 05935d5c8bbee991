"""`sepsiscast stream`."""

import argparse
import sys

from sepsiscast.cli import options as shared
from sepsiscast.cli.options import mapping_of, model_of
from sepsiscast.scoring.monitor import Monitor
from sepsiscast.scoring.stream import serve

EXAMPLES = """
echo '{"patient": "p1", "ICULOS": 3, "HR": 104}' | sepsiscast stream
tail -n +1 -f feed.jsonl | sepsiscast stream --model ours.sepsiscast
"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    shared.add_model(parser)
    shared.add_mapping(parser)


def run(options: argparse.Namespace) -> None:
    monitor = Monitor(model_of(options), declared=mapping_of(options))
    serve(monitor, sys.stdin.buffer, sys.stdout, options.patient_column or "patient")
