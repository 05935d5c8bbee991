import sqlite3
import stat

import pytest

from sepsiscast import SepsiscastError
from sepsiscast.service import database
from tests.service.feed import ILL, Bench, at, event
from tests.service.test_fhir import PATIENT, bundle, encounter


def test_a_backup_of_a_running_ward_is_private_and_serves_the_same(bench, keen, cli, tmp_path):
    bench.chart(1, ILL)
    bench.move_to(1)
    copy = Bench(tmp_path / "copy.db")
    assert cli("backup", "--db", bench.path, copy.path).status == 0
    assert stat.S_IMODE(copy.path.stat().st_mode) == 0o600
    copy.hours, restored = 1, copy.start(keen)
    assert restored.risk("a") == bench.ward.risk("a")
    assert restored.alerts(0) == bench.ward.alerts(0) != []
    copy.stop()
    assert "left alone" in cli("backup", "--db", copy.path, bench.path).err


def test_purging_erases_old_stays_from_the_files_and_spares_current_ones(bench, cli):
    ward = bench.ward
    ward.put_stay("secret-stay", {"admitted": at(0), "subject": "secret-person"})
    ward.add_fhir(PATIENT | {"id": "secret-person"})
    bench.chart(1, ILL)
    bench.move_to(1)
    bench.chart(2, ILL, "secret-stay")
    ward.add_events([event("secret-event", 1, stay=None, subject="secret-person")])
    ward.put_stay("secret-stay", {"discharged": at(1.5)})
    kept, options = ward.risk("a"), ("purge", "--db", bench.path, "--older-than")
    assert cli(*options, 99_999).out == "Erased 0 stays.\n"
    assert cli(*options, 30, "--dry-run").out == "Would erase 1 stay.\n"
    assert len(ward.alerts(0)) == 2
    assert cli(*options, 30).out == "Erased 1 stay.\n"
    assert not any(b"secret" in file.read_bytes() for file in bench.path.parent.iterdir())
    assert (ward.risk("a"), bench.alerted()) == (kept, [1])
    ward.put_stay("b", {"admitted": at(0)})
    bench.chart(3, ILL, "b")
    bench.move_to(3)
    assert [alert["id"] for alert in ward.alerts(1)] == [3]


def test_a_purged_stay_does_not_come_back_with_news_of_its_patient(bench, cli):
    spells = [{"location": {"display": "MICU"}, "period": {"start": at(hour), "end": at(hour + 1)}} for hour in (2, 4)]
    bench.hours = 9
    ended = (
        encounter("once", "stay", location=[spells[0] | {"period": {"start": at(0), "end": at(1)}}]),
        encounter("twice", "stay", 2, 6, location=spells),
    )
    bench.ward.add_fhir(bundle(*ended, encounter(start=8)))
    assert cli("purge", "--db", bench.path, "--older-than", 30).out == "Erased 3 stays.\n"
    bench.ward.add_fhir(PATIENT)
    assert [stay.stay for stay in bench.ward.store.all_stays()] == ["a", "e"]


def test_only_our_own_format_is_opened(bench, cli, tmp_path):
    bench.connection.execute("PRAGMA user_version = 2")
    bench.stop()
    other, text = tmp_path / "other.db", tmp_path / "notes.txt"
    sqlite3.connect(other).execute("CREATE TABLE theirs (x)").connection.close()
    text.write_text("Not a database, and not to be lost.\n" * 10)
    for path, cause in ((bench.path, "version 2"), (other, "left alone"), (text, "not a database")):
        before = path.read_bytes()
        with pytest.raises(SepsiscastError, match=cause), database.served(path):
            pass
        assert cause in cli("purge", "--db", path, "--older-than", 1).err
        assert path.read_bytes() == before
    assert "no database" in cli("backup", "--db", tmp_path / "absent.db", tmp_path / "copy.db").err


def test_purging_spares_a_persons_treatment_that_reaches_into_a_stay_that_is_kept(bench, cli):
    bench.ward.put_stay("old", {"admitted": at(-1500), "discharged": at(-1400), "subject": "p"})
    spans = {"gone": (-300, -193), "running": (-216, -1), "just in reach": (-192, -192)}
    doses = [
        event(name, start, "Antibiotic", 1, None, subject="p", end=at(end)) for name, (start, end) in spans.items()
    ]
    bench.ward.add_events(doses)
    assert cli("purge", "--db", bench.path, "--older-than", 30).out == "Erased 1 stay.\n"
    assert set(bench.ward.store.events_with(spans)) == {"running", "just in reach"}


def test_purging_erases_events_that_a_corrected_subject_left_behind(bench, cli):
    bench.move_to(1)
    bench.ward.add_events([event("secret-event", 1, stay=None, subject="p")])
    bench.ward.put_stay("a", {"subject": "q", "discharged": at(1)})
    assert cli("purge", "--db", bench.path, "--older-than", 30).out == "Erased 1 stay.\n"
    assert not any(b"secret" in file.read_bytes() for file in bench.path.parent.iterdir())
