"""A backup with a passphrase shows nothing, and opens only whole and with that passphrase."""

import errno
import os
import random
import shutil
import signal
import subprocess
import sys
from unicodedata import normalize
from zipfile import ZipFile, _ZipWriteFile

import pyrage
import pytest
from django.core.management import CommandError

from counseling.models import Turn
from sage_web.site.backups import archive, encryption, passphrases
from tests.recordings import attach_recording, plain_bytes, tone

WORDS = "café lantern quietly seven"
CHUNK = 64 * 1024 + 16  # as age stores one


@pytest.fixture
def secret(tmp_path):
    (tmp_path / "secret").write_text(f"{WORDS}\n")
    return f"--passphrase-file={tmp_path / 'secret'}"


@pytest.fixture
def keyboard(monkeypatch):
    def type_in(*lines):
        typed = iter(lines)
        monkeypatch.setattr(sys.stdin, "isatty", lambda: True)
        monkeypatch.setattr(passphrases, "getpass", lambda prompt: next(typed))

    return type_in


@pytest.fixture
def encrypted(stored, tmp_path):
    """The backup of release 0.1, and enough after it to fill several of age's chunks."""
    path = tmp_path / "encrypted.zip"
    key = archive.unpack(stored, tmp_path / "database")
    with archive.packing(path, tmp_path / "database", key, WORDS) as packed:
        packed.writestr("filling", random.Random(0).randbytes(3 * CHUNK))
    return path


def members(path):
    with ZipFile(path) as packed:
        return {name: packed.read(name) for name in packed.namelist()}


def test_what_was_typed_twice_restores_from_a_file_on_another_machine(
    sage, counselor, make_session, keyboard, secret, settings, tmp_path
):
    recording = attach_recording(make_session(counselor, ["zqsaidqz"]), tone(5))
    (folder := tmp_path / "backups").mkdir()
    keyboard(normalize("NFD", WORDS), f" {WORDS} ")
    said = sage("backup", folder / "b.zip", "--encrypt")
    assert "encrypted. Without" in said
    assert WORDS not in said
    assert list(folder.iterdir()) == [folder / "b.zip"]
    format_, key, backup = members(folder / "b.zip").values()
    assert format_ == encryption.FORMAT
    assert key.startswith(b"age-encryption.org/v1\n-> scrypt ")
    assert backup.startswith(b"age-encryption.org/v1\n-> X25519 ")
    assert b"sage.sqlite3" not in backup

    Turn.objects.update(text="changed")
    settings.SAGE_HOME = tmp_path / "new"
    settings.SAGE_HOME.mkdir()
    sage("restore", folder / "b.zip", "--replace", secret)

    assert Turn.objects.get().text == "zqsaidqz"
    assert plain_bytes(recording) == tone(5)
    assert not list(settings.SAGE_HOME.glob("snapshot-*"))


def test_it_is_refused_without_its_passphrase(refused, encrypted, stored, keyboard, secret):
    refused("Use a terminal, or pass --passphrase-file", encrypted, "--replace")
    refused("is not encrypted", stored, "--replace", secret)
    keyboard(WORDS.upper())
    refused("not this backup’s passphrase", encrypted, "--replace")


def test_a_cut_or_altered_one_is_refused(refused, encrypted, secret, tmp_path, monkeypatch):
    broken, parts = tmp_path / "broken.zip", members(encrypted)
    key = pyrage.passphrase.decrypt(parts["key.age"], WORDS)
    monkeypatch.setattr(pyrage.passphrase, "decrypt", lambda *_: key)  # each takes a second
    whole, data = encrypted.read_bytes(), parts["backup.zip.age"]
    for damaged in (whole[:-100], whole[:CHUNK] + whole[CHUNK + 1 :], _flip(whole, CHUNK)):
        broken.write_bytes(damaged)
        refused("broken.zip is damaged", broken, "--replace", secret)
    first = data.index(b"\n", data.index(b"\n--- ") + 1) + 17  # past the header and its nonce
    cuts = [data[:end] for end in (0, first, first + CHUNK, -1)]
    for altered in (*cuts, data + b"\0", _flip(data, 40), _flip(data, len(data) - 1)):
        with ZipFile(broken, "w") as repacked:  # so that the zip's own checksums hold
            for name, content in (parts | {"backup.zip.age": altered}).items():
                repacked.writestr(name, content)
        refused("broken.zip is damaged", broken, "--replace", secret)


def _flip(data, place):
    return data[:place] + bytes([data[place] ^ 1]) + data[place + 1 :]


@pytest.mark.skipif(not shutil.which("age"), reason="needs the age program")
def test_the_age_program_opens_it(encrypted, tmp_path):
    parts = members(encrypted)
    (tmp_path / "key").write_bytes(pyrage.passphrase.decrypt(parts["key.age"], WORDS))
    command = ["age", "--decrypt", "--identity=key", "--output=plain.zip"]
    subprocess.run(command, input=parts["backup.zip.age"], cwd=tmp_path, check=True)
    assert members(tmp_path / "plain.zip")["sage.sqlite3"] == (tmp_path / "database").read_bytes()


@pytest.mark.parametrize("mishap", ["full disk", "told to stop"])
def test_a_backup_that_fails_midway_leaves_nothing(
    sage, counselor, secret, tmp_path, monkeypatch, mishap
):
    def write(member, data, usual=_ZipWriteFile.write):
        if member._zinfo.filename == "backup.zip.age" and mishap == "full disk":
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        if member._zinfo.filename == "sage.sqlite3" and mishap == "told to stop":
            signal.raise_signal(signal.SIGTERM)
        return usual(member, data)

    monkeypatch.setattr(_ZipWriteFile, "write", write)
    with pytest.raises((CommandError, SystemExit), match=r"No space left|143"):
        sage("backup", tmp_path / "b.zip", secret)
    assert {file.name for file in tmp_path.rglob("*")} == {"home", "snapshot.lock", "secret"}


@pytest.mark.parametrize(
    ("encoding", "ending"), [("utf-8", ""), ("utf-8-sig", "\r\n"), ("utf-16", " \r\n\r\n")]
)
def test_any_editors_file_gives_the_same_passphrase(tmp_path, encoding, ending):
    (tmp_path / "secret").write_bytes((WORDS + ending).encode(encoding))
    assert passphrases.new_passphrase(tmp_path / "secret") == WORDS


def test_a_doubtful_passphrase_makes_no_backup_and_is_not_repeated(sage, keyboard, tmp_path):
    def refusal(*options):
        with pytest.raises(CommandError) as raised:
            sage("backup", tmp_path / "b.zip", *options)
        assert not (tmp_path / "b.zip").exists()
        return str(raised.value)

    for content, words in [
        (b"", "one line"),
        (b"too short", "needs 12"),
        (b"a first long line\nand a second", "one line"),
        (b"x" * 100_000, "at most 1,000"),
        (WORDS.encode("cp1252"), "UTF-8"),
    ]:
        (tmp_path / "secret").write_bytes(content)
        assert words in refusal("--passphrase-file", tmp_path / "secret")
    for option in ("--passphrase-file", "--passphrase"):
        assert refusal(option, WORDS) == "The passphrase file: No such file or directory."
    keyboard(WORDS, WORDS[:-1])
    assert "differ" in refusal("--encrypt")
