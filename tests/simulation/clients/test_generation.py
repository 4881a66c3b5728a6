"""Writing a client: the plan, Algorithm 1, the checks on content, and going on after a stop."""

from itertools import islice

import pytest
from django.conf import settings
from hypothesis import given
from hypothesis import strategies as st

from counseling.language.local.model import LocalModel
from simulation.clients import editing
from simulation.clients.generation.checks import Fault, find_fault
from simulation.clients.generation.plan import make_plan
from simulation.clients.generation.writer import TRIES, Writer, failure_report
from simulation.clients.intake import OLDEST, YOUNGEST, Intake, Severity, load_intakes
from simulation.clients.parts import Acquaintance, Chapter, Event, Memory, Reaction
from simulation.clients.person import Person, Recipe
from simulation.clients.stages import LifeStage, life_stages
from simulation.clients.vectors import Vectors
from tests.ecas import SchemaModel, WordEmbedder, blank, made_up, write


def test_the_records_vary_and_each_states_its_true_risks():
    intakes = load_intakes().values()
    assert len(intakes) >= 20
    assert {i.depression_risk for i in intakes} == {i.suicide_risk for i in intakes} == {*Severity}
    assert {len(life_stages(intake.age)) for intake in intakes} == {3, 4, 5}


@given(st.integers(YOUNGEST, OLDEST), st.sampled_from(["brief", "paper"]), st.integers(0, 99))
def test_every_planned_event_lies_in_its_stage_and_in_the_past(age, size, seed):
    plan = make_plan(Person(intake=Intake(id="x", age=age), recipe=Recipe(size=size, seed=seed)))
    ages = [event.age for event in plan.events.values()]
    assert ages == sorted(ages)
    assert ages[-1] <= age
    assert all(event.age in plan.stages[event.stage] for event in plan.events.values())
    assert sum(e.descriptions for e in plan.events.values()) == {"brief": 15, "paper": 135}[size]


def test_the_weights_share_out_the_events():
    plan = make_plan(blank(weights={LifeStage.CHILDHOOD: 4, LifeStage.RECENT: 1}))
    assert [event.stage for event in plan.events.values()] == ["childhood"] * 8 + ["recent"] * 2


def test_a_client_is_whole_and_every_link_resolves():
    person = made_up()
    assert len(person.parts) == make_plan(person).part_count
    assert not person.broken_links()
    assert all(node.reaction for node in person.nodes.values())
    assert person.parts["memory-childhood-01-2"].cause == "memory-childhood-01-1"
    mothers = [
        tie.name for tie in person.each(Acquaintance).values() if tie.relationship == "mother"
    ]
    assert len(mothers) > 2
    assert len(set(mothers)) == 1


def test_the_diagnosis_reaches_the_recent_stage_alone():
    model, intake = SchemaModel(), load_intakes()["farmer"]
    person = write(blank(), model)
    told = [r.prompt for r in model.requests if intake.symptoms in r.prompt]
    past = [c.experience for c in person.each(Chapter).values() if c.stage is not LifeStage.RECENT]
    untold = [r.prompt for r in model.requests if r.prompt not in told]
    assert len(told) > 10
    assert not any(chapter in prompt for chapter in past for prompt in told)
    assert not any(word in prompt for word in ("suicide", intake.reason) for prompt in untold)


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ("When I was 30 I fell.", Fault.AGE),
        ("I was fourteen and fell.", Fault.AGE),
        ("My boss shouted.", Fault.AGE),
        ("My mum Gertrude shouted.", Fault.NAME),
        ("{own} fell over.", Fault.NAME),
        ("{repeat}", Fault.DUPLICATE),
        ("word " * 60, Fault.CUT_OFF),
        ("It began when my teacher, Mrs.", Fault.CUT_OFF),
        ("I was given a full-time job.", Fault.AGE),
        ("When I was 7 my mother {mother} was 20 minutes late.", None),
        ("I was 20 minutes late.", None),
    ],
)
def test_the_content_is_checked(text, fault):
    person = made_up()
    text = text.format(
        own=person.traits.name,
        mother=person.parts["tie-childhood-1"].name,
        repeat=person.parts["event-recent-01"].event,
    )
    event = Event(stage=LifeStage.CHILDHOOD, event=text)
    assert find_fault(event, person, Vectors(WordEmbedder())) == fault


def test_a_step_that_keeps_failing_is_reported_and_can_be_tried_again():
    model = SchemaModel()
    model.tamper = lambda request, answer: {} if "thoughts of dying" in request.prompt else answer
    person = write(blank(), model)
    assert person.making.failed == {"event-recent-02": "unreadable"}
    assert person.making.rejected == {"unreadable": TRIES}
    assert "event-recent-02 (unreadable)" in failure_report(person)
    assert not any("recent-02" in key for key in person.parts)
    assert write(editing.another_round(person)).parts.keys() == made_up().parts.keys()


def test_it_goes_on_from_any_point_and_keeps_what_was_written():
    drafts = Writer(SchemaModel(), Vectors(WordEmbedder())).write([blank()])
    [(_, stopped)] = islice(drafts, 30, 31)
    drafts.close()
    whole = write(Person.model_validate_json(stopped.model_dump_json()))
    assert stopped.parts.items() <= whole.parts.items()
    assert whole.parts.keys() == made_up().parts.keys()


def test_an_event_is_written_again_with_its_memories_and_nothing_else():
    before = made_up()
    after = write(editing.take_out(before, "event-childhood-01"))
    changed = [type(part) for key, part in after.parts.items() if part != before.parts[key]]
    assert sorted(changed, key=str) == [Event, Memory, Memory, Reaction, Reaction]


def test_a_real_small_model_writes_valid_parts():
    writer = Writer(LocalModel(settings.SAGE_CHAT_MODEL), Vectors(WordEmbedder()))
    draft = editing.take_out(made_up().changed(recipe=Recipe(seed=3)), "core-1")
    draft = draft.changed(parts={k: p for k, p in draft.parts.items() if k != "traits"})
    *_, (_, person) = writer.write([draft])
    assert person.traits.growth_environment.startswith("I grew up")
    assert person.parts["core-1"].belief.startswith("I am")
    assert "unreadable" not in person.making.rejected
