"""The monitor over JSON Lines: one answer for each line, flushed at once."""

import json
from collections.abc import Callable
from typing import Any, BinaryIO, TextIO

from sepsiscast.errors import SepsiscastError, Setting
from sepsiscast.reading.identifiers import given_identifier
from sepsiscast.reading.messages import parse_json
from sepsiscast.reading.text import LONGEST_LINE
from sepsiscast.scoring.monitor import Monitor


def answer_lines(
    monitor: Monitor,
    lines: BinaryIO,
    answers: TextIO,
    patient_key: str = "patient",
    word: Callable[[Setting], str] = str,
) -> None:
    number = 0
    while line := lines.readline(LONGEST_LINE + 1):
        number += 1
        patient = None
        try:
            if len(line) > LONGEST_LINE and not line.endswith(b"\n"):
                while (rest := lines.readline(LONGEST_LINE)) and not rest.endswith(b"\n"):
                    pass
                raise SepsiscastError(f"The line is longer than the limit of {LONGEST_LINE:,} characters.")
            if line.isspace():
                continue
            message = _parse(line)
            patient = given_identifier(message.pop(patient_key, None), patient_key)
            answer = _answer(monitor, patient, message)
        except SepsiscastError as error:
            answer = {"patient": patient, "line": number, "error": error.worded(word)}
        answers.write(json.dumps(answer) + "\n")
        answers.flush()


def _parse(line: bytes) -> dict[str, Any]:
    message = parse_json(line, "line")
    if not isinstance(message, dict):
        raise SepsiscastError('Expected an object, such as {"patient": "p1", "ICULOS": 3, "HR": 104}.')
    return message


def _answer(monitor: Monitor, patient: str, message: dict[str, Any]) -> dict[str, Any]:
    discharge = message.pop("discharge", False)
    if discharge is not False:
        if discharge is not True or message:
            raise SepsiscastError('Send "discharge": true on a line with the patient and nothing else.')
        monitor.discharge(patient)
        return {"patient": patient, "discharged": True}
    scored = monitor.update(patient, message)
    answer = {"patient": patient, "ICULOS": scored.hour, "probability": scored.probability, "alarm": scored.alarm}
    if scored.alert:
        answer["alert"] = True
    if scored.latest:
        answer["latest"] = dict(zip(("ICULOS", "probability", "alarm"), scored.latest, strict=True))
    if scored.converted:
        answer["converted"] = scored.converted
    if scored.dropped:
        answer["dropped"] = scored.dropped
    return answer
