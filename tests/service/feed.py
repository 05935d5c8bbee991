"""Synthetic feeds, a ward on a clock that tests move, and a real server on loopback."""

import contextlib
import math
import os
import re
import subprocess
import sys
import time
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import numpy as np
import polars as pl

import sepsiscast
from sepsiscast.model.policy import AlertPolicy
from sepsiscast.schema.mapping import Mapping
from sepsiscast.service import clock, database
from sepsiscast.service.client import Client
from sepsiscast.service.store import Store
from sepsiscast.service.ward import Ward
from tests.conftest import ROOT

START = datetime(2024, 3, 1, 8, 20, tzinfo=UTC)
TOKEN = "a-token-for-tests"
WELL = {"HR": 72, "Temp": 36.8, "Resp": 14, "MAP": 88}
ILL = {"HR": 142, "Temp": 39.7, "Resp": 34, "MAP": 52}


def at(hours, start=START):
    return (start + timedelta(hours=hours)).isoformat()


def event(name, hours, code="HR", value=80, stay="a", **more):
    return {"id": name, "stay": stay, "time": at(hours), "code": code, "value": value, **more}


def vitals(hour, values, stay="a"):
    """A set charted half way through an hour."""
    return [event(f"{stay}/{hour}/{code}", hour - 0.5, code, value, stay) for code, value in values.items()]


def random_events(random, stay, hours):
    """Several values in some hours, none in others, some before admission, and results that take a while."""
    usual = {"HR": 95, "Temp": 37.5, "Resp": 21, "MAP": 75, "Lactate": 2.2, "WBC": 11, "2160-0": 1.3}
    events = []
    for number in range(5 * hours):
        code, time = random.choice(list(usual)), round(random.uniform(-2, hours) * 4) / 4
        value = usual[code] * random.uniform(*((0.96, 1.06) if code == "Temp" else (0.7, 1.4)))
        events.append(event(f"{stay}/{number}", time, str(code), round(value, 3), stay))
        if code in ("Lactate", "WBC"):
            events[-1]["available"] = at(time + 1.25)
    return events


def batch(stays, events, model, **options):
    """Each stay's risks, by batch scoring."""
    tables = {"stays": stays, "events": [{key: row[key] for key in row if key != "id"} for row in events]}
    frames = {name: pl.DataFrame(rows, infer_schema_length=None) for name, rows in tables.items()}
    scored = sepsiscast.predict(frames, model, **options)
    patients = np.asarray(scored.patient)
    return {name: scored.probability[patients == name].tolist() for name in dict.fromkeys(patients)}


def risks_of(answer):
    return [hour["probability"] for hour in answer["hours"]]


def between_well_and_ill(model, **policy):
    """The model, with a threshold that ILL passes and WELL does not, in a stay's first hours."""
    monitor = sepsiscast.Monitor(model)
    well = max(monitor.update("well", WELL).probability for _ in range(12))
    ill = monitor.update("well", ILL).probability, *(monitor.update("ill", ILL).probability for _ in range(12))
    assert well < min(ill)
    return replace(model, policy=AlertPolicy((well + min(ill)) / 2, **{"hold": 1, "rise": 1e6} | policy))


class Bench:
    """Starts wards on one database, under a clock that stands still until it is moved."""

    def __init__(self, path):
        self.path, self.hours, self._open = path, 0, contextlib.ExitStack()

    def now(self):
        return round(START.timestamp() * clock.SECOND_US + self.hours * clock.HOUR_US)

    def start(self, model, mapping=None):
        self.stop()
        self.connection = self._open.enter_context(database.served(self.path))
        self.ward = Ward(Store(self.connection), model, mapping or Mapping(), now=self.now)
        return self.ward

    def stop(self):
        self._open.close()

    def move_to(self, hours):
        """The ward ticks on each hour on the way."""
        for moment in [*range(math.ceil(self.hours), math.ceil(hours)), hours]:
            self.hours = moment
            while self.ward.tick():
                pass

    def chart(self, hour, values, stay="a"):
        """As a live feed would."""
        self.move_to(hour - 0.5)
        self.ward.add_events(vitals(hour, values, stay))

    def alerted(self):
        return [alert["ICULOS"] for alert in self.ward.alerts(0)]


@contextlib.contextmanager
def server(path, *options, token=TOKEN):
    """Gives the process, with its `url`, a `client`, and its `log` file."""
    environment = os.environ | {"PYTHONPATH": str(ROOT), "SEPSISCAST_TOKEN": token}
    command = [sys.executable, "-m", "sepsiscast", "serve", "--db", path, "--port", "0", *options]
    log = path.with_name("log.txt")
    with (
        log.open("w") as file,
        subprocess.Popen(map(str, command), env=environment, stdout=file, stderr=file) as process,
    ):
        try:
            while not (found := re.search(r"Listening on (\S+)\n", log.read_text())):
                assert process.poll() is None, log.read_text()
                time.sleep(0.05)
            process.url, process.log, process.client = found[1], log, Client(found[1], token)
            with contextlib.closing(process.client):
                yield process
        finally:
            process.kill()
