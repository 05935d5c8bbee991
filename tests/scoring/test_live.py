import io
import json
import os
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import sepsiscast
from sepsiscast import Declarations, Monitor, SepsiscastError
from sepsiscast.cli.wording import as_option
from sepsiscast.model.policy import AlertPolicy
from sepsiscast.schema.variables import NAMES
from sepsiscast.scoring.stream import answer_lines
from tests.conftest import ROOT


def answers_to(model, *lines):
    text = "".join((line if isinstance(line, str) else json.dumps(line)) + "\n" for line in lines)
    answer_lines(Monitor(model), io.BytesIO(text.encode()), out := io.StringIO(), word=as_option)
    return [json.loads(line) for line in out.getvalue().splitlines()]


@given(seed=st.integers(0, 999))
def test_the_monitor_and_the_stream_equal_batch_scoring(each_model, stays, seed):
    random = np.random.default_rng(seed)
    records = [stay[:15][np.append(True, random.random(len(stay[1:15])) < 0.7), :40] for stay in stays[:3]]
    expected = [sepsiscast.predict(record, each_model) for record in records]
    monitor, lines, wanted, sent = Monitor(each_model), [], [], [0, 0, 0]
    for patient in random.permutation(np.repeat(range(3), [len(record) for record in records])):
        row = sent[patient]
        sent[patient] += 1
        named = {name: value for name, value in zip(NAMES, records[patient][row], strict=True) if not np.isnan(value)}
        named = {name: value for name, value in named.items() if not row or name not in NAMES[34:39]}
        wanted.append((expected[patient].probability[row], expected[patient].alarm[row]))
        assert monitor.update(f"p{patient}", named)[2:4] == wanted[-1]
        lines.append({"patient": f"p{patient}", **named})
    assert [(answer["probability"], answer["alarm"]) for answer in answers_to(each_model, *lines)] == wanted


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("{not json", "JSON"),
        ("[1]", "object"),
        ('{"patient": "a", "HR": 1, "HR": 2}', "twice"),
        ({"ICULOS": 4}, "patient"),
        ({"patient": "a", "ICULOS": 4, "Puls": 140}, "--column Puls="),
        ({"patient": "a", "ICULOS": 3, "Resp": 40, "HR": "fast"}, "not a number"),
        ({"patient": "a", "ICULOS": 1e9, "HR": 140}, "limit"),
        ({"patient": "a", "ICULOS": 4, "Temp": 40, "HR": "fast"}, "not a number"),
        ({"patient": "b", "discharge": True}, "not being monitored"),
        pytest.param("x" * 300_000, "longer than the limit", id="long"),
    ],
)
def test_a_bad_line_gets_an_error_and_changes_nothing(line, cause, model):
    first, last = {"patient": "a", "ICULOS": 3, "HR": 104}, {"patient": "a", "ICULOS": 4, "Resp": 30}
    before, error, after = answers_to(model, first, line, last)
    assert cause in error["error"]
    assert [before, after] == answers_to(model, first, last)


def test_an_ordinary_answer_has_the_four_documented_fields(model):
    [answer] = answers_to(model, {"patient": "a", "ICULOS": 3, "HR": 104})
    assert list(answer) == ["patient", "ICULOS", "probability", "alarm"]


def test_conversions_and_drops_are_listed(model):
    monitor = Monitor(model, declared=Declarations({"Krea": "Creatinine"}, {"Creatinine": "umol/L"}))
    answer = monitor.update("a", {"Temp": 104, "Krea": 176.84, "HR": 9999, "Gender": "F"})
    assert answer.converted == pytest.approx({"Temp": 40, "Creatinine": 2})
    assert answer.dropped == ["HR"]
    clean = Monitor(model).update("a", {"Temp": 40, "Creatinine": 2, "Gender": 0})
    assert answer.probability == pytest.approx(clean.probability)


def test_discharge_frees_a_place_and_the_state(model):
    monitor = Monitor(model, most_patients=1)
    first = monitor.update("a", {"HR": 120})
    with pytest.raises(SepsiscastError, match="limit of 1"):
        monitor.update("b", {"HR": 80})
    monitor.discharge("a")
    assert len(monitor) == 0
    assert monitor.update("a", {"HR": 120}) == first


def test_each_answer_comes_before_the_next_line_is_sent():
    environment = {key: value for key, value in os.environ.items() if key != "PYTHONUNBUFFERED"}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-m", "sepsiscast", "stream"], cwd=ROOT, env=environment, **pipes) as feed:
        for hour in (3, 4):
            print(json.dumps({"patient": "p1", "ICULOS": hour, "HR": 104}), file=feed.stdin, flush=True)
            assert json.loads(feed.stdout.readline())["ICULOS"] == hour
    assert feed.returncode == 0


ILL = {"HR": 145, "Temp": 39.8, "Resp": 34, "MAP": 52}


def alarming_at_once(model, **policy):
    return replace(model, policy=replace(model.policy, threshold=1e-8, **policy))


@given(seed=st.integers(0, 999))
def test_late_split_and_corrected_hours_end_in_the_risks_of_batch_scoring(each_model, stays, seed):
    random, record = np.random.default_rng(seed), stays[seed % 6][:12, :40]
    lines = []
    for row in record:
        named = [(name, value) for name, value in zip(NAMES[:39], row, strict=False) if not np.isnan(value)]
        lines += [{"ICULOS": row[39], **dict(named[half::2])} for half in (0, 1)]
    monitor = Monitor(each_model)
    for row in record[random.permutation(len(record))[:4]]:
        monitor.update("a", {"ICULOS": row[39], "HR": 200, "Lactate": 12})
        lines.append({"ICULOS": row[39], "HR": row[0], "Lactate": row[NAMES.index("Lactate")]})
    for line in random.permutation(lines):
        answer = monitor.update("a", line)
    expected = sepsiscast.predict(record, each_model).probability
    assert (answer.latest or answer).probability == expected[-1]
    assert [monitor.update("a", {"ICULOS": hour}).probability for hour in record[:, 39]] == expected.tolist()


def test_alerts_are_those_of_batch_scoring(model, stays):
    expected = [sepsiscast.predict(stay[:, :40], model).probability for stay in stays]
    model = replace(model, policy=AlertPolicy(float(np.median(np.concatenate(expected))), hold=2, snooze=6, rise=1.5))
    monitor, total = Monitor(model), 0
    for number, (stay, risks) in enumerate(zip(stays, expected, strict=True)):
        alerts = [monitor.update(str(number), dict(zip(NAMES, row, strict=False))).alert for row in stay]
        assert alerts == model.policy.alerts(risks, stay[:, 39]).tolist()
        total += sum(alerts)
    assert total > 10


def test_a_late_value_alerts_for_the_latest_hour_once(model):
    well = [{"patient": "a", "ICULOS": 1, "HR": 70}, {"patient": "a", "ICULOS": 2}]
    late = {"patient": "a", "ICULOS": 1, **ILL}
    _, before, after = answers_to(model, *well, late)
    threshold = (before["probability"] + after["latest"]["probability"]) / 2
    answers = answers_to(replace(model, policy=AlertPolicy(threshold, hold=1)), *well, late, late)
    assert [answer.get("alert") for answer in answers[1:]] == [None, True, None]
    assert answers[2]["latest"] == after["latest"] | {"ICULOS": 2, "alarm": True}


def test_a_mistyped_hour_blocks_neither_the_next_hours_nor_their_alerts(model):
    monitor = Monitor(alarming_at_once(model, hold=1, snooze=3, rise=1e9))
    answers = [monitor.update("a", {"ICULOS": hour, "HR": 90}) for hour in (1, 200, 3)]
    answers += [monitor.update("a", {"HR": 90}) for _ in range(3)]
    assert [answer.hour for answer in answers] == [1, 200, 3, 4, 5, 6]
    assert [answer.alert for answer in answers] == [True, True, False, False, False, True]
    assert not any(answer.latest for answer in answers)


def test_a_duration_is_read_as_hours_whatever_the_clocks_unit():
    monitor = sepsiscast.Monitor(declared=sepsiscast.Mapping(units={"ICULOS": "min"}))
    assert monitor.update("p", {"ICULOS": "0 days 03:00:00", "HR": 80}).hour == 3
