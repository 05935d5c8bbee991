import argparse
import logging

from sepsiscast.cli.options import trainer_of
from sepsiscast.cli.tables import print_held_out
from sepsiscast.errors import SepsiscastError
from sepsiscast.model.catalog import check_model_folder, save_as_default
from sepsiscast.records.folders import record_files
from sepsiscast.training.train import train_model

log = logging.getLogger(__name__)


def run(options: argparse.Namespace) -> None:
    if options.folder.is_dir() and record_files(options.folder):
        raise SepsiscastError(f"{options.folder} holds records. The last argument is the folder for the model.")
    check_model_folder(options.folder, options.recipe)
    model, held_out = train_model(trainer_of(options), tune=options.tune)
    path = save_as_default(model, options.folder)
    print_held_out(held_out)
    log.info(f"Saved {path}, now the default in {options.folder}")
