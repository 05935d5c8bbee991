"""Use each way of scoring once, so that its compiled code is in the cache. The container is built with this."""

import tempfile
from pathlib import Path

import numpy as np

from get_sepsis_score import get_sepsis_score, load_sepsis_model
from sepsiscast.cli import main
from sepsiscast.compiled import start
from sepsiscast.service.warming import warm_up

examples, model = str(Path(__file__).parents[1] / "examples"), load_sepsis_model()
start()
warm_up(model)
for hours in (1, 2):  # The organisers' slices are contiguous for one hour, and not for more.
    get_sepsis_score(np.full((2, 41), np.nan)[:hours, :40], model)
with tempfile.TemporaryDirectory() as scratch:
    for command in (
        ["predict", examples, scratch],
        ["predict", f"{examples}/warehouse", f"{scratch}/risks.csv", "--mapping", f"{examples}/warehouse/site.toml"],
        ["compare", examples, "--model", "robust", "--model", "paper"],
    ):
        if status := main(command):
            raise SystemExit(status)
