"""Prometheus metrics: the feed, the alert load, and how far the inputs have drifted. All are aggregates."""

from collections.abc import Iterator

from prometheus_client import CollectorRegistry, Counter, Histogram, ProcessCollector, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from sepsiscast.evaluation.alarms import HOURS_IN_100_DAYS
from sepsiscast.evaluation.profile import profile
from sepsiscast.service import clock
from sepsiscast.service.receipt import Receipt
from sepsiscast.service.ward import Ward

_DRIFT_HOURS = 24
_LOAD_DAYS = 7


class Metrics(Collector):
    def __init__(self, ward: Ward) -> None:
        self._ward, self._registry = ward, CollectorRegistry()
        self._events = Counter("sepsiscast_events", "Events sent.", ["outcome"], registry=self._registry)
        self._requests = Histogram(
            "sepsiscast_request_seconds", "Time to answer.", ["route", "status"], registry=self._registry
        )
        self.count(Receipt())
        ProcessCollector(registry=self._registry)
        self._registry.register(self)

    def count(self, receipt: Receipt) -> None:
        self._events.labels("used").inc(max(receipt.accepted - len(receipt.unused), 0))
        self._events.labels("unused").inc(len(receipt.unused))
        self._events.labels("refused").inc(len(receipt.refused))

    def time(self, route: str, status: int, seconds: float) -> None:
        self._requests.labels(route, status).observe(seconds)

    def text(self) -> bytes:
        return generate_latest(self._registry)

    def collect(self) -> Iterator[Metric]:
        ward = self._ward
        statuses = [stay["status"] for stay in ward.stays()]
        counts = {status: statuses.count(status) for status in ("alarm", "quiet", "stale")}
        yield _gauges("stays", "Current stays.", "status", counts)
        yield _gauges("model", "The model in use.", "digest", {ward.model.digest: 1})
        yield CounterMetricFamily("sepsiscast_alerts", "Alerts ever issued.", ward.store.alerts_issued())
        hours, alerts = ward.store.load_since(ward.now() - _LOAD_DAYS * clock.DAY_US)
        load = HOURS_IN_100_DAYS * alerts / hours if hours else float("nan")
        yield GaugeMetricFamily("sepsiscast_alerts_per_100_days", f"Patient-days, of the last {_LOAD_DAYS} days.", load)
        yield from self._drift()

    def _drift(self) -> Iterator[Metric]:
        """Each current stay's last day, against the records that the model learned from."""
        model, recent = self._ward.model, self._ward.recent_hours(_DRIFT_HOURS)
        shifts, rates = {}, {}
        for name, here in profile(recent)["variables"].items() if len(recent) else ():
            there = model.trained_variables.get(name)
            if not there or model.schema[name].kind == "fixed":
                continue
            if there["per_day"]:
                rates[name] = here["per_day"] / there["per_day"]
            if here["quartiles"] and there["quartiles"] and (spread := there["quartiles"][2] - there["quartiles"][0]):
                shifts[name] = (here["quartiles"][1] - there["quartiles"][1]) / spread
        yield _gauges("drift_level", "The median's shift, in training interquartile ranges.", "variable", shifts)
        yield _gauges("drift_rate", "How often it is measured, as a multiple of training's.", "variable", rates)


def _gauges(name: str, meaning: str, label: str, values: dict[str, float] | dict[str, int]) -> Metric:
    family = GaugeMetricFamily(f"sepsiscast_{name}", meaning, labels=[label])
    for key, value in values.items():
        family.add_metric([key], value)
    return family
