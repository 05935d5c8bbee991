"""The live service under load, through a real server on loopback. All records are synthetic. It needs Linux.

python -m benchmarks.service [throughput] [latency] [restart] [failures]
"""

import argparse
import contextlib
import itertools
import logging
import resource
import sqlite3
import tempfile
import threading
import time
from pathlib import Path

import numpy as np

import sepsiscast
from benchmarks.common import print_table
from sepsiscast.service import clock
from tests.service.feed import at, batch, risks_of, server

VITALS = {"HR": (88, 14), "O2Sat": (96, 1.2), "Temp": (37.2, 0.6), "SBP": (120, 16), "MAP": (80, 10)}
VITALS |= {"DBP": (62, 9), "Resp": (19, 3.5)}
RESULTS = {"Lactate": (2, 0.4), "WBC": (11, 2.5), "Creatinine": (1.3, 0.25), "Glucose": (130, 22), "Hgb": (10.5, 1.4)}
UNITS = {"HR": "/min", "Temp": "Cel", "MAP": "mm[Hg]", "Creatinine": "mg/dL", "Lactate": "mmol/L"}
BATCH = 1000
STAYS_A_YEAR = 91_250  # 1,000 beds, and four days a stay.


def hour_of_events(random, names, hour, late=0.0):
    """Ten events a bed in time order: a set of vital signs, and three results, which may be of an earlier hour."""
    events = []
    for name, minute in zip(names, random.integers(1, 60, len(names)).tolist(), strict=True):
        results = [list(RESULTS)[index] for index in random.permutation(len(RESULTS))[:3]]
        results_hour = max(hour - 2, 1) if random.random() < late else hour
        for codes, usual, when in ((VITALS, VITALS, hour), (results, RESULTS, results_hour)):
            time = at(when - minute / 60)
            for code in codes:
                value = round(random.normal(*usual[code]), 1)
                row = {"id": random.bytes(16).hex(), "stay": name, "time": time, "code": code, "value": value}
                events.append((-minute, row | {"unit": UNITS.get(code)}))
    return [row for _, row in sorted(events, key=lambda pair: pair[0])]


def admit(running, count):
    stays = [{"stay": f"bed-{number}", "admitted": at(0), "Age": 30 + number % 60} for number in range(count)]
    for stay in stays:
        running.client.put_stay(stay["stay"], stay)
    return stays


def post(running, events):
    for first in range(0, len(events), BATCH):
        assert not running.client.ask("POST", "/events", events[first : first + BATCH])["refused"]


def all_alerts(running):
    alerts = []
    while more := running.client.ask("GET", f"/alerts?after={alerts[-1]['id'] if alerts else 0}")["alerts"]:
        alerts += more
    return alerts


def cpu_seconds(running):
    return sum(map(int, Path(f"/proc/{running.pid}/stat").read_text().split()[13:15])) / 100


def throughput(folder, options, random):
    with server(folder / "ward.db") as running:
        names = [stay["stay"] for stay in admit(running, 1000)]
        events = [row for hour in range(1, options.hours + 1) for row in hour_of_events(random, names, hour, 0.25)]
        started, used = time.perf_counter(), cpu_seconds(running)
        post(running, events)
        seconds, used = time.perf_counter() - started, cpu_seconds(running) - used
        work = f"1,000 beds, {len(events):,} events in batches of {BATCH:,}, {len(all_alerts(running))} alerts"
    yield work, f"{len(events) / seconds:,.0f} events a second ({len(events) / used:,.0f} a second of CPU)"


def latency(folder, options, random):
    with server(folder / "ward.db") as running:
        admit(running, 1)
        post(running, [row for hour in range(1, 721) for row in hour_of_events(random, ["bed-0"], hour)])
        for what, earliest in (("the latest hour", 720), ("any earlier hour", 1)):
            times, used = [], cpu_seconds(running)
            for hour in random.integers(earliest, 721, options.samples).tolist():
                event = hour_of_events(random, ["bed-0"], hour)[:1]
                started = time.perf_counter()
                post(running, event)
                running.client.ask("GET", "/stays/bed-0/risk")
                times.append(1000 * (time.perf_counter() - started))
            median, tail = np.quantile(times, [0.5, 0.99])
            used = 1000 * (cpu_seconds(running) - used) / len(times)
            result = f"{median:.1f} ms, and {tail:.1f} ms at the 99th percentile ({used:.1f} ms of CPU)"
            yield f"Day 30: one event of {what}, then all 720 risks", result


def copy_stay(connection, count, hours_of, prefix, discharged):
    """Copies of the first stay's opening hours, made in SQL: through the server, a year would take hours."""
    (last,) = connection.execute("SELECT max(key) FROM stays").fetchone()
    ends = f"admitted + ({hours_of}) * {clock.HOUR_US}"
    copies = f"JOIN stays AS copy ON copy.key > {last} AND original.time <= copy.closed WHERE original.stay = 1"
    connection.executescript(f"""
        WITH RECURSIVE numbers(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < {count})
        INSERT INTO stays (stay, admitted, discharged, zoned, fields, withdrawn, closed)
            SELECT '{prefix}' || n, admitted, {ends if discharged else "NULL"}, zoned, fields, 0, {ends}
            FROM numbers, stays WHERE key = 1;
        INSERT INTO events (id, stay, time, available, "end", code, value, unit, received)
            SELECT printf('%08x%024x', copy.key, original.key), copy.key, time, available, "end", code, value, unit,
                received
            FROM events AS original CROSS {copies};
        INSERT INTO risks SELECT copy.key, time, issued, revised, probability, alarm, 0, model
            FROM risks AS original CROSS {copies};""")


def restart(folder, options, random):
    path = folder / "ward.db"
    with server(path) as running:
        admit(running, 1)
        post(running, [row for hour in range(1, 193) for row in hour_of_events(random, ["bed-0"], hour)])
    with contextlib.closing(sqlite3.connect(path)) as connection:
        connection.executescript("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA cache_size = -1000000")
        copy_stay(connection, 999, "1 + n % 192", "current-", discharged=False)
        (current,) = connection.execute("SELECT max(key) FROM events").fetchone()
        copy_stay(connection, STAYS_A_YEAR, options.hours_kept, "left-", discharged=True)
        (events,) = connection.execute("SELECT max(key) FROM events").fetchone()
    started = time.perf_counter()
    with server(path) as running:
        post(running, hour_of_events(random, ["bed-0"], 193))
        running.client.ask("GET", "/stays/bed-0/risk")
        ready, used = time.perf_counter() - started, cpu_seconds(running)
        assert len(running.client.ask("GET", "/stays")["stays"]) == 1000
        loaded = time.perf_counter() - started
        status = dict(line.split(":") for line in Path(f"/proc/{running.pid}/status").read_text().splitlines())
        megabytes = int(status["VmHWM"].split()[0]) * 1024 / 1e6
        result = f"first new risk in {ready:.1f} s, all in {loaded:.1f} s"
        result += f" ({used:.1f} and {cpu_seconds(running):.1f} s of CPU)"
    work = f"Restart: 1,000 beds with {current:,} events, {STAYS_A_YEAR:,} discharged stays with {events - current:,}"
    yield work, f"{result}; {megabytes:.0f} MB at most"


class Feed:
    """Sends each batch until it is acknowledged, and checks the service against what it was told."""

    def __init__(self, path, running, random):
        self.path, self.stays = path, admit(running, 50)
        names = [stay["stay"] for stay in self.stays]
        hours = (hour_of_events(random, names, hour) for hour in itertools.count(1))
        self._batches = (events[first : first + 125] for events in hours for first in range(0, len(events), 125))
        self._next, self.acknowledged, self.alerts = next(self._batches), [], []
        self.lost, self.rewritten = set(), 0

    def send(self, running):
        post(running, self._next)
        self.acknowledged += self._next
        self._next = next(self._batches)
        after = self.alerts[-1]["id"] if self.alerts else 0
        self.alerts += running.client.ask("GET", f"/alerts?after={after}")["alerts"]

    def send_until_it_fails(self, running):
        try:
            while True:
                self.send(running)
        except sepsiscast.SepsiscastError as error:
            return str(error)

    def check(self, running):
        with contextlib.closing(sqlite3.connect(self.path)) as connection:
            kept = {name for (name,) in connection.execute("SELECT id FROM events")}
        self.lost |= {row["id"] for row in self.acknowledged} - kept
        self.rewritten += all_alerts(running)[: len(self.alerts)] != self.alerts

    def verdict(self, running, model):
        self.send(running)
        while len(self.acknowledged) % (10 * len(self.stays)):
            self.send(running)
        self.check(running)
        expected, wrong = [], 0
        for name, risks in batch(self.stays, self.acknowledged, model).items():
            running.client.put_stay(name, {"discharged": at(len(risks))})
            wrong += risks_of(running.client.ask("GET", f"/stays/{name}/risk")) != risks
            alerts = model.policy.alerts(np.array(risks), np.arange(1, len(risks) + 1))
            expected += [(name, hour + 1) for hour in np.flatnonzero(alerts).tolist()]
        issued = [(alert["stay"], alert["ICULOS"]) for alert in all_alerts(running)]
        return (
            f"{len(self.lost)} of {len(self.acknowledged):,} acknowledged events lost; of {len(issued):,} alerts, "
            f"{len(issued) - len(set(issued))} doubled, {self.rewritten} rewritten and "
            f"{len(set(issued) ^ set(expected))} unlike batch scoring's; {wrong} stays with other risks"
        )


def failures(folder, options, random):
    """A limit on the size of the server's files stands in for a full disk."""
    path, model = folder / "ward.db", sepsiscast.load_model().with_policy(threshold=0.01)
    with server(path) as running:
        feed = Feed(path, running, random)
    for _ in range(options.kills):
        with server(path, "--threshold", 0.01) as running:
            feed.check(running)
            killer = threading.Timer(random.uniform(0.02, 0.4), running.kill)
            killer.start()
            feed.send_until_it_fails(running)
            killer.join()
    with server(path, "--threshold", 0.01) as running:
        feed.check(running)
        limits = resource.prlimit(running.pid, resource.RLIMIT_FSIZE)
        for _ in range(options.full_disks):
            room = path.with_name("ward.db-wal").stat().st_size + int(random.integers(1_000_000))
            resource.prlimit(running.pid, resource.RLIMIT_FSIZE, (min(room, 20_000_000), limits[1]))
            assert "disk full" in feed.send_until_it_fails(running)
            resource.prlimit(running.pid, resource.RLIMIT_FSIZE, limits)
            feed.check(running)
        work = f"{options.kills} kills at random moments under load, and {options.full_disks} full disks"
        yield work, feed.verdict(running, model)


PARTS = {part.__name__: part for part in (throughput, latency, restart, failures)}


def rows(options):
    for name in options.parts or PARTS:
        with tempfile.TemporaryDirectory(dir=options.folder) as folder:
            yield from PARTS[name](Path(folder), options, np.random.default_rng(options.seed))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"of {', '.join(PARTS)} (default: all)")
    parser.add_argument("--folder", type=Path, help="on the disk to be measured (default: the temporary folder)")
    parser.add_argument("--hours", type=int, default=24, help="of events, for throughput")
    parser.add_argument("--samples", type=int, default=1000, help="for latency")
    parser.add_argument("--hours-kept", type=int, default=10, help="of each discharged stay; an hour takes 170 MB")
    parser.add_argument("--kills", type=int, default=100)
    parser.add_argument("--full-disks", type=int, default=10)
    parser.add_argument("--seed", type=int, default=0)
    logging.disable(logging.WARNING)
    print_table(["Work", "Result"], rows(parser.parse_args()))


if __name__ == "__main__":
    main()
