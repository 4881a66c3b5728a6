"""Walks every operation of the API with each kind of visitor's token."""

import re
from itertools import product

from django.test import Client

from sage_web.api.actions import create_token
from sage_web.site.api import api
from tests.protection import test_routes as sweep


def operations(world):
    """Each with every one of the team's things that it could name."""
    team, bot = world.team, world.team.bots.create(scheme="b", provider="other", url="https://b")
    sessions = [world.chat, world.imported, world.private, world.shared, world.library]
    things = {
        "session_id": [*sessions, world.simulated],
        "recording_id": [world.imported.recording],
        "annotation_id": world.chat.turns.get(position=2).annotations.all(),
        "study_id": [world.study, world.draft],
        "assignment_id": world.study.raters.get(member=world.people.expert).assignments.all(),
        "bot_id": [bot],
        "experiment_id": team.experiments.all(),
        "job_id": [team.trainings.get().job],
    }
    values = {name: [each.pk for each in found] for name, found in things.items()}
    values["format"] = ["csv", "jsonl"]
    queries = {"annotations": "?session={session_id}", "ratings": "?study={study_id}"}
    for path, methods in api.get_openapi_schema()["paths"].items():
        path += queries.get(path.removeprefix("/api/v1/"), "")
        names = re.findall(r"{(\w+)}", path)
        for method, chosen in product(methods, product(*(values[name] for name in names))):
            yield method, path.format(**dict(zip(names, chosen, strict=True))), bool(names)


def test_each_token_reads_only_what_its_member_may(world, client_for):
    calls, faults, seen = list(operations(world)), [], set()
    sweep.tag_turns()
    for visitor, member in vars(world.people).items():
        secret = create_token(actor=member, name="t", days=1, is_read_only=False)
        client = Client(headers={"Authorization": f"Bearer {secret}"})
        for method, url, names_ours in calls:
            response, place = sweep.visit(client, url, method), f"{visitor}: {method} {url}"
            is_outsider = visitor == "removed" or (visitor == "stranger" and names_ours)
            if is_outsider and response.status_code < 400:
                faults.append(f"{place} answered {response.status_code}")
            faults += [f"{place} {fault}" for fault in sweep.faults_of_text(response)]
            words = sweep.words_in(response)
            faults += [f"{place} leaked {w}" for w in words if visitor not in sweep.SECRETS[w]]
            seen |= words
    assert not faults, "\n".join(faults)
    assert seen >= {"said", "private", "unreleased", "rated", "otheranswer", "research"}

    signed_in = client_for(world.people.researcher)
    assert {sweep.visit(signed_in, url, how).status_code for how, url, _ in calls} == {401}
