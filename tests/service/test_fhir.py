import pytest

from sepsiscast import SepsiscastError
from tests.service.feed import ILL, at, batch, event, risks_of

LOINC = {"HR": "8867-4", "Temp": "8310-5", "Resp": "9279-1", "MAP": "8478-0", "SBP": "8480-6", "DBP": "8462-4"}
PATIENT = {"resourceType": "Patient", "id": "q", "gender": "female", "birthDate": "1950-06-01"}


def encounter(name="e", kind="ICU", start=0, end=None, **more):
    period = {"start": at(start)} | ({"end": at(end)} if end else {})
    facts = {"class": {"code": "IMP"}, "type": [{"text": kind}], "subject": {"reference": "Patient/q"}}
    return {"resourceType": "Encounter", "id": name, "status": "in-progress", "period": period, **facts, **more}


def result(name, value):
    return {
        "code": {"coding": [{"system": "http://loinc.org", "code": LOINC[name]}]},
        "valueQuantity": {"value": value},
    }


def observation(name, hours, values, of="e", **more):
    about = {"subject": {"reference": "Patient/q"}, "encounter": {"reference": f"Encounter/{of}"}}
    panel = {"code": {"text": "vital signs"}, "component": [result(*pair) for pair in values.items()]}
    return {"resourceType": "Observation", "id": name, "effectiveDateTime": at(hours), **about, **panel, **more}


def bundle(*resources):
    return {"resourceType": "Bundle", "type": "collection", "entry": [{"resource": each} for each in resources]}


def expected(model, *events, **fields):
    stay = {"stay": "a", "admitted": at(0), "Age": 73, "Gender": "F"} | fields
    return batch([stay], [event("", *each) for each in events], model)["a"]


def test_resources_sent_apart_make_one_stay_and_a_new_version_replaces_all_its_parts(bench, keen):
    bench.hours = 3
    for resource in (encounter(), observation("1", 0.5, {"SBP": 80, "DBP": 40}), observation("2", 1.5, {"HR": 150})):
        assert not bench.start(keen).add_fhir(resource).refused
    bench.ward.add_fhir(PATIENT)
    assert risks_of(bench.ward.risk("e")) == expected(keen, (0.5, "SBP", 80), (0.5, "DBP", 40), (1.5, "HR", 150))
    mistake = observation("2", 1.5, {"HR": 150}, status="entered-in-error")
    bench.ward.add_fhir(bundle(observation("1", 0.5, {"SBP": 130}), mistake))
    assert risks_of(bench.ward.risk("e")) == expected(keen, (0.5, "SBP", 130))


def test_an_observation_of_the_hospital_encounter_counts_in_the_icu_stay(bench, keen):
    bench.hours = 1
    icu = encounter(partOf={"reference": "Encounter/h"})
    bench.ward.add_fhir(bundle(observation("1", 0.5, {"HR": 120}, "h"), PATIENT, icu, encounter("h", "ward", -20)))
    assert [stay["stay"] for stay in bench.ward.stays()] == ["a", "e"]
    assert risks_of(bench.ward.risk("e")) == expected(keen, (0.5, "HR", 120), hospital_admitted=at(-20))


def test_a_bundle_that_discharges_is_scored_first(bench):
    bench.ward.add_fhir(encounter())
    bench.hours = 1
    bench.ward.add_fhir(bundle(encounter(end=0.9), observation("1", 0.5, ILL)))
    assert (bench.alerted(), bench.ward.risk("e")["discharged"]) == ([1], at(0.9))


def test_an_encounter_entered_in_error_is_no_stay(bench):
    bench.ward.add_fhir(encounter())
    bench.ward.add_fhir(encounter(status="entered-in-error"))
    assert [stay["stay"] for stay in bench.ward.stays()] == ["a"]


def test_a_second_spell_in_the_icu_is_a_new_stay_and_repeats_no_alert(bench):
    first = {"location": {"display": "MICU"}, "period": {"start": at(0)}}
    bench.hours = 1
    bench.ward.add_fhir(bundle(encounter(kind="stay", location=[first]), observation("1", 0.5, ILL)))
    first["period"]["end"], bench.hours = at(2), 41
    spells = [first, {"location": {"display": "MICU"}, "period": {"start": at(40)}}]
    bench.ward.add_fhir(bundle(encounter(kind="stay", location=spells), observation("2", 40.5, ILL)))
    assert [(alert["stay"], alert["time"]) for alert in bench.ward.alerts(0)] == [("e", at(1)), ("e-2", at(41))]
    assert [stay["stay"] for stay in bench.ward.stays()] == ["a", "e-2"]
    assert len(bench.ward.risk("e-1")["hours"]) == 1


def test_a_bad_resource_is_named_and_the_rest_are_kept(bench):
    bench.hours = 1
    bad = [observation("2", 9, {"HR": 80}), {"resourceType": "Observation", "id": "3"}, encounter("f", start=7)]
    receipt = bench.ward.add_fhir(bundle(encounter(), observation("1", 0.5, {"HR": 80}), *bad))
    assert {note["id"] for note in receipt.refused} == {"Observation/2", "Observation/3", "Encounter/f"}
    assert (receipt.accepted, len(bench.ward.risk("e")["hours"])) == (2, 1)
    with pytest.raises(SepsiscastError, match="resourceType"):
        bench.ward.add_fhir([event("1", 0.5)])


@pytest.mark.parametrize("kind", ["collection", "history"])
def test_of_two_versions_in_one_bundle_the_newer_counts(bench, keen, kind):
    bench.hours = 1
    bench.ward.add_fhir(bundle(PATIENT, encounter()))
    versions = [observation("1", 0.5, {"HR": 190, "Temp": 40}), observation("1", 0.5, {"HR": 70})]
    bench.ward.add_fhir(bundle(*versions[:: -1 if kind == "history" else 1]) | {"type": kind})
    assert risks_of(bench.ward.risk("e")) == expected(keen, (0.5, "HR", 70))


def test_a_transaction_deletes(bench, keen):
    def delete(url):
        return bench.ward.add_fhir(bundle() | {"entry": [{"request": {"method": "DELETE", "url": url}}]})

    bench.hours = 2
    bench.ward.add_fhir(bundle(PATIENT, encounter(), observation("1", 0.5, {"HR": 70}), observation("2", 1.5, ILL)))
    assert delete("Observation/2").accepted == 1
    assert risks_of(bench.ward.risk("e")) == expected(keen, (0.5, "HR", 70))
    assert "DELETE" in delete("Observation?identifier=1").refused[0]["error"]
    delete("Encounter/e")
    assert [stay["stay"] for stay in bench.ward.stays()] == ["a"]


def test_an_encounter_that_makes_no_stay_is_named_and_an_observation_needs_an_id(bench):
    bench.hours, nameless = 1, observation("", 0.5, ILL)
    elsewhere = encounter("w", "ward", subject={"reference": "Patient/r"})
    receipt = bench.ward.add_fhir(bundle(encounter(), elsewhere, nameless))
    assert [note["id"] for note in receipt.unused] == ["Encounter/w"]
    assert ["`id`" in note["error"] for note in receipt.refused] == [True]
