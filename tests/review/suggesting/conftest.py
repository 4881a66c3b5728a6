"""Sessions whose codes can be learned from their words, and a stand-in for the encoders."""

import random

import pytest

from review.instruments.catalog import shipped_instrument
from review.models.annotations import Annotation
from tests.scripted import FILLER, scripted_states

SAID = {
    "Support": "I am with you",
    "Get information": "When did it start",
    "Hope": "It will get better",
}


@pytest.fixture
def quick_encoders(monkeypatch):
    monkeypatch.setattr("review.coders.features._read", scripted_states)


@pytest.fixture
def intentions(team):
    return shipped_instrument(team, "therapist-intentions")


@pytest.fixture
def make_coded(make_session, counselor, supervisor, intentions):
    """A trainee's session of 12 exchanges, whose counselor's turns these members have coded."""
    supervisor.trainees.add(counselor)
    draws = random.Random(0)

    def make(*coders, **fields):
        codes = [*SAID] * 4
        draws.shuffle(codes)
        texts = [t for code in codes for t in (f"{SAID[code]}, {draws.choice(FILLER)}.", "Yes.")]
        session = make_session(counselor, texts, therapist=counselor)
        given = {"instrument": intentions, "code_set": str(intentions)} | fields
        Annotation.objects.bulk_create(
            Annotation(turn=turn, kind="code", code=code, author=coder, **given)
            for turn, code in zip(session.turns.filter(role="counselor"), codes, strict=True)
            for coder in coders
        )
        return session

    return make
