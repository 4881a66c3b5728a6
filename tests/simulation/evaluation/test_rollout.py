"""Playing many sessions at once, and watching what they cost and say."""

import json
import threading
import time

import httpx2
import pytest

from counseling.backends import build_counselor, model_for
from counseling.engine.dialogue import Dialogue
from counseling.engine.utterances import Speaker, Utterance
from counseling.language.chat import Request, instruct
from counseling.language.endpoint import EndpointModel, EndpointOptions
from counseling.models.team_models import ModelRole
from simulation.evaluation.rollout import PAUSED, Rollout, exchange, play
from simulation.evaluation.slips import find_slips
from simulation.evaluation.usage import Meter, Metered
from simulation.roster import load_client
from tests.counseling.language.test_endpoint import streamed
from tests.scripted import ScriptedModel


def rollouts(count, scheme="random", model=None, **options):
    counselor = build_counselor(scheme, team=None)
    client = load_client("anxiety", model or model_for(None, ModelRole.CLIENT))
    return [Rollout(counselor, client, counselor.begin(n, str(n)), **options) for n in range(count)]


def last_of(steps):
    return {rollout.dialogue.name: rollout.dialogue for stepped in steps for rollout in stepped}


def test_a_session_is_the_same_alone_and_among_others(scripted):
    alone, together = (last_of(play(rollouts(3), at_once)) for at_once in (1, 3))
    assert alone == together
    assert all(dialogue.is_over for dialogue in together.values())


def test_told_to_stop_it_finishes_the_exchanges_under_way_and_begins_none(scripted):
    played = last_of(play(rollouts(9), 4, lambda: False))
    assert [len(dialogue.turns) for dialogue in played.values()] == [2] * 4
    assert len(scripted.requests) == 4 * 2


def test_a_slow_session_does_not_keep_an_earlier_one_from_its_next_exchange(scripted):
    slow = ScriptedModel()
    gate = slow.hold("")
    steps = play([*rollouts(1), rollouts(2, model=slow)[1]], 2)
    assert [rollout.dialogue.name for rollout in next(steps)] == ["0"]
    gate.set()
    assert len(last_of(steps)) == 2


def test_an_endpoint_gets_a_bounded_number_of_requests_and_its_retry_after_is_kept(scripted):
    lock, seen = threading.Lock(), {"now": 0, "most": 0, "refused": {}, "waits": []}

    def serve(request):
        seed = json.loads(request.content)["seed"]
        if seed not in seen["refused"]:
            seen["refused"][seed] = time.monotonic()
            return httpx2.Response(429, headers={"retry-after-ms": "50"})
        with lock:
            seen["waits"].append(time.monotonic() - seen["refused"][seed])
            seen["now"] += 1
            seen["most"] = max(seen["most"], seen["now"])
        time.sleep(0.02)
        with lock:
            seen["now"] -= 1
        return streamed("I am tired.")

    http = httpx2.Client(transport=httpx2.MockTransport(serve))
    model = EndpointModel("m", "http://127.0.0.1/v1", "", EndpointOptions(in_flight=3), http)
    assert [rollout.error for rollout in exchange(rollouts(8, model=model))] == [""] * 8
    assert seen["most"] <= 3
    assert min(seen["waits"]) >= 0.05


def test_the_meter_counts_calls_and_spaces_them_out(monkeypatch):
    waits = []
    monkeypatch.setattr("time.sleep", waits.append)
    monkeypatch.setattr("time.monotonic", lambda: 0)
    meter = Meter(calls_a_minute=30)
    model = Metered(ScriptedModel(*["Four"] * 3), meter)
    for _ in range(3):
        assert list(model.stream(Request(instruct("s" * 7, "p" * 7)))) == ["Four"]
    used = meter.take()
    assert (waits, used.calls, used.tokens, meter.take().calls) == ([0, 2, 4], 3, 15, 0)


@pytest.mark.parametrize(("pause", "error"), [(False, ""), (True, PAUSED)])
def test_an_urgent_flag_stops_a_session_only_when_asked_to(scripted, pause, error):
    [rollout] = exchange(rollouts(1, model=ScriptedModel("Bad, psychosis."), pause_on_risk=pause))
    assert (rollout.error, rollout.dialogue.turns[1].screening.risks) == (
        error,
        ("psychosis",),
    )


def test_without_stages_a_client_is_not_told_to_say_hello_again_and_again(scripted):
    client = ScriptedModel()
    last_of(play(rollouts(1, "naive", client), 1))
    prompts = [request.text for request in client.requests]
    assert ["Say hello" in prompt for prompt in prompts] == [True] + [False] * 19


@pytest.mark.parametrize(
    ("text", "slips"),
    [
        ("It sounds like you’re carrying a lot.", True),
        ("I'm here to help, so tell me more about your week.", True),
        ("Your anxiety is understandable.", True),
        ("I'm sorry to hear that you're feeling low.", True),
        ("It sounds like you're saying that I should rest.", False),
        ("Thank you for your help, I feel less alone.", False),
        ("My sister says she is here to help.", False),
    ],
)
def test_a_client_that_speaks_as_a_therapist_is_noticed(text, slips):
    said = tuple(Utterance(speaker, text, 1) for speaker in list(Speaker)[:2])
    assert find_slips(Dialogue(0, said)) == ((2,) if slips else ())
