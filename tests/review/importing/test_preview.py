"""From an upload, through the preview, to stored sessions."""

import datetime
import json
import os

import pytest
from django.core.exceptions import PermissionDenied
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse
from django.utils import timezone

from counseling.models import Session, Turn
from review import tasks
from review.importing import actions, drafts
from review.models.annotations import Annotation
from review.models.imports import LIFETIME, Upload, uploads_folder
from review.transcripts import limits
from sage_web.accounts.models import AuditEvent
from sage_web.jobs.kinds import CHORES
from sage_web.jobs.models import Job
from tests.changes import changed

TYPED = "Therapist: What brings you in?\nClient: <b>Sleep</b>, mostly."
NAMED = "Ana Ruiz  0:04\nWhat brings you in?\n\n{}  0:09\n{}\n"
CODED = "rater,speaker,text,code\n" + "".join(
    f'{rater},therapist,What brings you in?,question\n{rater},client,"<b>Sleep</b>, mostly.",\n'
    for rater in "AB"
)
WHISPER = json.dumps(
    {"segments": [{"start": n, "end": n + 1, "text": text} for n, text in enumerate("ABCD")]}
)


def turns(**where):
    return list(Turn.objects.filter(**where).order_by("pk").values_list("role", "text"))


def test_nothing_is_stored_until_it_is_confirmed(counselor, upload, confirm):
    client, sent = upload(counselor, {"week 1.txt": TYPED})
    assert "&lt;b&gt;Sleep" in client.get(sent.get_absolute_url()).text
    assert not Session.objects.exists()

    confirm(client, sent, {"date": "2026-03-04", "case_label": "Case B"})

    session = Session.objects.get()
    assert (session.title, session.owner, session.therapist) == ("week 1", counselor, counselor)
    assert (session.date, session.case_label) == (datetime.date(2026, 3, 4), "Case B")
    assert turns() == [("counselor", "What brings you in?"), ("client", "<b>Sleep</b>, mostly.")]
    assert Job.objects.get(kind="screen").params == {"sessions": [str(session.pk)]}
    assert AuditEvent.objects.get(action="session.import").target_id == str(session.pk)
    assert not sent.folder.exists()
    assert "Imported 1 session" in client.get(sent.get_absolute_url(), follow=True).text


def test_a_bad_file_names_its_line_and_keeps_nothing(counselor, client_for):
    bad = SimpleUploadedFile("bad.csv", b"speaker,text\nclient,Well, no\n")
    response = client_for(counselor).post(reverse("review:import"), {"chosen": [bad]})
    assert "bad.csv: line 2: This row has 3 cells" in response.text
    assert not Upload.objects.exists()
    assert not uploads_folder().exists()


def test_one_bad_file_among_many_is_left_out(counselor, upload):
    client, sent = upload(counselor, {"good.txt": TYPED, "empty.txt": ""})
    response = client.get(sent.get_absolute_url())
    assert "Left out: empty.txt: The file is empty." in response.text
    assert len(response.context["plan"].included) == 1


def test_too_many_files_or_too_long_a_paste_is_refused_and_the_paste_stays(counselor, client_for):
    client, url = client_for(counselor), reverse("review:import")
    files = [SimpleUploadedFile(f"{n}.txt", TYPED.encode()) for n in range(101)]
    page = client.post(url, {"chosen": files, "pasted": "T: Still here"})
    assert page.context["form"].errors["chosen"][0].startswith("An upload can hold 100 files")
    assert "T: Still here" in page.text
    page = client.post(url, {"pasted": "T: On and on.\n" * 220_000})
    assert "Save this one as a text file" in page.context["form"].errors["pasted"][0]
    assert page.text.count("T: On and on.") == 220_000


def test_the_preview_lists_what_is_left_out(counselor, upload):
    client, sent = upload(counselor, {"a.txt": f"Week 3\n{TYPED}\nTranscribed by https://otter.ai"})
    for url in (sent.get_absolute_url(), reverse("review:import_session", args=[sent.pk, 0, 0])):
        listed = client.get(url).text.partition("Left out of the turns: 2 passages")[2]
        assert "Week 3" in listed
        assert "Transcribed by https://otter.ai" in listed


def test_turns_without_a_speaker_are_stored_as_unknown_to_be_screened(
    counselor, upload, submit, confirm
):
    client, sent = upload(counselor, {"a.json": WHISPER})
    url = reverse("review:import_session", args=[sent.pk, 0, 0])
    submit(client, url, {"turn-0": "counselor", "turn-2": "unknown"})
    confirm(client, sent)
    assert turns() == [("counselor", "A B"), ("unknown", "C"), ("unknown", "D")]
    assert [turn.text for turn in Turn.objects.screenable()] == ["C", "D"]


def test_a_label_that_is_no_speaker_goes_back_into_its_turn(counselor, upload, confirm):
    client, sent = upload(counselor, {"a.txt": f"{TYPED}\nDear Mum: I am tired.\nT: Go on."})
    assert "“Dear Mum” is read as a speaker" in confirm(client, sent).text
    confirm(client, sent, {"role-0-2": "words"})
    assert turns()[1] == ("client", "<b>Sleep</b>, mostly. Dear Mum: I am tired.")


def test_a_mistyped_year_is_in_the_way(counselor, upload, confirm):
    page = confirm(*upload(counselor, {"a.txt": TYPED}), {"date": "0026-03-04"})
    assert "Check the year" in page.text
    assert not Session.objects.exists()


def test_the_result_leads_to_sharing_and_to_these_sessions_agreement(researcher, upload, confirm):
    client, sent = upload(researcher, {"a.csv": CODED.replace('",\n', '",sleep\n')})
    confirm(client, sent)
    page = client.get(sent.get_absolute_url(), follow=True).text
    for route in ("review:share_sessions", "review:coder_agreement"):
        assert (url := f"{reverse(route)}?upload={sent.pk}") in page
        assert client.get(url).status_code == 200


def test_an_empty_or_oversized_upload_is_refused(counselor, client_for, monkeypatch):
    monkeypatch.setattr(limits, "FILE_BYTES", len(TYPED))
    client, url = client_for(counselor), reverse("review:import")
    files = [SimpleUploadedFile(name, TYPED.encode()) for name in ("a.txt", "b.txt")]
    assert "chosen" in client.post(url, {"chosen": files}).context["form"].errors
    assert "Choose a file" in client.post(url, {"pasted": ""}).text


def test_naming_the_counselor_once_settles_every_file(supervisor, upload, confirm):
    contents = {"a.txt": NAMED.format("Ben", "Work."), "b.txt": NAMED.format("Cy", "Sleep.")}
    client, sent = upload(supervisor, contents)
    assert "Say who is speaking in “a”" in confirm(client, sent).text
    assert not Session.objects.exists()

    confirm(client, sent, {"role-0-0": "counselor"})

    stored = Turn.objects.filter(session__title="b").values_list("role", "speaker", "start")
    assert list(stored) == [("counselor", "Ana Ruiz", 4), ("client", "Cy", 9)]


def test_speakers_are_set_where_the_file_has_none(counselor, upload, submit, confirm):
    client, sent = upload(counselor, {"a.json": WHISPER})
    url = reverse("review:import_session", args=[sent.pk, 0, 0])
    submit(client, url, {"turn-0": "counselor", "turn-1": "client", "title": "Intake"})
    submit(client, url, {"turn-1": "", "turn-2": "client"})

    confirm(client, sent)

    assert Session.objects.get().title == "Intake"
    stored = Turn.objects.values_list("role", "text", "start", "end")
    assert list(stored) == [("counselor", "A B", 0, 2), ("client", "C D", 2, 4)]


def test_columns_are_mapped_and_a_file_can_be_removed(counselor, upload, confirm):
    table = "wer,was,urteil\ntherapist,Guten Tag,offen\nclient,Hallo,\n"
    client, sent = upload(counselor, {"a.csv": table, "b.csv": "x,y\n1,2\n"})
    assert "Choose the columns of a.csv" in confirm(client, sent).text

    chosen = {"text": 1, "speaker": 0, "codes": [2]}
    client.post(reverse("review:import_columns", args=[sent.pk, 0]), chosen)
    client.post(reverse("review:import_remove_file", args=[sent.pk, 1]))
    confirm(client, sent)

    assert turns() == [("counselor", "Guten Tag"), ("client", "Hallo")]
    assert list(Annotation.objects.values_list("code_set", "code")) == [("urteil", "offen")]


@pytest.mark.parametrize(("codes", "coders"), [(True, ["A", "B"]), (False, [])])
def test_codes_can_come_in_as_annotations(researcher, upload, confirm, codes, coders):
    confirm(*upload(researcher, {"a.csv": CODED}), {"codes": codes})
    assert Turn.objects.count() == 2
    assert sorted(Annotation.objects.values_list("coder", flat=True)) == coders


def test_a_second_import_is_noticed_and_can_be_forced(counselor, upload, confirm):
    confirm(*upload(counselor, {"a.txt": TYPED, "copy.txt": TYPED}))
    client, again = upload(counselor, {"renamed.txt": TYPED.replace(" in?", "\nin?")})
    assert "Already imported as" in confirm(client, again).text
    assert Session.objects.count() == 1

    confirm(client, again, {"duplicates": True})

    assert Session.objects.count() == 2


def test_the_same_words_with_new_codes_are_noticed_but_imported(researcher, upload, confirm):
    confirm(*upload(researcher, {"a.txt": TYPED}))
    client, coded = upload(researcher, {"a.csv": CODED})
    assert "Other codes than the earlier" in client.get(coded.get_absolute_url()).text
    confirm(client, coded)
    assert Annotation.objects.count() == 2


def test_a_duplicate_that_one_may_not_read_is_not_revealed(make_member, upload, confirm):
    confirm(*upload(make_member("counselor"), {"private.txt": TYPED}))
    client, sent = upload(make_member("counselor"), {"a.txt": TYPED})
    assert "private" not in client.get(sent.get_absolute_url()).text


def test_a_supervisor_names_a_trainee_as_therapist_and_nobody_else(
    supervisor, counselor, make_member, upload, confirm
):
    supervisor.trainees.add(counselor)
    client, sent = upload(supervisor, {"a.txt": TYPED})
    confirm(client, sent, {"therapist": make_member("counselor").pk})
    assert not Session.objects.exists()
    confirm(client, sent, {"therapist": counselor.pk})
    assert Session.objects.get().therapist == counselor


def test_storing_resumes_without_doubling(researcher, upload, submit, run_jobs, monkeypatch):
    monkeypatch.setattr(tasks, "STORE_BATCH", 2)
    rows = "".join(f"{n},client,The same words\n" for n in range(5))
    client, sent = upload(researcher, {"a.csv": "session,speaker,text\n" + rows})
    submit(client, reverse("review:import_session", args=[sent.pk, 0, 1]), {"skip": True})
    url = reverse("review:import_save_preview", args=[sent.pk])
    first, second = (client.post(url, {"action": "submit"}).json() for _ in range(2))
    assert first["url"] == second["url"]
    interrupted = tasks.store_upload.work(Job.objects.get())
    next(interrupted), next(interrupted)
    assert Session.objects.count() == 2

    run_jobs("import")

    assert sorted(Session.objects.values_list("title", flat=True)) == ["a 0", "a 2", "a 3", "a 4"]


def test_discarded_and_abandoned_uploads_are_erased(make_member, upload):
    (client, discarded), (_, abandoned), (_, fresh) = (
        upload(make_member("counselor"), {"a.txt": TYPED}) for _ in range(3)
    )
    long_ago = timezone.now() - LIFETIME - datetime.timedelta(minutes=1)
    Upload.objects.filter(pk=abandoned.pk).update(changed_at=long_ago)
    os.utime(abandoned.folder, (long_ago.timestamp(),) * 2)

    client.post(reverse("review:import_discard", args=[discarded.pk]))
    assert drafts.expire in CHORES
    drafts.expire()

    assert list(Upload.objects.all()) == [fresh]
    assert list(uploads_folder().iterdir()) == [fresh.folder]


@pytest.mark.parametrize(
    ("page", "args"),
    [
        ("save_preview", []),
        ("columns", [0]),
        ("remove_file", [0]),
        ("save_session", [0, 0]),
        ("identifiers", []),
        ("discard", []),
        ("result", []),
    ],
)
def test_an_upload_is_its_owners_alone(
    counselor, researcher, stranger, upload, client_for, page, args
):
    client, sent = upload(counselor, {"a.csv": CODED})
    url = reverse(f"review:import_{page}", args=[sent.pk, *args])
    assert {client_for(other).post(url).status_code for other in (researcher, stranger)} == {404}
    with pytest.raises(PermissionDenied):
        actions.confirm_upload(actor=researcher, upload=sent)
    assert client.post(url, follow=True).status_code == 200


def test_an_expert_cannot_import(expert, client_for):
    assert client_for(expert).get(reverse("review:import")).status_code == 403


@pytest.mark.parametrize("kept", [True, False])
def test_a_files_other_fields_can_be_left_out(counselor, upload, confirm, kept):
    line = {"nhs": "943 476 5919", "turns": [{"speaker": "client", "text": "Hi", "ward": "B"}]}
    client, sent = upload(counselor, {"a.jsonl": json.dumps(line)})
    confirm(client, sent, {"other_fields": kept})
    stored = Session.objects.get().fields | Turn.objects.get().fields
    assert stored == ({"nhs": "943 476 5919", "ward": "B"} if kept else {})


def test_a_save_that_arrives_after_the_import_is_refused_aloud(counselor, upload, confirm):
    client, sent = upload(counselor, {"a.txt": TYPED})
    confirm(client, sent)
    late = client.post(f"{sent.get_absolute_url()}draft/", changed({"case_label": "Late"}))
    assert (late.status_code, "have been imported" in late.text) == (400, True)


def test_a_folder_that_a_crash_left_without_its_row_goes_after_a_day(counselor, upload):
    old, new = (upload(counselor, {"a.txt": TYPED})[1].folder for _ in range(2))
    Upload.objects.all().delete()
    os.utime(old, (0, (timezone.now() - LIFETIME).timestamp() - 60))
    drafts.expire()
    assert list(uploads_folder().iterdir()) == [new]
