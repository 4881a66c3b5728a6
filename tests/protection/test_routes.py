"""Walks every route as every kind of visitor. A new route needs a rule here."""

import csv
import io
import json
import re
from copy import deepcopy
from datetime import timedelta

from django.db import transaction
from django.db.models import F, TextField, Value
from django.db.models.functions import Concat, Replace
from django.test import Client
from django.urls import URLResolver, get_resolver, reverse
from django.utils import timezone
from websockets.sync.client import connect

from counseling.models import Calibration, Chat, NoteLine, Session, Turn
from counseling.urls import socket_patterns
from review.coders.skills import SKILLS
from review.importing import corrections
from review.instruments.drafts import open_draft
from review.models.imports import uploads_folder
from review.studies.exports import FORMATS
from review.studies.sound import Clip
from review.terms.spreadsheets import TABLES
from sage_web.accounts.deeds import deeds
from sage_web.accounts.models import AuditEvent, Team
from sage_web.api.actions import create_token
from sage_web.notifications.kinds import KINDS
from sage_web.notifications.models import Delivery
from simulation.experiments import admin as experiments
from simulation.policies.storing import add_policy
from tests.protection.texts import EVALUATED, TAG, secret
from tests.scripted import policy_that_favours

OWNER, EXPERT, SUPERVISOR, RESEARCHER = {"owner"}, {"expert"}, {"supervisor"}, {"researcher"}
LEADS = SUPERVISOR | RESEARCHER
READERS = OWNER | LEADS
PEER = {"peer"}  # a counselor with whom one upload is shared
COUNSELORS = OWNER | PEER
STRANGER = {"stranger"}  # holds every role, in a team of their own
DIRECTOR = {"director"}
DIRECTED = READERS | DIRECTOR  # who reads the upload that the trainee conducted
FOLLOWERS = OWNER | SUPERVISOR | DIRECTOR  # of the trainee's term
CLINICIANS = COUNSELORS | LEADS | DIRECTOR | STRANGER
MEMBERS = CLINICIANS | EXPERT
SIGNED_IN = MEMBERS | {"removed"}
EVERYONE = SIGNED_IN | {"anonymous"}

# Who may ever be shown each kind of text.
SECRETS = {
    "said": DIRECTED,
    "title": DIRECTED,
    "generated": READERS,
    "rated": DIRECTED | EXPERT,
    "name": DIRECTED,
    "unreleased": LEADS,
    "uploaded": OWNER,
    "private": OWNER | SUPERVISOR,
    "shared": PEER | SUPERVISOR,
    "library": RESEARCHER,
    "study": RESEARCHER | EXPERT,
    "answer": RESEARCHER | EXPERT,
    "otheranswer": RESEARCHER,
    "invited": LEADS,
    "research": LEADS,
    "signed": FOLLOWERS,
    "unsigned": SUPERVISOR,
    "measure": DIRECTED,
}

# Pages that are known to show turns, which proves that the sweep would notice one.
QUOTING = set(
    """counseling:chat counseling:note review:transcript review:sessions review:coder_agreement
    review:marking_turn review:rate review:study_item review:study_preview review:study_export
    review:export_sessions review:correct review:correct_speakers
    review:skills review:uncertain""".split()
)

SETTING_UP = set(
    """mfa_index mfa_activate_totp mfa_add_webauthn account_reauthenticate sign_in_again
    openid_connect_login openid_connect_callback accounts:logout""".split()
)

SCORE = {"value": 0.8, "n": 20, "interval": [0.7, 0.9]}
FIT = {
    "compared_with": "",
    "fitted_sessions": [],
    "held_out_sessions": 3,
    "held_out": {"before": SCORE, "after": SCORE, "fixed": 1, "broken": 1},
    "stages": [],
}


def rules(world):
    """Who gets in, the routes' names, and their arguments."""
    team, owner, study = world.team, world.people.owner, world.study
    chat, imported, practice = [world.chat.pk], [world.imported.pk], [world.practice.pk]
    part, rater = study.parts.get(), study.raters.get(member=world.people.expert)
    draft, upload, client = world.draft, world.upload.pk, world.client.pk
    sound = world.with_sound
    term, signed, unsigned = [world.enrolment.term_id], [world.enrolment.pk], [world.with_draft.pk]
    experiment, scale = team.experiments.get().pk, world.assessment.instrument_id
    policy = add_policy(actor=world.people.researcher, weights=policy_that_favours(0))
    calibration = Calibration.objects.create(
        team=team,
        version="1",
        scorer="scripted",
        by_stage={},
        fitted_by=world.people.researcher,
        evidence=FIT,
    )
    editing = open_draft(
        actor=world.people.researcher, source=world.assessment.instrument, copy=False
    )
    unsent = team.invitations.get().deliveries.create(
        team=team,
        purpose=Delivery.Purpose.INVITATION,
        address=secret("invited"),
        state="failed",
        error="Refused.",
        expires_at=timezone.now(),
    )
    bot = team.bots.create(scheme=secret("research"), provider="other", url=world.endpoint.url)
    create_token(actor=owner, name=secret("name"), days=1, is_read_only=True)
    for turn in Turn.objects.filter(session__in=[world.imported, world.private]):
        turn.suggestions.create(code_set=SKILLS, code="Change talk", confidence=0.5)
    case = [world.imported.case_id]
    measure = team.measures.create(name=secret("measure"), lowest=0, highest=9)
    outcome = measure.outcomes.create(case=world.imported.case, date=timezone.localdate(), score=3)
    heard = world.imported.recording
    part.items.update(clips=[Clip(str(heard.pk), 0, 1)])
    lists = "client experiment interviewround training stresstest".split()
    lists = [f"simulation_{name}" for name in lists] + ["counseling_policy"]
    return [
        (EVERYONE, "accounts:login accounts:presence health", []),
        (SIGNED_IN, "accounts:logout accounts:password", []),
        (EVERYONE, "account_login mfa_authenticate cancel_sign_in", []),
        (SIGNED_IN, "account account_reauthenticate sign_in_again account_email mfa_index", []),
        (SIGNED_IN, "mfa_activate_totp mfa_add_webauthn mfa_generate_recovery_codes", []),
        (EVERYONE, "forgot_password", []),
        (EVERYONE, "new_password", ["MQ", "no-such-token"]),
        (set(), "confirm_address openid_connect_login openid_connect_callback", ["unknown"]),
        # Nobody here has a second factor. tests/sage_web/signin opens these as their owners.
        (set(), "mfa_deactivate_totp mfa_view_recovery_codes mfa_download_recovery_codes", []),
        (SIGNED_IN, "mfa_remove_webauthn disconnect", [1]),
        (RESEARCHER | STRANGER, "team_second_factor", []),
        (set(), "join", ["no-such-token"]),
        (MEMBERS, "home jobs:list counseling:alert_count", []),
        (MEMBERS - STRANGER, "accounts:switch_team", [team.pk]),
        (LEADS | STRANGER, "accounts:team counseling:crisis_resources", []),
        (LEADS, "accounts:withdraw", [team.invitations.get().pk]),
        (RESEARCHER, "accounts:member", [owner.pk]),
        (RESEARCHER | STRANGER, "counseling:audit_log models:overview models:add", []),
        (RESEARCHER | STRANGER, "models:consent models:test_role", []),
        (RESEARCHER, "models:edit models:test models:remove", [world.endpoint.pk]),
        (RESEARCHER, "jobs:progress jobs:cancel jobs:retry", [team.trainings.get().job_id]),
        (RESEARCHER | STRANGER, "bots:list bots:add review:report_card review:study_collect", []),
        (RESEARCHER, "bots:edit bots:test bots:remove", [bot.pk]),
        (MEMBERS, "tokens", []),
        (OWNER | RESEARCHER, "token_revoke", [owner.tokens.get().pk]),
        # The inbox and mail
        (MEMBERS, "notifications:preferences", []),
        *((MEMBERS, "notifications:kind", [name]) for name in KINDS),
        (MEMBERS - STRANGER, "notifications:open", [team.pk]),
        (LEADS | STRANGER, "notifications:invite", []),
        (RESEARCHER | STRANGER, "notifications:alerts", []),
        (LEADS, "notifications:resend notifications:dismiss", [unsent.pk]),
        # Chat
        (COUNSELORS | STRANGER, "counseling:chats", []),
        (OWNER | SUPERVISOR, "counseling:chat", chat),
        (OWNER, "counseling:retry counseling:steer counseling:dispute counseling:end", chat),
        (SUPERVISOR, "counseling:take-over counseling:hand-back counseling:close-alerts", chat),
        (SUPERVISOR, "counseling:leave", chat),
        (OWNER | SUPERVISOR, "counseling:message", chat),
        (SUPERVISOR | STRANGER, "counseling:alerts simulation:practice_assign", []),
        (READERS, "counseling:note", chat),
        (OWNER | SUPERVISOR, "counseling:note_line", [*chat, world.chat.note.lines.first().pk]),
        (RESEARCHER, "counseling:delete", chat),
        # Clients and practice
        (RESEARCHER | STRANGER, "simulation:client_import", []),
        (LEADS, "simulation:client simulation:client_export simulation:client_intake", [client]),
        (LEADS, "simulation:client_part", [client, "core-1"]),
        (LEADS, "simulation:recollections", practice),
        (CLINICIANS, "simulation:practice", []),
        (OWNER, "simulation:exercise_begin", [world.exercise.pk]),
        (SUPERVISOR, "simulation:exercise_withdraw", [world.exercise.pk]),
        (READERS, "simulation:debrief", practice),
        (OWNER, "simulation:formulation_draft simulation:practice_send", practice),
        # Sessions
        (CLINICIANS, "review:sessions review:coder_agreement review:import", []),
        (CLINICIANS, "review:marking_queue review:supervision review:record", []),
        *(
            (READERS, "review:transcript review:overview review:feedback", s)
            for s in (chat, practice)
        ),
        (DIRECTED, "review:transcript review:overview review:feedback", imported),
        (LEADS, "review:transcript", [world.simulated.pk]),
        (OWNER | SUPERVISOR, "review:transcript review:overview review:share", [world.private.pk]),
        (OWNER | RESEARCHER, "counseling:delete", [world.private.pk]),
        (PEER | SUPERVISOR, "review:transcript", [world.shared.pk]),
        (SUPERVISOR, "review:share", [world.shared.pk]),
        (RESEARCHER, "review:transcript review:share", [world.library.pk]),
        (CLINICIANS, "review:share_sessions", []),
        (READERS, "review:note review:code review:mark review:marking_turn", [*chat, 2]),
        (DIRECTED, "review:recording review:recording_details", imported),
        (READERS, "review:recording_erase", [world.imported.recording.pk]),
        (CLINICIANS, "review:recording_begin", []),
        (OWNER, "review:recording_piece review:recording_finish", [sound.recordings.get().pk]),
        (OWNER, "review:import_preview review:import_recording review:import_voices", [sound.pk]),
        (RESEARCHER | STRANGER, "review:retention", []),
        (READERS, "review:correct review:correct_turns review:correct_speakers", imported),
        (READERS, "review:correct_turn", [*imported, world.imported.turns.first().pk]),
        (DIRECTED, "review:corrections", imported),
        (READERS, "review:put_back", [*imported, world.imported.corrections.first().pk]),
        (LEADS, "review:redact", imported),
        (OWNER | SUPERVISOR, "review:correct review:redact", [world.private.pk]),
        (SUPERVISOR, "review:correct review:correct_speakers review:redact", [world.shared.pk]),
        (PEER | SUPERVISOR, "review:corrections", [world.shared.pk]),
        (set(), "review:correct review:redact", chat),
        (OWNER | SUPERVISOR, "review:session_details", imported),
        (OWNER | SUPERVISOR, "review:trainee", [owner.pk]),
        (OWNER | SUPERVISOR, "review:assess review:assess_draft", imported),
        (OWNER, "review:ask", imported),
        (OWNER, "review:ask_draft", [*imported, 1]),
        (OWNER, "review:ask_withdraw", [world.imported.review_requests.get().pk]),
        (SUPERVISOR, "review:ask_answer", [world.imported.review_requests.get().pk]),
        (OWNER | SUPERVISOR, "review:risks", [world.private.pk]),
        (SUPERVISOR, "review:risk_draft", [world.private.pk, 1]),
        (
            SUPERVISOR,
            "review:risk_reopen",
            [world.private.pk, world.private.risk_decisions.get().pk],
        ),
        (LEADS | DIRECTOR, "review:release", imported),
        (SUPERVISOR, "review:reopen_assessment", [world.assessment.pk]),
        (LEADS | STRANGER, "review:export_sessions", []),
        *((LEADS | STRANGER, "review:export_corrections", [f]) for f in corrections.FORMATS),
        (OWNER, "review:import_preview review:import_identifiers", [upload]),
        (OWNER, "review:import_save_preview review:import_save_proposals", [upload]),
        (OWNER, "review:import_discard review:import_result", [upload]),
        (OWNER, "review:import_columns review:import_remove_file", [upload, 0]),
        (OWNER, "review:import_session review:import_save_session", [upload, 0, 0]),
        # Suggested codes
        (CLINICIANS, "review:coders", []),
        (CLINICIANS, "review:uncertain", [SKILLS]),
        (LEADS | STRANGER, "review:coder_teach", []),
        (LEADS, "review:coder_remove", [team.coders.create(code_set="none").pk]),
        (DIRECTED, "review:skills", imported),
        (OWNER | SUPERVISOR, "review:skills", [world.private.pk]),
        # Cases
        (CLINICIANS, "review:cases review:case_new review:outcomes_download", []),
        (FOLLOWERS, "review:case", case),
        (OWNER | SUPERVISOR, "review:case_details review:case_delete", case),
        (OWNER | SUPERVISOR, "review:outcome_remove", [outcome.pk]),
        (LEADS | DIRECTOR | STRANGER, "review:measures", []),
        (LEADS | DIRECTOR, "review:measure", [outcome.measure_id]),
        # Terms
        (CLINICIANS, "review:terms review:hours", []),
        (DIRECTOR | STRANGER, "review:term_new", []),
        (FOLLOWERS, "review:term review:term_scores review:term_overdue review:term_risks", term),
        (DIRECTOR, "review:term_supervisors review:term_settings review:term_delete", term),
        *(
            (DIRECTOR if table.needs == "direct" else FOLLOWERS, "review:term_download", [*term, n])
            for n, table in TABLES.items()
        ),
        (OWNER, "review:hours_remove", [owner.hours.get().pk]),
        (FOLLOWERS, "review:term_hours review:evaluation", signed),
        (FOLLOWERS, "review:evaluation", unsigned),
        *((OWNER | SUPERVISOR, "review:evaluation_sign", each) for each in (signed, unsigned)),
        (OWNER, "review:evaluation_response", signed),
        (SUPERVISOR, "review:evaluation_reopen", signed),
        (SUPERVISOR, "review:evaluation_draft review:evaluation_discard", unsigned),
        # Studies
        (LEADS | EXPERT | STRANGER, "review:studies", []),
        (RESEARCHER | STRANGER, "review:study_new review:study_import review:calibrations", []),
        (RESEARCHER | STRANGER, "review:instruments review:instrument_new", []),
        (RESEARCHER, "review:instrument review:instrument_edit", [scale]),
        (RESEARCHER, "review:instrument_copy review:instrument_file", [scale]),
        (RESEARCHER, "review:instrument_draft", [editing.pk]),
        (RESEARCHER, "review:calibration", [calibration.pk]),
        (RESEARCHER, "review:study review:study_sessions review:study_raters", [draft.pk]),
        (RESEARCHER, "review:study_settings review:study_part", [draft.pk]),
        (RESEARCHER, "review:study_open review:study_delete", [draft.pk]),
        (RESEARCHER, "review:study_part review:study_preview", [draft.pk, draft.parts.get().pk]),
        (RESEARCHER, "review:study review:study_lock review:study_results", [study.pk]),
        (RESEARCHER, "review:study_validity review:study_judge", [study.pk]),
        (RESEARCHER, "review:study_report review:study_disagreements", [study.pk]),
        (RESEARCHER, "review:study_replace", [study.pk, rater.pk]),
        (RESEARCHER, "review:study_answers", [study.pk, part.pk]),
        (RESEARCHER, "review:study_item review:study_decide", [study.pk, part.pk, 1]),
        *((RESEARCHER, "review:study_export", [study.pk, format]) for format in FORMATS),
        (EXPERT, "review:queue review:resume", [rater.pk]),
        (
            EXPERT,
            "review:rate review:rate_previous review:rate_draft",
            [rater.assignments.get().pk],
        ),
        (EXPERT, "review:rate_sound", [rater.assignments.get().pk, 1]),
        # Research
        (RESEARCHER | STRANGER, "admin:index admin:simulation_experiment_estimate", []),
        *((RESEARCHER | STRANGER, f"admin:{n}_changelist admin:{n}_add", []) for n in lists),
        (RESEARCHER, "admin:simulation_client_change", [client]),
        (RESEARCHER, "admin:simulation_experiment_change", [experiment]),
        (RESEARCHER, "admin:simulation_experiment_sessions", [experiment]),
        (RESEARCHER, "admin:simulation_experiment_budget", [experiment]),
        (RESEARCHER, "admin:simulation_experiment_delete", [experiment]),
        *(
            (RESEARCHER, "admin:simulation_experiment_file", [experiment, name])
            for name in [*experiments.FILES, experiments.RECORD]
        ),
        (RESEARCHER, "admin:simulation_interviewround_change", [team.interview_rounds.get().pk]),
        (RESEARCHER, "admin:simulation_training_change", [team.trainings.get().pk]),
        (RESEARCHER, "admin:simulation_training_plots", [team.trainings.get().pk]),
        (RESEARCHER, "admin:simulation_stresstest_change", [team.stress_tests.get().pk]),
        (RESEARCHER, "admin:counseling_policy_change admin:counseling_policy_chat", [policy.pk]),
        (RESEARCHER, "admin:counseling_policy_file", [policy.pk]),
    ]


def route_names(patterns, namespace=""):
    for entry in patterns:
        if getattr(entry, "namespace", "") == "api":
            continue  # which takes no login. test_api.py walks it with tokens
        if isinstance(entry, URLResolver):
            inner = f"{entry.namespace}:" if entry.namespace else ""
            yield from route_names(entry.url_patterns, namespace + inner)
        else:
            yield f"{namespace}{entry.name}"


def tag_turns():
    """Puts its session's id in each turn, and in each note that quotes one. Ages the log."""
    for session in Session.objects.all():
        tag = f" zs{session.pk.hex[:8]}"
        tagged = Concat(
            Replace("text", Value("qz"), Value(f"qz{tag}"), output_field=TextField()),
            Value(tag),
            output_field=TextField(),
        )
        session.turns.update(text=tagged)
        NoteLine.objects.filter(note_id=session.pk).update(text=tagged)
    AuditEvent.objects.update(at=F("at") - timedelta(days=1))


def sessions_quoted(text):
    return set(re.findall(r"\bzs([0-9a-f]{8})", text))


def sessions_logged_as_read():
    reading = [action for action, deed in deeds().items() if deed.kind in ("viewed", "exported")]
    rows = AuditEvent.objects.filter(action__in=reading, at__gt=timezone.now() - timedelta(hours=1))
    return {pk[:8] for pk in rows.values_list("target_id", flat=True)}


def visit(client, url, method):
    """Whatever it changes is undone, so that every visitor meets the same data."""
    cookies = deepcopy(client.cookies)
    uploads = {path: path.read_bytes() for path in uploads_folder().glob("*/*")}
    with transaction.atomic():
        response = getattr(client, method)(url)
        response.logged = sessions_logged_as_read()
        transaction.set_rollback(True)
    for path, content in uploads.items():
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content)
    client.cookies = cookies
    return response


def is_refusal(response):
    is_sent_to_sign_in = response.get("Location", "").startswith("/login/?next=")
    return response.status_code in (403, 404) or is_sent_to_sign_in


def words_in(response):
    return set(re.findall(r"\bzq([a-z]+)qz\b", response.content.decode(errors="replace")))


def faults_of_text(response):
    kind, text = response.get("Content-Type", ""), response.content.decode(errors="replace")
    if re.search(rf"zq\w+qz.{{1,40}}{EVALUATED}", text):
        yield "ran template syntax"
    if kind.startswith("text/html") and TAG in text:
        yield "let markup through"
    if any(TAG in str(json.loads(data)) for data in re.findall(r'json">(.*?)</script>', text)):
        yield "gives markup to a plot"
    if kind.startswith("text/csv"):
        cells = (cell for row in csv.reader(io.StringIO(text)) for cell in row)
        yield from ("holds a formula" for cell in cells if cell.startswith("="))
    if sessions_quoted(text) - response.logged:
        yield "shows turns, and leaves no audit row"
    if words_in(response) - {"name"} and "no-store" not in response.get("Cache-Control", ""):
        yield "may be cached"
    if "default-src 'none'" not in response.get("Content-Security-Policy", ""):
        yield "has no content security policy"


def test_each_visitor_reaches_and_reads_only_what_is_theirs(world, client_for, smtp):
    routes = [(who, name, args) for who, names, args in rules(world) for name in names.split()]
    assert {name for _, name, _ in routes} == set(route_names(get_resolver().url_patterns))
    urls = [(who, reverse(name, args=args)) for who, name, args in routes]
    urls += [(CLINICIANS, f"/sessions/?q={word}") for word in ("zqsaid", "zqrated", "zqprivate")]
    urls += [(RESEARCHER | STRANGER, "/report-card/?bot=naive")]
    tag_turns()
    clients = {name: client_for(member) for name, member in vars(world.people).items()}
    faults, quoting, seen = [], set(), {kind: set() for kind in SECRETS}
    for visitor, client in (clients | {"anonymous": Client()}).items():
        for who, url in urls:
            got = visit(client, url, "get")
            answers = [got]
            if got.status_code == 405 or visitor not in who:
                answers.append(visit(client, url, "post"))
            for response in answers:
                place = f"{visitor}: {response.request['REQUEST_METHOD']} {url}"
                if response.status_code != 405 and is_refusal(response) == (visitor in who):
                    faults.append(f"{place} answered {response.status_code}")
                faults += [f"{place} {fault}" for fault in faults_of_text(response)]
                if sessions_quoted(response.content.decode(errors="replace")):
                    quoting.add(response.resolver_match.view_name)
                for kind in words_in(response):
                    seen[kind].add(visitor)
                    if visitor not in SECRETS[kind]:
                        faults.append(f"{place} leaked “{kind}”")
    # Once the team requires a second factor, whoever has none reaches only its setting up.
    Team.objects.filter(pk=world.team.pk).update(requires_second_factor=True)
    clients["researcher"].defaults["HTTP_ACCEPT"] = "text/html"
    for (_, name, _), (_, url) in zip(routes, urls, strict=False):
        is_held = visit(clients["researcher"], url, "get").get("Location") == reverse("mfa_index")
        if is_held == (name in SETTING_UP):
            faults.append(f"with no second factor: {url}")
    assert not faults, "\n".join(faults)
    assert seen == SECRETS  # so each word was there to be leaked
    assert quoting >= QUOTING


def test_each_socket_logs_the_turns_that_it_sends(server, people, make_session, client_for):
    assert [str(route.pattern) for route in socket_patterns] == ["chat/<uuid:session_id>/socket/"]
    session = make_session(people.owner, source="chat")
    Chat.objects.create(session=session)
    tag_turns()
    cookie = f"sessionid={client_for(people.supervisor).cookies['sessionid'].value}"
    address = f"{server.replace('http', 'ws')}/chat/{session.pk}/socket/"
    with connect(address, origin=server, additional_headers={"Cookie": cookie}, proxy=None) as ours:
        sent = sessions_quoted(ours.recv(timeout=20))
    assert sent == sessions_logged_as_read() == {session.pk.hex[:8]}
