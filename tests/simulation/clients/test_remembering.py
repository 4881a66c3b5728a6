"""Retrieval with real embedders, and the client who speaks from it."""

import pytest

from counseling.engine.dialogue import Dialogue
from counseling.engine.utterances import Speaker, Utterance
from simulation.casebook.storing import update_vectors
from simulation.clients import editing
from simulation.clients.intake import Intake
from simulation.clients.parts import Belief, CoreBelief, Memory, Reaction, texts
from simulation.clients.person import Person
from simulation.clients.retrieval import MemoryType, retrieve
from simulation.clients.role import EcasClient
from simulation.clients.vectors import Vectors, embedder_for
from simulation.models import Embedding
from tests.ecas import SchemaModel, WordEmbedder, made_up

ENGLISH = [
    "My dog was run over outside our house.",
    "I failed my driving test twice.",
    "I lay awake until four in the morning.",
    "My manager shouted at me in a meeting.",
    "I burnt the dinner and threw it away.",
]
CHINESE = [
    "我的小狗在家门口被车撞了。",
    "我两次都没有通过驾照考试。",
    "我一直躺到凌晨四点还睡不着。",
    "经理在会议上对我大喊大叫。",
    "我把晚饭烧焦了，只好倒掉。",
]


def with_memories(stories):
    memories = (Memory(stage="recent", event="", how=story) for story in stories)
    parts = {f"memory-{number}": memory for number, memory in enumerate(memories)}
    return Person(intake=Intake(id="x"), parts=parts)


def asked(*lines):
    speakers = [Speaker.COUNSELOR, Speaker.CLIENT] * len(lines)
    return Dialogue(0, tuple(Utterance(*pair, 1) for pair in zip(speakers, lines, strict=False)))


@pytest.mark.parametrize(
    ("language", "stories", "question", "expected"),
    [
        ("English", ENGLISH, "Have you ever lost a pet?", 0),
        ("English", ENGLISH, "Any insomnia?", 2),
        ("Chinese", CHINESE, "你最近失眠吗？", 2),
        ("Chinese", CHINESE, "说说那次考试吧。", 1),
        ("Chinese", CHINESE, "Has your boss been angry with you?", 3),
    ],
)
def test_a_question_finds_its_memory_with_or_without_a_keyword(
    language, stories, question, expected
):
    vectors = Vectors(embedder_for(language))
    found = retrieve(with_memories(stories), vectors, MemoryType.EVENTS, question)
    assert len(found) == 3
    assert found[0].text == stories[expected]


def test_a_chance_keyword_shuts_out_the_right_memory_only_by_the_papers_rule():
    stories = [*ENGLISH, *(f"I feel fond of {what}." for what in ("tea", "trains", "maps"))]
    person, vectors = with_memories(stories), Vectors(embedder_for("English"))
    asking = (person, vectors, MemoryType.EVENTS, "How do you feel about your insomnia?")
    assert retrieve(*asking)[0].text == ENGLISH[2]
    assert ENGLISH[2] not in [found.text for found in retrieve(*asking, keyword_margin=2)]


def test_the_type_decides_what_is_told_and_beliefs_never_are():
    person = made_up()
    reaction = person.each(Reaction)["reaction-recent-01-1"]
    beliefs = [*person.each(CoreBelief).values(), *person.each(Belief).values()]
    question = person.parts[reaction.memory].story
    for kind, shown in {"thoughts": reaction.thought, "feelings": reaction.body}.items():
        model = SchemaModel("It was hard.")
        model.tamper = lambda request, answer, kind=kind: {"asks_about": kind}
        answer = EcasClient("", person, model, Vectors(WordEmbedder())).answer(asked(question))
        sent = model.requests[-1].text
        assert answer.memories[0] == reaction.memory
        assert {text for text in (reaction.thought, reaction.body) if text in sent} == {shown}
        assert not any(text in sent for belief in beliefs for text in texts(belief))


def test_the_persona_only_client_has_the_record_and_nothing_generated():
    model, person = SchemaModel("It was hard."), made_up()
    answer = EcasClient("", person, model, None).answer(asked("What happened?"))
    [request] = model.requests
    assert answer.memories == ()
    assert person.intake.symptoms in request.text
    assert person.traits.name not in request.text


@pytest.mark.parametrize(
    ("manner", "lines", "expected"),
    [
        ("plain", ["I'm sorry to hear that.", "I slept badly."], "I slept badly."),
        ("plain", ["I slept badly. I feel so much better now."], "I slept badly."),
        ("plain", ["How do you feel?", "我睡得不好。"], "我睡得不好。"),
        ("guarded", ["It is fine. I was born in May. I had a dog."], "It is fine."),
    ],
)
def test_the_client_stays_in_role(manner, lines, expected):
    client = EcasClient("", made_up(), SchemaModel(*lines), Vectors(WordEmbedder()), manner)
    answer = client.answer(asked("Hello."))
    assert (answer.text, answer.memories) == (expected, ())


def test_embeddings_are_made_once_and_again_for_another_embedder(ecas_client, settings):
    version = ecas_client.current
    update_vectors(version)
    first = set(Embedding.objects.values_list("pk", flat=True))
    assert len(first) == 4 * 15

    key = "memory-recent-01-1"
    memory = version.person.parts[key].model_copy(update={"how": "It rained."})
    version.person = editing.correct(version.person, key, memory)
    update_vectors(version)
    assert Embedding.objects.exclude(pk__in=first).count() == 3

    settings.SAGE_MEMORY_EMBEDDER = "another"
    update_vectors(version)
    assert list(Embedding.objects.values_list("embedder", flat=True)) == ["another"] * 60
