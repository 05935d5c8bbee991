"""A real server, over loopback."""

import contextlib
import http.client
import json
import resource
import shutil
import ssl
import stat
import subprocess
from datetime import UTC, datetime, timedelta

import pytest
from prometheus_client.parser import text_string_to_metric_families

from sepsiscast import SepsiscastError
from sepsiscast.service.app import LARGEST_REQUEST
from sepsiscast.service.client import Client
from sepsiscast.service.openapi import DOCUMENT
from tests.conftest import process
from tests.service.feed import ILL, TOKEN, WELL, at, batch, event, risks_of, server, vitals
from tests.service.test_fhir import bundle, encounter, observation

ALWAYS = ("--threshold", "1e-8")


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    path = tmp_path_factory.mktemp("service") / "ward.db"
    with server(path, *ALWAYS) as running:
        running.path = path
        yield running


def send(running, verb, path, body=None, token=TOKEN, **headers):
    with contextlib.closing(http.client.HTTPConnection(running.url.removeprefix("http://"))) as connection:
        connection.request(verb, path, body, headers | ({"Authorization": f"Bearer {token}"} if token else {}))
        response = connection.getresponse()
        return response.status, response.read().decode()


def hours_of(stay, count, values=ILL):
    return [row for hour in range(1, count + 1) for row in vitals(hour, values, stay)]


def test_a_stay_from_admission_to_discharge_is_as_the_openapi_document_says(running, model):
    jsonschema = pytest.importorskip("jsonschema")
    document, name, events = running.client.ask("GET", "/openapi.json"), "bed 4/é", hours_of("bed 4/é", 5)
    assert document == DOCUMENT

    def ask(verb, route, body=None):
        answer = running.client.ask(verb, route.format(id="bed%204%2F%C3%A9"), body)
        operation = document["paths"][route][verb.lower()]
        for message, described in ((answer, operation["responses"]["200"]), (body, operation.get("requestBody"))):
            if described:
                jsonschema.validate(message, described["content"]["application/json"]["schema"])
        return answer

    stay = {"stay": name, "admitted": at(0), "Age": 64, "Gender": "M"}
    ask("PUT", "/stays/{id}", stay)
    receipt = ask("POST", "/events", [*events, event("x", 1, stay="nobody"), event("y", 1, "?", stay=name)])
    assert (receipt["accepted"], receipt["refused"][0]["id"], receipt["unused"][0]["id"]) == (21, "x", "y")
    assert risks_of(ask("GET", "/stays/{id}/risk")) == batch([stay], events, model)[name]
    assert name in [each["stay"] for each in ask("GET", "/stays")["stays"]]
    assert ask("PUT", "/stays/{id}", {"discharged": at(5)})["status"] == "discharged"
    assert [each["ICULOS"] for each in ask("GET", "/alerts")["alerts"] if each["stay"] == name] == [model.policy.hold]
    assert ask("POST", "/fhir", bundle(encounter(), observation("1", 0.5, WELL)))["refused"] == []
    assert ask("GET", "/health") == {"status": "ok"}


def test_risks_come_as_a_risk_assessment_on_request(running):
    running.client.put_stay("fhir", {"admitted": at(0), "subject": "7"})
    running.client.ask("POST", "/events", hours_of("fhir", 2))
    risks = risks_of(running.client.ask("GET", "/stays/fhir/risk"))
    assessment = json.loads(send(running, "GET", "/stays/fhir/risk", Accept="application/fhir+json")[1])
    assert assessment == running.client.ask("GET", "/stays/fhir/risk?format=fhir")
    assert (assessment["resourceType"], assessment["subject"]) == ("RiskAssessment", {"reference": "Patient/7"})
    assert [each["probabilityDecimal"] for each in assessment["prediction"]] == [100 * risk for risk in risks]


def test_all_but_health_needs_the_token(running):
    for route, operations in [*DOCUMENT["paths"].items(), ("/elsewhere", ["get"])]:
        for token in (None, "wrong", "é"):
            status, _ = send(running, next(iter(operations)).upper(), route.format(id="a"), token=token)
            assert status == (200 if route == "/health" else 401)


@pytest.mark.parametrize(
    ("verb", "path", "body", "status", "cause"),
    [
        ("POST", "/events", "[{", 400, "JSON"),
        ("POST", "/events", "[" * 100_000, 400, "JSON"),
        ("POST", "/events", "{}", 422, "list"),
        ("POST", "/events", "[7]", 422, "object"),
        ("POST", "/events", json.dumps([0] * 50_001), 413, "50,000"),
        ("POST", "/events", iter([b" " * LARGEST_REQUEST, b"[]"]), 413, "10,000,000"),
        ("GET", "/stays/nobody/risk", None, 404, "Unknown stay"),
        ("GET", "/alerts?after=-1", None, 422, "after"),
        ("DELETE", "/events", None, 405, "Not Allowed"),
    ],
    ids=lambda value: str(value)[:12] if isinstance(value, str | int) else "",
)
def test_a_bad_request_is_told_why(running, verb, path, body, status, cause):
    found, text = send(running, verb, path, body)
    assert (found, cause in text) == (status, True)


@pytest.mark.parametrize(("token", "status"), [(TOKEN, 413), ("wrong", 401)])
def test_a_sender_that_reads_only_after_its_large_body_still_gets_the_refusal(running, token, status):
    assert send(running, "POST", "/events", b" " * 3 * LARGEST_REQUEST, token, Connection="close")[0] == status


def test_metrics_show_drift_and_load_and_neither_they_nor_the_log_name_anyone(running):
    start = datetime.now(UTC) - timedelta(hours=4)
    for number in range(12):
        name = f"secret-{number}"
        running.client.put_stay(name, {"admitted": at(0, start)})
        events = [
            event(f"{name}/{hour}", 0, "HR", 171.5, name) | {"time": at(hour - 0.1, start)} for hour in range(1, 5)
        ]
        running.client.ask("POST", "/events", [*events, event("secret-id", 0, "HR", "secret-value", name)])
        running.client.ask("GET", f"/stays/{name}/risk")
    text = send(running, "GET", "/metrics")[1]
    samples = [sample for family in text_string_to_metric_families(text) for sample in family.samples]
    found = {(sample.name.removeprefix("sepsiscast_"), *sample.labels.values()): sample.value for sample in samples}
    assert found["drift_level", "HR"] > 3
    assert found["drift_rate", "Temp"] == 0
    assert found["stays", "alarm"] == 12
    assert found["alerts_total",] == len(running.client.ask("GET", "/alerts")["alerts"]) >= 12
    assert 400 < found["alerts_per_100_days",] < 700
    assert not any(word in text + running.log.read_text() for word in ("secret", "171.5", TOKEN))


def test_files_are_private_and_a_second_server_is_refused(running):
    assert running.url.startswith("http://127.0.0.1:")
    assert {stat.S_IMODE(file.stat().st_mode) for file in running.path.parent.glob("ward.db*")} == {0o600}
    second = process("-m", "sepsiscast", "serve", "--db", running.path, "--port", 0)
    assert (second.returncode, "another server" in second.stderr) == (1, True)


@pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="needs Linux")
def test_neither_a_full_disk_nor_a_kill_loses_what_was_acknowledged(tmp_path, model):
    path, stay = tmp_path / "ward.db", {"stay": "a", "admitted": at(0)}
    first, rest = hours_of("a", 5), hours_of("a", 60)
    with server(path, *ALWAYS) as full:
        full.client.put_stay("a", stay)
        full.client.ask("POST", "/events", first)
        limits = resource.prlimit(full.pid, resource.RLIMIT_FSIZE)
        resource.prlimit(full.pid, resource.RLIMIT_FSIZE, (path.with_name("ward.db-wal").stat().st_size, limits[1]))
        with pytest.raises(SepsiscastError, match="disk full"):
            full.client.ask("POST", "/events", rest)
        assert send(full, "GET", "/health")[0] == 503
        assert risks_of(full.client.ask("GET", "/stays/a/risk")) == batch([stay], first, model)["a"]
        resource.prlimit(full.pid, resource.RLIMIT_FSIZE, limits)
        full.client.ask("POST", "/events", rest)
        assert send(full, "GET", "/health")[0] == 200
        alerts = full.client.ask("GET", "/alerts")["alerts"]
    with server(path, *ALWAYS) as again:
        assert risks_of(again.client.ask("GET", "/stays/a/risk")) == batch([stay], rest, model)["a"]
        again.client.ask("POST", "/events", rest)
        assert again.client.ask("GET", "/alerts")["alerts"] == alerts
        assert len(alerts) >= 3
        again.terminate()
        assert again.wait() == 0
    assert not path.with_name("ward.db-wal").exists()


@pytest.mark.skipif(not shutil.which("openssl"), reason="needs openssl, to make a certificate")
def test_tls_with_a_token_made_at_first_start(tmp_path, monkeypatch):
    certificate, key = tmp_path / "cert.pem", tmp_path / "key.pem"
    making = "req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1".split()
    subprocess.run(["openssl", *making, "-out", certificate, "-keyout", key], check=True, capture_output=True)
    with server(tmp_path / "ward.db", "--tls-cert", certificate, "--tls-key", key, token="") as secure:
        token = (tmp_path / "ward.db.token").read_text().strip()
        assert stat.S_IMODE((tmp_path / "ward.db.token").stat().st_mode) == 0o600
        assert len(token) > 40 and token not in secure.log.read_text()
        with pytest.raises(SepsiscastError) as untrusted:
            Client(secure.url, token).ask("GET", "/stays")
        assert isinstance(untrusted.value.__cause__, ssl.SSLCertVerificationError)
        monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
        with contextlib.closing(Client(secure.url, token)) as client:
            assert client.ask("GET", "/stays") == {"stays": []}
