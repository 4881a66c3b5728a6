"""A scorer's version changes with whatever decides its results."""

import pytest

from counseling.engine.protocol import GoalRule, load_protocol
from counseling.engine.scoring import goals, risk


@pytest.mark.parametrize("scorer", [goals.CalibratedScorer, goals.PaperScorer])
def test_a_goal_threshold_is_part_of_the_version(scorer):
    assert scorer().version == scorer().version != scorer(threshold=0.55).version


def test_a_goal_rule_is_part_of_the_version_and_the_counselors_wording_is_not():
    def version(**changes):
        first, *others = load_protocol().stages
        stages = (first.model_copy(update=changes), *others)
        protocol = load_protocol().model_copy(update={"stages": stages})
        return goals.CalibratedScorer(protocol=protocol).version

    assert version(gently="ask again.") == version() != version(met_by=(GoalRule(replies=["yes"]),))


def test_the_calibrations_of_the_first_release_still_name_this_scorer():
    assert goals.CalibratedScorer().version == "calibrated-1da73206"


@pytest.mark.parametrize("setting", "DOUBT SECOND_WEIGHT TOPIC_WEIGHT DISTRESS_WEIGHT CALM".split())
def test_each_setting_of_the_screen_is_part_of_its_version(setting, monkeypatch):
    before = risk.RiskScreen().version
    monkeypatch.setattr(risk, setting, 9)
    assert risk.RiskScreen().version != before
