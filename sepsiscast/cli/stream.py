"""`sepsiscast stream`."""

import argparse
import sys

from sepsiscast.cli import options as shared
from sepsiscast.cli.mapping_options import add_mapping, mapping_of
from sepsiscast.cli.wording import as_option
from sepsiscast.scoring.monitor import Monitor
from sepsiscast.scoring.stream import answer_lines

EXAMPLES = """
echo '{"patient": "p1", "ICULOS": 3, "HR": 104}' | sepsiscast stream
tail -n +1 -f feed.jsonl | sepsiscast stream --model ours.sepsiscast
"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    shared.add_model(parser)
    add_mapping(parser)


def run(options: argparse.Namespace) -> None:
    mapping = mapping_of(options)
    monitor = Monitor(shared.model_of(options), mapping=mapping)
    answer_lines(monitor, sys.stdin.buffer, sys.stdout, mapping.patient_column or "patient", as_option)
