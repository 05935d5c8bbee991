"""`sepsiscast info`."""

import argparse
import json
from dataclasses import asdict

from sepsiscast.cli import options as shared
from sepsiscast.model.trees import count_trees
from sepsiscast.schema.variables import CHALLENGE

EXAMPLES = """
sepsiscast info --model paper
"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    shared.add_model(parser)


def run(options: argparse.Namespace) -> None:
    model = shared.model_of(options)
    facts = {
        "name": model.name,
        "trees": count_trees(model.boosters),
        "features": model.features.size,
        "own_variables": model.schema.names[len(CHALLENGE) :],
        **asdict(model.policy),
        "digest": model.digest,
        "utility": asdict(model.utility),
    }
    print(json.dumps(facts | {key: value for key, value in model.provenance.items() if key != "profile"}, indent=2))
