"""A silent pilot is judged on what the service issued at the time."""

import json

import pytest

import sepsiscast
from tests.service.feed import ILL, WELL, Bench, at, between_well_and_ill, event, vitals


@pytest.fixture(scope="module")
def pilot(tmp_path_factory, model):
    """Three stays have onset at hour 5. One looked ill in time, one only in hindsight, and one lost its feed."""
    folder, keen = tmp_path_factory.mktemp("pilot"), between_well_and_ill(model)
    bench = Bench(folder / "ward.db")
    bench.start(keen)
    for stay in ("stay-timely", "stay-hindsight", "stay-unfed", "stay-well"):
        bench.ward.put_stay(stay, {"admitted": at(0)})
    bench.chart(1, WELL, "stay-unfed")
    for hour in range(1, 9):
        for stay, values in (("stay-timely", ILL), ("stay-hindsight", WELL), ("stay-well", WELL)):
            bench.chart(hour, values, stay)
    bench.move_to(8.25)
    bench.ward.add_events([*vitals(3, ILL, "stay-hindsight"), *vitals(3, ILL, "stay-unfed")])
    bench.ward.add_events([event("coma", 2, "GCS", 15, "stay-well"), *vitals(8, WELL, "stay-unfed")])
    bench.stop()
    labels = "patient,SepsisOnset\nstay-timely,5\nstay-hindsight,5\nstay-unfed,5\nstay-well,\n"
    (folder / "labels.csv").write_text(labels)
    return folder / "ward.db", folder / "labels.csv", keen


def test_hindsight_and_an_outage_count_as_misses(pilot):
    database, labels, keen = pilot
    issued = sepsiscast.report(database, models=keen, labels=labels).numbers
    assert (issued["subject"], issued["septic"], issued["caught"], issued["others"][0]["caught"]) == ("pilot", 3, 1, 3)
    assert keen.digest in issued["about"] and "count as silent" in issued["about"] and issued["uses_gcs"]


def test_the_command_writes_a_page_that_names_no_stay(pilot, cli, tmp_path):
    database, labels, _ = pilot
    done = cli("report", database, tmp_path / "r.html", "--labels", labels)
    assert "as issued" in done.out and "4 of the 4 stays have not ended" in done.err
    assert "is a database" in cli("predict", database, tmp_path / "risks.csv").err
    assert "stay-" not in json.dumps(json.loads((tmp_path / "r.json").read_text()))
    assert "as they were issued" in cli("report", database, tmp_path / "r.html", "--threshold", 0.1).err
    assert "judged alone" in cli("report", database, labels, tmp_path / "r.html").err
