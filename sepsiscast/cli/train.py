import argparse
import logging

from sepsiscast.cli.options import trainer_of
from sepsiscast.cli.tables import print_held_out
from sepsiscast.model.catalog import check_model_folder, save_as_default
from sepsiscast.training.train import train_model

log = logging.getLogger(__name__)


def run(options: argparse.Namespace) -> None:
    check_model_folder(options.folder, options.recipe)
    model, held_out = train_model(trainer_of(options), tune=options.tune)
    path = save_as_default(model, options.folder)
    print_held_out(held_out)
    log.info(f"Saved {path}, now the default in {options.folder}")
