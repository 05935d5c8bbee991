"""`sepsiscast train`."""

import argparse
import logging
from pathlib import Path

from sepsiscast.api.train import train_and_judge
from sepsiscast.cli import options as shared
from sepsiscast.cli.mapping_options import add_mapping, mapping_of
from sepsiscast.cli.recipe_options import add_recipe, recipe_of
from sepsiscast.cli.tables import print_held_out
from sepsiscast.errors import SepsiscastError
from sepsiscast.reading.folders import record_files
from sepsiscast.writing.models import check_model_folder, save_as_default

log = logging.getLogger(__name__)


EXAMPLES = """
sepsiscast train data/training_setA data/training_setB model
sepsiscast train export.csv my-models --recipe paper --tune
"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("data", metavar="DATA", type=Path, nargs="+", help="labelled records: " + shared.DATA)
    parser.add_argument(
        "folder", metavar="MODEL_DIR", type=Path, help="the model is saved here, as the folder's default"
    )
    parser.add_argument("--tune", action="store_true", help="search L1 and L2 again; takes four times as long")
    add_recipe(parser)
    shared.add_workers(parser)
    add_mapping(parser)


def run(options: argparse.Namespace) -> None:
    if options.folder.is_dir() and record_files(options.folder):
        raise SepsiscastError(f"{options.folder} holds records. The last argument is the folder for the model.")
    recipe, mapping, workers = recipe_of(options), mapping_of(options), shared.workers_of(options)
    check_model_folder(options.folder, recipe.name)
    model, held_out = train_and_judge(options.data, recipe, mapping, options.seed, workers, tune=options.tune)
    path = save_as_default(model, options.folder)
    print_held_out(held_out)
    log.info(f"Saved {path}, now the default in {options.folder}")
