"""The page of agreement between coders."""

import csv
from collections import Counter, defaultdict
from io import StringIO

import numpy as np
import pytest
from django.core.management import call_command
from django.urls import reverse

from review.annotating.actions import import_annotations
from review.models.annotations import Annotation
from review.supervision.actions import release
from sage_web.accounts.models import AuditEvent

URL = reverse("review:coder_agreement")


@pytest.fixture
def report_of(make_session, client_for, researcher):
    """Each coder's string holds their code for each turn; a dot is a turn that they left alone."""

    def build(**coders):
        turns = make_session(researcher, ["Words"] * 6).turns.all()
        codes = [
            Annotation(turn=turn, kind="code", code_set="talk", code=code, coder=coder)
            for coder, given in coders.items()
            for turn, code in zip(turns, given, strict=True)
            if code != "."
        ]
        import_annotations(actor=researcher, annotations=codes)
        return client_for(researcher).get(URL).context["report"]

    return build


def test_alpha_matches_a_calculation_by_hand(report_of):
    report = report_of(x="aaabbb", y="aabbbb")
    # Twelve values, five a and seven b, with one disagreement: 1 - 11 * 1 / (5 * 7).
    assert report.overall.alpha.value == pytest.approx(24 / 35)
    assert [(code.code, code.uses) for code in report.codes] == [("b", 7), ("a", 5)]
    assert [dispute.turn.position for dispute in report.disputes] == [3]


def test_an_uncoded_turn_is_not_a_category(report_of):
    report = report_of(x="aabbab", y="aabb..")
    assert (report.overall.alpha.value, report.overall.shared_items) == (1, 4)


def test_coders_with_no_turn_in_common_have_no_agreement(report_of):
    alpha = report_of(x="aba...", y="...aba").overall.alpha
    assert (alpha.value, alpha.note) == (None, "not enough overlap")


def test_it_covers_only_what_the_viewer_may_read(report_of, client_for, counselor, stranger):
    report_of(x="aaabbb", y="aabbbb")
    for member in (counselor, stranger):
        assert "No turn of these sessions has a code" in client_for(member).get(URL).text


def test_the_turns_that_it_quotes_are_logged_as_read(report_of, researcher):
    report_of(x="aaabbb", y="aaabbb")
    [dispute] = report_of(x="aaabbb", y="aabbbb").disputes
    read = AuditEvent.objects.filter(actor=researcher, action="session.excerpt")
    assert [event.target_id for event in read] == [str(dispute.turn.session_id)]


def test_a_session_counts_whole_or_is_named_as_left_out(
    make_session, client_for, counselor, supervisor
):
    def coded(title, released, own, theirs):
        session = make_session(counselor, ["Words"] * 4, title=title, therapist=counselor)
        Annotation.objects.bulk_create(
            Annotation(turn=turn, kind="code", code_set="talk", code=code, author=author)
            for author, codes in ((counselor, own), (supervisor, theirs))
            for turn, code in zip(session.turns.all(), codes, strict=True)
        )
        if released:
            release(actor=supervisor, session=session)
        return session

    supervisor.trainees.add(counselor)
    shown, waiting = coded("Shown", True, "aabb", "abbb"), coded("Waiting", False, "aabb", "bbaa")
    page = client_for(counselor).get(URL)
    hers = page.context["report"]
    assert (list(hers.sessions), list(hers.withheld)) == ([shown], [waiting])
    assert "Left out, because some of its codes are hidden from you" in page.text
    same = client_for(supervisor).get(URL, {"q": "Shown"}).context["report"]
    assert same.overall.alpha.value == hers.overall.alpha.value == pytest.approx(8 / 15)

    release(actor=supervisor, session=waiting)
    reports = [client_for(member).get(URL).context["report"] for member in (counselor, supervisor)]
    assert reports[0].overall == reports[1].overall
    assert (reports[0].overall.items, list(reports[0].withheld)) == (8, [])


def test_it_can_keep_to_one_of_the_viewers_own_imports(
    report_of, client_for, researcher, supervisor
):
    report_of(x="aaabbb", y="bbbaaa")
    upload = researcher.uploads.create()
    upload.sessions.add(report_of(x="aaabbb", y="aaabbb").sessions.latest("created_at"))
    report = client_for(researcher).get(URL, {"upload": upload.pk}).context["report"]
    assert (report.overall.items, report.overall.alpha.value) == (6, 1)
    assert "only for a day" in client_for(supervisor).get(URL, {"upload": upload.pk}).text


@pytest.mark.realdata
def test_annomis_ten_raters_give_the_kappa_of_their_file(public_folder, client_for, researcher):
    path, column = public_folder / "annomi" / "ten-raters.csv", "main_therapist_behaviour"
    who = {"team": researcher.team.name, "user": researcher.user.username}
    call_command("import_transcripts", path, stdout=StringIO(), **who)
    overall = client_for(researcher).get(URL, {"code_set": column}).context["report"].overall

    votes = defaultdict(Counter)
    for row in csv.DictReader(StringIO(path.read_text(encoding="utf-8"))):
        if row[column] != "n/a":
            votes[row["transcript_id"], row["utterance_id"]][row[column]] += 1
    codes = set().union(*votes.values())
    table = np.array([[turn[code] for code in codes] for turn in votes.values()])
    observed = (table * (table - 1)).sum(axis=1).mean() / (10 * 9)
    chance = ((table.sum(axis=0) / table.sum()) ** 2).sum()
    kappa = (observed - chance) / (1 - chance)
    assert (overall.raters, overall.items) == (10, len(votes))
    assert overall.by_key()["fleiss_kappa"].value == pytest.approx(kappa)
