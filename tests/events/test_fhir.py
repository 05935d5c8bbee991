import gzip
import json

import pytest

from sepsiscast.errors import SepsiscastError
from sepsiscast.reading.fhir import FhirRows
from sepsiscast.reading.fhir_stays import icu_stays
from sepsiscast.records.cohort import FIRST_ANTIBIOTIC
from sepsiscast.schema.layout import FhirEncounters
from tests.events.helpers import load, measured, notes

PATIENT = {"resourceType": "Patient", "id": "p", "gender": "female", "birthDate": "1960"}


def at(hours):
    return f"2024-05-{20 + int(hours // 24)}T{int(hours % 24):02}:{int(hours % 1 * 60):02}:00+02:00"


def loinc(code):
    return {"coding": [{"system": "urn:local", "code": "x"}, {"system": "http://loinc.org", "code": code}]}


def quantity(value, unit, **more):
    return {"valueQuantity": {"value": value, "unit": "?", "system": "http://unitsofmeasure.org", "code": unit} | more}


def encounter(name, start, end, **more):
    period = {"start": at(start), "end": at(end)}
    return {"resourceType": "Encounter", "id": name, "subject": {"reference": "Patient/p"}, "period": period} | more


def observation(name, hours, code, **more):
    about = {"subject": {"reference": "Patient/p"}, "encounter": {"reference": "Encounter/ward"}}
    return (
        {"resourceType": "Observation", "id": name, "code": loinc(code), "effectiveDateTime": at(hours)} | about | more
    )


def given(name, hours, **more):
    about = {"subject": {"reference": "Patient/p"}, "effectiveDateTime": at(hours), "status": "completed"}
    return {"resourceType": "MedicationAdministration", "id": name} | about | more


INTRAVENOUS = {"route": {"coding": [{"system": "http://snomed.info/sct", "code": "47625008"}]}}
PRESSURES = [{"code": loinc(code)} | quantity(value, "mm[Hg]") for code, value in (("8480-6", 120), ("8462-4", 70))]
RESOURCES = [
    PATIENT,
    encounter("ward", 0, 200),
    encounter("icu", 10, 30, partOf={"reference": "Encounter/ward"}, type=[{"text": "Medical intensive care"}]),
    observation("1", 11, "85354-9", component=PRESSURES),
    observation("2", 12, "8310-5", **quantity(100.4, "[degF]")),
    observation("3", 12, "10839-9", issued="2024-05-20T12:30:00Z", **quantity(20, "ng/L", comparator="<")),
    observation("4", 13, "8867-4", **quantity(190, "/min")),
    observation("4", 13, "8867-4", status="entered-in-error", **quantity(190, "/min")),
    observation("5", 18, "600-7", valueString="No growth"),
    {"resourceType": "Medication", "id": "m", "code": {"coding": [{"code": "11124", "display": "vancomycin"}]}},
    *(
        given(f"d{n}", 19 + 24 * n, medicationReference={"reference": "Medication/m"}, dosage=INTRAVENOUS)
        for n in range(4)
    ),
    given("refused", 12, status="not-done", medicationCodeableConcept={"text": "Meropenem"}),
    given(
        "pressor",
        16,
        medicationCodeableConcept={"text": "Norepinephrine"},
        dosage={"rateQuantity": {"value": 0.2, "code": "ug/kg/min"}},
    ),
]


def bulk(folder, resources):
    for kind in {resource["resourceType"] for resource in resources}:
        lines = "".join(json.dumps(resource) + "\n" for resource in resources if resource["resourceType"] == kind)
        (folder / f"{kind}.ndjson.gz").write_bytes(gzip.compress(lines.encode()))
    (folder / "manifest.json").write_text('{"output": []}')
    return folder


def bundle(folder, resources):
    entries = [{"fullUrl": f"urn:uuid:{r['resourceType']}-{r['id']}", "resource": r} for r in reversed(resources)]
    text = json.dumps({"resourceType": "Bundle", "entry": entries})
    for kind in ("Patient", "Encounter", "Medication"):
        text = text.replace(f'"{kind}/', f'"urn:uuid:{kind}-')
    (folder / "bundle.json").write_text(text, encoding="utf-8-sig")
    return folder / "bundle.json"


@pytest.mark.parametrize("write", [bulk, bundle])
def test_resources_become_a_labelled_stay(write, tmp_path):
    cohort = load(
        write(tmp_path, [*RESOURCES, *({"resourceType": kind, "id": "x"} for kind in ("Observation", "Condition"))])
    )
    assert cohort.ids.tolist() == ["icu"] and len(cohort.hours) == 20
    found = {name: measured(cohort, name) for name in ("SBP", "DBP", "Temp", "TroponinI", "HR")}
    assert found == {"SBP": {1: 120}, "DBP": {1: 70}, "Temp": {2: pytest.approx(38)}, "TroponinI": {5: 0.02}, "HR": {}}
    assert [cohort.column(name)[0] for name in ("Age", "Gender", "HospAdmTime", "Unit1")] == [63, 0, -10, 1]
    assert cohort.onsets.tolist() == [6] and cohort.details[FIRST_ANTIBIOTIC].tolist() == [9]
    assert all(cause in notes(cohort) for cause in ("3 withdrawn", "1 malformed", "1 resource of another kind"))


def rows_of(resource):
    rows = FhirRows()
    rows.add(resource)
    return rows


def test_spells_in_an_icu_within_one_encounter_are_stays():
    def place(name, start, end):
        return {"location": {"reference": f"Location/{name}"}, "period": {"start": at(start), "end": at(end)}}

    rows = rows_of(
        encounter("e", 0, 90, location=[place("a", 0, 5), place("b", 5, 9), place("b", 9, 20), place("b", 40, 50)])
    )
    rows.add({"resourceType": "Location", "id": "b", "name": "SICU bed 4"})
    found = [(stay["stay"], stay["admitted"], stay["discharged"]) for stay in icu_stays(rows, FhirEncounters.icu)]
    assert found == [("e-1", at(5), at(20)), ("e-2", at(40), at(50))]


def test_with_no_icu_in_sight_inpatient_encounters_are_taken_with_a_warning(tmp_path, caplog):
    visits = [encounter("ward", 0, 20), encounter("clinic", 0, 20, **{"class": {"code": "AMB"}})]
    assert load(bulk(tmp_path, [PATIENT, *visits, RESOURCES[3]])).ids.tolist() == ["ward"]
    assert "every inpatient Encounter" in caplog.text


@pytest.mark.parametrize(
    "bad", [7, {}, {"resourceType": "Observation", "id": "9"}, observation("9", 1, "x", component=3)]
)
def test_a_malformed_resource_is_named_and_the_rest_are_kept(bad):
    rows = rows_of({"resourceType": "Bundle", "entry": [{"resource": bad}, {"resource": RESOURCES[4]}]})
    assert len(rows.problems) == 1 and [event["id"] for event in rows.events] == ["Observation/2"]


def test_a_file_that_is_cut_short_is_refused_by_its_line(tmp_path):
    (tmp_path / "all.ndjson").write_text("\n".join(map(json.dumps, RESOURCES[:5]))[:-9])
    with pytest.raises(SepsiscastError, match="line 5"):
        load(tmp_path)


def test_the_mimic_demo(external):
    cohort = load(external / "mimic-iv-fhir")
    assert dict(cohort.findings.flow)["ICU stays in the export"] == len(
        gzip.decompress((external / "mimic-iv-fhir/MimicEncounterICU.ndjson.gz").read_bytes()).splitlines()
    )
    assert 36 < sum(measured(cohort, "Temp").values()) / len(measured(cohort, "Temp")) < 38


@pytest.mark.parametrize("step", [1, -1])
def test_a_corrected_result_replaces_the_version_in_an_earlier_export(step, tmp_path):
    versions = [
        observation("9", 11, "2823-3", status=status, **quantity(value, "mmol/L"))
        for status, value in (("final", 7.4), ("corrected", 4.1))
    ]
    assert measured(load(bulk(tmp_path, [*RESOURCES, *versions[::step]])), "Potassium") == {1: 4.1}
