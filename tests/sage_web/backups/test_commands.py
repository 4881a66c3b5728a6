"""`sage backup` and `sage restore`, on whichever database the tests run on."""

import sqlite3
import threading
from contextlib import closing
from zipfile import ZipFile

import psycopg
import pytest
from django.core.management import CommandError, call_command
from django.db import connection, transaction
from filelock import FileLock

from counseling.models import Session, Turn
from counseling.search import has_phrase
from sage_web.site.backups import archive, copying, snapshots
from tests.sage_web.backups.tables import contents

postgresql = pytest.mark.skipif(connection.vendor != "postgresql", reason="needs PostgreSQL")


@pytest.fixture
def altered(stored, tmp_path):
    """The stored backup, after these statements."""

    def make(script):
        key = archive.unpack(stored, tmp_path / "altered")
        with closing(sqlite3.connect(tmp_path / "altered")) as database:
            database.executescript(script)
        with archive.packing(tmp_path / "altered.zip", tmp_path / "altered", key):
            return tmp_path / "altered.zip"

    return make


def test_every_value_survives_a_round_trip_and_uploads_stay_out(
    sage, altered, make_session, counselor, home, tmp_path, settings
):
    make_session(counselor)
    sage("restore", altered("DELETE FROM review_upload WHERE step <> 'done'"), "--replace")
    turn = Turn.objects.current().first()
    assert Session.objects.filter(has_phrase(turn.text[:20])).contains(turn.session)
    (home / "uploads").mkdir()
    (home / "uploads" / "0").write_text("Not yet de-identified")
    backup = tmp_path / "backup.zip"
    sage("backup", backup)

    assert archive.unpack(backup, tmp_path / "after") == settings.SECRET_KEY
    snapshots.upgrade(tmp_path / "altered")
    assert contents(tmp_path / "after") == contents(tmp_path / "altered")
    with ZipFile(backup) as packed:
        assert packed.namelist() == ["format", "secret-key", "sage.sqlite3"]
    assert backup.stat().st_mode & 0o077 == 0
    with pytest.raises(CommandError, match="exists already"):
        sage("backup", backup)


def test_a_backup_holds_whole_transactions_while_someone_writes(
    sage, make_session, counselor, tmp_path
):
    begun, done = threading.Event(), threading.Event()

    def write():
        with closing(connection):
            while not done.wait(0.005):
                with transaction.atomic():
                    make_session(counselor)
                begun.set()

    writer = threading.Thread(target=write)
    writer.start()
    try:
        assert begun.wait(60)
        sage("backup", tmp_path / "backup.zip")
    finally:
        done.set()
        writer.join()
    archive.unpack(tmp_path / "backup.zip", tmp_path / "copy")
    tables = contents(tmp_path / "copy")
    assert 0 < len(tables["counseling_session"]) < Session.objects.count()
    assert len(tables["counseling_turn"]) == 2 * len(tables["counseling_session"])


def test_a_backup_can_be_made_before_an_upgrades_migrations(sage, counselor, tmp_path):
    call_command("migrate", "jobs", "0001", verbosity=0)
    try:
        sage("backup", tmp_path / "backup.zip")
    finally:
        call_command("migrate", verbosity=0)
    archive.unpack(tmp_path / "backup.zip", tmp_path / "copy")
    with snapshots.opened(tmp_path / "copy"):
        assert ("jobs", "0002_stalled_at") not in copying.applied_migrations("default")
    assert len(contents(tmp_path / "copy")["accounts_membership"]) == 1


def test_it_overwrites_nothing_unasked_or_in_use(refused, stored, home):
    refused("pass --replace", stored)
    with FileLock(home / "up.lock"):
        refused("already running", stored, "--replace")


def test_a_damaged_or_newer_backup_is_refused(refused, stored, altered, tmp_path, monkeypatch):
    data, broken = stored.read_bytes(), tmp_path / "broken.zip"
    middle = len(data) // 2
    for damaged in (b"", data[:middle], data[:middle] + bytes(8) + data[middle + 8 :]):
        broken.write_bytes(damaged)
        refused("is damaged", broken, "--replace")
    refused("No such file", tmp_path / "missing.zip", "--replace")
    later = "INSERT INTO django_migrations VALUES (999, 'review', '0999_later', '2099-01-01')"
    refused("newer release", altered(later), "--replace")
    monkeypatch.setattr(archive, "FORMAT", b"Sage backup, format 0\n")
    refused("newer release", stored, "--replace")


@pytest.mark.skipif(connection.vendor != "sqlite", reason="needs SQLite")
def test_a_ruined_database_file_can_be_replaced(sage, stored):
    connection.close()
    with open(connection.settings_dict["NAME"], "r+b") as file:  # noqa: PTH123
        file.write(b"Not a database any more")
    with pytest.raises(CommandError, match="pass --replace"):
        sage("restore", stored)
    sage("restore", stored, "--replace")
    assert Session.objects.filter(title="The greenhouse").exists()


@postgresql
def test_postgresql_is_left_as_it_was_if_in_use_or_if_a_row_does_not_fit(refused, stored, altered):
    with psycopg.connect(**connection.get_connection_params() | {"application_name": "sage-web"}):
        refused("Stop its processes", stored, "--replace")
    too_long = altered("UPDATE counseling_session SET model = hex(zeroblob(101))")
    refused("at most 200 characters in model of counseling_session", too_long, "--replace")


@postgresql
def test_a_nul_that_sqlite_held_keeps_its_place_on_postgresql(sage, altered):
    sage("restore", altered("UPDATE counseling_turn SET text = 'a' || char(0) || 'b'"))
    assert set(Turn.objects.values_list("text", flat=True)) == {"a\ufeffb"}
