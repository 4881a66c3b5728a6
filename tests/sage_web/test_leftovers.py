"""Deleted text leaves the journal and any snapshot, and delivered messages leave the broker."""

import os
import signal
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

import pytest
from django.core.management import call_command
from django.db import connection
from django.urls import reverse
from kombu import Connection

from sage_web.jobs.kinds import CHORES
from sage_web.jobs.runner import forget_delivered
from sage_web.leftovers import erase_leftovers, scratch_snapshot
from sage_web.site.backups import archive


@pytest.fixture
def home(settings, tmp_path, transactional_db):
    settings.SAGE_HOME = tmp_path / "home"
    settings.SAGE_HOME.mkdir()
    return settings.SAGE_HOME


@pytest.fixture
def delete(home, counselor, make_session, client_for):
    address = reverse("counseling:delete", args=[make_session(counselor, ["zqgoneqz"]).pk])
    return lambda: client_for(counselor).post(address, follow=True).text


def files_with_the_words(folder):
    return [f.name for f in folder.rglob("*") if f.is_file() and b"zqgoneqz" in f.read_bytes()]


@pytest.mark.skipif(connection.vendor != "sqlite", reason="The journal is SQLite's.")
def test_text_that_a_reader_held_is_erased_when_it_ends(delete):
    database = Path(connection.settings_dict["NAME"])
    with closing(sqlite3.connect(database, isolation_level=None)) as reader:
        reader.execute("BEGIN").execute("SELECT * FROM counseling_turn").fetchall()
        assert "another program is reading the database" in delete()
        assert files_with_the_words(database.parent)
        reader.execute("COMMIT")
        assert erase_leftovers in CHORES
        assert erase_leftovers()
        assert files_with_the_words(database.parent) == []


def test_a_backup_that_is_told_to_stop_leaves_nothing(delete, home, tmp_path, monkeypatch):
    def stop(*arguments):
        assert files_with_the_words(home) == ["sage.sqlite3"]
        os.kill(os.getpid(), signal.SIGTERM)

    monkeypatch.setattr(archive.ZipFile, "write", stop)
    with pytest.raises(SystemExit, match="143"):
        call_command("backup", tmp_path / "backup.zip")
    assert [file.name for file in tmp_path.rglob("*") if file.name != "snapshot.lock"] == ["home"]


def test_a_deletion_erases_the_snapshot_of_a_backup_that_was_killed(delete, home):
    by_hand = home / "snapshot-20260301"
    by_hand.mkdir(mode=0o755)
    for folder in (Path(tempfile.mkdtemp(prefix="snapshot-", dir=home)), by_hand):
        (folder / "sage.sqlite3").write_text("zqgoneqz")
    assert "reading the database" not in delete()
    assert list(home.glob("snapshot-*")) == [by_hand]


def test_a_running_backup_keeps_its_snapshot(delete):
    with scratch_snapshot() as snapshot:
        snapshot.touch()
        assert "A backup or another program" in delete()
        assert snapshot.exists()


@pytest.mark.filterwarnings("ignore:The ``noload`` loader")  # in kombu's tables
def test_the_brokers_file_shrinks_and_keeps_what_is_undelivered(settings, tmp_path):
    file = tmp_path / "broker.sqlite3"
    settings.CELERY_BROKER_URL = f"sqla+sqlite:///{file}"
    with Connection(settings.CELERY_BROKER_URL) as broker, broker.SimpleQueue("jobs") as queue:
        for body in ("x" * 200_000, "waiting"):
            queue.put(body)
        queue.get_nowait().ack()
        assert file.stat().st_size > 200_000
        assert forget_delivered in CHORES
        forget_delivered()
        assert file.stat().st_size < 50_000
        assert queue.get_nowait().payload == "waiting"
